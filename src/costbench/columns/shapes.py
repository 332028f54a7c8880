"""What the cells of a column look like: numbers, dates, marks for a missing value, or words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from costbench.common.names import truth
from costbench.readers import cells as arrow
from costbench.readers.cells import Cells, Groups
from costbench.readers.missing import is_missing_number
from costbench.readers.numbers import Numeral, as_numeral, marks_shown_by, normalised, resembles_number
from costbench.readers.sheet import DATE, NOMINAL, NUMERIC

_MOST_SHAPES = 2_000  # Numbers have far fewer, so the commonest of more are enough to tell a column's kind.
_UNSEEN = "unseen"  # for the cells of all other shapes
_SAMPLE_ROWS = 1_000
_LONGEST_NUMBER = 400
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR = r"(19|20)\d\d"
_MONTH_NUMBER = r"(0?[1-9]|1[012])"
_PERIOD = r"(q[1-4]|[wm]\d\d?)"  # a quarter, a week or a month
_DATE = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d|\d{{4}})"
    rf"|{_YEAR}[-/]{_MONTH_NUMBER}|{_MONTH_NUMBER}[-/]{_YEAR}|{_YEAR}[- ]{_MONTH}([- ]\d\d?)?"
    rf"|{_YEAR}[-/ ]?{_PERIOD}|{_PERIOD}[-/ ]{_YEAR}"
    rf"|(\w+, )?(\d\d?(st|nd|rd|th|\.)?[- ]{_MONTH}|{_MONTH}([- ]\d\d?(st|nd|rd|th)?)?),?[- ](\d\d|\d{{4}})"
    rf"|\d\d?{_MONTH}(\d\d|\d{{4}})(:\d\d:\d\d.*)?"  # Stata's and SAS's
    rf"|\d\d?:\d\d(:\d\d)?( ?[ap]m)?)([ T,]+\d\d?:\d\d.*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Shape:
    """The cells of a column that differ only in their digits."""

    code: int
    example: str  # the first of them
    count: int
    kind: str | None  # None for a missing value
    numeral: Numeral | None


class ColumnShapes:
    """A column's text by its shapes. Python looks at one cell of each, and all of its rows then follow.

    Where a long column proves to be `plain`, the shapes are only those of a sample.
    """

    def __init__(self, cells: Cells, may_be_plain: bool = True) -> None:
        self.cells = cells
        self.plain: np.ndarray | None = None  # the values of a long column of nothing but plain numbers
        if len(cells) < arrow.MANY_ROWS or cells.stored is not None or not may_be_plain:
            self._look_at(cells.shapes())
            return
        sample = np.arange(0, len(cells), 1 + len(cells) // _SAMPLE_ROWS)
        self._look_at(cells.take(sample).shapes(), sample)
        self.plain = self._plain_numbers()
        if self.plain is None:
            has_words = any(shape.kind == NOMINAL for shape in self.commonest)
            self._look_at(cells.shapes_of_words() if has_words else cells.shapes())

    def __iter__(self) -> Iterator[Shape]:
        """In the order of their first rows."""
        if len(self._counts) <= _MOST_SHAPES:
            return iter(self.commonest)
        return self._shapes(np.arange(len(self._counts)))

    @cached_property
    def kind(self) -> str:
        """What half or more of the filled cells are, or else nominal."""
        return usual_kind(self.kinds)

    @property
    def kinds(self) -> Counter[str | None]:
        """How many cells are of each kind."""
        if self.plain is not None:  # The shapes' counts are only a sample's.
            n_numbers = int(np.count_nonzero(~np.isnan(self.plain)))
            return Counter({NUMERIC: n_numbers, None: len(self.plain) - n_numbers})
        counts: Counter[str | None] = Counter()
        for shape in self.commonest:
            counts[shape.kind] += shape.count
        n_stored = self.n_stored
        counts[NUMERIC] += n_stored
        counts[None] -= n_stored  # Their text is empty.
        counts[_UNSEEN] = int(self._counts.sum()) - counts.total()
        return counts

    @property
    def truths(self) -> set[bool | None]:
        """What the cells that are no numbers say: TRUE, FALSE, or None for anything else."""
        return {truth(shape.example) for shape in self.commonest if shape.kind and not shape.numeral}

    @property
    def n_stored(self) -> int:
        stored = self.cells.stored
        return 0 if stored is None else int((~np.isnan(stored)).sum())

    @property
    def marks(self) -> set[str]:
        """The decimal marks that the column shows."""
        return marks_shown_by(shape.numeral for shape in self.commonest)

    def rows(self, shapes: Iterable[Shape]) -> np.ndarray:
        """Which rows have one of the shapes."""
        is_chosen = np.zeros(len(self._counts), bool)
        is_chosen[[shape.code for shape in shapes]] = True
        return np.ones(len(self.cells), bool) if is_chosen.all() else is_chosen[self._groups.codes]

    def first_row(self, shape: Shape) -> int:
        row = self._groups.first_row(shape.code)
        return row if self._sample is None else int(self._sample[row])

    def _look_at(self, groups: Groups, sample: np.ndarray | None = None) -> None:
        """Take the shapes of all rows, or of those at some positions."""
        self._sample = sample
        self._groups = groups
        self._counts = self._groups.counts
        codes = np.argsort(-self._counts, kind="stable")[:_MOST_SHAPES]
        self.commonest = list(self._shapes(np.sort(codes)))

    def _plain_numbers(self) -> np.ndarray | None:
        """The column's values, if the sample tells how to read it and every other cell then is a number.

        Such a column has one decimal mark and no thousands, so its other shapes could add nothing.
        """
        filled = [shape for shape in self.commonest if shape.kind]
        if not filled or not all(shape.numeral and shape.numeral.is_bare for shape in filled):
            return None
        present = {mark for mark in ".," if self.cells.contains(mark)}
        if len(present) > 1 or present != self.marks:
            return None
        marks = [shape.example for shape in self.commonest if shape.example and not shape.kind]
        rows = self.cells.is_filled() & ~self.cells.is_in(marks) if marks else self.cells.is_filled()
        try:
            values = self.cells.floats(rows, [(",", ".")] if "," in present else [])
        except ValueError:
            return None
        return values if np.array_equal(np.isfinite(values), rows) else None  # Arrow takes inf and nan too.

    def _shapes(self, codes: np.ndarray) -> Iterator[Shape]:
        examples = arrow.take(self._groups.texts, codes).to_pylist()
        for code, example in zip(codes.tolist(), examples, strict=True):
            kind = _kind_of(example)
            numeral = as_numeral(normalised(example)) if kind == NUMERIC else None
            yield Shape(code, example, int(self._counts[code]), kind, numeral)


def usual_kind(counts: Counter[str | None]) -> str:
    """The kind of a column that has these `ColumnShapes.kinds`."""
    n_filled = counts.total() - counts[None] - (0 if counts[DATE] < counts[NOMINAL] else counts[_UNSEEN])
    for kind in (NUMERIC, DATE):
        if counts[kind] and counts[kind] >= n_filled / 2:
            return kind
    return NOMINAL


def _kind_of(text: str) -> str | None:
    if is_missing_number(text):
        return None
    if len(text) > _LONGEST_NUMBER:
        return NOMINAL
    if _DATE.fullmatch(text):
        return DATE
    return NUMERIC if resembles_number(text) else NOMINAL
