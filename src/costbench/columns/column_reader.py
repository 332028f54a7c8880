"""A sheet's columns as numbers or as levels, and the record of how they were written."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from costbench.columns.shapes import ColumnShapes, Shape, usual_kind
from costbench.common.faults import BadCellsError, Faults
from costbench.common.names import canonical, truth
from costbench.readers.cells import map_over_table
from costbench.readers.currencies import currency_key
from costbench.readers.missing import is_missing_label
from costbench.readers.numbers import (
    PERCENT,
    AmbiguousNumberError,
    DecimalMarks,
    Edit,
    Numeral,
    normalised,
    not_a_number,
)
from costbench.readers.sheet import NOMINAL, NUMERIC, Sheet
from costbench.readers.thousands import Sizes

LARGEST = 1e100  # Squares of anything much larger overflow.
_MOST_BAD_SHAPES = 2_000  # Free text has a shape for each row, and is refused without a look at them all.
_SAMPLE_ROWS = 1_000
_WRITE_A_MINUS = "Write the negative amounts with a minus, and leave CR and DR out."
# Further faults that a column's values may have, by their cause. Each finds the rows that have it.
Rules = Mapping[str, Callable[[np.ndarray], np.ndarray]]
_ByEdits = dict[tuple[tuple[Edit, ...], int], list[Shape]]  # shapes, by their numerals' edits and sign


@dataclass(frozen=True)
class NumberForm:
    """How one column's numbers were written."""

    decimal: str = ""  # empty if nothing showed it
    unit: str = ""  # a currency, a percent sign or nothing
    stored: bool = False  # The file held them as numbers, and not as text.
    thousandths: bool = False  # Some had three decimals or more, so that a new 1.255 is no surprise.


class Numbers(NamedTuple):
    """A column as floats, with NaN where a cell is missing."""

    values: np.ndarray
    form: NumberForm


class FirstUnit(NamedTuple):
    """The first of a column's cells that has a currency or a percent sign."""

    unit: str
    example: str
    line: str


class _Found(NamedTuple):
    """The rows with one kind of fault, as `Sheet.bad_cells` takes them."""

    is_bad: np.ndarray
    kind: str
    cause: str
    advice: str = ""
    is_partial: bool = False


class ColumnReader:
    """Reads a sheet's columns as numbers or as levels, and tells which of the two a column holds.

    `decimal` is the decimal mark, if the user has named one. Otherwise the file's own numbers must show it.
    `are_numeric` says that only columns that are known to hold numbers will be read as such.
    """

    def __init__(self, sheet: Sheet, decimal: str | None = None, are_numeric: bool = False) -> None:
        self._are_numeric = are_numeric
        self.sheet = sheet
        self._shapes: dict[str, ColumnShapes] = {}
        self._decimal = None if sheet.decimal else decimal

    def shapes(self, name: str) -> ColumnShapes:
        """A column's cells, grouped by how they are written."""
        if name not in self._shapes:
            self._shapes[name] = ColumnShapes(self.sheet.cells[name], is_numeric=self._are_numeric)
        return self._shapes[name]

    def decimal_marks(self, name: str) -> set[str]:
        """The decimal marks that a column shows."""
        return self.shapes(name).decimal_marks

    def whole_width(self, name: str) -> int:
        """The most digits of a column's whole numbers."""
        return self.shapes(name).whole_width

    def sizes(self, name: str) -> Sizes:
        """Of a column that shows no decimal mark."""
        shapes = self.shapes(name)
        by_edits: _ByEdits = defaultdict(list)
        for shape, numeral in shapes.numerals:
            by_edits[numeral.edits(numeral.own_mark), numeral.sign].append(shape)
        values = _converted(shapes, by_edits) if shapes.plain is None else shapes.plain
        if any(numeral.unit == PERCENT for _, numeral in shapes.numerals):
            values = 100 * values
        ambiguous = [shape for shape, numeral in shapes.numerals if numeral.is_ambiguous]
        return Sizes.of(values, shapes.rows(ambiguous) if ambiguous else np.zeros(len(values), bool))

    def has_debits(self, name: str) -> bool:
        """Whether any of a column's amounts ends in DR."""
        return self.shapes(name).has_debits

    def kind(self, name: str) -> str:
        """A column's type: what the file declares, or else what half or more of its filled cells are."""
        return self.sheet.kinds.get(name) or usual_kind(self.shapes(name).kinds)

    def numbers(self, name: str, advice: str = "", rules: Rules | None = None) -> Numbers:
        """A column as numbers. Cells that are none raise an InputError, whose message ends with `advice`.

        `rules` are for a column whose sign and scale matter, such as one of amounts or weights.
        """
        if rules and not self._are_numeric and self.shapes(name).kinds[NOMINAL]:  # `R 500` is then no code.
            return ColumnReader(self.sheet, self._decimal, are_numeric=True).numbers(name, advice, rules)
        faults = Faults(self.sheet.source, self._unclear_sides(name, is_sign_needed=bool(rules)))
        values, settled, is_unread = self._read(name, advice, faults, is_amount=bool(rules))
        for cause, find in (rules or {}).items():
            if (is_bad := find(values) & ~is_unread).any():
                faults.add(self.sheet.bad_cells(name, is_bad, cause, cause))
        faults.raise_any()
        if self.is_boolean(name):
            return Numbers(values, NumberForm())
        first = self.first_unit(name)
        is_stored = self.shapes(name).n_stored > 0
        sample = values[:: 1 + len(values) // _SAMPLE_ROWS]
        has_thousandths = bool((np.abs(sample - sample.round(2)) > 0).any())
        has_thousandths |= any(numeral.own_mark in settled for numeral in self._ambiguous(name))
        form = NumberForm(self._one_mark(settled), first.unit if first else "", is_stored, has_thousandths)
        return Numbers(values, form)

    def values(self, name: str, trained: str, had_thousandths: bool) -> np.ndarray:
        """As `numbers`, for new rows, and without the form, which can take a look at every other column.

        `trained` is the decimal mark to take if the column shows none. It is both marks if that is unknown.
        """
        faults = Faults(self.sheet.source)
        values, _, _ = self._read(name, "", faults, trained, had_thousandths)
        faults.raise_any()
        return values

    def is_boolean(self, name: str) -> bool:
        """Whether a column says TRUE or FALSE, with or without 1 and 0 among them."""
        booleans = self.shapes(name).booleans
        return bool(booleans) and None not in booleans and self.has_only_ones_and_zeros(name)

    def has_only_ones_and_zeros(self, name: str) -> bool:
        """Whether a column has no other numbers."""
        numbers = [text for text in self.counts(name) if text[:1].isdecimal() or text[:1] in "+-.,"]
        numbers = [text for text in numbers if not is_missing_label(text)]
        return None not in map(truth, numbers)

    def first_unit(self, name: str) -> FirstUnit | None:
        """The first cell with a currency or a percent sign, which the others must then have too."""
        shapes = self.shapes(name)
        for shape, numeral in shapes.numerals:
            if numeral.unit:
                return FirstUnit(numeral.unit, shape.example, self.sheet.line_of(shapes.first_row(shape)))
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

    def _read(
        self,
        name: str,
        advice: str,
        faults: Faults,
        trained: str = "",
        had_thousandths: bool = False,
        is_amount: bool = False,
    ) -> tuple[np.ndarray, set[str], np.ndarray]:
        """A column's values, the decimal marks that it shows or was read with, and the rows that are unread.

        It adds what is wrong to `faults`, in the order of the first rows.
        """
        is_unread = np.zeros(len(self.sheet.lines), bool)
        if self.is_boolean(name):
            codes, texts = self.sheet.cells[name].distinct
            return np.array([truth(text) for text in texts.to_pylist()], float)[codes], set(), is_unread

        shapes = self.shapes(name)
        shown = self.decimal_marks(name) or set(self.sheet.decimal or "")
        may_be_thousands = not shown and not had_thousandths and self._may_have_thousands(name, is_amount)
        by_edits: _ByEdits = defaultdict(list)
        unread: dict[str, list[tuple[Shape, str]]] = defaultdict(list)  # by the kind of fault, with causes
        settled = set(shown)
        for shape in shapes:
            if shape.kind is None:
                continue
            try:
                if shape.numeral is None:
                    raise ValueError(not_a_number(shape.example))
                mark = self._marks.mark_for(shape.numeral, shown or set(trained), may_be_thousands)
            except ValueError as cause:
                alike = unread["ambiguous" if isinstance(cause, AmbiguousNumberError) else "no number"]
                alike.append((shape, f"in a numeric column, {cause}"))
                if len(alike) == _MOST_BAD_SHAPES:
                    break
                continue
            by_edits[shape.numeral.edits(mark), shape.numeral.sign].append(shape)
            if shape.numeral.is_ambiguous:
                settled.add(mark)

        is_partial = any(len(alike) == _MOST_BAD_SHAPES for alike in unread.values())
        if unread and shapes.plain is not None:  # Its shapes are only a sample's.
            self._shapes[name] = ColumnShapes(shapes.cells, may_be_plain=False)
            return self._read(name, advice, faults, trained, had_thousandths, is_amount)
        values = _converted(shapes, by_edits) if shapes.plain is None else shapes.plain
        for number in self.sheet.missing_numbers:
            values = np.where(values == number, np.nan, values)

        found = [*self._too_large(name, values), *self._other_units(name, values)]
        for kind, alike in unread.items():
            is_bad = shapes.rows(shape for shape, _ in alike)
            own_advice = "" if kind == "ambiguous" else advice
            found.append(_Found(is_bad, kind, alike[0][1], own_advice, is_partial))
            is_unread |= is_bad
        for fault in sorted(found, key=lambda fault: int(fault.is_bad.argmax())):
            faults.add(self.sheet.bad_cells(name, *fault))
        return values, settled, np.ones_like(is_unread) if is_partial else is_unread

    def _ambiguous(self, name: str) -> list[Numeral]:
        return [numeral for _, numeral in self.shapes(name).numerals if numeral.is_ambiguous]

    def _may_have_thousands(self, name: str, is_amount: bool) -> bool:
        """Of a column that shows no decimal mark. The quick tests come first, and spare most its `sizes`."""
        if not self._ambiguous(name):
            return False
        has_long_wholes = self.whole_width(name) > 1
        if self._marks_in_file and not has_long_wholes:
            return False
        sizes = self.sizes(name)
        if has_long_wholes and sizes.may_be_thousands:
            return True
        # Only custom then speaks for decimals. That is too little for amounts, which seldom have three.
        return not self._marks_in_file and (is_amount or sizes.are_round)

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

    def _other_units(self, name: str, values: np.ndarray) -> Iterator[_Found]:
        """If a number has a currency, a percent sign or DR, the others have its like, except 0."""
        shapes, cells = self.shapes(name), self.sheet.cells[name]
        if first := self.first_unit(name):
            unit = currency_key(first.unit)
            lacking = (shape for shape, numeral in shapes.numerals if currency_key(numeral.unit) != unit)
            if (is_bad := shapes.rows(lacking) & (np.abs(values) > 0)).any():
                kind = "percent sign" if first.unit == PERCENT else "currency"
                text = cells[int(is_bad.argmax())]
                cause = f"{text!r} lacks the {kind} of {first.example!r}, on {first.line}"
                yield _Found(is_bad, "unit", cause, "A column must have one unit throughout.")
        if self.has_debits(name) and (is_bad := ~shapes.rows(shapes.sided) & (np.abs(values) > 0)).any():
            cause = f"{cells[int(is_bad.argmax())]!r} has no CR or DR, so the DR of others may be a minus"
            yield _Found(is_bad, "side", cause, _WRITE_A_MINUS)

    def _unclear_sides(self, name: str, is_sign_needed: bool) -> Iterator[BadCellsError]:
        """CR is surely a minus only beside amounts without it. A bank's credit is a ledger's debit."""
        shapes = self.shapes(name)
        sided = shapes.sided
        are_all = len(sided) == len(shapes.numerals) and not shapes.n_stored
        if sided and (is_sign_needed if self.has_debits(name) else are_all):
            cause = f"{sided[0].example!r} is ambiguous: it may be positive or negative"
            yield self.sheet.bad_cells(name, shapes.rows(sided), "side", cause, _WRITE_A_MINUS)

    def _too_large(self, name: str, values: np.ndarray) -> Iterator[_Found]:
        if (is_bad := (values > LARGEST) | (values < -LARGEST)).any():
            row = int(is_bad.argmax())
            cause = "infinite" if np.isinf(values[row]) else f"above the limit of {LARGEST:g}"
            yield _Found(is_bad, "size", f"the value {self.sheet.cells[name][row]} is {cause}")


def _converted(shapes: ColumnShapes, by_edits: _ByEdits) -> np.ndarray:
    """A column's values, with one pass for each way in which its numbers are written, and for each sign."""
    cells = shapes.cells
    if any(normalised(shape.example) != shape.example for alike in by_edits.values() for shape in alike):
        cells = cells.mapped(normalised)
    values = cells.stored_numbers()
    for (edits, sign), alike in by_edits.items():
        rows = shapes.rows(alike)
        numbers = cells.floats(rows, edits)
        np.copyto(values, numbers if sign > 0 else -numbers, where=rows)
    return values
