"""Workbooks with several sheets: which are read, when the user is asked, and how messages name a row."""

import openpyxl
import pandas as pd
import pytest
from openpyxl.chart import BarChart
from support import EVEN, ROOT, costbench, write

from costbench import CostMatrix, InputError, compare, evaluate
from costbench.data.load import load_source
from costbench.problems.problem import Problem
from costbench.readers.formats import as_sheet, read_sheet
from costbench.readers.sheet_choice import SheetChoice
from costbench.workflow.config.dataset_entries import DatasetEntry

CASES = ROOT / "tests/cases"
NAMES = ["id", "amount", "region", "outcome"]
ROWS = [[f"L{i}", 10 + i % 7, "NSW"[i % 3], "good" if i % 4 else "bad"] for i in range(40)]
JAN, FEB = [NAMES, *ROWS[:20]], [NAMES, *ROWS[20:]]
COSTS = [["predicted", "actual", "cost"], ["good", "bad", 5], ["bad", "good", 1]]
QUICK = {"methods": ["c45"], "save": "c45", "drop": ["id"], "folds": 2}


def book(folder, hidden=(), **sheets):
    workbook = openpyxl.Workbook()
    workbook.create_chartsheet("Chart", 0).add_chart(BarChart())
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def read(path, *names, expected=("outcome",), header=()):
    return read_sheet(path, expected, header, SheetChoice(names))


def rows_of(sheet):
    return [list(row) for row in zip(*(cells.to_list() for cells in sheet.cells.values()), strict=True)]


def as_text(rows):
    return [list(map(str, row)) for row in rows]


SAME_TABLE = {
    "the same columns": FEB,
    "another order": [row[::-1] for row in FEB],
    "another case": [[name.upper() for name in NAMES], *ROWS[20:]],
    "a title": [["February"], [], *FEB],
    "a side note": [*FEB[:3], [*FEB[3], None, "check"], *FEB[4:]],
    "no header": ROWS[20:],
    "no header, and a margin": [[], *([None, None, *row] for row in ROWS[20:])],
}
NEARLY_THE_SAME = {
    "a copy": JAN,
    "one more column": [[*NAMES, "agent"], *([*row, "Ann"] for row in ROWS[20:])],
    "one column less": [row[1:] for row in FEB],
    "the target renamed": [[*NAMES[:3], "result"], *ROWS[20:]],
    "all renamed": [["Nr", "Betrag", "Gebiet", "Ergebnis"], *ROWS[20:]],
}
ABOUT_THE_TABLE = {
    "dictionary": [["Field", "Meaning"], *([name, "See the manual"] for name in NAMES)],
    "dictionary without a header": [[name, "text"] for name in reversed(NAMES)],
    "long dictionary": [
        ["Field", "Type"],
        *([name, "text"] for name in [*NAMES, *map("v{}".format, range(99))]),
    ],
    "codebook": [
        ["Field", "Value"],
        ["outcome", "good"],
        ["outcome", "bad"],
        *(["region", x] for x in "NSW"),
    ],
    "notes": [["Loans of 2024"], ["Target", "outcome"], ["Owner", "Risk"], ["Rows", 20]],
    "pivot": [["outcome", "count", "amount"], ["bad", 5, 12.5], ["good", 15, 13.1], ["Grand Total", 20, 13]],
    "crosstab": [["outcome", "bad", "good"], ["region"], ["N", 2, 5], ["S", 1, 6], ["W", 2, 4]],
    "lookup": [["region", "manager"], ["N", "Ann"], ["S", "Bo"], ["W", "Cy"]],
    "empty form": [NAMES],
    "costs": COSTS,
}


@pytest.mark.parametrize("expected", [["outcome"], ["amount", "region"]], ids=["compare", "predict"])
@pytest.mark.parametrize("kind", SAME_TABLE | NEARLY_THE_SAME)
def test_a_sheet_that_may_hold_more_rows_gets_a_question(tmp_path, kind, expected):
    path = book(tmp_path, Notes=[["Loans"]], Jan=JAN, Feb=(SAME_TABLE | NEARLY_THE_SAME)[kind])
    with pytest.raises(InputError, match=r"any of the sheets 'Jan', 'Feb'\. .*--sheet Jan,Feb"):
        read(path, expected=expected)
    assert rows_of(read(path, "jan", expected=expected)) == as_text(ROWS[:20])


@pytest.mark.parametrize("rows", [FEB[:2], ROWS[20:21]], ids=["header", "no header"])
def test_so_does_a_hidden_sheet_with_one_row(tmp_path, rows):
    with pytest.raises(InputError, match="hides 'Feb'"):
        read(book(tmp_path, ["Feb"], Jan=JAN, Feb=rows))


@pytest.mark.parametrize("kind", SAME_TABLE)
def test_named_sheets_are_one_table(tmp_path, kind):
    assert rows_of(read(book(tmp_path, Jan=JAN, Feb=SAME_TABLE[kind]), "Jan", "Feb")) == as_text(ROWS)


@pytest.mark.parametrize("kind", NEARLY_THE_SAME)
def test_sheets_that_do_not_fit_together_are_refused(tmp_path, kind):
    with pytest.raises(InputError, match=r"sheet '...': (missing the column|it has the same rows)"):
        read(book(tmp_path, Jan=JAN, Feb=NEARLY_THE_SAME[kind]), "Jan", "Feb")


@pytest.mark.parametrize("expected", [["outcome"], ["amount", "region"], ["amount"]], ids=str)
@pytest.mark.parametrize("kind", ABOUT_THE_TABLE)
def test_a_sheet_about_the_table_is_passed_over_and_named(tmp_path, kind, expected):
    if kind == "pivot" and expected == ["amount"]:
        expected = ["region"]  # Its amounts could be new rows for a model with that one column.
    sheet = read(book(tmp_path, About=ABOUT_THE_TABLE[kind], Jan=JAN), expected=expected)
    assert rows_of(sheet) == as_text(ROWS[:20])
    assert sheet.warnings[0].startswith("Read the sheet 'Jan', and not 'About' (")


def test_a_summary_by_class_may_have_most_of_the_columns(tmp_path):
    typical = [["outcome", "amount", "region"], ["bad", 12.5, "N"], ["good", 13.1, "S"]]
    assert len(read(book(tmp_path, Typical=typical, Jan=JAN)).lines) == 20


def test_the_sheet_without_a_header_may_come_first(tmp_path):
    assert rows_of(read(book(tmp_path, Jan=ROWS[:20], Feb=FEB), "Jan", "Feb")) == as_text(ROWS)


def test_rows_that_await_their_outcome_are_not_training_rows(tmp_path):
    path = book(tmp_path, new=[row[:3] for row in FEB], old=JAN)
    assert "not 'new' (21 rows)" in read(path).warnings[0]
    with pytest.raises(InputError, match="'new', 'old'"):
        read(path, expected=["amount", "region"])


def test_sheets_without_any_header(tmp_path):
    path = book(tmp_path, Notes=[["Loans"]], Jan=ROWS[:20], Feb=ROWS[20:])
    with pytest.raises(InputError, match=r"sheets 'Jan', 'Feb'\."):
        read(path, header=NAMES)
    assert rows_of(read(path, "Jan", "Feb", header=NAMES)) == as_text(ROWS)


def test_a_choice_that_cannot_be_met(tmp_path):
    path = book(tmp_path, Jan=[*JAN, ["Total", 260]], Feb=[*FEB, ["Total", 255]])
    for names, message in [
        (["Febr"], "unknown sheet 'Febr'. Did you mean 'Feb'"),
        (["Feb", "feb"], "twice"),
        (["Jan", "Feb"], "sheet 'Jan', row 22, column 'id': 'Total' looks like a row of totals"),
    ]:
        with pytest.raises(InputError, match=message):
            read(path, *names)
    for data in (CASES / "flag.csv", {"outcome": [1]}):
        with pytest.raises(InputError, match="--sheet is for a workbook"):
            as_sheet(data, ["outcome"], choice=SheetChoice(["Jan"]))


def test_the_costs_may_share_a_workbook_with_notes_and_data_but_not_with_other_costs(tmp_path):
    notes = [["Each row says what a predicted class costs us."]]
    costs = CostMatrix.read(book(tmp_path, Notes=notes, Jan=JAN, Costs=COSTS))
    assert costs == CostMatrix([[0, 1], [5, 0]], classes=["bad", "good"]).for_classes(costs.classes)
    for more in (
        [["predicted\\actual", "bad", "good"], ["bad", 0, 2], ["good", 9, 0]],
        [["good", "good", -1]],
    ):
        with pytest.raises(InputError, match=r"'Costs', 'More'\. Save the table"):
            CostMatrix.read(book(tmp_path, Costs=COSTS, More=more))


def test_the_commands(tmp_path, capsys):
    def run(*arguments):
        return costbench(*arguments), "".join(capsys.readouterr())

    path, model = CASES / "two-sheets.xlsx", tmp_path / "model.skops"
    usual = ["--target", "outcome", "--costs", CASES / "costs.csv", "--methods", "c45", "--out", tmp_path]
    status, said = run("compare", path, *usual)
    assert (status, "--sheet part1,part2" in said) == (2, True)
    assert "59 rows. Classes" in run("compare", path, *usual, "--sheet", "part1,part2")[1]
    assert run("predict", model, path)[0] == 2
    assert run("predict", model, path, "--sheet", "part1,part2", "--out", tmp_path / "new.csv")[0] == 0
    assert pd.read_csv(tmp_path / "new.csv")["loan_id"].tolist() == [f"L{1001 + i}" for i in range(59)]
    later = ["evaluate", model, path, "--out", tmp_path / "later"]
    assert (run(*later)[0], run(*later, "--sheet", "part1,part2")[0]) == (2, 0)
    assert "60 rows. Classes" in run("compare", CASES / "dictionary-sheet.xlsx", *usual)[1]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_messages_name_a_rows_own_sheet(tmp_path):
    def with_amount(amount):
        return book(tmp_path, Jan=JAN, Feb=[*FEB[:4], ["L23", amount, "N", "good"], *FEB[5:]])

    costs = write(tmp_path / "costs.csv", "predicted,actual,cost\ngood,bad,50 / amount\nbad,good,1\n")
    model = compare(with_amount(9), "outcome", costs, sheet="Jan", **QUICK).model
    both = ["Jan", "Feb"]
    for amount in ("lots", 0):  # no number, and no finite cost
        path = with_amount(amount)
        for call, arguments, options in [
            (compare, (path, "outcome", costs), {"sheet": both, **QUICK}),
            (compare, (path, "outcome", costs), {"sheet": "Jan", "test": path, "test_sheet": "Feb", **QUICK}),
            (evaluate, (model, path), {"sheet": both}),
            (model.score, (path,), {"sheet": both}),
        ]:
            with pytest.raises(InputError, match=r"book\.xlsx, row 5 of sheet 'Feb'"):
                call(*arguments, **options)


def test_the_question_on_a_test_file_names_its_own_option(tmp_path):
    path = book(tmp_path, train=JAN, test=FEB)
    with pytest.raises(InputError, match="--test-sheet train"):
        compare(path, "outcome", EVEN, sheet="train", test=path)


def test_a_study_trains_on_one_sheet_and_tests_on_another(tmp_path):
    path = book(tmp_path, train=JAN, test=FEB[:11])
    entry = DatasetEntry(target="outcome", path=path, sheet="train", test_path=path, test_sheet="test")
    (source,) = entry.sources("loans")
    load_source(source, path, ["amount"], path).problem.save(tmp_path / "loans.npz")
    problem = Problem.load(tmp_path / "loans.npz")
    assert problem.folds.tolist() == [-1] * 20 + [0] * 10
    assert problem.side.place(20) == f"{path}, row 2 of sheet 'test'"
