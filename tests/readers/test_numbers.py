"""Numbers as people write them, and those that could be read in two ways."""

import numpy as np
import pandas as pd
import pytest
from support import ROOT, write

from costbench import CostMatrix, InputError
from costbench.analyst.inputs import read_inputs
from costbench.analyst.options import Options
from costbench.columns.choices import read_choices
from costbench.columns.labelled import label_sheet
from costbench.columns.new_rows import NewRows
from costbench.columns.table_form import TableForm
from costbench.readers.formats import read_sheet

CASES = ROOT / "tests/cases"


@pytest.fixture
def sheet_with(tmp_path):
    def make(cells, separator=",", **columns):
        cells = cells.split("|")
        frame = pd.DataFrame({"x": cells, **columns, "y": ["ab"[row % 2] for row in range(len(cells))]})
        return read_sheet(write(tmp_path / "data.csv", frame.to_csv(index=False, sep=separator)), ["x"])

    return make


def new_values(sheet, trained):
    rows = NewRows([sheet], trained.dataset.columns, TableForm.from_plain(trained.form.as_plain()), None)
    return rows.predictors(range(len(rows)))[:, 0].tolist()


def case(name, costs="costs.csv", **options):
    return read_inputs(CASES / name, CASES / costs, Options("outcome", **options)).labelled.dataset


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1 234,5|510", [1234.5, 510]),
        ("1,23,456|12,34,567.50|510", [123456, 1234567.5, 510]),
        ("Rs. 1,23,456/-|Rs.510/-|Rs 7", [123456, 510, 7]),
        ("R 5,100|R 51|-R7|R5.50", [5100, 51, -7, 5.5]),
        ("R5 100,50|R51", [5100.5, 51]),
        ("R 5100|R 440", [5100, 440]),
        ("RM1,200.50|RM5", [1200.5, 5]),
        ("R$ 1.234,50|R$ 7", [1234.5, 7]),
        ("1 255 kr|510 kr.|Kr 7:-", [1255, 510, 7]),
        ("1 255,50 zł|7 zł", [1255.5, 7]),
        ("CHF 1'255.-|CHF 510.\u2013|7.50 CHF", [1255, 510, 7.5]),
        ("1.255,- Kč|510,- Kč", [1255, 510]),
        ("QAR 5,100|44 QAR", [5100, 44]),
        ("5.46-|1,234.50 -|7|2.50+", [-5.46, -1234.5, 7, 2.5]),
        ("5,46- €|7,50 €-|1 €", [-5.46, -7.5, 1]),
        ("5%-|10%", [-0.05, 0.1]),
        ("\u22125.46|\u20137|8\u2212", [-5.46, -7, -8]),
        ("5.46 CR|7|8CR|1.50 Cr", [-5.46, 7, -8, -1.5]),
        ("5.46 CR|7.00 DR|0.00", [-5.46, 7, 0]),
        ("IDR 5,100 DR|IDR 700 CR", [5100, -700]),
        ("R 5,100 CR|R 700", [-5100, 700]),
        ("0.125|1.255|510", [0.125, 1.255, 510]),
        ("5.100|4.925|0|5", [5.1, 4.925, 0, 5]),
        ("12.125|13|14.375", [12.125, 13, 14.375]),
        ("1.255|1.25|510", [1.255, 1.25, 510]),
        ("4.125|4.375|5|10", [4.125, 4.375, 5, 10]),
        ("52.063|8.125|100", [52.063, 8.125, 100]),
        ("4.125%|10%", [0.04125, 0.1]),
        ("7.570|-999", [7.57, -999]),
        ("120-|35|7-", [-120, 35, -7]),
        ("5.46-|7|5.46-|7", [-5.46, 7, -5.46, 7]),
        ("R 5,100|R 500|R 5,100|R 500", [5100, 500, 5100, 500]),
        ("1.255|2.125", [1.255, 2.125]),
        ("36.300|12.000", None),
        ("2.500|5", None),
        ("1.299|999", None),
        ("1.000|100|50.000", None),
        ("1,255|510", None),
        ("1.255|510", None),
        ("1.255|51", None),
        ("125.500|920", None),
        ("$1.255|$510", None),
        ("R 1.255|R 2.100", None),
        ("5.46 CR|7.00 CR", None),
    ],
)
def test_a_column_is_read_or_gets_a_question(sheet_with, cells, values):
    sheet = sheet_with(cells)
    if values is None:
        with pytest.raises(InputError, match=r"line 2, column 'x'.* is ambiguous"):
            label_sheet(sheet, "y")
    else:
        trained = label_sheet(sheet, "y")
        assert trained.dataset.X[:, 0].tolist() == new_values(sheet, trained) == values


@pytest.mark.parametrize(
    "cells",
    [
        "R5100|R4400",
        "A12|R51|R07.89",
        "R10.9|R51|R07.89",
        "E 11|R 11",
        "R-12|R-22",
        "2DR|4 DR",
        "1.5 Cr|2 Cr",
    ],
)
def test_codes_stay_codes(sheet_with, cells):
    assert set(label_sheet(sheet_with(cells), "y").dataset.columns[0].levels) == set(cells.split("|"))


@pytest.mark.parametrize(
    "cells",
    [
        "1|1-|2|2-",
        "18-|25-|65-",
        "1|2|3|4|5-",
        "5,000-|10,000-",
        "RM 101|RM 205",
        "R 22|R 134",
        "NPR 101|MAD 301",
    ],
)
def test_a_few_grades_or_codes_that_repeat_are_no_amounts(sheet_with, cells):
    labelled = label_sheet(sheet_with("|".join([cells] * 5)), "y")
    assert set(labelled.dataset.columns[0].levels) == set(cells.split("|"))


def test_many_values_or_a_formula_make_them_amounts(sheet_with):
    values = list(range(-20, 20)) * 3
    sheet = sheet_with("|".join(f"{-value}-" if value < 0 else str(value) for value in values))
    assert label_sheet(sheet, "y").dataset.X[:, 0].tolist() == values
    labelled = label_sheet(sheet_with("R 500|R 900|R 500|R 900"), "y", cost_columns=["x"])
    assert labelled.problem.side.values["x"].tolist() == [500, 900, 500, 900]


def test_all_blocks_together_settle_a_doubt_about_thousands(sheet_with):
    trained = label_sheet(sheet_with("1255|510"), "y")

    def read(*blocks):
        rows = NewRows(list(map(sheet_with, blocks)), trained.dataset.columns, trained.form, None)
        return rows.predictors(range(len(rows)))[:, 0].tolist()

    assert read("1.255|2.125", "52.063|7", "100|90") == [1.255, 2.125, 52.063, 7, 100, 90]
    with pytest.raises(InputError, match="ambiguous"):
        read("1.255|2.125", "100|90")


@pytest.mark.parametrize("cell", ["-5-", "(5)-", "1e3-", "1,23.456", "INR.500"])
def test_a_malformed_number_is_refused(sheet_with, cell):
    with pytest.raises(InputError, match=r"line 4.*not a number"):
        label_sheet(sheet_with(f"1|2|{cell}"), "y")


def test_another_columns_decimals_settle_thousands_but_not_decimals(sheet_with):
    assert label_sheet(sheet_with("1,255|510", z=[0.5, 1.5]), "y").dataset.X[0, 0] == 1255
    for sheet in sheet_with("1.255|510", z=[0.5, 1.5]), sheet_with("1,255|510", ";", z=["0,5", "1,5"]):
        with pytest.raises(InputError, match="ambiguous"):
            label_sheet(sheet, "y")


def test_an_amount_with_three_decimals_needs_a_number_that_shows_the_mark(sheet_with):
    with pytest.raises(InputError, match=r"'1.255' is ambiguous: 1.255 or 1255"):
        label_sheet(sheet_with("1.255|2.125"), "y", cost_columns=["x"])
    settled = label_sheet(sheet_with("1.255|2.125", z=[0.5, 1.5]), "y", cost_columns=["x"])
    assert settled.problem.side.values["x"].tolist() == [1.255, 2.125]


def test_round_new_numbers_are_decimals_only_if_training_had_their_like(sheet_with):
    padded = label_sheet(sheet_with("36.300|12.000", z=[0.5, 1.5]), "y", drop=["z"])
    assert new_values(sheet_with("2.500"), padded) == [2.5]
    whole = label_sheet(sheet_with("36300|12000", z=[0.5, 1.5]), "y", drop=["z"])
    with pytest.raises(InputError, match="ambiguous"):
        new_values(sheet_with("2.500"), whole)


def test_a_debit_whose_sign_is_unknown_gets_a_question(sheet_with):
    with pytest.raises(InputError, match=r"line 3.*the DR of others may be a minus"):
        label_sheet(sheet_with("5.46 DR|7.00"), "y")
    with pytest.raises(InputError, match="positive or negative"):
        label_sheet(sheet_with("5.46 DR|7.00 CR"), "y", cost_columns=["x"])


def test_new_rows_are_read_by_what_training_showed(sheet_with):
    whole = label_sheet(sheet_with("1255|510", z=[0.5, 1.5]), "y", drop=["z"])
    with pytest.raises(InputError, match="ambiguous"):
        new_values(sheet_with("1.255|510"), whole)
    assert new_values(sheet_with("1.255|510"), label_sheet(sheet_with("0.125|510"), "y")) == [1.255, 510]
    assert new_values(sheet_with("R51"), label_sheet(sheet_with("R5,100|R7"), "y")) == [51]
    assert new_values(sheet_with("5 kr."), label_sheet(sheet_with("1 kr|2 kr"), "y")) == [5]


def test_the_sample_files():
    with pytest.raises(InputError, match=r"line 6, column 'amount'.*'1.255' is ambiguous: 1.255 or 1255"):
        case("thousands.csv", "by-amount.csv")
    answered = case("thousands.csv", "by-amount.csv", drop=["loan_id"], decimal=",")
    np.testing.assert_array_equal(answered.X, case("thousands-plain.csv", drop=["loan_id"]).X)
    assert case("rand.csv", drop=["loan_id"]).X[:3, 1].tolist() == [5100, 4400, 1900]
    assert case("trailing-minus.csv").X[3:5, 0].tolist() == [58.64, -5.46]
    spss = case("spss-labels.csv", "costs-01.csv")
    assert (spss.classes, spss.y[:3].tolist()) == (("0", "1"), [0, 0, 1])


def test_a_choice_or_a_level_is_found_without_its_zero(sheet_with):
    sheet = sheet_with(".00|1.00|,00|1,00|.50|\u22121")
    assert read_choices(sheet, "x", ["0", "1", "0.5", "-1"], "actions").tolist() == [0, 1, 0, 1, 2, 3]
    trained = label_sheet(sheet_with("0|1"), "y", nominal=["x"])
    assert new_values(sheet_with("1,00|.00"), trained) == [1, 0]


def costs_of(tmp_path, first, second):
    return CostMatrix.read(
        write(tmp_path / "costs.csv", f'predicted,actual,cost\na,b,"{first}"\nb,a,"{second}"\n')
    )


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (("R 5,100", "R 5"), (5100, 5)),
        (("510.-", "5.50-"), (510, -5.5)),
        (("1.255", "2"), ("1.2550", 2)),
        (("1.125 * amount", "510"), ("1.125 * amount", "510.0")),
        (("R2", "1"), ("`R2`", 1)),
    ],
)
def test_costs_are_read_as_columns_are(tmp_path, written, plain):
    assert costs_of(tmp_path, *written) == costs_of(tmp_path, *plain)


@pytest.mark.parametrize(
    ("cost", "other", "cause"),
    [("1.255", 510, "ambiguous"), ("1.000", 5, "ambiguous"), ("5.00 CR", 510, "a cost or a gain")],
)
def test_a_doubtful_cost_gets_a_question(tmp_path, cost, other, cause):
    with pytest.raises(InputError, match=f"line 2.*{cause}"):
        costs_of(tmp_path, cost, other)
