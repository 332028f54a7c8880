"""Giving a sheet's columns their types."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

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


def _missing(cells: np.ndarray) -> np.ndarray:
    return (cells == MISSING[0]) | (cells == MISSING[1])


def _holding(cells: np.ndarray, character: str) -> np.ndarray:
    return np.strings.find(cells, character) >= 0


class CellReader:
    def __init__(self, sheet: Sheet, decimal: str | None = None) -> None:
        self.sheet = sheet
        texts = (
            text for cells in sheet.cells.values() if cells.dtype == TEXT for text in set(cells.tolist())
        )
        self._style = NumberStyle(texts, sheet.separator, decimal)
        self._plain: dict[str, np.ndarray | None] = {}

    def kind(self, name: str) -> str:
        """What the file declares, or else what at least half of the filled cells look like."""
        if name in self.sheet.kinds:
            return self.sheet.kinds[name]
        if self._plain_numbers(name) is not None:
            return NUMERIC
        kinds: Counter[str] = Counter()
        for text, count in Counter(self.sheet.cells[name].tolist()).items():
            if text.lower() not in NO_NUMBER:
                kinds[DATE if _DATE.fullmatch(text) else NUMERIC if resembles_number(text) else NOMINAL] += (
                    count
                )
        return next((kind for kind in (NUMERIC, DATE) if 0 < kinds[kind] >= kinds.total() / 2), NOMINAL)

    def is_empty(self, name: str) -> bool:
        cells = self.sheet.cells[name]
        return bool((_missing(cells) if cells.dtype == TEXT else np.isnan(cells)).all())

    def zero_padded(self, name: str) -> str | None:
        """A cell such as the postcode 01234."""
        if (cells := self.sheet.cells[name]).dtype != TEXT:
            return None
        padded = np.strings.startswith(cells, "0") & np.strings.isdecimal(cells) & (cells != "0")
        return cells[padded.argmax()] if padded.any() else None

    def numbers(self, name: str, advice: str = "") -> np.ndarray:
        values = self._plain_numbers(name)
        if values is None:
            values = self._written_numbers(name, advice)
        del self._plain[name]
        if (too_large := np.abs(values) > LARGEST).any():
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
        found = {text: at for text, at in zip(distinct, positions(distinct, levels), strict=True) if at >= 0}
        return np.array([found.get(text, np.nan) for text in cells], float)

    def _plain_numbers(self, name: str) -> np.ndarray | None:
        """The fast way, for a column in which every cell is a number as Python writes it."""
        if name not in self._plain:
            cells, self._plain[name] = self.sheet.cells[name], None
            if cells.dtype != TEXT:
                self._plain[name] = cells
            elif not _holding(cells, "_").any() and self._style.reads_as_python(cells[_holding(cells, ".")]):
                with suppress(ValueError):
                    missing = _missing(cells) | (cells == "NA")
                    self._plain[name] = np.where(missing, "nan", cells).astype(float)
        return self._plain[name]

    def _written_numbers(self, name: str, advice: str) -> np.ndarray:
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
