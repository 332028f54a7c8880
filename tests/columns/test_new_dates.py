"""The dates of new rows are read as those of training were, in whichever blocks they come."""

import numpy as np
import pandas as pd
import pytest

from costbench import InputError
from costbench.columns.column_reader import ColumnReader
from costbench.columns.dates import read_dates
from costbench.columns.new_dates import NewDates
from costbench.readers.formats import as_sheet

DAY_FIRST = ["13/04/2023", "02/05/2024"]
MONTH_FIRST = ["4/13/2023", "5/2/2024"]
ISO = ["2023-04-13", "2024-05-02"]
CLOCKS = ["2023-04-13 10:00", "2024-05-02 11:30"]
UTC = [f"{moment}Z" for moment in CLOCKS]
BERLIN = ["2024-01-13 10:00+01:00", "2024-05-02 11:30+02:00"]
MONTHS = ["2023-04", "2024-05"]


def sheet_of(cells, name):
    return as_sheet(pd.DataFrame({name: cells}), [name])


def read_in_blocks(trained, cells, size, name="t"):
    form = read_dates(ColumnReader(sheet_of(trained, name)), name).form
    whole, rows = sheet_of(cells, name), np.arange(len(cells))
    sheets = [whole.keep(rows[start : start + size]) for start in rows[::size]]
    new = NewDates(name, form, sheets)
    seconds = np.concatenate([new.read(ColumnReader(sheet)) for sheet in sheets])
    assert new.n_missing == np.isnan(seconds).sum()
    moments = [str(moment).removesuffix(" 00:00:00") for moment in pd.to_datetime(seconds, unit="s")]
    return moments, " ".join(new.finish())


@pytest.mark.parametrize("size", [1, 100])
@pytest.mark.parametrize(
    ("trained", "cells", "expected", "warning"),
    [
        (DAY_FIRST, ["03/04/2024"], ["2024-04-03"], ""),
        (MONTH_FIRST, ["03/04/2024", "3/5/2024"], ["2024-03-04", "2024-03-05"], ""),
        (DAY_FIRST, ["2024-04-03"], ["2024-04-03"], ""),
        (DAY_FIRST, ["03/04/2024", "04/13/2024"], ["2024-03-04", "2024-04-13"], "the month comes first"),
        (ISO, ["03/04/2024", None, "13/04/2024"], ["2024-04-03", "NaT", "2024-04-13"], ""),
        (ISO, ["13/04/24"], ["2024-04-13"], ""),
        (ISO, ["04/04/2024"], ["2024-04-04"], ""),
        (ISO, [None, 0, 45385], ["NaT", "NaT", "2024-04-03"], ""),
        (ISO, [20240403, 99991231], ["2024-04-03", "NaT"], ""),
        (ISO, pd.to_datetime(["2024-04-03"]), ["2024-04-03"], ""),
        (ISO, [1712102400000], ["2024-04-03"], ""),
        (ISO, ["2024-04-03 15:00"], ["2024-04-03"], ""),
        (ISO, ["1970-01-01", "9999-12-31", "NaT"], ["NaT"] * 3, ""),
        (CLOCKS, [None, ""], ["NaT"] * 2, ""),
        (["130423", "020524", "280524"], [30424], ["2024-04-03"], ""),
        (["1955-04-13", "1999-01-02"], ["13-Apr-31", "13-Apr-08"], ["1931-04-13", "2008-04-13"], ""),
        ([20_000, 36_000], [20_090], ["1955-01-01"], ""),
        ([1_700_000_000, 1_710_000_000], [1712138400000], ["2024-04-03 10:00:00"], ""),
        ([1_700_000_000_000, 1_710_000_000_000], [1712138400], ["2024-04-03 10:00:00"], ""),
        (CLOCKS, [45385.5, 45386], ["2024-04-03 12:00:00", "2024-04-04"], "midnight is taken for 1 row"),
        (CLOCKS, ["2024-04-03 00:00:00"], ["2024-04-03"], "every row is at midnight"),
        ([*CLOCKS, *ISO], ["2024-04-03"], ["2024-04-03"], "every row is at midnight"),
        (UTC, ["2024-04-03 00:30+01:00"], ["2024-04-02 23:30:00"], "at +01:00 are converted to UTC"),
        (UTC, ["2024-04-03 10:00"], ["2024-04-03 10:00:00"], "has no time zone"),
        (CLOCKS, ["2024-04-03 10:00+01:00"], ["2024-04-03 10:00:00"], "training had no time zone"),
        (BERLIN, ["2024-04-03 10:00+02:00"], ["2024-04-03 10:00:00"], ""),
        (BERLIN, ["2024-04-03 10:00-05:00"], ["2024-04-03 10:00:00"], "at -05:00 are taken by their own"),
        (["2024-01-13 00:00+01:00"], ["2024-02-02 23:00Z"], ["2024-02-03"], "converted to +01:00"),
        (["2024-01-13 00:00Z"], ["2024-02-03 00:00+01:00"], ["2024-02-03"], ""),
        (MONTHS, ["Jun-24"], ["2024-06-01"], ""),
        (MONTHS, ["01/06/2024"], ["2024-06-01"], ""),
        (MONTHS, ["2024-06-15"], ["2024-06-01"], "the start of its month"),
        (["2024q1"], ["2024-06"], ["2024-04-01"], "the start of its quarter"),
        (["2021-W02"], ["2021-03-03"], ["2021-03-01"], "the start of its week"),
        (["2021w2"], ["2021w9", "2021w52"], ["2021-02-26", "2021-12-24"], ""),
        (["14:30"], ["2:30 PM", "1 day 02:00:00"], ["1970-01-01 14:30:00", "1970-01-02 02:00:00"], ""),
        (["14:30"], ["1899-12-30 09:00:00"], ["1970-01-01 09:00:00"], ""),
    ],
)
def test_new_rows(trained, cells, expected, warning, size):
    moments, warnings = read_in_blocks(trained, cells, size)
    assert moments == expected
    assert warning in warnings if warning else not warnings


@pytest.mark.parametrize("size", [1, 100])
@pytest.mark.parametrize(
    ("trained", "cells", "message"),
    [
        (ISO, ["04/04/2024", "03/04/2024"], "row 2.*ambiguous: 2024-04-03 or 2024-03-04"),
        (["13.04.2023"], ["03/04/2024"], "ambiguous"),
        (DAY_FIRST, ["4/3/2024"], "ambiguous"),
        (["01/01/2024", "02/02/2024"], ["03/04/2024"], "ambiguous"),
        (DAY_FIRST, ["13/04/2024", "04/13/2024"], "row 2.*cannot read"),
        (DAY_FIRST, ["2024-03-04", "13/04/2024"], "row 2.*cannot read"),
        (["13/04/23", "28/05/23"], ["31/02/24"], "like those of training"),
        (["2023.10", "2023.11"], [2024.1], "January, or October"),
        ([-86_400_000 * 900, 86_400_000 * 900], [86_400 * 3001], "not clear which date"),
        (ISO, [23_469], "not clear which date"),
        (ISO, ["2024-04"], "only a month, but the training rows had days"),
        (ISO, ["14:30"], "has no date"),
        (["14:30"], ["2024-04-03 14:30"], "is a date"),
        (["14:30"], [0.6], "a number, but the training rows had times"),
        (CLOCKS, [None, "2024-04-03"], "row 2.*has no time of day"),
        (CLOCKS, [45385], "has no time of day"),
        (
            BERLIN,
            ["2024-04-03 10:00Z"],
            r"in UTC, but the training rows had local times, at \+01:00, \+02:00",
        ),
        (UTC, ["2024-04-03 10:00Z", "2024-04-03 11:00"], "row 2.*time zone"),
    ],
)
def test_what_cannot_be_read_as_in_training_is_refused(trained, cells, message, size):
    with pytest.raises(InputError, match=message):
        read_in_blocks(trained, cells, size)
