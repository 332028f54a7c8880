"""A column of dates, times or durations has the right values, however it is written."""

import subprocess
import sys
from dataclasses import asdict
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from costbench import InputError
from costbench.columns.column_reader import ColumnReader
from costbench.columns.date_parsing.centuries import is_birth
from costbench.columns.date_parsing.counts import have_times_of_day
from costbench.columns.date_parsing.forms import DateForm
from costbench.columns.dates import read_dates
from costbench.readers.formats import as_sheet, read_sheet
from costbench.readers.joined import join
from costbench.readers.sheet import DATE

EPOCH = datetime(1970, 1, 1)
SECONDS = np.random.default_rng(0).integers(1_600_000_000, 1_750_000_000, 300)
MOMENTS = [EPOCH + timedelta(seconds=int(second)) for second in SECONDS]
BIRTHS = [datetime(1931, 1, 1) + timedelta(days=int(day)) for day in SECONDS % 27_000]
THIS_YEAR = date.today().year


def reader_of(cells, name="t"):
    return ColumnReader(as_sheet(pd.DataFrame({name: cells}), [name]))


def dates_of(cells, name="t"):
    return read_dates(reader_of(cells, name), name)


def iso(cells, name="t"):
    moments = pd.to_datetime(dates_of(cells, name).seconds, unit="s")
    return [str(moment).removesuffix(" 00:00:00") for moment in moments]


@pytest.mark.parametrize(
    ("spelling", "step"),
    [
        ("%Y-%m-%d %H:%M:%S", 1),
        ("%Y-%m-%dT%H:%M:%S.000Z", 1),
        ("%Y-%m-%d %H:%M:%S+00", 1),
        ("%Y-%m-%d %H:%M:%S.0000000 +01:00", 1),
        ("%Y-%m-%d %H:%M:%S.000 -0800", 1),
        ("%Y-%m-%d %H:%M:%S.000000 UTC", 1),
        ("%Y-%m-%d %H:%M:%S +0000 UTC", 1),
        ("%Y-%m-%dT%H:%M:%S+01:00[Europe/Paris]", 1),
        ("%Y-%m-%d-%H.%M.%S.000000", 1),
        ("%Y%m%dT%H%M%S", 1),
        ("%Y%m%dT%H%M%SZ", 1),
        ("%Y%m%d %H:%M:%S", 1),
        ("%d%^b%Y:%H:%M:%S", 1),
        ("%d%^b%y:%H:%M:%S.000", 1),
        ("%d%b%Y %H:%M:%S", 1),
        ("%d-%^b-%Y %H:%M:%S", 1),
        ("%d-%^b-%y %I.%M.%S.000000 %p", 1),
        ("%d-%^b-%y %I.%M.%S.000000000 %p -05:00", 1),
        ("%b %e %Y %l:%M%p", 60),
        ("%b %e %Y %l:%M:%S:000%p", 1),
        ("%-m/%-d/%y %-H:%M", 60),
        ("%-m/%-d/%Y, %-I:%M:%S\u202f%p", 1),
        ("%-d.%-m.%Y %-H.%M", 60),
        ("%a %b %e %H:%M:%S %Y", 1),
        ("%a %b %d %H:%M:%S CET %Y", 1),
        ("%a %b %d %Y %H:%M:%S GMT+0100 (Central European Standard Time)", 1),
        ("%d/%b/%Y:%H:%M:%S +0000", 1),
        ("%A, %B %-d, %Y", 86_400),
        ("%d/%m/%y", 86_400),
        ("%y-%m-%d", 86_400),
        ("%d. %m. %Y", 86_400),
        ("%G-W%V-%u", 86_400),
    ],
)
def test_a_spelling_is_seen_and_read(spelling, step):
    reader = reader_of([moment.strftime(spelling) for moment in MOMENTS])
    dates = read_dates(reader, "t")
    assert reader.kind("t") == DATE
    assert dates.seconds.tolist() == (SECONDS // step * step).tolist()
    assert dates.form.precision == ("day" if step == 86_400 else "second")
    assert DateForm(**asdict(dates.form)) == dates.form
    assert {type(value) for value in asdict(dates.form).values()} == {str}


@pytest.mark.parametrize(
    ("cell", "start", "precision"),
    [
        ("2024-02-29 24:00:00", "2024-03-01", "day"),
        ("2024-03-01 00:00:00", "2024-03-01", "day"),
        ("2024-03-01 12:00 AM", "2024-03-01", "day"),
        ("2024-03-01 10:00:00.5", "2024-03-01 10:00:00.500000", "second"),
        ("2021-W09", "2021-03-01", "week"),
        ("9 WK 2021", "2021-03-01", "week"),
        ("2021w9", "2021-02-26", "week"),  # Stata's first week starts on 1 January.
        ("2024m3", "2024-03-01", "month"),
        ("2024M03", "2024-03-01", "month"),
        ("MAR2024", "2024-03-01", "month"),
        ("Mar-24", "2024-03-01", "month"),
        ("2024q2", "2024-04-01", "quarter"),
        ("2 Q 2024", "2024-04-01", "quarter"),
    ],
)
def test_a_period_is_read_as_its_start(cell, start, precision):
    assert reader_of([cell]).kind("t") == DATE
    assert (iso([cell]), dates_of([cell]).form.precision) == ([start], precision)


@pytest.mark.parametrize(("frequency", "precision"), [("MS", "month"), ("QS", "quarter"), ("ME", "day")])
@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y"])
def test_the_firsts_of_months_are_months(frequency, precision, spelling):
    days = pd.date_range("2015-01-01", periods=30, freq=frequency)
    assert iso(days.strftime(spelling)) == list(days.strftime("%Y-%m-%d"))
    assert dates_of(days.strftime(spelling)).form.precision == precision


@pytest.mark.parametrize(
    ("cell", "hours"),
    [
        ("14:30", 14.5),
        ("2:30 PM", 14.5),
        ("12:30 a.m.", 0.5),
        ("2 PM", 14),
        ("14:30:00+01", 14.5),
        ("24:00:00", 24),
        ("36:15:00", 36.25),
        ("838:00:00.36", 838.0001),
        ("-0:30:00", -0.5),
        ("1 day 02:00:00", 26),
        ("1 day, 2:00:00", 26),
        ("3 days", 72),
        ("1.5 days", 36),
        ("0 days 01:30:00", 1.5),
        ("-1 days +23:00:00", -1),
        ("-1 day, 23:00:00", -1),
        ("-1 days -02:00:00", -26),
        ("1 mon 2 days", 768),
        ("-01 02:00:00.000000", -26),
        ("1.02:00:00", 26),
        ("P1DT2H", 26),
        ("PT90M", 1.5),
        ("-P1DT2H", -26),
        ("P-1DT23H0M0S", -1),
        ("1899-12-30 14:30:00", 14.5),
    ],
)
def test_times_of_day_and_durations(cell, hours):
    dates = dates_of([cell, None])
    assert reader_of([cell]).kind("t") == DATE
    assert dates.form.precision == "hours"
    assert dates.seconds == pytest.approx([3600 * hours, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    "cell",
    [
        *("2:1", "16:9", "1:100", "1:75", "3:2:1", "1.2.10", "2.0.11", "10.15.7", "1.2.3.4", "10x20"),
        *("40-47-84", "1234-56-78", "P12", "P3M", "PT5", "MAR123", "MARKET2024", "9:00-17:00", "36 months"),
        *("32/34", "1-3 days", "12345678T1234", "3AM", "Nat"),
    ],
)
def test_other_things_are_no_dates(cell):
    assert reader_of([cell]).kind("t") != DATE


@pytest.mark.parametrize(
    "placeholder",
    [
        *("9999-12-31", "31/12/9999", "9999-12-31 23:59:59.9999999+00", "0001-01-01", "1/1/0001 12:00:00 AM"),
        *("0000-00-00", "0000-00-00 00:00:00", "00/00/0000", "1753-01-01", "1899-12-30", "1900-01-01"),
        *("1/0/1900", "1970-01-01", "4712-12-31", "infinity", "-infinity", "NaT", "NULL", ""),
    ],
)
def test_a_placeholder_is_missing(placeholder):
    assert iso([placeholder, "2024-03-13"]) == ["NaT", "2024-03-13"]
    assert dates_of([placeholder, "2024-03-13"]).form.precision == "day"
    if placeholder != "1970-01-01":
        assert iso([placeholder, "13/03/2024"]) == ["NaT", "2024-03-13"]


def test_one_can_be_born_as_1970_starts():
    assert iso(["1970-01-01", "1975-03-02"]) == ["1970-01-01", "1975-03-02"]


@pytest.mark.parametrize(
    "spelling", ["%d/%m/%y", "%m/%d/%y", "%d-%b-%y", "%y%m%d", "%d%m%y", "%Y%m%d", "%d%m%Y"]
)
def test_births(spelling):
    cells = [birth.strftime(spelling) for birth in BIRTHS]
    assert iso(cells) == [str(birth.date()) for birth in BIRTHS]
    if cells[0].isdecimal():
        assert iso([*map(int, cells), 0]) == [*iso(cells), "NaT"]


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [("t", -71, -71), ("t", -3, 8), ("t", -30, 5), ("t", -105, -20), ("dob", -98, -68), ("dob", -97, 0)],
)
def test_the_century_of_short_years(name, first, last):
    days = [date(THIS_YEAR + ahead, 1, 13) for ahead in range(first, last + 1)]
    assert iso([f"{day:%d-%b-%y}" for day in days], name) == list(map(str, days))


def test_years_that_may_be_births_or_due_dates_are_asked_about():
    with pytest.raises(InputError, match=f"may be in {THIS_YEAR - 70} or {THIS_YEAR + 30}"):
        dates_of([f"13-Jan-{(THIS_YEAR + ahead) % 100:02}" for ahead in range(1, 31)])


@pytest.mark.parametrize(
    "numbers",
    [
        *(SECONDS * 1000**power for power in range(4)),
        SECONDS / 86_400 + 25_569,
        [moment.strftime("%Y%m%d%H%M%S") for moment in MOMENTS],
    ],
)
def test_numbers_with_a_known_origin(numbers):
    assert dates_of(numbers).seconds == pytest.approx(SECONDS, abs=1e-3, rel=0)


def test_births_as_json_and_spreadsheets_count_them():
    days = np.array([(birth - EPOCH).days for birth in BIRTHS])
    for numbers in ([*days * 86_400_000, 253402214400000], [*days + 25_569, 2958465]):
        assert iso(numbers) == [*(str(birth.date()) for birth in BIRTHS), "NaT"]


@pytest.mark.parametrize(
    "numbers",
    [
        SECONDS // 86_400,  # R's days
        SECONDS // 86_400 + 3653,  # SAS's and Stata's
        SECONDS + (THIS_YEAR - 2016) * 365 * 86_400,  # their recent seconds
        SECONDS + 12_219_379_200,  # SPSS's
        np.arange(0, 40_000, 100),
        [2019, 2020, 2021],
    ],
)
def test_numbers_without_a_clear_origin_are_refused(numbers):
    with pytest.raises(InputError, match=r"column 't': it is not clear which date '\d+' is"):
        dates_of(numbers)


def test_zones_leave_the_clock_on_the_wall():
    cells = ["2024-03-01 10:00+05:30", "2024-07-01 10:00:00 EDT", "9999-12-31"]
    assert iso(cells) == ["2024-03-01 10:00:00", "2024-07-01 10:00:00", "NaT"]
    assert dates_of(cells).offsets[:2].tolist() == [19_800, -14_400]
    assert dates_of(["2024-03-01 10:00"]).offsets is None


@pytest.mark.parametrize(("name", "save"), [("a.xlsx", "to_excel"), ("a.parquet", "to_parquet")])
def test_typed_dates(tmp_path, name, save):
    getattr(pd.DataFrame({"x": 1, "t": MOMENTS}), save)(tmp_path / name, index=False)
    assert read_dates(ColumnReader(read_sheet(tmp_path / name, ["t"])), "t").seconds.tolist() == list(SECONDS)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/01/2024", "01/02/2024", "01/03/2024"], "row 2.*ambiguous: 2024-02-01 or 2024-01-02"),
        (["24-03-13", "24-03-20"], "row 1.*ambiguous.*the day or the year"),
        (["13/01/2024", "01/15/2024"], "row 2.*cannot read '01/15/2024' as a date like '13/01/2024'"),
        (["2024-03-04", "13/01/2024"], "row 2.*cannot read '13/01/2024'"),
        (["2024-03-04", "14:30"], "row 2.*cannot read '14:30'"),
        (["2024-03-04", "2024-03-04", "soon"], "row 3.*cannot read 'soon'"),
        (["2024-03-04", "2023-02-29"], "row 2.*cannot read '2023-02-29'"),
        (["2024-03-04 10:00", "2024-03-04 24:30"], "row 2.*time of day"),
        (["10:00", "10:61"], "row 2.*time of day"),
        (["2024-03-04 10:00 IST"], "row 1.*cannot read"),
        (["2024-03-04 10:00Z", "2024-03-04 11:00"], "row 2.*time zone"),
        (["202403011000", "202403016100", "202403021000"], "row 2.*cannot read"),
    ],
)
def test_what_is_unreadable_or_ambiguous_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        dates_of(cells)


def test_reading_dates_does_not_import_pandas(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n13/04/2024 10:00,45000\n14/04/2024 11:00,45001\n")
    code = """
import pathlib, sys
from costbench.columns.column_reader import ColumnReader
from costbench.columns.dates import read_dates
from costbench.columns.new_dates import NewDates
from costbench.readers.formats import read_sheet
reader = ColumnReader(read_sheet(pathlib.Path(sys.argv[1]), ["a"]))
for name in "ab":
    NewDates(name, read_dates(reader, name).form, [reader.sheet]).read(reader)
assert "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.csv"], check=True)


def with_test_file(zone, test_zone):
    moments = pd.Series(MOMENTS).dt.tz_localize("UTC")
    parts = moments[:200].dt.tz_convert(zone), moments[200:].dt.tz_convert(test_zone)
    return read_dates(ColumnReader(join(*(reader_of(part).sheet for part in parts))), "t")


def test_a_test_file_is_converted_to_the_one_zone_of_training():
    dates = with_test_file("Asia/Tokyo", "America/New_York")
    assert (dates.seconds.tolist(), dates.form.offsets) == (list(SECONDS + 9 * 3600), [9 * 3600])


def test_a_test_file_in_utc_is_refused_beside_local_times():
    assert with_test_file("Europe/Paris", "Europe/Paris").form.offsets == [3600, 7200]
    with pytest.raises(InputError, match="is in UTC, but the training rows had local times"):
        with_test_file("Europe/Paris", "UTC")


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%Y%m%d"])
def test_a_stray_number_in_the_first_row_gets_the_blame(spelling):
    with pytest.raises(InputError, match="cannot read '-999' as a date"):
        dates_of(["-999", *(moment.strftime(spelling) for moment in MOMENTS)])


def test_a_sentinel_among_counts_is_missing():
    assert iso([-999, 45_000]) == ["NaT", "2023-03-15"]


def test_a_spreadsheets_times_are_told_from_amounts():
    days = 25_569 + SECONDS / 86_400
    assert have_times_of_day(days)
    assert have_times_of_day((25_569 + SECONDS // 60 / 1440).round(5))
    amounts = np.random.default_rng(0).uniform(40_000, 46_000, 300)
    assert not any(have_times_of_day(amounts.round(decimals)) for decimals in range(12))


def test_names_of_births():
    assert all(map(is_birth, ["customerDOB", "D.O.B.", "birthdt", "YearBorn", "Geburtsdatum"]))
    assert not any(map(is_birth, ["airborne", "birthweight", "adobe", "reconnaissance"]))
