"""Dates that are written as numbers: from which day they count, and in which unit."""

from datetime import date

import numpy as np

from costbench.columns.date_parsing.written import EPOCH
from costbench.readers.calendars import DAY, HOUR, MINUTE
from costbench.readers.thousands import SENTINELS

SPREADSHEET = "spreadsheet days"
# How many of each make a second. These strings are saved in models.
UNIX = {"Unix seconds": 1, "Unix milliseconds": 10**3, "Unix microseconds": 10**6, "Unix nanoseconds": 10**9}
_STAMPS = {"yyyymmddhh": 10**4, "yyyymmddhhmm": 10**2, "yyyymmddhhmmss": 1}  # the factor that gives the last
_SPREADSHEET_DAY_OF_1970 = 25_569
_FEWEST_TIMES = 10
YEAR = 365.25 * DAY
_LAST_DAY = (date.max - EPOCH).days
_FIRST_DAY = (date.min - EPOCH).days


def without_placeholders(numbers: np.ndarray) -> np.ndarray:
    """With NaN for 0, -1, -999, the ends of the integers, and the ends of the calendar in any unit."""
    is_placeholder = np.isin(numbers, [0, -1, 2**31 - 1, *(number for number in SENTINELS if number < 0)]) | (
        np.abs(numbers) >= 9.2e18
    )
    is_placeholder |= np.floor(numbers) == _SPREADSHEET_DAY_OF_1970 + _LAST_DAY
    for per_second in UNIX.values():
        is_placeholder |= np.isin(np.floor(numbers / (per_second * DAY)), [_FIRST_DAY, _LAST_DAY])
    for factor in _STAMPS.values():
        is_placeholder |= np.floor(numbers * factor / 10**6) == 99991231
    return np.where(is_placeholder, np.nan, numbers)


def origin_of(low: float, high: float) -> str:
    """What the numbers from `low` to `high` count, or nothing if that is not clear.

    SAS and Stata count from 1960, so their recent times would be Unix times some years ahead. Their days,
    and R's, are far fewer than a spreadsheet's.
    """
    ends = np.array([low, high])
    for stamp in _STAMPS:
        if not np.isnan(seconds_of(ends, stamp)).any():
            return stamp
    first_year, last_year = 1900 + ends * DAY / YEAR
    if 1910 <= first_year < 2040 and 1990 <= last_year < 2070:
        return SPREADSHEET
    soon = (date.today() - EPOCH).days * DAY + 2 * YEAR
    for origin, per_second in UNIX.items():
        first, last = ends / per_second
        if first >= 1e8 and 1e9 <= last <= soon:
            return origin
        # Births lie on both sides of 1970, where only their being whole days shows the unit.
        if first % DAY == last % DAY == 0 and -70 * YEAR <= first < last <= soon:
            return origin
    return ""


def have_times_of_day(days: np.ndarray) -> bool:
    """Whether distinct numbers' fractions are whole minutes or seconds of a day, as no amount's are.

    Five decimals give a minute to within half a second. A cent is 864 seconds, so few decimals do not count.
    """
    seconds = days[days != days.round(3)] % 1 * DAY
    are_minutes = np.abs(seconds - MINUTE * np.round(seconds / MINUTE)) < 0.5
    are_seconds = np.abs(seconds - np.round(seconds)) < 0.01
    return len(seconds) >= _FEWEST_TIMES and bool(are_minutes.all() or are_seconds.all())


def seconds_of(numbers: np.ndarray, origin: str) -> np.ndarray:
    """The seconds since 1970, with NaN for digits that are no date."""
    if origin == SPREADSHEET:  # A day's fraction is often saved with only five decimals.
        return np.round((numbers - _SPREADSHEET_DAY_OF_1970) * DAY)
    if origin in UNIX:
        return numbers / UNIX[origin]
    stamps = numbers * _STAMPS[origin]
    is_stamp = (stamps >= 1900e10) & (stamps < 2101e10) & (numbers % 1 == 0)
    digits = np.where(is_stamp, stamps, 0).astype(np.int64)
    month, day, hour, minute, second = (digits // 10**place % 100 for place in (8, 6, 4, 2, 0))
    months = (12 * (digits // 10**10 - 1970) + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    is_stamp &= (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    is_stamp &= (hour < 24) & (minute < 60) & (second < 60)
    return np.where(is_stamp, days.astype(np.int64) * DAY + hour * HOUR + minute * MINUTE + second, np.nan)
