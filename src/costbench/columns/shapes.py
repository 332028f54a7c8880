"""What the cells of a column hold: numbers, dates, missing values or words.

A cell's shape is its text without the values of its digits. `$12.50` and `$98.75` have one shape, and are
read in the same way. So Python examines one cell of each shape, and Arrow converts the rest in bulk. A
million numbers have a few dozen shapes. Matching each cell with Arrow's regular expressions is several times
slower.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from costbench.columns.date_parsing.resemblance import resembles_date
from costbench.common.names import truth
from costbench.readers.cells import Cells, Groups, bytes_of, from_bytes, grouped, offsets_of, take
from costbench.readers.missing import is_missing_number
from costbench.readers.numbers import (
    CREDIT,
    DEBIT,
    Numeral,
    as_numeral,
    marks_shown_by,
    normalised,
    resembles_number,
)
from costbench.readers.sheet import DATE, NOMINAL, NUMERIC

_MAX_SHAPES = 2_000  # Numbers have far fewer, so the commonest of more are enough to tell a column's kind.
_UNEXAMINED = "unexamined"  # the kind of the cells of all other shapes
_LONG_COLUMN = 20_000  # rows
_SAMPLE_ROWS = 1_000
_LONGEST_NUMBER = 400
_FEW_CODES = 30


@dataclass(frozen=True)
class Shape:
    """The cells of a column that differ only in their digits."""

    code: int  # its position among the column's shapes
    example: str  # the first of them
    count: int
    kind: str | None  # None for a missing value
    numeral: Numeral | None


class ColumnShapes:
    """A column's cells, grouped by their shapes.

    Most long columns hold nothing but plain numbers. Grouping only a sample of those saves a quarter of the
    time of reading a file. `plain` then has all of the column's values.

    `R51` is an amount beside `R5,100`, or if the column `is_numeric` for certain. Otherwise it is a code.
    So are `RM 101` and `2-`, in a column that repeats a few values.
    """

    def __init__(self, cells: Cells, may_be_plain: bool = True, is_numeric: bool = False) -> None:
        self.cells = cells
        self._is_numeric = is_numeric
        self.plain: np.ndarray | None = None
        if len(cells) < _LONG_COLUMN or cells.stored is not None or not may_be_plain:
            self._examine(_grouped_by_shape(cells.text))
            return
        sample = np.arange(0, len(cells), 1 + len(cells) // _SAMPLE_ROWS)
        self._examine(_grouped_by_shape(take(cells.text, sample)), sample)
        self.plain = self._plain_numbers()
        if self.plain is not None:
            return
        if any(shape.kind == NOMINAL for shape in self._commonest):  # Its distinct cells are needed anyway.
            codes, texts = cells.distinct
            shapes = _grouped_by_shape(texts)
            self._examine(Groups(shapes.codes[codes], shapes.texts))
        else:
            self._examine(_grouped_by_shape(cells.text))

    def __iter__(self) -> Iterator[Shape]:
        """In the order of their first rows."""
        if len(self._counts) <= _MAX_SHAPES:
            return iter(self._commonest)
        return map(self._code_or_amount, self._shapes(np.arange(len(self._counts))))

    @cached_property
    def kinds(self) -> Counter[str | None]:
        """How many cells are of each kind."""
        if self.plain is not None:  # The shapes' counts are only a sample's.
            n_numbers = int(np.count_nonzero(~np.isnan(self.plain)))
            return Counter({NUMERIC: n_numbers, None: len(self.plain) - n_numbers})
        counts: Counter[str | None] = Counter()
        for shape in self._commonest:
            counts[shape.kind] += shape.count
        n_stored = self.n_stored
        counts[NUMERIC] += n_stored
        counts[None] -= n_stored  # Their text is empty.
        counts[_UNEXAMINED] = int(self._counts.sum()) - counts.total()
        return counts

    @property
    def booleans(self) -> set[bool | None]:
        """What the cells that are no numbers say: TRUE, FALSE, or None for anything else."""
        return {truth(shape.example) for shape in self._commonest if shape.kind and not shape.numeral}

    @property
    def n_stored(self) -> int:
        stored = self.cells.stored
        return 0 if stored is None else int((~np.isnan(stored)).sum())

    @property
    def decimal_marks(self) -> set[str]:
        """The decimal marks that the column shows."""
        return marks_shown_by(shape.numeral for shape in self._commonest)

    @property
    def numerals(self) -> list[tuple[Shape, Numeral]]:
        """Those of the commonest shapes that are numbers, in the order of their first rows."""
        return [(shape, shape.numeral) for shape in self._commonest if shape.numeral]

    @property
    def whole_width(self) -> int:
        """The most digits of any number that has neither a point nor a comma."""
        widths = [numeral.whole_width for _, numeral in self.numerals]
        if self.cells.stored is not None:
            sizes = np.abs(self.cells.stored[np.isfinite(self.cells.stored)])
            widths.append(len(f"{sizes[sizes == np.floor(sizes)].max(initial=0):.0f}"))
        return max(widths, default=0)

    @property
    def sided(self) -> list[Shape]:
        """The shapes that end in CR or DR."""
        return [shape for shape, numeral in self.numerals if numeral.ending in (CREDIT, DEBIT)]

    @property
    def has_debits(self) -> bool:
        return any(numeral.ending == DEBIT for _, numeral in self.numerals)

    def rows(self, shapes: Iterable[Shape]) -> np.ndarray:
        """Which rows have one of the shapes."""
        is_chosen = np.zeros(len(self._counts), bool)
        is_chosen[[shape.code for shape in shapes]] = True
        return np.ones(len(self.cells), bool) if is_chosen.all() else is_chosen[self._groups.codes]

    def first_row(self, shape: Shape) -> int:
        row = self._groups.first_row(shape.code)
        return row if self._sample is None else int(self._sample[row])

    def _examine(self, groups: Groups, sample: np.ndarray | None = None) -> None:
        """Examine the commonest shapes of all rows, or of those at the positions in `sample`."""
        self._sample = sample
        self._groups = groups
        self._counts = groups.counts
        codes = np.argsort(-self._counts, kind="stable")[:_MAX_SHAPES]
        shapes = list(self._shapes(np.sort(codes)))
        numerals = [shape.numeral for shape in shapes if shape.numeral and shape.numeral.letters]
        amounts = [numeral for numeral in numerals if not numeral.may_be_code]
        if amounts and not self._is_numeric and self._repeats_few_values():
            amounts = [numeral for numeral in amounts if not numeral.may_be_one_of_few_codes]
        self._letters_of_amounts = {numeral.letters for numeral in amounts}
        self._commonest = list(map(self._code_or_amount, shapes))

    def _repeats_few_values(self) -> bool:
        n_values = sum(
            not is_missing_number(text) for text in self.cells.distinct.texts[:_SAMPLE_ROWS].to_pylist()
        )
        return bool(n_values <= min(_FEW_CODES, self.cells.is_filled().sum() / 2))

    def _code_or_amount(self, shape: Shape) -> Shape:
        letters = shape.numeral.letters if shape.numeral else ""
        if not letters or self._is_numeric or letters in self._letters_of_amounts:
            return shape
        return replace(shape, kind=NOMINAL, numeral=None)

    def _plain_numbers(self) -> np.ndarray | None:
        """The column's values, if the sample tells how to read it and every other cell then is a number.

        Such a column has one decimal mark and no thousands, so its other shapes could add nothing.
        """
        cells = self.cells
        filled = [shape for shape in self._commonest if shape.kind]
        if not filled or not all(shape.numeral and shape.numeral.is_plain for shape in filled):
            return None
        marks = {mark for mark in ".," if (bytes_of(cells.text) == ord(mark)).any()}
        if len(marks) > 1 or marks != self.decimal_marks:
            return None
        missing = [shape.example for shape in self._commonest if shape.example and not shape.kind]
        rows = cells.is_filled() & ~cells.is_in(missing) if missing else cells.is_filled()
        try:
            values = cells.floats(rows, [(",", ".")] if "," in marks else [])
        except ValueError:
            return None
        return values if np.array_equal(np.isfinite(values), rows) else None  # Arrow takes inf and nan too.

    def _shapes(self, codes: np.ndarray) -> Iterator[Shape]:
        examples = take(self._groups.texts, codes).to_pylist()
        for code, example in zip(codes.tolist(), examples, strict=True):
            kind = _kind_of(example)
            numeral = as_numeral(normalised(example)) if kind == NUMERIC else None
            yield Shape(code, example, int(self._counts[code]), kind, numeral)


def usual_kind(counts: Counter[str | None]) -> str:
    """What half or more of a column's filled cells are, or else nominal. `counts` are its `kinds`."""
    n_filled = counts.total() - counts[None] - (0 if counts[DATE] < counts[NOMINAL] else counts[_UNEXAMINED])
    for kind in (NUMERIC, DATE):
        if counts[kind] and counts[kind] >= n_filled / 2:
            return kind
    return NOMINAL


def _grouped_by_shape(text: pa.Array) -> Groups:
    """Every digit counts as 9, but for a leading zero: `0,125` can have no thousands, and `9,125` can."""
    offsets, data = offsets_of(text), bytes_of(text)
    is_digit = data - np.uint8(ord("0")) < 10
    follows_digit = np.append(False, is_digit)
    follows_digit[offsets] = False
    becomes_nine = is_digit & (follows_digit[:-1] | (data != ord("0")))
    codes, shapes = grouped(from_bytes(offsets, data + becomes_nine * (np.uint8(ord("9")) - data)))
    first_rows = np.maximum.accumulate(codes).searchsorted(np.arange(len(shapes), dtype=codes.dtype))
    return Groups(codes, take(text, first_rows))


def _kind_of(text: str) -> str | None:
    if is_missing_number(text):
        return None
    if len(text) > _LONGEST_NUMBER:
        return NOMINAL
    if resembles_date(text):
        return DATE
    return NUMERIC if resembles_number(text) else NOMINAL
