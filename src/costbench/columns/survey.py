"""How a table's numbers are written, found over all of its blocks, so that each is read as the whole is."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from costbench.columns.column_reader import ColumnReader, FirstUnit
from costbench.columns.shapes import usual_kind
from costbench.readers.blocks import mapped
from costbench.readers.sheet import NUMERIC, Sheet


@dataclass
class Evidence:
    """What one column's cells show."""

    marks: set[str] = field(default_factory=set)
    kinds: Counter[str | None] = field(default_factory=Counter)
    truths: set[bool | None] = field(default_factory=set)
    first_unit: FirstUnit | None = None
    has_stored: bool = False

    def add(self, block: ColumnReader, name: str) -> None:
        shapes = block.shapes(name)
        self.marks |= shapes.marks
        self.kinds += shapes.kinds
        self.truths |= shapes.truths
        self.has_stored |= shapes.n_stored > 0
        self.first_unit = self.first_unit or block.first_unit(name)


class Survey:
    """The evidence of a table's columns. Each is looked at when it is first asked for.

    `decimal` is the decimal mark, if the user has named one.
    """

    def __init__(self, sheets: Sequence[Sheet], decimal: str | None) -> None:
        self._sheets = sheets
        self._decimal = decimal
        self._blocks = mapped(lambda sheet: ColumnReader(sheet, decimal), sheets)
        self._evidence: dict[str, Evidence] = {}
        self._is_true_or_false: dict[str, bool] = {}

    def readers(self) -> Iterable[ColumnReader]:
        """One for each block, in order."""
        if len(self._blocks) == 1:
            return self._blocks
        return (_BlockReader(sheet, self._decimal, self) for sheet in self._sheets)

    def look_at(self, names: Iterable[str]) -> None:
        """Gather the evidence of several columns, in one pass."""
        new = {name: Evidence() for name in names if name not in self._evidence}
        for block in self._blocks if new else ():
            for name, evidence in new.items():
                evidence.add(block, name)
        self._evidence |= new

    def of(self, name: str) -> Evidence:
        self.look_at([name])
        return self._evidence[name]

    def is_true_or_false(self, name: str) -> bool:
        """As `ColumnReader.is_true_or_false`."""
        if name not in self._is_true_or_false:
            truths = self.of(name).truths
            self._is_true_or_false[name] = (
                bool(truths)
                and None not in truths
                and all(block.has_only_ones_and_zeros(name) for block in self._blocks)
            )
        return self._is_true_or_false[name]

    @cached_property
    def marks_in_file(self) -> set[str]:
        """The decimal marks that the numeric columns show."""
        first = self._sheets[0]
        self.look_at(first.cells)
        marks: set[str] = set()
        for name in first.cells:
            evidence = self.of(name)
            if (first.kinds.get(name) or usual_kind(evidence.kinds)) == NUMERIC:
                marks |= evidence.marks
        return marks


class _BlockReader(ColumnReader):
    """Reads one block by the evidence of them all."""

    def __init__(self, sheet: Sheet, decimal: str | None, survey: Survey) -> None:
        super().__init__(sheet, decimal)
        self._survey = survey

    def is_true_or_false(self, name: str) -> bool:
        return self._survey.is_true_or_false(name)

    def marks(self, name: str) -> set[str]:
        return self._survey.of(name).marks

    def first_unit(self, name: str) -> FirstUnit | None:
        return self._survey.of(name).first_unit

    @cached_property
    def _marks_in_file(self) -> set[str]:
        return self._survey.marks_in_file
