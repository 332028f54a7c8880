import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from analyst.reasons.known_models import (
    applicants,
    assert_changes_are_true,
    explained,
    logistic,
    named,
    trained,
    with_outcomes,
)
from support import ROOT, costbench

from costbench import InputError, compare, load_model

STORED = ROOT / "tests/stored"
ADDED = ["note", "reason_1", "reason_2", "would_change"]


def stored(name):
    return load_model(STORED / f"{name}.skops"), pd.read_csv(STORED / f"{name}.rows.csv")


def test_explain_adds_its_columns_to_the_table_of_score():
    rows = applicants(5).set_axis(list("vwxyz"))
    table, plain = logistic().explain(rows), logistic().score(rows)[0]
    assert list(table) == [*plain, "reason_1", "reason_2", "reason_3", "reason_4", "would_change"]
    assert table[list(plain)].equals(plain)
    assert list(logistic().explain(rows[:0], reasons=2))[-4:] == ADDED
    with pytest.raises(InputError, match="reasons"):
        logistic().explain(rows, reasons=0)


@pytest.mark.parametrize(("name", "read"), [("out.csv", pd.read_csv), ("out.parquet", pd.read_parquet)])
def test_predict_writes_reasons_as_text_and_replaces_its_own_file(name, read, tmp_path):
    table = with_outcomes(applicants(300))[["a", "outcome"]].rename(columns={"a": "=a"})
    trained("rules", table).save(tmp_path / "model.skops")
    table[:5].to_csv(tmp_path / "new.csv", index=False)
    arguments = ["predict", tmp_path / "model.skops", tmp_path / "new.csv", "--out", tmp_path / name]
    assert costbench(*arguments, "--reasons", 3) == costbench(*arguments, "--reasons", 2) == 0
    written = read(tmp_path / name)
    assert list(written) == ["decision", *ADDED]
    start = "'=a" if name == "out.csv" else "=a"
    assert written["reason_1"].str.startswith(start).all()
    assert written["would_change"].str.startswith(start).all()


@pytest.mark.slow
def test_predict_without_reasons_does_not_import_them():
    script = (
        "import sys; from costbench.cli.main import main; "
        "sys.exit(main(sys.argv[1:]) or 'costbench.analyst.reasons' in sys.modules)"
    )
    files = STORED / "format-7/overlay.skops", STORED / "format-7/overlay.rows.csv"
    subprocess.run([sys.executable, "-c", script, "predict", *files], check=True, capture_output=True)


def test_dates_texts_and_codes_are_named_and_shown_as_the_user_has_them():
    rng, n_rows = np.random.default_rng(0), 1500
    applied = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 600, n_rows), unit="D")
    days, area, is_angry = (
        rng.integers(1, 1000, n_rows),
        rng.integers(0, 150, n_rows),
        rng.random(n_rows) < 0.15,
    )
    words = rng.choice(
        ["please", "send", "the", "parcel", "soon", "thanks", "blue", "my", "box"], (n_rows, 7)
    )
    table = pd.DataFrame(
        {
            "applied": applied,
            "opened": applied - pd.to_timedelta(days, unit="D"),
            "remark": [
                " ".join([*own, "refund"] if angry else own)
                for own, angry in zip(words, is_angry, strict=True)
            ],
            "postcode": [f"{'XY'[int(code < 20)]}{code:03}" for code in area],
        }
    )
    causes = pd.DataFrame({"opened": days < 150, "remark": is_angry, "postcode": area < 20})
    is_bad = rng.random(n_rows) < np.where(causes.any(axis=1), 0.9, 0.05)
    model = trained("boosting", table.assign(outcome=np.where(is_bad, "bad", "good")), time="applied")
    rows = table[causes.sum(axis=1) == 1][:60]
    found = explained(model, rows)
    truth = causes.idxmax(axis=1)[rows.index]
    starts = {
        "opened": "opened is " + rows["opened"].dt.strftime("%Y-%m-%d"),
        "remark": 'remark is "' + rows["remark"],
        "postcode": "postcode is " + rows["postcode"],
    }
    for name, expected in starts.items():
        own = truth.index[(truth == name) & (found["decision"] == "decline")]
        assert np.mean([found["reason_1"][row].startswith(expected[row]) for row in own]) > 0.9
    assert explained(model, rows[9:10]).loc[:, "reason_1":].equals(found[9:10].loc[:, "reason_1":])


def test_a_new_level_is_shown_as_it_is_written():
    table = with_outcomes(applicants(600))[["housing", "b", "outcome"]]
    table.loc[table.index[table["outcome"] == "bad"][::2], "housing"] = None
    rows = pd.DataFrame({"housing": ["boat", None], "b": 0.5})
    found = explained(trained("rules", table, trust=["housing"]), rows)
    assert found["reason_1"].str.partition(",")[0].tolist() == ["housing is boat", "housing is blank"]


@pytest.mark.filterwarnings("ignore:.*but not saved")
def test_an_estimator_of_the_user_is_asked_about_frames():
    from sklearn.compose import make_column_transformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    from costbench import CostMatrix, compare

    picked = make_column_transformer((OneHotEncoder(), ["housing"]), ("passthrough", ["a", "late"]))
    costs = CostMatrix([[0, 1], [1, 0]], ["bad", "good"])
    methods = {"mine": make_pipeline(picked, LogisticRegression())}
    result = compare(with_outcomes(applicants(600)), "outcome", costs, methods=methods, folds=2)
    assert result.model.method == "mine"
    found = assert_changes_are_true(result.model, applicants(60, seed=5))
    assert {name for names in named(found) for name in names} == {"a", "late", "housing"}


@pytest.mark.parametrize("name", ["format-6/features", "format-7/overlap", "format-7/overlay"])
def test_changes_are_true_for_stored_models_of_derived_features_and_of_logs(name):
    model, rows = stored(name)
    found = assert_changes_are_true(model, rows, least_share=0.3)
    assert (found["reason_1"] != "").mean() > 0.8


def test_where_a_log_leaves_no_choice_the_only_reason_is_todays_decision():
    model, rows = stored("format-7/overlay")
    declined = rows[rows["action"] == "decline"]
    assert named(explained(model, declined)) == [["action"]] * len(declined)


def test_every_applicant_whom_an_overlay_declines_gets_a_reason_of_their_own():
    options = {"action": "decision", "propensity": "estimate", "methods": ["logistic"], "folds": 3}
    options["drop"] = ["loan_id"]
    examples = ROOT / "examples"
    model = compare(
        examples / "applications.csv", "outcome", examples / "application-costs.csv", **options
    ).model
    approved = pd.read_csv(examples / "applications-next-month.csv").query("decision == 'approve'")[:300]
    found = explained(model, approved)
    names = named(found[found["decision"] == "decline"])
    assert len(names) > 20
    assert all(own and "decision" not in own for own in names)


def test_the_model_that_repeats_a_baseline_names_that_column():
    model, rows = stored("format-5/baseline")
    assert named(assert_changes_are_true(model, rows)) == [["today"]] * len(rows)


def test_a_model_that_does_not_know_its_training_values_says_so():
    model = load_model(STORED / "format-3/bagcost.skops")
    with pytest.raises(InputError, match=r"usual values of .* earlier release.*Run compare again"):
        model.explain(ROOT / "examples/new-loans.csv")
