"""What a workbook's dates, times of day and durations mean, which only a whole column of them shows.

A spreadsheet stores each as a number of days, and only a cell's format tells which of them it is.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

from costbench.readers.calendars import EXCEL_1904_DAY_ZERO, EXCEL_DAY_ZERO
from costbench.readers.cells import Cells
from costbench.readers.sheet import DATE, Sheet
from costbench.readers.stored_times import time_text

Time = datetime | timedelta  # A time of day is the time since midnight.

_DAY_ZERO = [datetime.combine(day, time()) for day in (EXCEL_DAY_ZERO, EXCEL_1904_DAY_ZERO)]
_LONGEST_OVERRUN = timedelta(days=59)  # Then comes 29 February 1900, which only Excel has.
_DRIFT = timedelta(milliseconds=10)  # what the rounding errors of a series that was filled down add up to
_ODS_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T(\d+)H(\d+)M(\d+(?:\.\d+)?)S")


def as_time(value: Any, is_ods: bool) -> Time | None:
    """One of calamine's values, if it is a date, a time of day or a duration."""
    if isinstance(value, str):
        return _ods_duration(value) if is_ods else None
    if isinstance(value, datetime | timedelta):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time())
    if isinstance(value, time):
        return datetime.combine(date.min, value) - datetime.min
    return None


def _ods_duration(text: str) -> timedelta | None:
    """calamine leaves a duration as the file's own text, if it is negative or a day or more."""
    match = _ODS_DURATION.fullmatch(text)
    if not match:
        return None
    days, hours, minutes, seconds = (float(part or 0) for part in match.groups()[1:])
    length = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
    return -length if match[1] else length


def with_times(sheet: Sheet, stored: Mapping[str, Time]) -> Sheet:
    """The sheet with its times as they were meant. `stored` has the value behind each of their texts.

    A column that holds nothing else is declared to hold dates.
    """
    if not stored:
        return sheet
    cells, kinds = dict(sheet.cells), dict(sheet.kinds)
    for name, column in sheet.cells.items():
        texts = column.text.unique().to_pylist()
        times = {text: stored[text] for text in texts if text in stored}
        if not times:
            continue
        cells[name] = _respelt(column, dict.fromkeys(times, "") | _texts_of(_as_meant(times)))
        if column.is_in(list(times)).sum() == column.is_filled().sum():
            kinds[name] = DATE
    return replace(sheet, cells=cells, kinds=kinds)


def _respelt(column: Cells, spellings: dict[str, str]) -> Cells:
    return column.mapped(lambda text: spellings.get(text, text))


def _as_meant(times: dict[str, Time]) -> dict[str, Time]:
    """A column's times by their text, without those that stand for no value."""
    moments = {text: value for text, value in times.items() if isinstance(value, datetime)}
    lengths = [value for value in times.values() if isinstance(value, timedelta)]
    if moments and lengths:
        # Formatted as h:mm, 25 hours come as a moment on the calendar's first day.
        for zero in _DAY_ZERO:
            if all(zero <= moment <= zero + _LONGEST_OVERRUN for moment in moments.values()):
                return _without_drift(times | {text: moment - zero for text, moment in moments.items()})
        if max(lengths) <= timedelta():  # Day 0 is what a formula makes of an empty cell among dates.
            return _without_drift(dict(moments))
    return _without_drift(times)


def _without_drift(times: dict[str, Time]) -> dict[str, Time]:
    """In whole seconds if all are nearly so, as 09:59:59.999 is. Otherwise the fractions are meant."""
    rounded = {}
    for text, value in times.items():
        microseconds = value.microsecond if isinstance(value, datetime) else value.microseconds
        error = timedelta(microseconds=(microseconds + 500_000) % 1_000_000 - 500_000)
        if abs(error) > _DRIFT:
            return times
        is_last_second = isinstance(value, datetime) and value > datetime.max - _DRIFT
        rounded[text] = value if is_last_second else value - error
    return rounded


def _texts_of(times: dict[str, Time]) -> dict[str, str]:
    """A column has one spelling: plain dates only if no row has a time of day."""
    days = {
        text: str(value.date())
        for text, value in times.items()
        if isinstance(value, datetime) and value.time() == time()
    }
    return days if len(days) == len(times) else {text: time_text(value) for text, value in times.items()}
