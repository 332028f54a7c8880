"""What the cells of a column look like: numbers, dates, marks for a missing value, or words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from costbench.data import arrow
from costbench.data.cells import Cells
from costbench.data.missing import is_missing_number
from costbench.data.numbers import Numeral, as_numeral, marks_shown_by, normalised, resembles_number
from costbench.data.sheet import DATE, NOMINAL, NUMERIC

_MOST_SHAPES = 2_000  # Numbers have far fewer, so the commonest of more are enough to tell a column's kind.
_LONGEST_NUMBER = 400
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d|\d{{4}})|(19|20)\d\d[-/](0\d|1[012])"
    rf"|(\w+, )?(\d\d?(st|nd|rd|th|\.)?[- ]{_MONTH}|{_MONTH}([- ]\d\d?(st|nd|rd|th)?)?),?[- ](\d\d|\d{{4}})"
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
    """A column's text by its shapes. Python looks at one cell of each, and all of its rows then follow."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self._groups = cells.shapes()
        self._counts = self._groups.counts

    def __iter__(self) -> Iterator[Shape]:
        """In the order of their first rows."""
        if len(self._counts) <= _MOST_SHAPES:
            return iter(self.commonest)
        return self._shapes(np.arange(len(self._counts)))

    @cached_property
    def commonest(self) -> list[Shape]:
        codes = np.argsort(-self._counts, kind="stable")[:_MOST_SHAPES]
        return list(self._shapes(np.sort(codes)))

    @cached_property
    def kind(self) -> str:
        """What half or more of the filled cells are, or else nominal."""
        counts: Counter[str | None] = Counter()
        for shape in self.commonest:
            counts[shape.kind] += shape.count
        n_stored = self.n_stored
        counts[NUMERIC] += n_stored
        counts[None] -= n_stored  # Their text is empty.
        unseen = len(self.cells) - counts.total()
        n_filled = counts.total() - counts[None] + (unseen if counts[DATE] < counts[NOMINAL] else 0)
        for kind in (NUMERIC, DATE):
            if counts[kind] and counts[kind] >= n_filled / 2:
                return kind
        return NOMINAL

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
        return self._groups.first_row(shape.code)

    def _shapes(self, codes: np.ndarray) -> Iterator[Shape]:
        examples = arrow.take(self._groups.texts, codes).to_pylist()
        for code, example in zip(codes.tolist(), examples, strict=True):
            kind = _kind_of(example)
            numeral = as_numeral(normalised(example)) if kind == NUMERIC else None
            yield Shape(code, example, int(self._counts[code]), kind, numeral)


def _kind_of(text: str) -> str | None:
    if is_missing_number(text):
        return None
    if len(text) > _LONGEST_NUMBER:
        return NOMINAL
    if _DATE.fullmatch(text):
        return DATE
    return NUMERIC if resembles_number(text) else NOMINAL
