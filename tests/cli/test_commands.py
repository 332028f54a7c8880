import csv
import io
import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support import EXAMPLES, costbench, mixed_frame, write

from costbench import load_model

LOANS = (EXAMPLES / "loans.csv").read_text()
COSTS = (EXAMPLES / "costs.csv").read_text()


def compare(
    folder, *options, data=LOANS, costs=COSTS, methods="c45,metacost,bagcost", names=("data.csv", "costs.csv")
):
    files = write(folder / names[0], data), write(folder / names[1], costs)
    settings = ["--target", "outcome", "--out", folder / "out", "--methods", methods, "--bags", 10]
    return costbench("compare", files[0], "--costs", files[1], *settings, *options)


def outputs(folder):
    return {path.name: path.read_bytes() for path in (folder / "out").iterdir()}


def summary(folder):
    return pd.read_csv(folder / "out/summary.csv")


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    assert compare(folder, methods="c45,bagcost") == 0
    return folder


def predict(capsys, folder, data, *options):
    capsys.readouterr()
    status = costbench("predict", folder / "out/model.skops", data, *options)
    printed = capsys.readouterr()
    return pd.read_csv(
        io.StringIO(printed.out), dtype={"loan_id": str}
    ) if printed.out else status, printed.err


def test_help_imports_nothing_heavy():
    code = (
        "import sys, costbench.cli.main as m; m.build_parser().format_help(); print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_audit(capsys):
    assert costbench("audit", EXAMPLES / "costs.csv") == 0
    printed = capsys.readouterr().out
    assert "predicting good when it is bad costs 5" in printed
    assert "predict bad when the probability of bad is above 0.1667" in printed


def test_table_verdict_report_and_model_agree(tmp_path, capsys):
    assert compare(tmp_path) == 0
    table, printed, page = summary(tmp_path), capsys.readouterr(), outputs(tmp_path)["report.html"].decode()
    assert list(table) == ["method", "cost", "ci_low", "ci_high"]
    assert table["cost"].is_monotonic_increasing
    assert ((table["ci_low"] < table["cost"]) & (table["cost"] < table["ci_high"])).all()
    assert table.set_index("method")["cost"]["constant"] == pytest.approx(LOANS.count(",good") / 600)
    assert re.findall(r"^(\w+) +0\.\d+ ", printed.out, re.MULTILINE) == list(table["method"])
    assert re.findall(r"<caption>(\w+)<", page) == list(table["method"])
    assert load_model(tmp_path / "out/model.skops").method == table["method"][0]
    for text in (printed.out, page):
        assert "Switch to the model: it saves about 0." in text
        assert "costs twice as much as stated" in text
    assert not re.search(r'(src|href)="(?!data:)', page)
    assert "'loan_id': it looks like an identifier" in printed.err
    assert "25 in 'years_employed'" in printed.err
    assert re.findall(r"^Fold (\d+) of 10 done", printed.err, re.MULTILINE) == list(map(str, range(1, 11)))
    assert f"<pre>costbench compare {tmp_path / 'data.csv'} --costs " in page


def test_on_noise_no_method_beats_the_constant(tmp_path, capsys):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame({"x": rng.random(200), "outcome": rng.choice(["bad", "good"], 200)})
    assert compare(tmp_path, data=noise.to_csv(index=False)) == 0
    printed = capsys.readouterr()
    assert "too close to call" in printed.out
    assert "No method is clearly better than always predicting bad" in printed.out
    assert "c45 is worse than constant" in printed.err
    assert "bagcost always says the same: bad" in printed.err


def test_groups_stop_a_leak_between_folds(tmp_path):
    rng = np.random.default_rng(0)
    people = pd.DataFrame(
        {"person": range(30), "x": rng.random(30), "outcome": rng.choice(["bad", "good"], 30)}
    )
    visits = pd.concat([people] * 30).to_csv(index=False)
    costs = {}
    for group in ("none", "person"):
        assert (
            compare(
                tmp_path, "--drop", "person", "--group", group, "--trust", "x", data=visits, methods="c45"
            )
            == 0
        )
        costs[group] = summary(tmp_path).set_index("method")["cost"]["c45"]
    assert costs["none"] < 0.2 < 0.7 < costs["person"]


def test_parallel_folds_change_nothing(compared, tmp_path):
    assert compare(tmp_path, "--jobs", 2, methods="c45,bagcost") == 0
    assert outputs(tmp_path)["summary.csv"] == outputs(compared)["summary.csv"]


def test_a_weka_file_takes_its_order_from_the_arff_header(tmp_path, capsys):
    data = (
        "@attribute x real\n@attribute outcome {good,bad,unused}\n@data\n" + "1,bad\n" * 10 + "1,good\n" * 30
    )
    costs = "3 3\n0 1 9\n5 0 9\n9 9 0\n"
    assert compare(tmp_path, data=data, costs=costs, methods="c45", names=("data.arff", "costs.cost")) == 0
    assert summary(tmp_path)["cost"].tolist() == [0.75, 1.25]
    assert "No row has the declared class(es) 'unused'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data": ""}, "data.csv: the file is empty"),
        ({"data": LOANS + "L9,1\n"}, "data.csv, line 602: a ragged row"),
        ({"data": LOANS.replace(",good", ",fine")}, r"'bad', 'fine'; the costs have 'bad', 'good'.*line \d"),
        ({"costs": "predicted\\actual,bad,good,odd\nbad,0,1,1\ngood,5,0,1\nodd,1,1,0\n"}, "do not match"),
        ({"costs": ",bad,good\nbad,0,1\ngood,5,0\n"}, "costs.csv, line 1.*--rows"),
        ({"methods": "bagcots"}, "Did you mean 'bagcost'"),
    ],
)
def test_bad_input_gets_status_two_and_leaves_earlier_output_whole(compared, capsys, changes, message):
    before = outputs(compared)
    assert compare(compared, **changes) == 2
    assert re.search(message, capsys.readouterr().err)
    assert outputs(compared) == before


def test_a_failed_write_leaves_earlier_output_whole(compared, monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    before = outputs(compared)
    monkeypatch.setattr("costbench.analyst.report.pages.comparison_page", full_disk)
    assert compare(compared, methods="c45") == 2
    assert outputs(compared) == before


@pytest.mark.filterwarnings("ignore:Column")
def test_predict_keeps_the_identifier_and_equals_python(compared, capsys):
    scores, _ = predict(capsys, compared, EXAMPLES / "loans.csv")
    loans = pd.read_csv(EXAMPLES / "loans.csv")
    assert scores["loan_id"].tolist() == loans["loan_id"].tolist()
    assert scores["decision"].tolist() == load_model(compared / "out/model.skops").predict(loans).tolist()
    # Refusing costs P(good) and accepting 5 P(bad).
    np.testing.assert_allclose(scores["expected_cost_bad"] + scores["expected_cost_good"] / 5, 1)
    np.testing.assert_allclose(
        scores["expected_cost"], [row[f"expected_cost_{row.decision}"] for _, row in scores.iterrows()]
    )


def test_predict_matches_columns_by_name_and_reports_new_levels(compared, tmp_path, capsys):
    new = pd.read_csv(EXAMPLES / "new-loans.csv").assign(loan_id="007")
    new.assign(housing="").to_csv(tmp_path / "blank.csv", index=False)
    changed = new.assign(housing="boat", purpose=new["purpose"].str.upper(), extra=1).iloc[:, ::-1]
    changed.rename(columns=str.title).rename(columns={"Loan_Id": "loan_id"}).to_csv(
        tmp_path / "new.csv", index=False, sep=";", decimal=","
    )
    scores, warnings = predict(capsys, compared, tmp_path / "new.csv")
    pd.testing.assert_frame_equal(scores, predict(capsys, compared, tmp_path / "blank.csv")[0])
    assert set(scores["loan_id"]) == {"007"}
    assert "a new level in 6 rows, treated as missing: 'boat'" in warnings


def test_predict_refuses_a_missing_column_and_overwriting_its_input(compared, tmp_path, capsys):
    data = write(tmp_path / "new.csv", "income\n1\n")
    status, message = predict(capsys, compared, data)
    assert (status, "missing the model's column(s) 'amount'" in message) == (2, True)
    assert predict(capsys, compared, data, "--out", data)[0] == 2
    assert data.read_text() == "income\n1\n"


def test_predict_writes_through_a_pipe_and_does_not_replace_it(compared, tmp_path, capsys):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    predict(capsys, compared, EXAMPLES / "new-loans.csv", "--out", tmp_path / "pipe")
    assert os.read(reader, 16) == b"loan_id,decision"
    os.close(reader)


def test_metacost_gives_no_expected_costs(tmp_path, capsys):
    assert compare(tmp_path, "--save", "metacost", methods="metacost") == 0
    assert list(predict(capsys, tmp_path, EXAMPLES / "new-loans.csv")[0]) == ["loan_id", "decision", "note"]


def test_names_stay_text(tmp_path, capsys):
    names = ["<b>", "a_b%", "$x^$", "=1+1", "-1"]
    X, y = mixed_frame(300, names)
    data = X.rename(columns={"colour": "<script>"}).assign(outcome=y).to_csv(index=False)
    costs = pd.DataFrame(1 - np.eye(5), names, names).to_csv(index_label="predicted\\actual")
    assert compare(tmp_path, data=data, costs=costs, methods="bagcost") == 0
    page = outputs(tmp_path)["report.html"].decode()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert "<script>" not in page
    for options, formula in (([], "'=1+1"), (["--raw"], "=1+1")):
        predict(capsys, tmp_path, tmp_path / "data.csv", "--out", tmp_path / "scores.csv", *options)
        with (tmp_path / "scores.csv").open() as file:
            assert {row["decision"] for row in csv.DictReader(file)} == {*names} - {"=1+1"} | {formula}


def test_init_overwrites_nothing(tmp_path, capsys):
    mine = write(tmp_path / "config/config.yaml", "mine")
    assert costbench("init", tmp_path) == 2
    assert "overwrites nothing" in capsys.readouterr().err
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [mine]
    assert mine.read_text() == "mine"
