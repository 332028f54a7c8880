"""The moments that some rows give, whether as text or as counts of days or seconds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from costbench.columns.column_reader import ColumnReader
from costbench.columns.date_parsing import counts
from costbench.columns.date_parsing.orders import (
    Reading,
    are_dotted_months,
    are_placeholders,
    readings_of_digits,
)
from costbench.columns.date_parsing.written import ADVICE, EPOCH, Cell, WrittenDates, are_mostly_numbers
from costbench.common.errors import InputError
from costbench.readers.calendars import DAY, SPREADSHEET_DAYS_ZERO
from costbench.readers.numbers import values_by_mark

_DAYS_ZERO = *SPREADSHEET_DAYS_ZERO, EPOCH
_LONG_AFTER_1970 = 1990


class Moments(NamedTuple):
    """Some rows' dates as their cells give them, with placeholders and without a change of zone."""

    seconds: np.ndarray  # since 1970 by each row's own clock
    clocks: np.ndarray  # NaN where a row shows no time of day
    offsets: np.ndarray  # NaN where a row shows no zone

    @classmethod
    def of_text(cls, written: WrittenDates, dates: Reading) -> "Moments":
        return cls(written.seconds(dates), written.clocks, written.offsets)

    @classmethod
    def of_numbers(cls, reader: ColumnReader, name: str, numbers: np.ndarray, origin: str) -> "Moments":
        seconds = counts.seconds_of(numbers, origin)
        for row in np.flatnonzero(np.isnan(seconds) & ~np.isnan(numbers))[:1]:
            cell = Cell.at(reader.sheet, name, row)
            raise cell.error(f"cannot read {cell.text!r} as a date like {origin}. {ADVICE}")
        has_no_clock = (origin == counts.SPREADSHEET) & (numbers % 1 == 0)
        offsets = np.full(len(numbers), 0 if origin in counts.UNIX else np.nan)
        return cls(seconds, np.where(has_no_clock, np.nan, seconds % DAY), offsets)

    @property
    def are_on_a_day_zero(self) -> np.ndarray:
        """Which rows have one of the dates that programs put before a time of day that has none."""
        return np.isin(self.seconds // DAY, [(day - EPOCH).days for day in _DAYS_ZERO])

    def real_seconds(self, first_year: int) -> np.ndarray:
        """The seconds, with NaN for placeholders. `first_year` is that of the column's other dates."""
        is_placeholder = are_placeholders(self.seconds)
        if first_year >= _LONG_AFTER_1970:
            is_placeholder |= self.are_unix_zero
        return np.where(is_placeholder, np.nan, self.seconds)

    @property
    def are_unix_zero(self) -> np.ndarray:
        """Which rows are at the start of 1970, give or take a zone. It may be a birthday, or mean "none"."""
        return np.abs(self.seconds) < DAY


def are_counts(sample: Sequence[str], trained_fields: str = "") -> bool:
    """Whether some of a column's texts are numbers that count days or seconds, and do not spell dates."""
    if not are_mostly_numbers(sample):
        return False
    numbers = list(filter(values_by_mark, sample))
    texts = [text for text in numbers if text.strip("09") and text[0] != "-"] or numbers
    width = max(map(len, texts))
    if width == 7 or (width == 5 and trained_fields == "6"):  # without the 0 at the start
        width += 1
    return not are_dotted_months(texts) and not any(readings_of_digits(texts, width))


def read_counts(reader: ColumnReader, name: str) -> np.ndarray:
    """A column's numbers, with NaN for placeholders."""
    return counts.without_placeholders(reader.numbers(name, ADVICE).values)


def unclear_origin(cell: Cell) -> InputError:
    return cell.error(
        f"it is not clear which date {cell.text!r} is. Spreadsheets count from 1900, SAS and Stata from "
        "1960, and R and Unix from 1970. Write the dates as 2024-03-31 or 2024-03-31 14:30."
    )
