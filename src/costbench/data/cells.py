"""Giving a sheet's columns their types."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from costbench.data.numbers import NO_NUMBER, NumberStyle, marks_shown_by, resembles_number
from costbench.data.sheet import DATE, MISSING, NOMINAL, NUMERIC, TEXT, Sheet
from costbench.errors import InputError
from costbench.names import canonical, positions

LARGEST = 1e100  # Squares of anything much larger overflow.
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d|\d{{4}})|(19|20)\d\d[-/](0\d|1[012])"
    rf"|(\w+, )?(\d\d?(st|nd|rd|th|\.)?[- ]{_MONTH}|{_MONTH}([- ]\d\d?(st|nd|rd|th)?)?),?[- ](\d\d|\d{{4}})"
    rf"|\d\d?:\d\d(:\d\d)?( ?[ap]m)?)([ T,]+\d\d?:\d\d.*)?",
    re.IGNORECASE,
)


def is_missing(cells: np.ndarray) -> np.ndarray:
    """Which cells of a text column are empty or a question mark."""
    return (cells == MISSING[0]) | (cells == MISSING[1])


def _contains(cells: np.ndarray, character: str) -> np.ndarray:
    return np.strings.find(cells, character) >= 0


def _kind_of_cell(text: str) -> str:
    if _DATE.fullmatch(text):
        return DATE
    return NUMERIC if resembles_number(text) else NOMINAL


def _distinct_texts(sheet: Sheet) -> Iterator[str]:
    """Each text column's distinct cells. Lazy, since most files never need them."""
    for cells in sheet.cells.values():
        if cells.dtype == TEXT:
            yield from set(cells.tolist())


class CellReader:
    """Reads a sheet's columns as numbers or as levels, and tells which of the two a column holds.

    `decimal` is the decimal mark, if the user has named one. Otherwise the file's own numbers must show it.
    """

    def __init__(self, sheet: Sheet, decimal: str | None = None) -> None:
        self.sheet = sheet
        self._style = NumberStyle(_distinct_texts(sheet), sheet.separator, decimal)
        # Telling a column's kind parses it, so the result is kept until `numbers` hands it out.
        self._parsed: dict[str, np.ndarray | None] = {}

    def kind(self, name: str) -> str:
        """A column's type: what the file declares, or else what half or more of its filled cells are."""
        if name in self.sheet.kinds:
            return self.sheet.kinds[name]
        if self._plain_numbers(name) is not None:
            return NUMERIC
        kinds: Counter[str] = Counter()
        for text, count in Counter(self.sheet.cells[name].tolist()).items():
            if text.lower() not in NO_NUMBER:
                kinds[_kind_of_cell(text)] += count
        for kind in (NUMERIC, DATE):
            if kinds[kind] and kinds[kind] >= kinds.total() / 2:
                return kind
        return NOMINAL

    def is_empty(self, name: str) -> bool:
        """Whether every cell of a column is missing."""
        cells = self.sheet.cells[name]
        missing = is_missing(cells) if cells.dtype == TEXT else np.isnan(cells)
        return bool(missing.all())

    def zero_padded(self, name: str) -> str | None:
        """A column's first cell with a leading zero, such as the postcode 01234, or None."""
        cells = self.sheet.cells[name]
        if cells.dtype != TEXT:
            return None
        padded = np.strings.startswith(cells, "0") & np.strings.isdecimal(cells) & (cells != "0")
        return cells[padded.argmax()] if padded.any() else None

    def numbers(self, name: str, advice: str = "") -> np.ndarray:
        """A column as floats, with NaN where a cell is missing.

        A cell that is no number raises an InputError, whose message ends with `advice`.
        """
        values = self._plain_numbers(name)
        if values is None:
            values = self._written_numbers(name, advice)
        del self._parsed[name]
        too_large = np.abs(values) > LARGEST
        if too_large.any():
            row = int(too_large.argmax())
            cause = "infinite" if np.isinf(values[row]) else f"above the limit of {LARGEST:g}"
            raise InputError(
                f"{self.sheet.place(name, row)}: the value {self.sheet.cells[name][row]} is {cause}."
            )
        return values

    def levels(self, name: str) -> Counter[str]:
        """Each level's count. In text only an empty cell or ? is missing: NA and None are levels."""
        counts: Counter[str] = Counter()
        for text, count in Counter(self.sheet.text(name).tolist()).items():
            if text not in MISSING:
                counts[canonical(text)] += count
        return counts

    def codes(self, name: str, levels: Sequence[str]) -> np.ndarray:
        """Each cell's position in `levels`, or NaN."""
        cells = self.sheet.text(name).tolist()
        distinct = list(set(cells))
        position_of = zip(distinct, positions(distinct, levels), strict=True)
        found = {text: position for text, position in position_of if position >= 0}
        return np.array([found.get(text, np.nan) for text in cells], float)

    def _plain_numbers(self, name: str) -> np.ndarray | None:
        """The fast way, for a column in which every cell is a number as Python writes it."""
        if name not in self._parsed:
            self._parsed[name] = self._parse_plain(self.sheet.cells[name])
        return self._parsed[name]

    def _parse_plain(self, cells: np.ndarray) -> np.ndarray | None:
        if cells.dtype != TEXT:
            return cells
        if _contains(cells, "_").any():  # Python would read the code 1_2 as 12.
            return None
        if not self._style.reads_as_python(cells[_contains(cells, ".")]):
            return None
        missing = is_missing(cells) | (cells == "NA")
        try:
            return np.where(missing, "nan", cells).astype(float)
        except ValueError:
            return None

    def _written_numbers(self, name: str, advice: str) -> np.ndarray:
        """The slow way, for decimal commas and thousands separators. Each distinct cell is parsed once."""
        cells = self.sheet.cells[name].tolist()
        values = dict.fromkeys(cells, np.nan)
        marks = marks_shown_by(values)
        for text in values:
            if text.lower() not in NO_NUMBER:
                try:
                    values[text] = self._style.parse(text, marks)
                except ValueError as cause:
                    place = self.sheet.place(name, cells.index(text))
                    raise InputError(f"{place}: in a numeric column, {cause}. {advice}".rstrip()) from None
        return np.array([values[text] for text in cells])
