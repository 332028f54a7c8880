"""The text for dates, times of day and durations that a file or a frame stores as such.

A date is `2024-03-31`, and a moment `2024-03-31 14:30:00`, with any fraction and offset. A time of day and a
duration are both hours, minutes and seconds: `14:30:00`, `36:15:00.5`, `-0:30:00`.
"""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, time, timedelta

import pyarrow.compute as pc

from costbench.readers.calendars import DAY
from costbench.readers.cells import Cells
from costbench.readers.sheet import DATE, Sheet

MIDNIGHT = "00:00:00"


def time_text(value: date | time | timedelta) -> str:
    """A value as a cell. A date is given as its midnight, since the rest of its column may have times."""
    if isinstance(value, time):
        value = datetime.combine(date.min, value, tzinfo=None) - datetime.min
    if isinstance(value, timedelta):
        return _hours_text(value)
    if not isinstance(value, datetime):
        value = datetime.combine(value, time())
    is_in_milliseconds = value.microsecond and not value.microsecond % 1000
    return value.isoformat(" ", "milliseconds" if is_in_milliseconds else "auto")


def _hours_text(length: timedelta) -> str:
    minutes, seconds = divmod(abs(length).days * DAY + abs(length).seconds, 60)
    hours, minutes = divmod(minutes, 60)
    fraction = f".{abs(length).microseconds:06}".rstrip(".0")
    signed_hours = f"-{hours}" if length < timedelta() else f"{hours:02}"
    return f"{signed_hours}:{minutes:02}:{seconds:02}{fraction}"


def columns_with_clock(sheet: Sheet) -> set[str]:
    """The columns of dates or times in which some cell is not a day's midnight."""
    return {
        name for name, kind in sheet.kinds.items() if kind == DATE and not _are_midnights(sheet.cells[name])
    }


def _are_midnights(cells: Cells) -> bool:
    return bool(pc.ends_with(cells.text, f" {MIDNIGHT}").true_count == cells.is_filled().sum())


def with_plain_dates(sheet: Sheet, with_clock: Iterable[str]) -> Sheet:
    """The sheet without the time of day in its columns of dates, except for those `with_clock`."""
    names = {name for name, kind in sheet.kinds.items() if kind == DATE}.difference(with_clock)
    dates = {name: Cells(pc.replace_substring(sheet.cells[name].text, f" {MIDNIGHT}", "")) for name in names}
    return replace(sheet, cells=sheet.cells | dates)
