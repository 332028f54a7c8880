"""Reading new rows as a model's training rows were read, with a warning for all that differs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from costbench.columns.column_reader import NumberForm
from costbench.columns.new_columns import NewHours, NewLevels, NewNumbers, NewTexts
from costbench.columns.new_dates import NewDates
from costbench.columns.predictors import distinct_values
from costbench.columns.summary import TableSummary
from costbench.columns.table_form import TableForm
from costbench.common.errors import InputError, counted, listing, row_name
from costbench.common.faults import BadCellsError, Faults, SeveralFaultsError
from costbench.common.names import positions
from costbench.problems.problem import Column, Kind, SideColumns
from costbench.problems.texts import Texts
from costbench.readers.blocks import NumberColumns, lazy_map
from costbench.readers.cells import Cells
from costbench.readers.sheet import Sheet, refuse_totals

RANGE_ROWS = 2**14
_RANGE_CELLS = 2**22
_SAMPLE_ROWS = 100_000
_LINES = "lines"


class NewRows:
    """Rows for a model with these `columns`, whose training table had this `form`.

    They come as `sheets`, one below the other. Bad values in the predictors raise one InputError for all.
    `check` adds the faults of columns that only the caller will read, in the first sheet.
    """

    def __init__(
        self,
        sheets: Sequence[Sheet],
        columns: Sequence[Column],
        form: TableForm,
        decimal: str | None,
        check: Callable[[Sheet, Faults], None] | None = None,
    ) -> None:
        self.heading = sheets[0].keep(np.arange(0))  # no rows, but all that the sheets have in common
        self.warnings = [*self.heading.warnings, *_empty_row_warnings(sheets)]
        faults = Faults(self.heading.source, self.heading.faults)
        self._columns = _by_name_in_sheet(self.heading, columns, faults)
        self._form = form
        self._as_written = sheets

        sizes = [len(sheet.lines) for sheet in sheets]
        self._n_rows = sum(sizes)
        filled = np.flatnonzero(sizes).tolist() or [0]
        self._first_rows = np.cumsum([0, *(sizes[position] for position in filled)])  # of `sheets`
        self.sheets = lazy_map(lambda position: sheets[position].without_users_marks(form.missing), filled)
        above = lazy_map(sheets.__getitem__, filled[:-1])
        faults.attempt(refuse_totals, sheets[filled[-1]], self._is_trained_level, above)

        self._summary = TableSummary(self.sheets, decimal)
        self._numbers = NumberColumns(self._n_rows, on_disk=len(sheets) > 1)
        self._keys = {column: _key(name, column) for name, column in self._columns.items()}
        self.n_missing = self._read(self._columns, faults)  # by predictor. A new level does not count.
        if check:
            check(self.sheets[0], faults)
        self._raise_any(faults)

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
        """Some rows as numbers, with a checksum for each text and code."""
        X = np.empty((len(rows), len(self._columns)))
        for position, (name, column) in enumerate(self._columns.items()):
            X[:, position] = self._numbers.read(_key(name, column), rows)
        return X

    def with_texts(self, rows: range) -> tuple[np.ndarray, list[Column]]:
        """Some rows as a model takes them, and its columns with the texts and codes of these rows."""
        X, columns = self.predictors(rows), list(self._columns.values())
        for position, column in enumerate(self._columns.values()):
            if column.kind in (Kind.TEXT, Kind.CODE):
                texts, X[:, position] = distinct_values(self.cells(column, rows))
                columns[position] = replace(column, texts=Texts(texts))
        return X, columns

    def side_columns(self, names: Sequence[str], rows: range) -> SideColumns:
        """Some rows of the columns that cost formulas use."""
        if not names:
            return SideColumns()
        values = {name: self.values(Column(name), rows) for name in names}
        lines = self._numbers.read(_LINES, rows).astype(np.int64)
        return SideColumns(values, self.heading.source, self.heading.unit, lines, (), self.heading.worksheets)

    def values(self, column: Column, rows: range) -> np.ndarray:
        """Some rows of a predictor or a side column."""
        if column not in self._keys:
            self._read_side_column(column)
        return self._numbers.read(self._keys[column], rows)

    def sample(self, column: Column, read: Callable[[Column, range], np.ndarray] | None = None) -> np.ndarray:
        """A column's values in all of the rows, or in evenly spaced ones if there are very many.

        `read` stands in for `values`, for a column that is computed from others.
        """
        step, read = 1 + len(self) // _SAMPLE_ROWS, read or self.values
        return np.concatenate(
            [read(column, rows)[-rows.start % step :: step].copy() for rows in self.ranges()]
        )

    def line_of(self, row: int) -> str:
        """Where a row is, within a sentence."""
        (line,) = self._numbers.read(_LINES, range(row, row + 1))
        return row_name(self.heading.unit, line, self.heading.worksheets)

    def texts(self, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """Each row's cells in some columns. The user's markers of a missing value stay."""
        for sheet in self._as_written:
            yield from zip(*(sheet.cells[name].to_list() for name in names), strict=True)

    def cells(self, column: Column, rows: range) -> Cells:
        """Some rows of a predictor as they are written, from the sheets that they lie in."""
        name, _ = self._keys[column]
        pieces = [self.heading.cells[name]]
        for position, (first, stop) in enumerate(pairwise(self._first_rows)):
            own = np.arange(max(rows.start, first), min(rows.stop, stop)) - first
            if len(own):
                pieces.append(self.sheets[position].cells[name].take(own))
        return Cells.stacked(pieces)

    def _is_trained_level(self, name: str, row: int) -> bool:
        levels = self._columns[name].levels if name in self._columns else None
        return positions([self.sheets[-1].cells[name][row]], levels or ()) != [-1]

    def _read_side_column(self, column: Column) -> None:
        name = self.heading.find(column.name, "cost column")
        if _key(name, column) not in self._numbers:  # A predictor may have another spelling.
            faults = Faults(self.heading.source)
            self._read({name: column}, faults)
            self._raise_any(faults)
        self._keys[column] = _key(name, column)

    def _raise_any(self, faults: Faults) -> None:
        """If there are faults, raise them with those of the columns that training's cost formulas used."""
        if faults:
            names = list(self.heading.cells)
            found = zip(self._form.numbers, positions(self._form.numbers, names), strict=True)
            others = {names[at]: Column(name) for name, at in found if at >= 0}
            self._read({name: own for name, own in others.items() if own not in self._keys}, faults)
            faults.raise_any()

    def _read(self, columns: dict[str, Column], faults: Faults) -> dict[str, int]:
        """Read columns, which are by the table's own names, and count the missing cells of each."""
        self._summary.summarise(name for name, column in columns.items() if column.is_numeric)
        readers = {name: self._reader_for(name, column) for name, column in columns.items()}
        errors = {name: Faults(self.heading.source) for name in columns}
        first_row = 0
        for block in self._summary.readers():
            self._numbers.write(_LINES, first_row, block.sheet.lines)
            for name in columns:
                try:
                    self._numbers.write(_key(name, columns[name]), first_row, readers[name].read(block))
                except InputError as error:
                    # Bad cells are counted over all blocks. Of any other fault, the first is enough.
                    if isinstance(error, BadCellsError | SeveralFaultsError) or not errors[name]:
                        errors[name].add(error, in_later_rows=True)
            first_row += len(block.sheet.lines)

        for name in columns:
            if errors[name]:
                faults.add(errors[name].error())
            else:
                faults.attempt(self.warnings.extend, readers[name].finish())
        return {column.name: readers[name].n_missing for name, column in columns.items()}

    def _reader_for(self, name: str, column: Column) -> NewLevels | NewNumbers | NewDates | NewTexts:
        if column.levels is not None:
            return NewLevels(name, column.name, column.levels)
        if column.kind in (Kind.TEXT, Kind.CODE):
            return NewTexts(name)
        if form := self._form.dates.get(column.name):
            return (NewHours if column.is_numeric else NewDates)(name, form, self.sheets)
        trained = self._form.numbers.get(column.name, NumberForm())
        return NewNumbers(name, trained, self._expected_marks(trained), self._summary.of(name))

    def _expected_marks(self, trained: NumberForm) -> str:
        """The mark for a column that shows none: that of training, unless the file is saved otherwise."""
        if self._changed_mark:
            return self._changed_mark
        if self.heading.separator == self._form.separator or len(self.heading.cells) == 1:
            return trained.decimal
        # Another separator often comes with another mark, so the file's own numbers must settle it.
        return ".," if trained.decimal == "," and self._summary.marks_in_file != {","} else ""

    @cached_property
    def _changed_mark(self) -> str:
        """A decimal mark that one of the model's columns shows, and did not have in training."""
        names = list(self.heading.cells)
        for at, trained in zip(
            positions(self._form.numbers, names), self._form.numbers.values(), strict=True
        ):
            shown = self._summary.of(names[at]).decimal_marks if at >= 0 else set()
            if trained.decimal and len(shown) == 1 and trained.decimal not in shown:
                return next(iter(shown))
        return ""


def _key(own_name: str, column: Column) -> tuple[str, bool]:
    """A nominal predictor may be a formula's column too, and is then kept both as codes and as numbers."""
    return own_name, column.is_numeric


def _empty_row_warnings(sheets: Sequence[Sheet]) -> list[str]:
    n_empty = 0
    first = ""
    for sheet in sheets:
        if len(sheet.empty_lines) and not first:
            first = row_name(sheet.unit, sheet.empty_lines[0], sheet.worksheets)
        n_empty += len(sheet.empty_lines)
    return [f"No decision for {counted(n_empty, 'empty row')}; the first is {first}."] if n_empty else []


def _by_name_in_sheet(sheet: Sheet, columns: Sequence[Column], faults: Faults) -> dict[str, Column]:
    """A model's columns by the sheet's own names. Those that it lacks are a fault."""
    names = list(sheet.cells)
    found = positions((column.name for column in columns), names)
    if absent := [c.name for c, at in zip(columns, found, strict=True) if at < 0 or found.count(at) > 1]:
        cause = f"missing the model's column(s) {listing(absent)}. It has {listing(names)}"
        faults.add(InputError(f"{sheet.source}: {cause}."))
    return {names[at]: column for column, at in zip(columns, found, strict=True) if column.name not in absent}
