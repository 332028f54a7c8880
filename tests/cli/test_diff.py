"""costbench diff, on altered copies of the published tables."""

import shutil

import pandas as pd
import pytest
from support import ROOT, costbench

PUBLISHED = ROOT / "docs/results"


@pytest.fixture
def copy(tmp_path):
    for file in [*PUBLISHED.glob("*.csv"), PUBLISHED / "run.json"]:
        shutil.copy(file, tmp_path)
    return tmp_path


def read_cells(path):
    """The table as text, indexed by line number, so that writing it back changes no other cell."""
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    return table.set_axis(table.index + 2)


def set_cell(path, line, column, value):
    table = read_cells(path)
    table.loc[line, column] = str(value)
    table.to_csv(path, index=False)


def scale_cell(path, line, column, factor):
    set_cell(path, line, column, float(read_cells(path).loc[line, column]) * factor)


@pytest.fixture
def diff(capsys):
    """Runs the command, and returns its exit status and its lines about single tables."""

    def run(*arguments):
        status = costbench("diff", *arguments)
        *complaints, total = capsys.readouterr().out.splitlines()
        agreeing, _, compared = total.split()[:3]
        assert int(compared) - int(agreeing) == len(complaints)
        return status, complaints

    return run


def test_a_copy_agrees(copy, diff):
    assert diff(PUBLISHED, copy) == (0, [])


def test_the_message_names_table_column_line_and_values(copy, diff):
    published = read_cells(copy / "ranks.csv").loc[4, "mean_rank"]
    set_cell(copy / "ranks.csv", 4, "mean_rank", 99.5)
    set_cell(copy / "ranks.csv", 9, "mean_rank", 98.5)
    message = f"ranks.csv: 2 row(s) differ in mean_rank, first on line 4: {published} against 99.5"
    assert diff(PUBLISHED, copy) == (1, [message])


@pytest.mark.parametrize(
    ("factor", "options", "status"),
    [
        (1 + 2e-6, [], 1),
        (1 - 2e-6, [], 1),
        (1 + 5e-7, [], 0),
        (1.005, ["--tolerance", "0.01"], 0),
        (1.02, ["--tolerance", "0.01"], 1),
        (1 + 5e-7, ["--tolerance", "1e-9"], 1),
    ],
)
@pytest.mark.parametrize(("table", "column"), [("summary.csv", "cost"), ("wilcoxon.csv", "p")])
def test_the_tolerance_is_relative(copy, diff, table, column, factor, options, status):
    scale_cell(copy / table, 2, column, factor)  # The cost is in the thousands, and p in the thousandths.
    assert diff(PUBLISHED, copy, *options)[0] == status


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [
        pytest.param("methods.csv", "label", "Another label", id="text"),
        pytest.param("datasets.csv", "rows", 1, id="whole number"),
        pytest.param("summary.csv", "relative_cost", "", id="NaN against a number"),
    ],
)
def test_a_changed_cell_is_found_in_either_folder(copy, diff, table, column, value):
    set_cell(copy / table, 3, column, value)
    for folders in ((PUBLISHED, copy), (copy, PUBLISHED)):
        status, (complaint,) = diff(*folders)
        assert status == 1
        assert complaint.startswith(f"{table}: 1 row(s) differ in {column}, first on line 3: ")


def test_nan_agrees_with_nan(copy, diff):
    set_cell(copy / "summary.csv", 3, "relative_cost", "")
    assert diff(copy, copy) == (0, [])


def test_a_dropped_row(copy, diff):
    table = read_cells(copy / "pairs.csv")
    table.iloc[:-1].to_csv(copy / "pairs.csv", index=False)
    assert diff(PUBLISHED, copy) == (1, [f"pairs.csv: {len(table)} rows against {len(table) - 1}"])


def test_an_added_column_is_no_difference(copy, diff):
    read_cells(copy / "summary.csv").assign(added="1.5").to_csv(copy / "summary.csv", index=False)
    assert diff(copy, PUBLISHED) == (0, [])


def test_every_differing_table_is_named(copy, diff):
    scale_cell(copy / "summary.csv", 2, "cost", 2)
    scale_cell(copy / "coverage.csv", 2, "cost_coverage", 0.5)
    status, complaints = diff(PUBLISHED, copy)
    assert status == 1
    assert {line.split(":")[0] for line in complaints} == {"summary.csv", "coverage.csv"}


@pytest.mark.parametrize("table", ["ranks.csv", "smoothing.csv", "synthetic.csv", "coverage.csv"])
def test_a_missing_table_that_the_study_needs_is_an_error(copy, capsys, table):
    (copy / table).unlink()
    assert costbench("diff", PUBLISHED, copy) == 2
    assert f"{table}: no such file" in capsys.readouterr().err


def test_a_missing_table_that_no_question_needs_is_compared_as_empty(copy, diff):
    assert not (PUBLISHED / "savings.csv").exists()
    savings = read_cells(PUBLISHED / "real/savings.csv")
    savings.iloc[:0].to_csv(copy / "savings.csv", index=False)
    assert diff(PUBLISHED, copy) == (0, [])
    savings.iloc[:2].to_csv(copy / "savings.csv", index=False)
    assert diff(PUBLISHED, copy) == (1, ["savings.csv: 0 rows against 2"])


def test_a_column_that_has_vanished_is_a_difference(copy, diff):
    read_cells(copy / "summary.csv").drop(columns="relative_cost").to_csv(copy / "summary.csv", index=False)
    assert diff(PUBLISHED, copy) == (1, ["summary.csv: the column relative_cost is missing"])


@pytest.mark.parametrize("tolerance", ["nan", "inf", "-1"])
def test_a_tolerance_that_would_hide_everything_is_refused(tolerance):
    assert costbench("diff", PUBLISHED, PUBLISHED, f"--tolerance={tolerance}") == 2


def test_the_tables_of_an_earlier_release_are_compared(diff):
    stored = ROOT / "tests/stored/format-1/study-results"
    assert diff(stored, stored) == (0, [])
    assert diff(stored, PUBLISHED)[0] == 1
