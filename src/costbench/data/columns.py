"""The typing step: a sheet's columns as numbers or as levels, and a record of how they were written."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from costbench.data.arrow import map_in_threads
from costbench.data.forms import NumberForm
from costbench.data.numbers import PERCENT, DecimalMarks, Edit, normalised, not_a_number
from costbench.data.shapes import ColumnShapes, Shape
from costbench.data.sheet import NUMERIC, Sheet
from costbench.errors import InputError
from costbench.names import canonical, truth

LARGEST = 1e100  # Squares of anything much larger overflow.


class Numbers(NamedTuple):
    """A column as floats, with NaN where a cell is missing."""

    values: np.ndarray
    form: NumberForm


class ColumnReader:
    """Reads a sheet's columns as numbers or as levels, and tells which of the two a column holds.

    `decimal` is the decimal mark, if the user has named one. Otherwise the file's own numbers must show it.
    """

    def __init__(self, sheet: Sheet, decimal: str | None = None) -> None:
        self.sheet = sheet
        self._shapes: dict[str, ColumnShapes] = {}
        self._marks = DecimalMarks(self._find_marks, sheet.separator, None if sheet.decimal else decimal)

    def shapes(self, name: str) -> ColumnShapes:
        if name not in self._shapes:
            self._shapes[name] = ColumnShapes(self.sheet.cells[name])
        return self._shapes[name]

    @property
    def marks_in_file(self) -> set[str]:
        """The decimal marks that the numeric columns show."""
        return self._marks.in_file

    def kind(self, name: str) -> str:
        """A column's type: what the file declares, or else what half or more of its filled cells are."""
        return self.sheet.kinds.get(name) or self.shapes(name).kind

    def numbers(self, name: str, advice: str = "", trained: str = "") -> Numbers:
        """A column as numbers. A cell that is none raises an InputError, whose message ends with `advice`.

        `trained` is the decimal mark to take where the column itself shows none, or both if it is in doubt.
        """
        if self.is_true_or_false(name):
            codes, texts = self.sheet.cells[name].distinct
            return Numbers(np.array([truth(text) for text in texts.to_pylist()], float)[codes], NumberForm())

        shapes = self.shapes(name)
        shown = shapes.marks or set(self.sheet.decimal or "")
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
        form = NumberForm(self._one_mark(settled), self._unit(name, values), stored=shapes.n_stored > 0)
        return Numbers(values, form)

    def is_true_or_false(self, name: str) -> bool:
        """Whether a column says TRUE or FALSE, with or without 1 and 0 among them."""
        words = [shape.example for shape in self.shapes(name).commonest if shape.kind and not shape.numeral]
        if not words or None in map(truth, words):
            return False
        numbers = [text for text in self.counts(name) if text[:1].isdecimal() or text[:1] in "+-"]
        return None not in map(truth, numbers)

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

    def _find_marks(self) -> set[str]:
        def marks_of(name: str) -> set[str]:
            return self.shapes(name).marks if self.kind(name) == NUMERIC else set()

        return set().union(*map_in_threads(marks_of, self.sheet.cells, len(self.sheet.lines)))

    def _one_mark(self, in_column: set[str]) -> str:
        """The mark to record. A column of whole numbers takes the file's, for the day that it has others."""
        marks = set(self._marks.given or "") or in_column or self._marks.in_file
        return next(iter(marks)) if len(marks) == 1 else ""

    def _unit(self, name: str, values: np.ndarray) -> str:
        """The column's currency or percent sign. Every number that is written as text has it, except 0."""
        shapes = self.shapes(name)
        units = [(shape, shape.numeral.unit) for shape in shapes if shape.numeral]
        first, unit = next(((shape, unit) for shape, unit in units if unit), (None, ""))
        if first is None:
            return ""
        others = shapes.rows(shape for shape, other in units if other != unit) & (np.abs(values) > 0)
        if others.any():
            row = int(others.argmax())
            kind = "percent sign" if unit == PERCENT else "currency"
            raise InputError(
                f"{self.sheet.place(name, row)}: {self.sheet.cells[name][row]!r} lacks the {kind} of "
                f"{first.example!r}, on {self.sheet.line_of(shapes.first_row(first))}. "
                "A column must have one unit throughout."
            )
        return unit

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
