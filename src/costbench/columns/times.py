"""Putting rows in order by a column of numbers, dates or times."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from costbench.columns.column_reader import ColumnReader
from costbench.columns.date_parsing import orders
from costbench.columns.date_parsing.written import (
    ADVICE,
    SAMPLE,
    Cell,
    WrittenDates,
    are_mostly_numbers,
    first_cells,
    refuse_mixed_zones,
    sample_of,
)
from costbench.readers.calendars import DAY
from costbench.readers.sheet import Sheet

_LONGEST_WITHOUT_CENTURY = 25 * orders.YEAR  # A day that is taken for a year gives 30, and a counter 100.


class Times(NamedTuple):
    """A column of times, with NaN where a row has none."""

    values: np.ndarray
    are_dates: bool  # The values are then seconds since 1970. Otherwise they are the file's own numbers.

    @property
    def ranks(self) -> np.ndarray:
        """Each row's place among the distinct times, from 0."""
        ranks = np.unique(self.values, return_inverse=True)[1]
        is_missing = np.isnan(self.values)
        return np.where(is_missing, np.nan, ranks) if is_missing.any() else ranks


def read_times(reader: ColumnReader, name: str, allow_missing: bool = False) -> Times:
    """A column as times. A cell that is none, or that can be read in two orders, raises an InputError."""
    sample = sample_of(reader.sheet.cells[name])
    if are_mostly_numbers(sample) and not are_dates_in_digits(sample):
        times = Times(reader.numbers(name, ADVICE).values, are_dates=False)
    else:
        times = Times(_moments(reader.sheet, name), are_dates=True)
    is_missing = np.isnan(times.values)
    if is_missing.any() and (is_missing.all() or not allow_missing):
        raise Cell.at(reader.sheet, name, int(is_missing.argmax())).error("the row has no time.")
    return times


def are_dates_in_digits(texts: Sequence[str]) -> bool:
    """Whether distinct texts that look like numbers are dates, such as 20240331, 310324 or 2024.3."""
    sample = texts[:: 1 + len(texts) // SAMPLE]
    return orders.are_dotted_months(sample) or any(
        _is_plausible(dates, fields, order)
        for fields, order, dates in orders.readings_of_digits(sample, max(map(len, sample)))
    )


def _moments(sheet: Sheet, name: str) -> np.ndarray:
    """All dates must be written in one way, and every way to read them must give the same order."""
    written = WrittenDates(sheet, name)
    cells = written.days()
    orders.refuse_ambiguous_october(cells)
    readings = orders.readings_of(cells, lambda days, order: orders.POSIX_LAST_YEAR)
    fields = orders.usual_day(cells).fields if cells else ""
    readings = {order: own for order, own in readings.items() if _is_plausible(own.values(), fields, order)}
    if not readings:
        first = next(iter(cells.values()))
        raise first.error(f"cannot read {first.text!r} as a date, since its century is not clear. {ADVICE}")
    dates, *others = orders.likeliest(readings).values()
    for other in others:
        if sorted(other, key=other.__getitem__) != sorted(other, key=dates.__getitem__):
            orders.refuse_two_readings(cells, dates, other)

    seconds = written.seconds(dates)
    if not fields and (is_duration := (seconds < 0) | (seconds > DAY)).any():
        cell = Cell.at(sheet, name, int(is_duration.argmax()))
        raise cell.error(f"cannot read the time of day in {cell.text!r}. {ADVICE}")
    is_real = ~np.isnan(seconds) & ~orders.are_placeholders(seconds)
    refuse_mixed_zones(list(first_cells(sheet, name, written.offsets, is_real).values()))
    return seconds - np.nan_to_num(written.offsets)


def _is_plausible(dates: Collection[date], fields: str, order: str) -> bool:
    """Where the century or the separators are left out, the dates themselves must bear the reading out."""
    if orders.has_short_year(fields, order):
        return orders.span_of(dates) <= _LONGEST_WITHOUT_CENTURY
    return not fields.isdecimal() or any(1900 <= day.year <= 2100 for day in dates)
