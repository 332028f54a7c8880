"""Reading new rows as a model's training rows were read, with a warning for all that differs."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise, takewhile

import numpy as np

from costbench.data.blocks import NumberColumns, mapped
from costbench.data.dataset import Column
from costbench.data.forms import NumberForm, TableForm
from costbench.data.new_columns import NewLevels, NewNumbers
from costbench.data.problem import SideColumns
from costbench.data.sheet import Sheet
from costbench.data.survey import Survey
from costbench.data.totals import refuse_totals
from costbench.errors import InputError, counted, listing
from costbench.names import positions

RANGE_ROWS = 2**14
_RANGE_CELLS = 2**22
_SAMPLE_ROWS = 100_000
_LINES = "lines"


class NewRows:
    """Rows for a model with these `columns`, whose training table had this `form`.

    They come as `sheets`, one below the other. A fault in any predictor raises an InputError at once.
    """

    def __init__(
        self, sheets: Sequence[Sheet], columns: Sequence[Column], form: TableForm, decimal: str | None
    ) -> None:
        self.heading = sheets[0].keep(np.arange(0))  # no rows, but all that the sheets have in common
        self.warnings = [*self.heading.warnings, *_empty_row_warnings(sheets)]
        self._columns = dict(zip(_own_names(self.heading, columns), columns, strict=True))
        self._form = form
        self._as_written = sheets

        sizes = [len(sheet.lines) for sheet in sheets]
        self._n_rows = sum(sizes)
        filled = np.flatnonzero(sizes).tolist() or [0]
        self.sheets = mapped(lambda position: sheets[position].without(form.missing), filled)
        above = mapped(sheets.__getitem__, filled[:-1])
        refuse_totals(sheets[filled[-1]], self._is_trained_level, above)

        self._survey = Survey(self.sheets, decimal)
        self._numbers = NumberColumns(self._n_rows, on_disk=len(sheets) > 1)
        self._keys = {column: _key(name, column) for name, column in self._columns.items()}
        self.n_missing = self._read(self._columns)  # by predictor. A new level does not count.

    def __len__(self) -> int:
        return self._n_rows

    def ranges(self) -> list[range]:
        """All rows, a bounded number at a time.

        The cuts do not depend on the sheets, and the last range takes the remainder, since a product of
        matrices can round otherwise for a few rows than for many.
        """
        step = min(RANGE_ROWS, _RANGE_CELLS >> len(self._columns).bit_length())
        starts = range(0, max(len(self) - step, 0) + 1, step)
        return [range(start, stop) for start, stop in pairwise([*starts, len(self)])]

    def predictors(self, rows: range) -> np.ndarray:
        """Some rows, as the model takes them."""
        X = np.empty((len(rows), len(self._columns)))
        for position, (name, column) in enumerate(self._columns.items()):
            X[:, position] = self._numbers.read(_key(name, column), rows)
        return X

    def side_columns(self, names: Sequence[str], rows: range) -> SideColumns:
        """Some rows of the columns that cost formulas use."""
        if not names:
            return SideColumns()
        values = {name: self.values(Column(name), rows) for name in names}
        lines = self._numbers.read(_LINES, rows).astype(np.int64)
        return SideColumns(values, self.heading.source, self.heading.unit, lines)

    def values(self, column: Column, rows: range) -> np.ndarray:
        """Some rows of a predictor or a side column."""
        if column not in self._keys:
            self._read_side_column(column)
        return self._numbers.read(self._keys[column], rows)

    def sample(self, column: Column) -> np.ndarray:
        """A column's values in all of the rows, or in evenly spaced ones if there are very many."""
        step = 1 + len(self) // _SAMPLE_ROWS
        return np.concatenate(
            [self.values(column, rows)[-rows.start % step :: step].copy() for rows in self.ranges()]
        )

    def line_of(self, row: int) -> str:
        """Where a row is, within a sentence."""
        return f"{self.heading.unit} {int(self._numbers.read(_LINES, range(row, row + 1))[0])}"

    def texts(self, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """Each row's cells in some columns. The user's marks for a missing value stay."""
        for sheet in self._as_written:
            yield from zip(*(sheet.cells[name].to_list() for name in names), strict=True)

    def _is_trained_level(self, name: str, row: int) -> bool:
        levels = self._columns[name].levels if name in self._columns else None
        return positions([self.sheets[-1].cells[name][row]], levels or ()) != [-1]

    def _read_side_column(self, column: Column) -> None:
        name = self.heading.find(column.name, "cost column")
        if _key(name, column) not in self._numbers:  # A predictor may have another spelling.
            self._read({name: column})
        self._keys[column] = _key(name, column)

    def _read(self, columns: dict[str, Column]) -> dict[str, int]:
        """Read columns, which are by the table's own names, and count the missing cells of each."""
        self._survey.look_at(name for name, column in columns.items() if column.levels is None)
        readers = {name: self._reader_for(name, column) for name, column in columns.items()}
        faults: dict[str, InputError] = {}
        first_row = 0
        for block in self._survey.readers():
            self._numbers.write(_LINES, first_row, block.sheet.lines)
            for name in takewhile(lambda name: name not in faults, columns):
                try:
                    self._numbers.write(_key(name, columns[name]), first_row, readers[name].read(block))
                except InputError as fault:
                    # The columns before it are read on, since a fault in one of those is named first.
                    faults[name] = fault
                    break
            first_row += len(block.sheet.lines)

        for name in columns:
            if name in faults:
                raise faults[name]
            self.warnings += readers[name].finish()
        return {column.name: readers[name].n_missing for name, column in columns.items()}

    def _reader_for(self, name: str, column: Column) -> NewLevels | NewNumbers:
        if column.levels is not None:
            return NewLevels(name, column.name, column.levels)
        trained = self._form.numbers.get(column.name, NumberForm())
        return NewNumbers(name, trained, self._expected_marks(trained), self._survey.of(name))

    def _expected_marks(self, trained: NumberForm) -> str:
        """The mark for a column that shows none: that of training, unless the file is saved otherwise."""
        if self._changed_mark:
            return self._changed_mark
        if self.heading.separator == self._form.separator or len(self.heading.cells) == 1:
            return trained.decimal
        # Another separator often comes with another mark, so the file's own numbers must settle it.
        return ".," if trained.decimal == "," and self._survey.marks_in_file != {","} else ""

    @cached_property
    def _changed_mark(self) -> str:
        """A decimal mark that one of the model's columns shows, and did not have in training."""
        names = list(self.heading.cells)
        for at, trained in zip(
            positions(self._form.numbers, names), self._form.numbers.values(), strict=True
        ):
            shown = self._survey.of(names[at]).marks if at >= 0 else set()
            if trained.decimal and len(shown) == 1 and trained.decimal not in shown:
                return next(iter(shown))
        return ""


def _key(own_name: str, column: Column) -> tuple[str, bool]:
    """A nominal predictor may be a formula's column too, and is then kept both as codes and as numbers."""
    return own_name, column.levels is None


def _empty_row_warnings(sheets: Sequence[Sheet]) -> list[str]:
    n_empty = 0
    first = ""
    for sheet in sheets:
        if len(sheet.empty_lines) and not first:
            first = f"{sheet.unit} {sheet.empty_lines[0]}"
        n_empty += len(sheet.empty_lines)
    return [f"No decision for {counted(n_empty, 'empty row')}; the first is {first}."] if n_empty else []


def _own_names(sheet: Sheet, columns: Sequence[Column]) -> list[str]:
    """The sheet's own name for each of a model's columns."""
    names = list(sheet.cells)
    found = positions((column.name for column in columns), names)
    if absent := [c.name for c, at in zip(columns, found, strict=True) if at < 0 or found.count(at) > 1]:
        raise InputError(
            f"{sheet.source}: missing the model's column(s) {listing(absent)}. It has {listing(names)}."
        )
    return [names[at] for at in found]
