"""A sheet: a table with a header, whose cells have no meaning yet."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from costbench.common.errors import InputError, row_name, unknown
from costbench.common.faults import MOST_EXAMPLES, BadCellsError, Faults
from costbench.common.names import canonical, positions
from costbench.common.size_limits import MAX_COLUMNS, check_limit
from costbench.readers.cells import Cells, map_over_table
from costbench.readers.coding import Coding
from costbench.readers.numbers import numbers_among, values_by_mark

NUMERIC = "numeric"
NOMINAL = "nominal"
DATE = "date"
OLD_INDEX = re.compile(r"Unnamed: 0(\.\d+)*|\.\.\.1|__index_level_\d+__")  # as pandas and readr name one
UNNAMED_INDEX = "it has no name, like the row names or numbers that R and pandas write"

_TOTAL = re.compile(r"((grand )?(totals?|sum)( \(.*\))?|(?-i:All)):?", re.IGNORECASE)  # All is pandas' word.


@dataclass(frozen=True)
class Sheet:
    """A table as a file holds it: named columns of cells, and where in the file each row is.

    Every format's reader returns one. `ColumnReader` then gives the cells their types.
    """

    source: str  # the file, as messages name it
    cells: dict[str, Cells]  # by column
    lines: np.ndarray  # each row's number in the file
    unit: str = "line"  # what messages call a row
    separator: str = ""  # empty unless the file is a delimited table
    decimal: str | None = None  # the mark that the format itself prescribes
    kinds: dict[str, str] = field(default_factory=dict)  # the types that the file declares
    declared_levels: dict[str, list[str]] = field(default_factory=dict)
    codings: dict[str, Coding] = field(default_factory=dict)  # value labels and missing codes, by column
    ignored: dict[str, str] = field(default_factory=dict)  # columns that are no predictors, and why
    weight: str | None = None  # the column that the file itself marks as its rows' weights
    header: tuple[str, ...] = ()  # the names that a file without a header was given
    empty_lines: Sequence[int] = ()  # among the rows, but without any value
    missing_numbers: tuple[float, ...] = ()  # They stand for a missing value, however they are written.
    marked: dict[str, Cells] = field(default_factory=dict)  # as written, the columns with the user's marks
    faults: tuple[InputError, ...] = ()  # of rows that were left out. Whoever reads the cells raises them.
    warnings: tuple[str, ...] = ()
    # For a training file with a test file below it: their names, and which rows are the second's.
    files: tuple[str, ...] = ()
    is_test: np.ndarray | None = None
    worksheets: tuple[str, ...] = ()  # those that were read of a workbook with several. See `row_name`.

    def find(self, name: str, role: str = "column") -> str:
        """The sheet's own spelling of a column's name. `role` is what the error calls an unknown one."""
        names = list(self.cells)
        (position,) = positions([name], names)
        if position < 0:
            raise unknown(role, name, names, self.source)
        return names[position]

    def place(self, name: str, row: int) -> str:
        """Where a cell is in its file, as the start of a message."""
        file = self.source if self.is_test is None else self.files[int(self.is_test[row])]
        return f"{file}, {row_name(self.unit, self.lines[row], self.worksheets)}, column {name!r}"

    def line_of(self, row: int) -> str:
        """Where a row is, within a sentence."""
        line = row_name(self.unit, self.lines[row], self.worksheets)
        return line if self.is_test is None else f"{line} of {self.files[int(self.is_test[row])]}"

    def bad_cells(
        self, name: str, is_bad: np.ndarray, kind: str, cause: str, advice: str = "", is_partial: bool = False
    ) -> BadCellsError:
        """The error for a column's cells with one `kind` of fault. `cause` is that of the first."""
        rows = np.flatnonzero(is_bad)
        groups = self.cells[name].take(rows).distinct
        examples = {}
        for group in range(min(len(groups.texts), MOST_EXAMPLES)):
            text = groups.texts[group].as_py()
            examples[text] = f"{text[:60]!r} on {self.line_of(rows[groups.first_row(group)])}"
        first = f"{self.place(name, rows[0])}: {cause}"
        return BadCellsError((name, kind), first, advice, len(rows), examples, is_partial)

    def is_missing_number(self, text: str) -> bool:
        """Whether a text is one of the `missing_numbers`, in a spelling such as -9.99e2 or -999.000."""
        return bool(self.missing_numbers) and values_by_mark(text).get(".") in self.missing_numbers

    def as_written(self, name: str) -> Cells:
        """A column with the user's marks for a missing value, one of which may be a case's identifier."""
        return self.marked.get(name, self.cells[name])

    def rows_by_file(self) -> list[np.ndarray]:
        """The positions of each file's rows."""
        rows = np.arange(len(self.lines))
        return [rows] if self.is_test is None else [rows[~self.is_test], rows[self.is_test]]

    def keep(self, rows: np.ndarray) -> "Sheet":
        """A copy with only the rows at the given positions."""
        kept = {name: cells.take(rows) for name, cells in self.cells.items()}
        is_test = None if self.is_test is None else self.is_test[rows]
        marked = {name: cells.take(rows) for name, cells in self.marked.items()}
        return replace(self, cells=kept, marked=marked, lines=self.lines[rows], is_test=is_test)

    def without(self, markers: Sequence[str]) -> "Sheet":
        """A copy in which the cells that hold one of the markers are missing."""
        if not markers:
            return self
        columns = map_over_table(lambda cells: cells.without(markers), self.cells.values(), len(self.lines))
        cells = dict(zip(self.cells, columns, strict=True))
        for name in self.codings.keys() & cells.keys():
            cells[name] = cells[name].without(self.codings[name].cells_for(markers))
        return replace(self, cells=cells, missing_numbers=(*self.missing_numbers, *numbers_among(markers)))

    def without_users_marks(
        self, markers: Sequence[str], target: str = "", classes: Sequence[object] = ()
    ) -> "Sheet":
        """As `without`, but the cells `as_written` are kept.

        In the `target` column, a marker that is one of the costs' `classes` stays that class.
        """
        sheet = self.without(markers)
        cells = dict(sheet.cells)
        others = [marker for marker, at in zip(markers, positions(markers, classes), strict=True) if at < 0]
        if len(others) < len(markers):
            cells[target] = self.without(others).cells[target]
        marked = {name: own for name, own in self.cells.items() if cells[name] is not own}
        return replace(sheet, cells=cells, marked=marked)


def checked_names(source: object, header: Iterable[object]) -> list[str]:
    """A header's column names, tidied. A blank one is named by its position, and duplicates are refused."""
    names = [" ".join(canonical(name).split()) for name in header]
    check_limit(source, len(names), MAX_COLUMNS, "columns")
    names = [name or f"column {i}" for i, name in enumerate(names, start=1)]
    faults = Faults(source)
    for name, count in Counter(names).items():
        if count > 1:
            first = names.index(name) + 1
            second = names.index(name, first) + 1
            cause = f"duplicate column name {name!r}, in columns {first} and {second} of the header"
            faults.add(InputError(f"{source}: {cause}."))
    faults.raise_any()
    return names


def refuse_totals(sheet: Sheet, is_data: Callable[[str, int], bool], above: Sequence[Sheet] = ()) -> None:
    """Refuse a file whose last row alone starts with "Total", unless `is_data(column, row)` knows better.

    `above` are the file's earlier blocks, if `sheet` is its last.
    """
    for rows in sheet.rows_by_file():
        if len(rows) < 2 and not above:
            continue
        last = int(rows[-1])
        filled = ((name, cells[last]) for name, cells in sheet.cells.items() if cells[last])
        for name, text in islice(filled, 2):
            if name in sheet.kinds or not _TOTAL.fullmatch(text):
                continue
            is_above = any(block.cells[name].is_in([text]).any() for block in above)
            if not is_above and sheet.cells[name].is_in([text])[rows].sum() == 1 and not is_data(name, last):
                raise InputError(
                    f"{sheet.place(name, last)}: {text!r} looks like a row of totals. Remove it."
                )
