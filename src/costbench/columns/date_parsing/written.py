"""A column of dates, times or durations, split into the day as it is written, the clock and the zone.

Python finds the layout of one cell of each shape, and numpy reads the digits of all the others at the same
places. So every spelling is read about as quickly as Arrow reads ISO's.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from costbench.columns.date_parsing.layouts import Layout, Term, layout_of
from costbench.common.errors import InputError
from costbench.readers.calendars import DAY, HOUR
from costbench.readers.cells import Cells, bytes_of, from_bytes, grouped, offsets_of, take
from costbench.readers.missing import is_missing_number
from costbench.readers.numbers import values_by_mark
from costbench.readers.sheet import Sheet

ADVICE = "Write all times as numbers, or all as 2024-03-31 or 2024-03-31 14:30."
EPOCH = date(1970, 1, 1)
SAMPLE = 200  # distinct texts
_LONGEST = 100  # characters
_NO_TIME = re.compile(r"nat|[-+]?inf(inity)?", re.IGNORECASE)
_EXCELS_DAY_ZERO = {(1900, 1, 0), (1, 0, 1900), (0, 1, 1900), (1, 0, 0), (0, 1, 0)}
_ALL_NINES = {(9999, 99, 99), (99, 99, 9999), (99, 99, 99), (99999999,), (999999,)}


class WrittenDay(NamedTuple):
    """A cell's date, before it is known which of its numbers is the day and which the month."""

    fields: str  # as in `Layout`
    numbers: tuple[int, ...]
    separator: str = ""
    is_padded: bool = True  # No field has a single digit.


class Cell(NamedTuple):
    """A cell, for a message."""

    place: str
    text: str

    @classmethod
    def at(cls, sheet: Sheet, name: str, row: int) -> "Cell":
        return cls(sheet.place(name, row), sheet.cells[name][row])

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")


class WrittenDates:
    """The parts of a column's cells. A cell that is no date, time or duration raises an InputError."""

    def __init__(self, sheet: Sheet, name: str) -> None:
        self._sheet = sheet
        self._name = name
        self._codes, self._texts = sheet.cells[name].distinct
        # These are by distinct text.
        self._day_codes = np.full(len(self._texts), -1)
        self._clocks = np.full(len(self._texts), np.nan)
        self._offsets = np.full(len(self._texts), np.nan)
        self._days: list[WrittenDay] = []
        self._first_texts: list[int] = []  # for each of the days
        self._unreadable: list[np.ndarray] = []  # the texts of each shape that is no date
        for texts, digits in _by_shape(self._texts):
            self._read_shape(texts, digits)
            if is_partial := len(self._unreadable) == SAMPLE:
                break
        if self._unreadable:
            is_bad = np.isin(self._codes, np.concatenate(self._unreadable))
            cause = f"cannot read {sheet.cells[name][int(is_bad.argmax())][:_LONGEST]!r} as a date"
            raise sheet.bad_cells(name, is_bad, "no date", cause, ADVICE, is_partial)

    @property
    def clocks(self) -> np.ndarray:
        """Each row's time of day or duration in seconds, or NaN if it shows none."""
        return self._clocks[self._codes]

    @property
    def offsets(self) -> np.ndarray:
        """Each row's seconds east of UTC, or NaN if it shows no zone."""
        return self._offsets[self._codes]

    def days(self, known: Iterable[WrittenDay] = ()) -> dict[WrittenDay, Cell]:
        """The distinct days that are not yet known, each with its first cell, in the order of those."""
        seen = set(known)
        new = [code for code in np.argsort(self._first_texts).tolist() if self._days[code] not in seen]
        firsts = np.array(self._first_texts, self._codes.dtype)[new]
        rows = np.maximum.accumulate(self._codes).searchsorted(firsts)
        cells: dict[WrittenDay, Cell] = {}
        for code, row, text in zip(new, rows.tolist(), take(self._texts, firsts).to_pylist(), strict=True):
            cells.setdefault(self._days[code], Cell(self._sheet.place(self._name, row), text))
        return cells

    def seconds(self, dates: Mapping[WrittenDay, date]) -> np.ndarray:
        """Each row's seconds since 1970 by its own clock, if its day has the date in `dates`."""
        days = np.array([*((dates[day] - EPOCH).days for day in self._days), np.nan])
        return (DAY * days[self._day_codes] + np.nan_to_num(self._clocks))[self._codes]

    def _read_shape(self, texts: np.ndarray, digits: np.ndarray) -> None:
        example = self._texts[int(texts[0])].as_py()
        if is_no_time(example):
            return
        layout = layout_of(example) if len(example) <= _LONGEST else None
        if layout is None:
            self._unreadable.append(texts)
            return
        self._read_days(texts, digits, layout)
        if layout.clock:
            clocks = _sum(digits, layout.clock)
            if layout.half:
                hours = _number(digits[:, layout.clock[0].digits])
                clocks += HOUR * (hours % 12 + 12 * (layout.half == "p") - hours)
            if layout.fields:
                clocks[clocks > DAY] = np.nan
            self._clocks[texts] = self._checked(texts, clocks, "time of day")
        if layout.named_zone is not None:
            offsets = layout.named_zone + _sum(digits, layout.zone)
            self._offsets[texts] = self._checked(texts, offsets, "time zone")

    def _read_days(self, texts: np.ndarray, digits: np.ndarray, layout: Layout) -> None:
        numbers = np.zeros((len(texts), len(layout.day)), np.int64)
        for position, field in enumerate(layout.day):
            numbers[:, position] = field if isinstance(field, int) else _number(digits[:, field])
        keys = numbers @ 10_000 ** np.arange(len(layout.day))
        _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
        is_padded = all(isinstance(field, int) or field.stop - field.start > 1 for field in layout.day)
        codes = np.full(len(firsts), -1)
        for position, own in enumerate(map(tuple, numbers[firsts].tolist())):
            if not layout.fields or (any(own) and own not in _EXCELS_DAY_ZERO and own not in _ALL_NINES):
                codes[position] = len(self._days)
                self._days.append(WrittenDay(layout.fields, own, layout.separator, is_padded))
        self._first_texts += texts[firsts[codes >= 0]].tolist()
        self._day_codes[texts] = codes[inverse]

    def _checked(self, texts: np.ndarray, seconds: np.ndarray, part: str) -> np.ndarray:
        for text in texts[np.isnan(seconds)][:1]:
            raise self._error(text, f"cannot read the {part} in {self._texts[int(text)].as_py()!r}.")
        return seconds

    def _error(self, text: int, cause: str) -> InputError:
        row = int(np.argmax(self._codes == text))
        return InputError(f"{self._sheet.place(self._name, row)}: {cause} {ADVICE}")


def is_no_time(text: str) -> bool:
    """Whether a cell is missing, or has a word that programs write in place of a time."""
    return is_missing_number(text) or bool(_NO_TIME.fullmatch(text))


def sample_of(cells: Cells) -> list[str]:
    """Some of a column's distinct texts that are not missing, from its first row to its last."""
    if cells.stored is not None:  # Turning all of its numbers into text would be slow.
        filled = np.flatnonzero(cells.is_filled())
        cells = cells.take(filled[:: 1 + len(filled) // SAMPLE**2])
    texts = cells.distinct.texts
    sample = take(texts, np.arange(0, len(texts), 1 + len(texts) // SAMPLE)).to_pylist()
    return [text for text in sample if not is_no_time(text)]


def are_mostly_numbers(sample: Sequence[str]) -> bool:
    """A stray -999 does not turn dates into numbers, wherever it is."""
    return 2 * sum(bool(values_by_mark(text)) for text in sample) > len(sample)


def refuse_mixed_zones(firsts: Sequence[Cell]) -> None:
    """`firsts` are a column's first cell with a zone and its first without, as far as it has them."""
    if len(firsts) > 1:
        one, other = firsts
        raise other.error(f"only one of {other.text!r} and {one.text!r} has a time zone. Give all or none.")


def first_cells(sheet: Sheet, name: str, values: np.ndarray, has_date: np.ndarray) -> dict[bool, Cell]:
    """Of the rows with a date, the first that has a value (True) and the first that has NaN, in order."""
    is_given = ~np.isnan(values)
    rows = sorted(int(own.argmax()) for own in (has_date & is_given, has_date & ~is_given) if own.any())
    return {bool(is_given[row]): Cell.at(sheet, name, row) for row in rows}


def _by_shape(texts: pa.Array) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For the texts that differ only in their digits: their positions, and their bytes less that of 0."""
    if not len(texts):
        return
    offsets, data = offsets_of(texts), bytes_of(texts)
    digits = data - np.uint8(ord("0"))
    shapes = grouped(from_bytes(offsets, data - digits * (digits < 10)))
    in_order = np.argsort(shapes.codes, kind="stable")
    ends = np.cumsum(shapes.counts)
    for start, end in zip(ends - shapes.counts, ends, strict=True):
        alike = in_order[start:end]
        width = offsets[alike[0] + 1] - offsets[alike[0]]
        yield alike, np.lib.stride_tricks.sliding_window_view(digits, width)[offsets[alike]]


def _number(digits: np.ndarray) -> np.ndarray:
    """The number that each row of digits spells."""
    number = np.zeros(len(digits))
    for column in digits.T:
        number = 10 * number + column
    return number


def _sum(digits: np.ndarray, terms: Sequence[Term]) -> np.ndarray:
    """Each row's seconds, or NaN if one of its terms is too large."""
    total = np.zeros(len(digits))
    for term in terms:
        count = _number(digits[:, term.digits])
        total += np.where(count > term.most, np.nan, count * term.seconds)
    return total
