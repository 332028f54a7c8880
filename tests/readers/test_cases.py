"""The made-up files in tests/cases, each of which stands for a kind that is easy to misread."""

import csv
import io
import os
import subprocess
import sys

import pytest
from support import ROOT, costbench

from costbench import load_model
from costbench.analyst.inputs import read_inputs
from costbench.analyst.options import Options

CASES = ROOT / "tests/cases"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line among the cases, and gives its status and all that it printed."""
    monkeypatch.chdir(CASES)

    def run(line):
        command, *arguments = line.split()
        if command == "compare":
            usual = ["--target", "outcome", "--costs", "costs.csv", "--methods", "c45", "--folds", 2]
            arguments = [*usual, "--out", tmp_path, *arguments]
        if command == "predict":
            arguments.insert(0, tmp_path / "model.skops")
        status = costbench(command, *arguments)
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("line", "phrases"),
    [
        ("audit costs-1.125.xlsx --decimal ,", ["good costs 1.125\n"]),
        ("audit costs-dollars.csv", ["bad costs 5000\n", "good costs 100\n"]),
        ("compare quoted-question.arff", ["Nominal columns (1): 'a'", "Missing cells: none"]),
        ("compare dot-mostly-missing.csv", ["Numeric columns (1): 'a'", "Missing cells: 3 in 'a'"]),
        ("compare chf.csv --trust income", ["Numeric columns (1): 'income'"]),
        ("compare side-note.csv --target default --costs costs-default.csv", ["7 rows. Classes of default"]),
        ("compare pandas-index.csv", ["Numeric columns (1): 'x'", "Left out column 'column 1'"]),
        (
            "compare tickets.csv --trust age",
            ["24 rows", "Left out column 'ticket': it mixes numbers with codes"],
        ),
        ("compare rooms.csv --trust rooms --missing -999,5+", ["Numeric columns (1): 'rooms'"]),
        ("compare rooms.csv --trust rooms", ["Nominal columns (1): 'rooms'", "among its numbers are '5+'"]),
        (
            "compare r-na-label.csv",
            ["2 rows. Classes", "Left out 1 row without a label; the first is line 3"],
        ),
        ("compare footer.csv", ["2 rows. Classes", "from line 5 on as a footer"]),
        ("compare r-spaces.txt", ["2 rows. Classes"]),
        ("compare headerless.data --header a,b,outcome", ["3 rows. Classes"]),
        ("compare trailing-comma.arff", ["2 rows. Classes"]),
        ("compare spaces.arff", ["2 rows. Classes"]),
        ("compare declared-target.arff --costs three.cost", ["Classes of outcome: 1 2, 2 1, 3 1."]),
        ("compare styled-last-column.xlsx", ["2 rows. Classes"]),
    ],
)
def test_read(run, line, phrases):
    status, out, err = run(line)
    assert status == 0
    for phrase in phrases:
        assert phrase in out + err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("audit uncomputed-formula.xlsx", "cell C2: a formula without a computed result"),
        ("compare undeclared.arff", "line 7, column 'a': 'w' is not one of the declared values"),
        ("compare headerless.data", "the header seems to be missing"),
        ("compare swell.parquet", "too many bytes once unpacked"),
    ],
)
def test_refused(run, line, message):
    status, _, err = run(line)
    assert (status, message in err) == (2, True)


def data_of(name, **reading):
    return read_inputs(CASES / name, CASES / "costs.csv", Options("outcome", **reading)).labelled.dataset


def test_levels_keep_their_spelling():
    assert data_of("icd.csv", nominal=["icd"]).columns[0].levels == ("250.0", "250.00")
    assert data_of("quoted-spaces.csv").columns[0].levels == ('say "hi" , ok', 'say "hi", ok')
    assert data_of("quoted-question.arff").columns[0].levels == ("?", "x")


def test_a_percentage_is_a_share():
    assert data_of("percent.csv").X[:, 0].tolist() == [0.135, 0.079]


def test_a_number_that_training_read_otherwise_is_refused_as_ambiguous(run):
    assert run("compare eu-train.csv --decimal , --trust income")[0] == 0
    status, _, err = run("predict eu-new.csv")
    assert (status, "'60.500' is ambiguous" in err) == (2, True)


def test_flags(run, tmp_path):
    assert run("compare flag.csv --trust flag --save c45")[0] == 0
    assert load_model(tmp_path / "model.skops").method == "c45"
    _, out, err = run("predict flag-gap.csv")
    assert (out.split(), "1 empty row; the first is line 3" in err) == (
        ["decision,note", "bad,", "good,"],
        True,
    )
    assert run("predict flag-10.csv")[1].split()[1:] == ["a,bad,", "b,good,", "c,bad,", "d,good,"]
    written = run("predict cr-id.csv")[1]
    assert list(csv.reader(io.StringIO(written, newline=""))) == [
        ["id", "decision", "note"],
        ["a\rb", "bad", ""],
    ]


def test_a_column_of_tiny_numbers_does_as_well_as_in_larger_units(run, tmp_path):
    larger = tmp_path / "larger.csv"
    larger.write_text((CASES / "tiny-scale.csv").read_text().replace("e-7", ""))
    said = []
    for data in ("tiny-scale.csv", larger):
        status, out, _ = run(f"compare {data} --folds 5 --trust x")
        assert status == 0
        said.append([line for line in out.splitlines() if line.startswith("c45")])
    assert said[0] == said[1] != []


def test_a_trained_level_is_no_row_of_totals(run):
    assert run("compare loss.csv --trust loss --save c45")[0] == 0
    assert run("predict loss-one-row.csv")[1].splitlines()[1].endswith(",bad,")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a limit on address space.")
def test_a_small_file_needs_little_memory():
    command = 'ulimit -v 1000000 && exec "$0" -m costbench audit costs.csv'
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # numpy reserves memory for each core.
    printed = subprocess.check_output(["sh", "-c", command, sys.executable], cwd=CASES, env=one_thread)
    assert b"predicting good when it is bad costs 5" in printed
