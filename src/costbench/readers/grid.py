"""A table's rows as columns of cells: the part of reading that grows with the file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from costbench.common.size_limits import MAX_CELLS, check_limit
from costbench.readers.cells import Cells
from costbench.readers.records import TOP_ROWS, Record

_CHUNK_CELLS = 500_000


@dataclass(frozen=True)
class Grid:
    """The rows that have the table's width, and the first of those that do not."""

    columns: list[Cells]
    lines: np.ndarray
    ragged: list[Record]
    warnings: tuple[str, ...] = ()


def gather(source: object, records: Iterable[Record], width: int) -> Grid:
    """From records that Python has split."""
    records = iter(records)
    chunks = [[Cells.of_texts([])] for _ in range(width)]
    lines: list[int] = []
    ragged: list[Record] = []
    # In chunks, since a list of Python strings takes several times the memory of an array.
    while chunk := list(islice(records, max(1, _CHUNK_CELLS // width))):
        ragged += [record for record in chunk if len(record[1]) != width][: TOP_ROWS + 1 - len(ragged)]
        lines += [line for line, cells in chunk if len(cells) == width]
        check_limit(source, len(lines) * width, MAX_CELLS, "cells")
        transposed = zip(*(cells for _, cells in chunk if len(cells) == width), strict=True)
        for parts, column in zip(chunks, transposed, strict=False):
            parts.append(Cells.of_texts(column))
    return Grid([Cells.stacked(parts) for parts in chunks], np.array(lines, np.int64), ragged)


class StoredRows:
    """A workbook's rows, with the interface of `delimited.DelimitedText`."""

    separator = ""

    def __init__(self, path: Path, records: list[Record]) -> None:
        width = max((len(cells) for _, cells in records), default=0)
        check_limit(path, len(records) * width, MAX_CELLS, "cells")
        self._path = path
        self._records = [(number, cells + [""] * (width - len(cells))) for number, cells in records]
        self.top = self._records[:TOP_ROWS]

    def starts_with_quote(self, line: int) -> bool:
        return False

    def may_contain(self, text: str) -> bool:
        return True

    def grids(self, first_line: int, width: int) -> Sequence[Grid]:
        return [gather(self._path, (record for record in self._records if record[0] >= first_line), width)]
