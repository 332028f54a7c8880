"""A column of times puts its rows in order, however the times are written."""

from datetime import datetime, timedelta

import pandas as pd
import pytest

from costbench import InputError
from costbench.columns.column_reader import ColumnReader
from costbench.columns.times import read_times
from costbench.readers.formats import read_sheet


def ranks_of(times, path, save="to_csv"):
    getattr(pd.DataFrame({"x": range(len(times)), "t": times}), save)(path, index=False)
    return read_times(ColumnReader(read_sheet(path, ["t"])), "t").ranks.tolist()


MOMENTS = [datetime(2023, 11, 3) + timedelta(hours=int(h)) for h in (2000, 0, 13, 12, 9000, 600, 1, 600)]
RANKS = [5, 0, 3, 2, 6, 4, 1, 4]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y%m%d%H",
        "%Y/%m/%d %H:%M:%S UTC",
        "%d.%m.%Y %H:%M",
        "%-m/%-d/%Y %-I:%M %p",
        "%a, %d %b %Y %H:%M:%S +0100",
        "%B %-dth, %Y, %H:%M",
    ],
)
def test_times_are_read_in_any_spelling(tmp_path, spelling):
    assert ranks_of([moment.strftime(spelling) for moment in MOMENTS], tmp_path / "a.csv") == RANKS


@pytest.mark.parametrize(
    "in_order",
    [
        ["-1", "9", "10.5"],
        ["2023-12", "2024-02", "2024-10"],
        ["12.2023", "02.2024", "10.2024"],
        ["Dec 2023", "Feb 2024", "Aug 2024"],
        ["31012024", "01022024", "15022024"],
        ["301223", "020124", "150224"],
        ["2023.7", "2023.10", "2023.12"],
        ["202212", "202301", "202310"],
        ["2022-W51", "2023-W08", "2023-W29"],
        ["2023w9", "2023w10", "2024w1"],
        ["Q4 2022", "Q1 2023", "Q3 2023"],
        ["2022Q4", "2023Q1", "2023Q3"],
        ["12/2022", "01/2023", "10/2023"],
        ["10/28/23", "1/15/24", "11/2/24"],
        ["28/10/23", "15/01/24", "02/11/24"],
        ["28Oct2023", "02Nov2023", "01Jan2024"],
        ["28OCT2023:09:00:00", "28OCT2023:14:30:00", "01JAN2024:00:00:00"],
        ["Dec-23", "Feb-24", "Aug-24"],
        ["01/12/2023", "01/02/2024", "01/03/2024"],  # in this order whichever comes first
        ["9:05", "10:00", "23:59:59.5"],
        ["2024-01-02T01:00+09:00", "2024-01-01T20:00Z", "2024-01-01T19:00-05:00"],
    ],
)
def test_times_are_not_sorted_as_text(tmp_path, in_order):
    assert ranks_of(in_order[::-1], tmp_path / "a.csv") == [2, 1, 0]


@pytest.mark.parametrize(("name", "save"), [("a.xlsx", "to_excel"), ("a.parquet", "to_parquet")])
def test_typed_dates_are_times(tmp_path, name, save):
    assert ranks_of(MOMENTS, tmp_path / name, save) == RANKS


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["01/01/2024", "03/02/2024", "02/03/2024"], "line 3.*ambiguous: 2024-02-03 or 2024-03-02"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "line 4.*cannot read '01/15/2024'"),
        (["2024-01-02", "13/01/2024", "2024-01-03"], "line 3.*cannot read '13/01/2024'"),
        (["1/13/68", "1/13/69", "1/13/70"], "line 2.*cannot read"),
        (["2023.1", "2023.9", "2023.11"], "line 2.*January, or October"),
        (["Monday", "Tuesday", "Friday"], "line 2.*cannot read"),
        (["2024-01-01", "2024-02-30", "2024-03-01"], "line 3.*cannot read"),
        (["9:00", "25:00", "10:00"], "line 3.*time of day"),
        (["2024-01-01T10:00Z", "2024-01-01T11:00", "2024-01-02"], "line 3.*time zone"),
        (["2024-01-01", "", "2024-01-02"], "line 3, column 't': the row has no time"),
        (["1", "2", "NA"], "line 4, column 't': the row has no time"),
        (["1", "soon", "3"], "line 3.*'soon' is not a number"),
    ],
)
def test_bad_times_are_refused(tmp_path, times, message):
    with pytest.raises(InputError, match=message):
        ranks_of(times, tmp_path / "a.csv")
