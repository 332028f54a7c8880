"""A sheet's columns as numbers or as levels, and the record of how they were written."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from costbench.columns.shapes import ColumnShapes, Shape, usual_kind
from costbench.common.errors import InputError, listing
from costbench.common.names import canonical, positions, truth
from costbench.readers.cells import map_over_table
from costbench.readers.missing import is_missing_label
from costbench.readers.numbers import PERCENT, DecimalMarks, Edit, normalised, not_a_number
from costbench.readers.sheet import NUMERIC, Sheet

LARGEST = 1e100  # Squares of anything much larger overflow.


@dataclass(frozen=True)
class NumberForm:
    """How one column's numbers were written."""

    decimal: str = ""  # empty if nothing showed it
    unit: str = ""  # a currency, a percent sign or nothing
    stored: bool = False  # The file held them as numbers, and not as text.


class Numbers(NamedTuple):
    """A column as floats, with NaN where a cell is missing."""

    values: np.ndarray
    form: NumberForm


class FirstUnit(NamedTuple):
    """The first of a column's cells that has a currency or a percent sign."""

    unit: str
    example: str
    line: str


class ColumnReader:
    """Reads a sheet's columns as numbers or as levels, and tells which of the two a column holds.

    `decimal` is the decimal mark, if the user has named one. Otherwise the file's own numbers must show it.
    """

    def __init__(self, sheet: Sheet, decimal: str | None = None) -> None:
        self.sheet = sheet
        self._shapes: dict[str, ColumnShapes] = {}
        self._decimal = None if sheet.decimal else decimal

    def shapes(self, name: str) -> ColumnShapes:
        """A column's cells, grouped by how they are written."""
        if name not in self._shapes:
            self._shapes[name] = ColumnShapes(self.sheet.cells[name])
        return self._shapes[name]

    def decimal_marks(self, name: str) -> set[str]:
        """The decimal marks that a column shows."""
        return self.shapes(name).decimal_marks

    def kind(self, name: str) -> str:
        """A column's type: what the file declares, or else what half or more of its filled cells are."""
        return self.sheet.kinds.get(name) or usual_kind(self.shapes(name).kinds)

    def numbers(self, name: str, advice: str = "", trained: str = "") -> Numbers:
        """A column as numbers. A cell that is none raises an InputError, whose message ends with `advice`.

        `trained` is the decimal mark to take if the column shows none. It is both marks if that is unknown.
        """
        values, settled = self._values_and_marks(name, advice, trained)
        if self.is_boolean(name):
            return Numbers(values, NumberForm())
        first = self.first_unit(name)
        is_stored = self.shapes(name).n_stored > 0
        return Numbers(values, NumberForm(self._one_mark(settled), first.unit if first else "", is_stored))

    def values(self, name: str, trained: str) -> np.ndarray:
        """As `numbers`, without the form, which can take a look at every other column."""
        values, _ = self._values_and_marks(name, "", trained)
        return values

    def is_boolean(self, name: str) -> bool:
        """Whether a column says TRUE or FALSE, with or without 1 and 0 among them."""
        booleans = self.shapes(name).booleans
        return bool(booleans) and None not in booleans and self.has_only_ones_and_zeros(name)

    def has_only_ones_and_zeros(self, name: str) -> bool:
        """Whether a column has no other numbers."""
        numbers = [text for text in self.counts(name) if text[:1].isdecimal() or text[:1] in "+-"]
        return None not in map(truth, numbers)

    def first_unit(self, name: str) -> FirstUnit | None:
        """The first cell with a currency or a percent sign, which the others must then have too."""
        shapes = self.shapes(name)
        for shape in shapes:
            if shape.kind and not shape.numeral:  # These are no amounts, and may have a shape for each row.
                break
            if shape.numeral and shape.numeral.unit:
                return FirstUnit(
                    shape.numeral.unit, shape.example, self.sheet.line_of(shapes.first_row(shape))
                )
        return None

    def counts(self, name: str) -> Counter[str]:
        """How often each text is in a column. Empty cells are not counted."""
        groups = self.sheet.cells[name].distinct
        counts = Counter(dict(zip(groups.texts.to_pylist(), groups.counts.tolist(), strict=True)))
        del counts[""]
        return counts

    def names(self, name: str) -> Counter[str]:
        """As `counts`, for a column of names such as labels or groups, in which 1 and 1.0 are one."""
        names: Counter[str] = Counter()
        for text, count in self.counts(name).items():
            names[canonical(text)] += count
        return names

    def codes(self, name: str, names: Sequence[str]) -> np.ndarray:
        """Each cell's position among some of the column's `names`, or -1."""
        position_of = {text: position for position, text in enumerate(names)}
        codes, texts = self.sheet.cells[name].distinct
        return np.array([position_of.get(canonical(text), -1) for text in texts.to_pylist()], np.int64)[codes]

    def _values_and_marks(self, name: str, advice: str, trained: str) -> tuple[np.ndarray, set[str]]:
        """A column's values, and the decimal marks that it shows or was read with."""
        if self.is_boolean(name):
            codes, texts = self.sheet.cells[name].distinct
            return np.array([truth(text) for text in texts.to_pylist()], float)[codes], set()

        shapes = self.shapes(name)
        shown = self.decimal_marks(name) or set(self.sheet.decimal or "")
        by_edits: dict[tuple[Edit, ...], list[Shape]] = defaultdict(list)
        settled = set(shown)
        for shape in shapes:
            if shape.kind is None:
                continue
            try:
                if shape.numeral is None:
                    raise ValueError(not_a_number(shape.example))
                mark = self._marks.mark_for(shape.numeral, shown or set(trained))
            except ValueError as cause:
                raise self._refusal(name, shape, f"{cause}. {advice}") from None
            by_edits[shape.numeral.edits(mark)].append(shape)
            if shape.numeral.is_ambiguous:
                settled.add(mark)

        values = _converted(shapes, by_edits) if shapes.plain is None else shapes.plain
        for number in self.sheet.missing_numbers:
            values = np.where(values == number, np.nan, values)
        self._check_size(name, values)
        self._check_units(name, values)
        return values, settled

    @property
    def _marks(self) -> DecimalMarks:
        # Not kept: it refers to this reader, and such a cycle would keep a finished block in memory.
        return DecimalMarks(lambda: self._marks_in_file, self.sheet.separator, self._decimal)

    @cached_property
    def _marks_in_file(self) -> set[str]:
        """The decimal marks that the numeric columns show."""

        def marks_of(name: str) -> set[str]:
            return self.shapes(name).decimal_marks if self.kind(name) == NUMERIC else set()

        return set().union(*map_over_table(marks_of, self.sheet.cells, len(self.sheet.lines)))

    def _one_mark(self, in_column: set[str]) -> str:
        """The mark to record. A column of whole numbers takes the file's, for the day that it has others."""
        marks = set(self._decimal or "") or in_column or self._marks_in_file
        return next(iter(marks)) if len(marks) == 1 else ""

    def _check_units(self, name: str, values: np.ndarray) -> None:
        """If a number has a currency or a percent sign, all that are written as text have it, except 0."""
        first = self.first_unit(name)
        if first is None:
            return
        shapes = self.shapes(name)
        lacking = (shape for shape in shapes if shape.numeral and shape.numeral.unit != first.unit)
        others = shapes.rows(lacking) & (np.abs(values) > 0)
        if others.any():
            row = int(others.argmax())
            kind = "percent sign" if first.unit == PERCENT else "currency"
            raise InputError(
                f"{self.sheet.place(name, row)}: {self.sheet.cells[name][row]!r} lacks the {kind} of "
                f"{first.example!r}, on {first.line}. A column must have one unit throughout."
            )

    def _check_size(self, name: str, values: np.ndarray) -> None:
        too_large = np.abs(values) > LARGEST
        if too_large.any():
            row = int(too_large.argmax())
            cause = "infinite" if np.isinf(values[row]) else f"above the limit of {LARGEST:g}"
            raise InputError(
                f"{self.sheet.place(name, row)}: the value {self.sheet.cells[name][row]} is {cause}."
            )

    def _refusal(self, name: str, shape: Shape, cause: str) -> InputError:
        place = self.sheet.place(name, self.shapes(name).first_row(shape))
        return InputError(f"{place}: in a numeric column, {cause}".rstrip())


def _converted(shapes: ColumnShapes, by_edits: dict[tuple[Edit, ...], list[Shape]]) -> np.ndarray:
    """A column's values, with one pass for each way in which its numbers are written."""
    cells = shapes.cells
    if any(normalised(shape.example) != shape.example for shape in shapes):
        cells = cells.mapped(normalised)
    values = cells.stored_numbers()
    for edits, alike in by_edits.items():
        rows = shapes.rows(alike)
        np.copyto(values, cells.floats(rows, edits), where=rows)
    return values


def read_choices(sheet: Sheet, name: str, choices: Sequence[str], kind: str) -> np.ndarray:
    """Each cell's position among `choices`, or -1 if it is missing. `kind` is what messages call them."""
    groups = sheet.cells[name].distinct
    texts = [unicodedata.normalize("NFC", text) for text in groups.texts.to_pylist()]
    found = level_positions(texts, choices)
    for group, text in enumerate(texts):
        if found[group] < 0 and text and not is_missing_label(text):
            place = sheet.place(name, groups.first_row(group))
            raise InputError(f"{place}: {text!r} is not one of the {kind}, which are {listing(choices)}.")
    return np.array(found, np.int64)[groups.codes]


def level_positions(texts: Sequence[str], levels: Sequence[str]) -> list[int]:
    """Where each text is among the levels, or -1. For levels that say true and false, 1 and 0 match too."""
    found = positions(texts, levels)
    by_truth = {truth(level): at for at, level in enumerate(levels) if not is_missing_label(level)}
    if None in by_truth:
        return found
    return [by_truth.get(truth(text), -1) if at < 0 else at for text, at in zip(texts, found, strict=True)]
