"""One message lists all of a file's faults."""

import pickle

import numpy as np
import pandas as pd
import pytest
from support import CREDIT, ROOT, write

from costbench import CostMatrix, InputError, compare, evaluate
from costbench.analyst.inputs import read_inputs
from costbench.analyst.options import Options
from costbench.columns.labelled import label_sheet
from costbench.readers import blocks
from costbench.readers.frame import sheet_of

BY_AMOUNT = ROOT / "tests/cases/by-amount.csv"


def loans(changes=(), ragged=()):
    """As text. `changes` has cells by column and line."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=80).round(2),
            "z": rng.normal(size=80).round(2),
            "amount": rng.integers(100, 900, 80),
            "w": rng.integers(1, 4, 80),
            "day": pd.date_range("2024-01-01", periods=80).astype(str),
            "today": rng.choice(["approve", "decline"], 80),
            "outcome": rng.choice(["bad", "good"], 80),
        }
    ).astype(object)
    for (name, line), cell in dict(changes).items():
        frame.loc[line - 2, name] = cell
    lines = frame.to_csv(index=False).splitlines()
    return "".join(f"{text}{',9' * (line in ragged)}\n" for line, text in enumerate(lines, start=1))


def faults_of(work, *args, **kwargs):
    with pytest.raises(InputError) as caught:
        work(*args, **kwargs)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    return str(caught.value).split("\n- ")[1:]


def assert_are(faults, *phrases):
    assert [sum(phrase in fault for fault in faults) for phrase in phrases] == [1] * len(phrases), faults
    assert len(faults) == len(phrases), faults


WORDS = {("x", 5): "abc", ("x", 9): "abc", ("x", 70): "n/k", ("z", 7): "??", ("amount", 11): "lots"}
OF_WORDS = (
    "line 5, column 'x': in a numeric column, 'abc' is not a number. The column has 3 such cells, with 'n/k' "
    "on line 70.",
    "line 7, column 'z'",
    "line 11, column 'amount'",
)
ROLES = {("w", 13): "two", ("w", 14): -1, ("today", 15): "ask", ("outcome", 16): "god"}
OF_ROLES = ("line 13, column 'w'", "line 14, column 'w': a weight cannot", "line 15, column 'today'", "'god'")
OF_RAGGED = "line 20: a ragged row, with 8 fields where the header has 7."


def test_the_sample_file():
    faults = faults_of(read_inputs, ROOT / "tests/cases/two-faults.csv", CREDIT, Options("outcome"))
    assert_are(faults, "column 'zone': in a numeric column, 'EN'", "column 'size': in a numeric column, '??'")


@pytest.mark.parametrize("time", ["day", None])
def test_every_kind_of_column_in_compare(tmp_path, time):
    changes = WORDS | ROLES | {("amount", 12): "", ("day", 17): "soon", ("day", 18): "late"}
    path = write(tmp_path / "loans.csv", loans(changes, ragged=[20, 30]))
    options = Options("outcome", weight="w", time=time, baseline="today")
    faults = faults_of(read_inputs, path, BY_AMOUNT, options)
    of_days = "cannot read 'soon' as a date. The column has 2 such cells, with 'late' on line 18."
    assert_are(
        faults, *OF_WORDS, *OF_ROLES, OF_RAGGED, of_days, "line 12, column 'amount': the value is missing"
    )
    assert "There are 2 such rows, with line 30." in faults[0]


def test_a_test_files_ragged_row_is_not_lost(tmp_path):
    test = write(tmp_path / "test.csv", loans(ragged=[20]))
    with pytest.raises(InputError, match=r"test\.csv, line 20: a ragged row"):
        read_inputs(write(tmp_path / "train.csv", loans()), CREDIT, Options("outcome", test=test))


def test_the_cost_file_and_the_data_together(tmp_path):
    costs = "action,actual,cost\napprove,bad,1..2\napprove,bad,3\ndecline,good,5%\ndecline,bad,0\n"
    faults = faults_of(
        read_inputs,
        write(tmp_path / "loans.csv", loans(WORDS)),
        write(tmp_path / "costs.csv", costs),
        Options("outcome"),
    )
    of_costs = (
        "costs.csv, line 2",
        "line 3: a second cost",
        "costs.csv, line 4",
        "when it is 'good' is missing",
    )
    assert_are(faults, *of_costs, *OF_WORDS)


@pytest.mark.parametrize(
    ("name", "content"),
    [("grid.csv", "predicted\\actual,a,b\na,0,\nb,1..2,0\n"), ("weka.cost", "2 2\n0 1 1\n1..2 0\n")],
)
def test_other_cost_files(tmp_path, name, content):
    assert_are(
        faults_of(CostMatrix.read, write(tmp_path / name, content), classes=["a", "b"]), "line 2", "line 3"
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_predict_and_evaluate(tmp_path, monkeypatch):
    clean = write(tmp_path / "clean.csv", loans())
    unused = ["w", "day", "amount"]
    model = compare(
        clean,
        "outcome",
        BY_AMOUNT,
        methods=["logistic"],
        save="logistic",
        drop=unused,
        baseline="today",
        time=False,
    ).model
    path = write(tmp_path / "new.csv", loans(WORDS | ROLES, ragged=[20]))
    faults = faults_of(evaluate, model, path, weight="w", baseline="today")
    assert_are(faults, *OF_WORDS, *OF_ROLES, OF_RAGGED)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 61)
    assert_are(faults_of(model.predict, path), *OF_WORDS, OF_RAGGED)
    renamed = write(tmp_path / "renamed.csv", loans(WORDS).replace("x,z", "x,zed"))
    assert_are(faults_of(model.predict, renamed), "missing the model's column(s) 'z'", *OF_WORDS[::2])


def test_the_message_is_bounded():
    columns = {f"x{position}": ["1", "2", "word" * 50] for position in range(300)}
    faults = faults_of(label_sheet, sheet_of(pd.DataFrame(columns | {"y": list("aba")}), "frame"), "y")
    assert (len(faults), faults[-1], max(map(len, faults)) < 250) == (51, "And 250 more.", True)


@pytest.mark.parametrize("n_rows", [101, 1500])
@pytest.mark.parametrize("label", [int, "C{}".format, lambda row: row / 7])
def test_too_many_classes_are_explained(label, n_rows):
    frame = pd.DataFrame({"x": np.arange(n_rows) % 3, "outcome": list(map(label, range(n_rows)))})
    with pytest.raises(InputError, match=f"limit is 100, .* {n_rows:,}.* a number or an identifier"):
        read_inputs(frame, CREDIT, Options("outcome"))
