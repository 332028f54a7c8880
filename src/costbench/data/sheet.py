"""A table with a header, whose cells have no meaning yet."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from costbench.data.limits import MAX_CELLS, MAX_COLUMNS, check_limit
from costbench.data.records import Record
from costbench.errors import InputError, unknown
from costbench.names import canonical, positions

TEXT = np.dtypes.StringDType()
MISSING = ("", "?")
NUMERIC = "numeric"
NOMINAL = "nominal"
DATE = "date"
_CHUNK_CELLS = 500_000


@dataclass(frozen=True)
class Sheet:
    """A table as a file holds it: named columns of cells, and where in the file each row is.

    Every format's reader returns one. `CellReader` then gives the cells their types.
    """

    source: str  # the file, as messages name it
    cells: dict[str, np.ndarray]  # by column: stripped text, or floats where the format has types
    lines: np.ndarray  # each row's number in the file
    unit: str = "line"  # what messages call a row
    separator: str = ""  # empty unless the file is a delimited table
    kinds: dict[str, str] = field(default_factory=dict)  # the types that the file declares
    declared_levels: dict[str, list[str]] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()  # columns that the file itself marks as no attributes
    warnings: tuple[str, ...] = ()

    def find(self, name: str, role: str = "column") -> str:
        """The sheet's own spelling of a column's name. `role` is what the error calls an unknown one."""
        names = list(self.cells)
        (position,) = positions([name], names)
        if position < 0:
            raise unknown(role, name, names, self.source)
        return names[position]

    def text(self, name: str) -> np.ndarray:
        """A column as text, in which a missing number is an empty cell."""
        cells = self.cells[name]
        if cells.dtype == TEXT:
            return cells
        return np.array(["" if math.isnan(value) else canonical(value) for value in cells.tolist()], TEXT)

    def place(self, name: str, row: int) -> str:
        """Where a cell is in the file, as the start of a message."""
        return f"{self.source}, {self.unit} {self.lines[row]}, column {name!r}"

    def keep(self, rows: np.ndarray) -> "Sheet":
        """A copy with only the given rows."""
        kept = {name: cells[rows] for name, cells in self.cells.items()}
        return replace(self, cells=kept, lines=self.lines[rows])


def checked_names(source: object, header: Iterable[object]) -> list[str]:
    """A header's column names, tidied. A blank one is named by its position, and duplicates are refused."""
    names = [" ".join(canonical(name).split()) for name in header]
    check_limit(source, len(names), MAX_COLUMNS, "columns")
    names = [name or f"column {i}" for i, name in enumerate(names, start=1)]
    for name, count in Counter(names).items():
        if count > 1:
            places = " and ".join(str(i) for i, other in enumerate(names, start=1) if other == name)
            raise InputError(f"{source}: duplicate column name {name!r}, in columns {places} of the header.")
    return names


def build_sheet(
    source: object, header: Sequence[str], records: Iterator[Record], unit: str = "line"
) -> Sheet:
    """Gather records under a header. Each must be as wide as the header."""
    names = checked_names(source, header)
    chunks: list[list[np.ndarray]] = [[] for _ in names]
    lines: list[int] = []
    # In chunks, since a list of Python strings takes several times the memory of an array.
    while chunk := list(islice(records, max(1, _CHUNK_CELLS // len(names)))):
        for line, cells in chunk:
            if len(cells) != len(names):
                raise InputError(
                    f"{source}, {unit} {line}: a ragged row, with {len(cells)} fields where the header "
                    f"has {len(names)}. Look for a missing cell, or a separator inside a value."
                )
            lines.append(line)
        check_limit(source, len(lines) * len(names), MAX_CELLS, "cells")
        rows = (cells for _, cells in chunk)
        transposed = zip(*rows, strict=True)
        for parts, column in zip(chunks, transposed, strict=True):
            parts.append(np.array(list(map(str.strip, column)), TEXT))
    if not lines:
        raise InputError(f"{source}: the table is empty: there are no rows below the header.")
    # Popping frees each column's chunks as soon as they are joined.
    columns = {name: np.concatenate(chunks.pop(0)) for name in names}
    for name, given in zip(names, header, strict=True):
        if not given.strip() and (columns[name] == "").all():  # left by a trailing separator
            del columns[name]
    return Sheet(str(source), columns, np.array(lines), unit)
