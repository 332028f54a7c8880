"""Reading one column of new rows, block by block, as its kind was read in training."""

import unicodedata
import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from costbench.columns.choices import level_positions
from costbench.columns.column_reader import ColumnReader, NumberForm
from costbench.columns.new_dates import NewDates
from costbench.columns.predictors import distinct_values
from costbench.columns.summary import ColumnSummary
from costbench.common.errors import InputError, counted, listing
from costbench.problems.rare_levels import RARE
from costbench.problems.texts import text_positions
from costbench.readers.calendars import HOUR
from costbench.readers.currencies import currency_key
from costbench.readers.missing import is_missing_label, is_missing_level
from costbench.readers.numbers import PERCENT


class NewNumbers:
    """A numeric column. `marks` is the decimal mark to take if it shows none, or both marks if unknown."""

    def __init__(self, name: str, trained: NumberForm, marks: str, summary: ColumnSummary) -> None:
        self._name = name
        self._trained = trained
        self._marks = marks
        self._summary = summary
        self.n_missing = 0
        self._first_given: tuple[str, str] | None = None  # the place and the text of the first that is not 0

    def read(self, block: ColumnReader) -> np.ndarray:
        values = block.values(self._name, self._marks, self._trained.thousandths)
        self.n_missing += int(np.isnan(values).sum())
        if self._first_given is None:
            for row in np.flatnonzero(np.nan_to_num(values))[:1]:
                self._first_given = block.sheet.place(self._name, row), block.sheet.cells[self._name][row]
        return values

    def finish(self) -> Iterator[str]:
        """A currency may come or go. Another one, or a percent sign, changes what a number means."""
        unit = self._summary.first_unit.unit if self._summary.first_unit else ""
        units = {currency_key(unit), currency_key(self._trained.unit)}
        if len(units) == 1 or self._first_given is None or ("" in units and PERCENT not in units):
            return
        place, text = self._first_given
        had = repr(self._trained.unit) if self._trained.unit else "no unit"
        difference = f"{text!r} is not written as in training, which had {had}"
        is_stored = self._summary.has_stored and not self._summary.booleans
        is_stored_share = self._trained.stored if unit else is_stored
        if "" not in units or not is_stored_share:
            raise InputError(f"{place}: {difference}.")
        yield f"Column {self._name!r}: {difference}. A stored 0.5 is taken for 50%."


class NewLevels:
    """A nominal column, which training knew as `trained_name`."""

    def __init__(self, name: str, trained_name: str, levels: Sequence[str]) -> None:
        self._name = name
        self._trained_name = trained_name
        self._levels = levels
        self.n_missing = 0  # A new level does not count.
        self._n_new = 0
        # Both by the file's own text, in the order of their first rows.
        self._respelt: dict[str, str] = {}
        self._new: dict[str, str] = {}

    def read(self, block: ColumnReader) -> np.ndarray:
        """Each cell's position among the levels, or NaN."""
        groups = block.sheet.cells[self._name].distinct
        written = groups.texts.to_pylist()
        texts = [unicodedata.normalize("NFC", text) for text in written]
        found = np.array(level_positions(texts, self._levels), np.int64)
        is_missing = np.array([is_missing_level(text) or is_missing_label(text) for text in texts], bool)
        is_missing &= found < 0
        is_new = (found < 0) & ~is_missing

        for own, text, at in zip(written, texts, found, strict=True):
            if at >= 0 and text != self._levels[at]:
                self._respelt[own] = f"{text!r} as {self._levels[at]!r}"
        if RARE in self._levels:  # Training had rare levels too, so a new one is nothing to remark on.
            found[is_new] = self._levels.index(RARE)
            is_new[:] = False
        self._new |= {written[group]: texts[group] for group in np.flatnonzero(is_new)}
        self._n_new += int(groups.counts[is_new].sum())
        self.n_missing += int(groups.counts[is_missing].sum())
        return np.where(found < 0, np.nan, found)[groups.codes]

    def finish(self) -> Iterator[str]:
        """The warnings on levels that are spelt otherwise, or new."""
        name = self._trained_name
        if respelt := list(self._respelt.values()):
            more = f" and {len(respelt) - 3} more" if len(respelt) > 3 else ""
            yield f"Column {name!r}: read {', '.join(respelt[:3])}{more}."
        if self._new:
            new = listing(self._new.values(), 5)
            rows = counted(self._n_new, "row")
            yield f"Column {name!r} has a new level in {rows}, treated as missing: {new}."


class NewTexts:
    """A column of free text or of codes, in which any cell will do."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.n_missing = 0

    def read(self, block: ColumnReader) -> np.ndarray:
        """A checksum of each cell, or NaN. It tells rows apart, in the same way in any file."""
        texts, values = distinct_values(block.sheet.cells[self._name])
        self.n_missing += int(np.isnan(values).sum())
        return np.array([*(zlib.crc32(text.encode()) for text in texts), np.nan])[text_positions(values)]

    def finish(self) -> Iterator[str]:
        yield from ()


class NewHours(NewDates):
    """A column of times of day or of durations."""

    def read(self, block: ColumnReader) -> np.ndarray:
        return super().read(block) / HOUR
