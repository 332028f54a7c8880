"""How a table's numbers are written, summed up over all of its blocks.

A late `0,5` settles what an early `1.234` means. So each block is read by the summary of them all.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from costbench.columns.column_reader import ColumnReader, FirstUnit
from costbench.columns.shapes import ColumnShapes, usual_kind
from costbench.readers.blocks import lazy_map
from costbench.readers.sheet import NUMERIC, Sheet
from costbench.readers.thousands import Sizes


@dataclass
class ColumnSummary:
    """What one column's cells show."""

    decimal_marks: set[str] = field(default_factory=set)
    kinds: Counter[str | None] = field(default_factory=Counter)
    booleans: set[bool | None] = field(default_factory=set)
    first_unit: FirstUnit | None = None
    has_stored: bool = False
    has_debits: bool = False
    whole_width: int = 0

    def add(self, block: ColumnReader, name: str) -> None:
        shapes = block.shapes(name)
        self.decimal_marks |= shapes.decimal_marks
        self.kinds += shapes.kinds
        self.booleans |= shapes.booleans
        self.has_stored |= shapes.n_stored > 0
        self.has_debits |= shapes.has_debits
        self.whole_width = max(self.whole_width, shapes.whole_width)
        self.first_unit = self.first_unit or block.first_unit(name)


class TableSummary:
    """The summaries of a table's columns. Each is made when it is first asked for.

    `decimal` is the decimal mark, if the user has named one.
    """

    def __init__(self, sheets: Sequence[Sheet], decimal: str | None) -> None:
        self._sheets = sheets
        self._decimal = decimal
        self._blocks = lazy_map(lambda sheet: ColumnReader(sheet, decimal, are_numeric=True), sheets)
        self._columns: dict[str, ColumnSummary] = {}
        self._is_boolean: dict[str, bool] = {}
        self._sizes: dict[str, Sizes] = {}

    def readers(self) -> Iterable[ColumnReader]:
        """One for each block, in order."""
        if len(self._blocks) == 1:
            return self._blocks
        return (_BlockReader(sheet, self._decimal, self) for sheet in self._sheets)

    def summarise(self, names: Iterable[str]) -> None:
        """Summarise several columns, in one pass."""
        new = {name: ColumnSummary() for name in names if name not in self._columns}
        for block in self._blocks if new else ():
            for name, summary in new.items():
                summary.add(block, name)
        self._columns |= new

    def of(self, name: str) -> ColumnSummary:
        self.summarise([name])
        return self._columns[name]

    def is_boolean(self, name: str) -> bool:
        """As `ColumnReader.is_boolean`."""
        if name not in self._is_boolean:
            booleans = self.of(name).booleans
            self._is_boolean[name] = (
                bool(booleans)
                and None not in booleans
                and all(block.has_only_ones_and_zeros(name) for block in self._blocks)
            )
        return self._is_boolean[name]

    def sizes(self, name: str) -> Sizes:
        """As `ColumnReader.sizes`."""
        if name not in self._sizes:
            by_block = [block.sizes(name) for block in self._blocks]
            self._sizes[name] = Sizes(*map(max, zip(*by_block, strict=True)))
        return self._sizes[name]

    @cached_property
    def marks_in_file(self) -> set[str]:
        """The decimal marks that the numeric columns show."""
        first = self._sheets[0]
        self.summarise(first.cells)
        marks: set[str] = set()
        for name in first.cells:
            summary = self.of(name)
            if (first.kinds.get(name) or usual_kind(summary.kinds)) == NUMERIC:
                marks |= summary.decimal_marks
        return marks


class _BlockReader(ColumnReader):
    """Reads one block by the summary of them all."""

    def __init__(self, sheet: Sheet, decimal: str | None, summary: TableSummary) -> None:
        super().__init__(sheet, decimal)
        self._summary = summary

    def shapes(self, name: str) -> ColumnShapes:
        if name not in self._shapes:
            # Beside another block's unit or decimal mark, this one's plain numbers need a closer look.
            may_be_plain = len(self.decimal_marks(name)) < 2 and self.first_unit(name) is None
            may_be_plain &= not self.has_debits(name)
            self._shapes[name] = ColumnShapes(self.sheet.cells[name], may_be_plain, is_numeric=True)
        return self._shapes[name]

    def is_boolean(self, name: str) -> bool:
        return self._summary.is_boolean(name)

    def decimal_marks(self, name: str) -> set[str]:
        return self._summary.of(name).decimal_marks

    def whole_width(self, name: str) -> int:
        return self._summary.of(name).whole_width

    def sizes(self, name: str) -> Sizes:
        return self._summary.sizes(name)

    def has_debits(self, name: str) -> bool:
        return self._summary.of(name).has_debits

    def first_unit(self, name: str) -> FirstUnit | None:
        return self._summary.of(name).first_unit

    @cached_property
    def _marks_in_file(self) -> set[str]:
        return self._summary.marks_in_file
