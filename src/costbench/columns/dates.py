"""The values of a column of dates, times of day or durations, in training rows and in new ones."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from costbench.columns.column_reader import ColumnReader
from costbench.columns.times import read_times
from costbench.common.errors import InputError
from costbench.readers.missing import is_missing_number
from costbench.readers.sheet import Sheet

_DAY = 86_400
_HOURS = re.compile(r"(-?)(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?")


class Precision(StrEnum):
    """The finest thing that a column shows."""

    HOURS = "hours"  # times of day or durations, with no date
    SECOND = "second"  # dates with a time of day
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"


@dataclass(frozen=True)
class DateForm:
    """How a column of dates was written."""

    precision: str = Precision.DAY.value


class Dates(NamedTuple):
    """A column of dates, with NaN where a row has none."""

    seconds: np.ndarray  # since 1970 by the clock on the wall, or the length of a duration
    form: DateForm
    offsets: np.ndarray | None  # each row's seconds east of UTC, if the column has zones


def read_dates(reader: ColumnReader, name: str) -> Dates:
    """A column as dates. A cell that is none, or that can be read in two ways, raises an InputError."""
    codes, distinct = reader.sheet.cells[name].distinct
    texts = distinct.to_pylist()
    if all(is_missing_number(text) or _HOURS.fullmatch(text) for text in texts):
        return Dates(np.array(list(map(_length, texts)))[codes], DateForm(Precision.HOURS.value), None)
    times = read_times(reader, name, allow_missing=True)
    if not times.are_dates:
        raise InputError(f"{reader.sheet.place(name, 0)}: it is not clear from which day the numbers count.")
    seconds = np.where((times.values > -6e9) & (times.values < 2e11), times.values, np.nan)
    precision = Precision.SECOND if (seconds % _DAY > 0).any() else Precision.DAY
    return Dates(seconds, DateForm(precision.value), None)


class NewDates:
    """A column of dates in new rows, which come as `sheets`, one below the other."""

    def __init__(self, name: str, trained: DateForm, sheets: Sequence[Sheet]) -> None:
        self._name = name
        self.n_missing = 0

    def read(self, block: ColumnReader) -> np.ndarray:
        seconds = read_dates(block, self._name).seconds
        self.n_missing += int(np.isnan(seconds).sum())
        return seconds

    def finish(self) -> Iterator[str]:
        yield from ()


def _length(text: str) -> float:
    match = _HOURS.fullmatch(text)
    if not match:
        return np.nan
    sign, hours, minutes, seconds = match.groups(default="0")
    return (-1 if sign else 1) * (3600 * int(hours) + 60 * int(minutes) + float(seconds))
