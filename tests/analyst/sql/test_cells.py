"""The query reads each cell as `predict` does, however the table was loaded."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from analyst.sql.checking import check_answers, check_decisions, compared, computed, decided, fitted, saved_as
from support import days_from

from costbench import InputError
from costbench.analyst.sql.export import to_sql
from costbench.analyst.sql.rows import Row
from costbench.columns.column_reader import NumberForm
from costbench.columns.date_parsing.forms import DateForm
from costbench.columns.table_form import TableForm
from costbench.learners.derived.dates import DateFeature
from costbench.problems.problem import Column, DatePart, Kind
from costbench.problems.rare_levels import RARE
from costbench.readers.coding import Coding

BOTH_WAYS = (True, False)


@cache
def any_model():
    return fitted(pd.DataFrame({"x": np.arange(40) % 7, "outcome": ["good", "bad"] * 20}), "constant")


def reading(column, **form):
    return replace(any_model(), columns=(column,), form=TableForm(**form))


def table_of(folder, cells):
    return saved_as(folder, pd.DataFrame({"id": range(len(cells)), "x": cells}))


def check_reading(database, folder, model, cells, ways=BOTH_WAYS):
    path = table_of(folder, cells)
    expected = model.read_rows(path).predictors(range(len(cells)))
    for typed in ways:
        database.load(path, typed)
        np.testing.assert_array_equal(computed(database, lambda query: Row(query, model).values), expected)
    assert None not in decided(database, model)
    return expected[:, 0]


MARKERS = ["", "?", "NA", "n/a", "NaN", "null", "None", "<NA>", "\\N", ".", ".a", "#N/A", "#DIV/0!"]


@pytest.mark.parametrize(
    ("form", "cells"),
    [
        (NumberForm("."), ["1", " 2.50 ", "-.5", "+3.", "1e3", "2.5E-3", "1,234.5", "\u22127", *MARKERS]),
        (NumberForm("."), ["5", "-999", "-999.00", "Unknown", "UNGÜLTIG", "-9.99e2"]),
        (NumberForm("."), ["0.1", "0.30000000000000004", "-999", "12345678.901234567"]),
        (NumberForm(","), ["1,5", "1.234,5", "1 234,5", "1.234", "0,125", "12", "-1.234.567"]),
        (NumberForm(".", "$"), ["$5", "-$1,200.50", "$ 7", "USD 3", "0"]),
        (NumberForm(".", "%"), ["12.5%", "7 %", "0", "-0.3%"]),
        (NumberForm(), ["TRUE", "false", "", "True"]),
    ],
)
def test_numbers(database, tmp_path, form, cells):
    model = reading(Column("x"), numbers={"x": form}, missing=("-999", "unknown", "ungültig"))
    check_reading(database, tmp_path, model, cells)


def test_short_decimals_are_read_to_the_last_bit(database, tmp_path):
    rng = np.random.default_rng(0)
    # SQLite 3.40 itself misreads about one of these in 2,000.
    n_cells = 20_000 if database.dialect == "sqlite" else 100
    cells = [f"{value:.8f}" for value in rng.random(n_cells)]
    database.load(table_of(tmp_path, cells), typed=False)
    values = computed(database, lambda query: Row(query, reading(Column("x"))).values)
    assert values[:, 0].tolist() == list(map(float, cells))


def test_literals_are_exact(database, tmp_path):
    rng = np.random.default_rng(0)
    values = [*rng.normal(size=40) * 10.0 ** rng.integers(-99, 99, 40), 0.1, -2.675, 1e22, 2.0**53, 1e-300]
    database.load(table_of(tmp_path, [1]), typed=True)
    assert computed(database, lambda query: map(query.dialect.exact, values))[0].tolist() == values


def test_what_is_no_number_gets_no_decision(database, tmp_path):
    cells = ["12abc", "1,5", "1,23,4", "1.2.3", "1e", "e5", "-", "1-2", "inf", "1e150", "12%", "1 2", "0x10"]
    database.load(table_of(tmp_path, [*cells, "12"]), typed=False)
    model = reading(Column("x"), numbers={"x": NumberForm(".")})
    assert decided(database, model) == [None] * len(cells) + ["bad"]


@pytest.mark.parametrize(
    ("levels", "cells"),
    [
        (
            ("own", "rent free", RARE),
            ["own", " OWN\t", "Rent   Free", "rent\u00a0free", "new", "-999", *MARKERS],
        ),
        (("A", "NA", "a", "b"), ["A", "a", "B", "NA", "na", "new", ""]),
        (
            ("Köln", "Straße", "Москва", "東京"),
            ["KÖLN", "Ko\u0308ln", "STRASSE", "Москва".upper(), "東京", "Koln"],
        ),
        (("-1", "0", "10", "2.5"), ["10.0", "010", "2.50", "-1.0", "0.0", "1", "100", "+10", "-999.0"]),
        (("-1", "0", "10", "2.5"), ["10", "2,5", ".", "-.", "0", "ten"]),
        (("01", "1", "x"), ["01", "1", "1.0", "001", "X"]),
        (("False", "True"), ["TRUE", "false", "1", "0", "1.0", "maybe"]),
        (("0", "1"), ["True", "False"]),
        (("no", "yes"), ["yes", "no", "no"]),  # DuckDB loads these as booleans.
        (
            ("50%", 'a "b"', "c\\", "it's; --", "x\ny"),
            ["it's; --", "c\\", 'A "B"', "50%", "50x", "x\ny", "c"],
        ),
    ],
)
def test_levels(database, tmp_path, levels, cells):
    found = check_reading(database, tmp_path, reading(Column("x", levels), missing=("-999",)), cells)
    assert len(set(found[~np.isnan(found)])) > 1


@pytest.mark.parametrize("cells", [["1", "2", "9", "97", "3"], ["own", "RENT", "refused", "other"]])
def test_value_labels_and_their_codes(database, tmp_path, cells):
    labels = {"1": "own", "2": "rent", "9": "refused"}
    coding = Coding(labels, labels | {"9": ""}, (90.0, 99.0))
    model = reading(Column("x", ("own", "rent", RARE)), codings={"x": coding})
    assert check_reading(database, tmp_path, model, cells)[:2].tolist() == [0, 1]


MOMENTS = ["2024-02-29 23:59:59", "1969-12-28T00:30", "2023-01-01 07:05:01.25", "9999-12-31 00:00", "NaT", ""]
DAYS = ["2024-02-29", "1900-01-01", "1970-01-01", "2023-12-31", "2001-01-31", "2000-08-15"]


@pytest.mark.parametrize(
    ("form", "cells"),
    [
        (DateForm("second", "Ynn", "ymd"), MOMENTS),
        *(
            (DateForm(own, "Ynn", "ymd", first_year="2000", last_year="2024"), DAYS)
            for own in ("day", "week")
        ),
        (DateForm("quarter", "Ynn", "ymd"), DAYS),
        (DateForm("month", "Yn", "ym"), ["2024-02", "2023-12"]),
        (DateForm("day", "nnY", "dmy", "/"), ["31/03/2024", "01/02/2024"]),
        (DateForm("day", "nnY", "mdy", "/"), ["03/31/2024", "01/02/2024"]),
        (DateForm("day", "8", "ymd"), ["20240331", "20240102", ""]),
        (DateForm("hours"), ["14:30", "7:05:30", "00:00", ""]),
    ],
)
def test_dates(database, tmp_path, form, cells):
    column = Column("x", kind=None if form.precision == "hours" else Kind.DATE)
    check_reading(database, tmp_path, reading(column, dates={"x": form}, missing=("2001-01-31",)), cells)


def test_what_is_no_date_gets_no_decision(database, tmp_path):
    cells = [
        "2023-02-29",
        "2024-13-01",
        "3 March 2024",
        "45000",
        "2024-03-01 10:00+02:00",
        "2024-03-01 25:00",
    ]
    database.load(table_of(tmp_path, [*cells, "2024-02-29"]), typed=False)
    model = reading(Column("x", kind=Kind.DATE), dates={"x": DateForm("second")})
    assert decided(database, model) == [None] * len(cells) + ["bad"]


def test_the_parts_of_a_date(database, tmp_path):
    firsts = pd.to_datetime(
        [f"{year}-{month}-01" for year in (1904, 1999, 2000, 2100) for month in range(1, 13)]
    )
    moments = firsts.append(firsts - pd.Timedelta("1s"))
    path = saved_as(tmp_path, pd.DataFrame({"x": moments, "now": "2024-05-05 12:00:00"}))
    columns = (Column("x", kind=Kind.DATE), Column("now", kind=Kind.DATE))
    form = TableForm(dates=dict.fromkeys(("x", "now"), DateForm("second", "Ynn", "ymd")))
    derived = [DateFeature(0, part, 1 if "BEFORE" in part.name else None) for part in DatePart]
    model = replace(
        any_model(), columns=columns, form=form, features=replace(any_model().features, derived=derived)
    )
    check_answers(database, model, path)


@cache
def with_codes_and_dates():
    rng = np.random.default_rng(0)
    n_rows = 1_500
    area, shop, age = (
        rng.integers(6, size=n_rows),
        rng.integers(150, size=n_rows),
        rng.integers(90, size=n_rows),
    )
    applied = np.sort(rng.integers(300, size=n_rows))
    risk = area % 2 + (shop < 60) + (shop % 3 == 0) + (age < 30) + rng.normal(size=n_rows) / 2
    table = pd.DataFrame(
        {
            "applied": days_from("2023-01-01", applied),
            "signup_date": days_from("2023-01-01", applied - age),
            "postcode": [f"{'ABCDÖÜ'[own]}{rng.integers(5)} {rng.integers(6)}X" for own in area],
            "zip": [f"{own * 70:05}" for own in shop],
            "outcome": np.where(risk > 1.7, "bad", "good"),
        }
    )
    return compared(table, "logistic", time="applied", group=False), table


@pytest.mark.slow
def test_codes_and_dates_from_a_comparison(database, tmp_path):
    model, table = with_codes_and_dates()
    assert sum(len(getattr(own, "depths", ())) for own in model.features.derived) > 2
    rows = table.tail(100).reset_index(drop=True)
    rows.loc[:19, "postcode"] = rows["postcode"].str.lower().str.replace(" ", "")
    rows.loc[20:25, "postcode"] = ["Ö", "Ü9 9ZZ", "Z1", None, "A1 1XX", "#N/A"]
    rows.loc[:29, "zip"] = rows["zip"].str.lstrip("0") + ".0"
    rows.loc[30:33, "zip"] = [None, "123456", "71", "0"]
    rows.loc[40, "signup_date"] = pd.Timestamp("1950-01-01")  # so many days before that the row is set aside
    path = saved_as(tmp_path, rows)
    check_answers(database, model, path, BOTH_WAYS)
    assert len(set(check_decisions(database, model, path))) == 2


def test_dates_with_zones_are_refused():
    model = reading(Column("x", kind=Kind.DATE), dates={"x": DateForm("second", zones="3600")})
    with pytest.raises(InputError, match=r"'x' had time zones.*--drop 'x'"):
        to_sql(model, "sqlite", "cases")
