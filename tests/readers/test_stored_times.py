"""Dates, times of day and durations give the same cells in a workbook, in Parquet and in a frame."""

import subprocess
import sys
from datetime import date, datetime, time, timedelta, timezone

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
from pyarrow import parquet
from support import EVEN, ROOT

from costbench import compare
from costbench.readers import blocks
from costbench.readers.formats import as_sheet, read_sheets
from costbench.readers.sheet import DATE

# By kind: the values, their cells, and the Arrow types that can hold them.
COLUMNS = {
    "dates": (
        [date(2024, 3, 31), date(1969, 12, 31)],
        ["2024-03-31", "1969-12-31"],
        [pa.date32(), pa.date64()],
    ),
    "midnights": (
        [datetime(2024, 3, 31), datetime(1969, 12, 31)],
        ["2024-03-31", "1969-12-31"],
        [pa.timestamp("s"), pa.timestamp("ns")],
    ),
    "moments": (
        [datetime(2024, 3, 31), datetime(1969, 12, 31, 14, 30)],
        ["2024-03-31 00:00:00", "1969-12-31 14:30:00"],
        [pa.timestamp(unit) for unit in ("s", "ms", "us", "ns")],
    ),
    "fractions": (
        [datetime(2024, 3, 31, 9, 0, 10), datetime(2024, 3, 31, 9, 0, 0, 500_000)],
        ["2024-03-31 09:00:10", "2024-03-31 09:00:00.500"],
        [pa.timestamp(unit) for unit in ("ms", "us", "ns")],
    ),
    "times": (
        [time(), time(9, 30, 5)],
        ["00:00:00", "09:30:05"],
        [pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")],
    ),
    "durations": (
        [timedelta(hours=36, minutes=15, seconds=0.5), timedelta(minutes=-30), timedelta(hours=6)],
        ["36:15:00.5", "-0:30:00", "06:00:00"],
        [pa.duration(unit) for unit in ("ms", "us", "ns")],
    ),
}


def column_of(data):
    sheet = as_sheet(data, ["x"])
    return sheet.cells["x"].to_list(), sheet.kinds.get("x")


def workbook(folder, values, number_format=None, epoch=WINDOWS_EPOCH):
    book = openpyxl.Workbook()
    book.epoch = epoch
    book.active.append(["x", "y"])
    for value in values:
        book.active.append([value, 1])
        if number_format:
            book.active.cell(book.active.max_row, 1).number_format = number_format
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


@pytest.mark.parametrize("kind", COLUMNS)
def test_parquet_and_pandas(tmp_path, kind):
    values, cells, types = COLUMNS[kind]
    values, expected = [*values, None], ([*cells, ""], DATE)
    columns = [pd.Series(values, dtype=object), pd.Series(values), pd.Series(values, dtype="category")]
    for own in types:
        array = pa.array(values, own)
        parquet.write_table(pa.table({"x": array}), tmp_path / "a.parquet")
        assert column_of(tmp_path / "a.parquet") == expected
        columns += [pd.Series(pd.arrays.ArrowExtensionArray(x)) for x in (array, array.dictionary_encode())]
    for column in columns:
        assert column_of(pd.DataFrame({"x": column}).set_axis([7] * len(values))) == expected


@pytest.mark.parametrize("kind", COLUMNS)
def test_polars(kind):
    values, cells, _ = COLUMNS[kind]
    assert column_of(pytest.importorskip("polars").DataFrame({"x": [*values, None]})) == ([*cells, ""], DATE)


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH], ids=["1900", "1904"])
@pytest.mark.parametrize("kind", COLUMNS)
def test_a_workbook_in_either_date_system(tmp_path, kind, epoch):
    values, cells, _ = COLUMNS[kind]
    assert column_of(workbook(tmp_path, [*values, None], epoch=epoch)) == ([*cells, ""], DATE)


@pytest.mark.parametrize(
    ("serials", "number_format", "cells"),
    [
        ([45382.41666666, 45382.5], "d/m/yy h:mm", ["2024-03-31 10:00:00", "2024-03-31 12:00:00"]),
        ([45382.99999999, 45382], "d/m/yy", ["2024-04-01", "2024-03-31"]),
        ([0.41666666, 1.99999999], "[h]:mm", ["10:00:00", "48:00:00"]),
        ([0, -53688, 45382], "d/m/yy", ["", "", "2024-03-31"]),
        ([2958465.99999999], "d/m/yy", ["9999-12-31 23:59:59.999"]),
    ],
)
def test_serial_numbers_as_they_were_meant(tmp_path, serials, number_format, cells):
    assert column_of(workbook(tmp_path, serials, number_format)) == (cells, DATE)


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH], ids=["1900", "1904"])
def test_hours_beyond_a_day_in_a_format_for_times_of_day(tmp_path, epoch):
    path = workbook(tmp_path, [0.5, 1, 1.5], "h:mm", epoch)
    assert column_of(path) == (["12:00:00", "24:00:00", "36:00:00"], DATE)


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH], ids=["1900", "1904"])
def test_negative_hours_in_a_format_for_times_of_day(tmp_path, epoch):
    path = workbook(tmp_path, [0.25, -1 / 48, -1.25, 1.25], "h:mm", epoch)
    assert column_of(path) == (["06:00:00", "-0:30:00", "-30:00:00", "30:00:00"], DATE)


def test_a_negative_time_is_found_anywhere_in_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["AB3"], book.active["AC3"], book.active["AB4"], book.active["AC4"] = "n", "x", -0.5, -0.25
    book.active["AC4"].number_format = "h:mm"
    book.save(tmp_path / "book.xlsx")
    assert column_of(tmp_path / "book.xlsx") == (["-6:00:00"], DATE)


def test_dates_beside_words_are_not_declared(tmp_path):
    values = [datetime(2024, 3, 31), "open"]
    for data in (workbook(tmp_path, values), pd.DataFrame({"x": values})):
        assert column_of(data) == (["2024-03-31", "open"], None)


def test_each_moment_has_its_own_offset():
    moments = pd.Series(pd.to_datetime(["2024-10-27 00:30", "2024-10-27 01:30", None], utc=True))
    berlin = moments.dt.tz_convert("Europe/Berlin")
    for column in (
        berlin,
        berlin.astype(object),
        berlin.astype("category"),
        berlin.convert_dtypes(dtype_backend="pyarrow"),
    ):
        assert column_of({"x": column}) == (
            ["2024-10-27 02:30:00+02:00", "2024-10-27 02:30:00+01:00", ""],
            DATE,
        )
    west = moments.dt.tz_convert(timezone(-timedelta(hours=3.5)))
    assert column_of({"x": west})[0][0] == "2024-10-26 21:00:00-03:30"


def test_fine_fractions_are_kept():
    cells = ["2024-03-31 09:00:00.000001", "2024-03-31 09:00:00.100000001", "2024-03-31 09:00:00.100"]
    assert column_of({"x": pd.to_datetime(cells)}) == (cells, DATE)


def test_a_period_is_its_first_day(tmp_path):
    frame = pd.DataFrame({"x": pd.PeriodIndex(["2024Q2", None], freq="Q")})
    assert column_of(frame) == column_of(frame.astype(object)) == (["2024-04-01", ""], DATE)
    frame.to_parquet(tmp_path / "a.parquet")
    # In a new process, since writing one teaches Arrow what a period is.
    code = (
        "from costbench.readers.formats import read_sheet; print(read_sheet('a.parquet', []).cells['x'][0])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "2024-04-01\n"


def test_a_databases_intervals():
    # Written by DuckDB: 1 day 12:15:00.5, 1 month, and NULL.
    assert column_of(ROOT / "tests/cases/intervals.parquet") == (["36:15:00.5", "720:00:00", ""], DATE)


def test_one_row_with_a_time_sets_the_spelling_of_every_block(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 64)
    days = pd.Series(pd.date_range("2024-01-01", periods=200))
    pd.DataFrame({"x": days, "z": days + pd.to_timedelta([0] * 199 + [1], "h")}).to_parquet(tmp_path / "a.pq")
    sheets = read_sheets(tmp_path / "a.pq", ["x"], (), in_blocks=True)
    assert len(sheets) > 1
    assert (sheets[0].cells["x"][0], sheets[0].cells["z"][0]) == ("2024-01-01", "2024-01-01 00:00:00")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_named_index_of_dates_is_a_column_and_stays_the_index_of_the_scores():
    days = pd.date_range("2024-01-01", periods=60, name="day")
    frame = pd.DataFrame({"id": range(60), "a": [1, 2, 3] * 20, "y": ["good", "bad"] * 30}, index=days)
    assert list(as_sheet(frame, []).cells) == ["day", "id", "a", "y"]
    assert list(as_sheet(frame.rename_axis(None), []).cells) == ["id", "a", "y"]
    assert list(as_sheet(frame.set_index("id", append=True), []).cells) == ["day", "a", "y"]
    model = compare(frame, "y", EVEN, methods=["logistic"], time="day", drop=["id"], folds=2).model
    scores, _ = model.score(frame)
    assert scores.reset_index()[["day", "id"]].equals(frame.reset_index()[["day", "id"]])
