"""A table's rows as columns of cells: the part of reading that grows with the file."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from costbench.data import arrow
from costbench.data.cells import Cells
from costbench.data.limits import MAX_CELLS, MAX_ROW_BYTES, check_limit
from costbench.data.readers.records import TOP_ROWS, Record, records_of, tidied, too_long
from costbench.data.text import lines_of

_CHUNK_CELLS = 500_000


@dataclass(frozen=True)
class Grid:
    """The rows that have the table's width, and the first of those that do not."""

    columns: list[Cells]
    lines: np.ndarray
    ragged: list[Record]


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


class DelimitedText:
    """A delimited file whose separator is known. Arrow's compiled parser splits its rows."""

    def __init__(self, path: Path, text: str, separator: str) -> None:
        self._path = path
        self._separator = separator
        self._content = text.encode()
        self._has_quotes = '"' in text
        if not self._is_strict(self._content):
            text = tidied(text, separator)
            self._content = text.encode()
            if not self._is_strict(self._content):
                # Arrow would let a stray quote swallow the rows after it. This names its line.
                for _ in records_of(path, text, separator):
                    pass
        self.top = list(islice(records_of(path, text, separator), TOP_ROWS))
        self._top_lines = list(islice(lines_of(text), self.top[-1][0] if self.top else 0))

    def starts_with_quote(self, line: int) -> bool:
        """Of one of the `top` rows."""
        return self._top_lines[line - 1].startswith('"')

    def grid(self, first_line: int, width: int) -> Grid:
        """The rows from one of the `top` rows on."""
        start = len("".join(self._top_lines[: first_line - 1]).encode())
        end = len(self._content)
        while self._content[end - 1] in b"\r\n":
            end -= 1
        n_lines = 1 + (self._content.count(b"\n", start, end) or self._content.count(b"\r", start, end))
        check_limit(self._path, n_lines * width, MAX_CELLS, "cells")

        content = pa.py_buffer(memoryview(self._content)[start:end])
        chunked, others = self._parse(content, width, n_lines)
        columns = arrow.map_columns(lambda chunks: Cells(chunks.combine_chunks()), chunked, n_lines)
        del chunked

        is_regular = np.ones(len(columns[0]) + len(others), bool)
        is_regular[list(others)] = False
        spans = np.ones(len(is_regular), np.int64)  # the lines that each row takes
        if self._has_quotes:
            spans[is_regular] += sum(cells.line_breaks() for cells in columns)
            for row, text in others.items():
                spans[row] += len(re.findall(r"\r\n?|\n", text))
        lines = first_line + np.cumsum(spans) - spans

        ragged = (
            (int(lines[row]), cells)
            for row, text in others.items()
            for _, cells in records_of(self._path, text, self._separator)
        )
        trimmed = arrow.map_columns(lambda cells: Cells.of_array(cells.text), columns, n_lines)
        return Grid(trimmed, lines[is_regular], list(islice(ragged, TOP_ROWS + 1)))

    def _parse(
        self, content: pa.Buffer, width: int, n_lines: int
    ) -> tuple[list[pa.ChunkedArray], dict[int, str]]:
        """The columns, and by position the text of each row that has another width."""
        names = [str(position) for position in range(width)]
        as_text = csv.ConvertOptions(column_types=dict.fromkeys(names, arrow.TEXT), check_utf8=False)
        splitting = csv.ParseOptions(
            delimiter=self._separator, newlines_in_values=self._has_quotes, ignore_empty_lines=False
        )
        if n_lines >= arrow.MANY_ROWS:
            with suppress(pa.ArrowInvalid):  # Threads cannot number a ragged row, nor hold a very long one.
                return csv.read_csv(
                    content, csv.ReadOptions(column_names=names), splitting, as_text
                ).columns, {}

        others = {}

        def set_aside(row: csv.InvalidRow) -> str:
            others[row.number - 1] = row.text
            return "skip"

        splitting.invalid_row_handler = set_aside
        in_order = csv.ReadOptions(column_names=names, use_threads=False, block_size=MAX_ROW_BYTES)
        try:
            return csv.read_csv(content, in_order, splitting, as_text).columns, others
        except pa.ArrowInvalid as error:
            raise too_long(self._path) from error

    def _is_strict(self, content: bytes) -> bool:
        """Whether every quote that opens a cell also closes it, with no spaces around either."""
        quoted = '"(?:[^"]|"")*"'
        if self._separator == " ":
            cell = rf'(?:{quoted}|[^ \t"\r\n][^ \t\r\n]*)'
            row = f"(?:{cell}(?: {cell})*)?"
            return arrow.matches_whole(content, rf"{row}(?:[\r\n]{row})*")
        ends = rf"\x{ord(self._separator):02x}\r\n"
        cell = rf'(?:{quoted}| *(?:[^ "{ends}][^{ends}]*)?)'
        return not self._has_quotes or arrow.matches_whole(content, f"{cell}(?:[{ends}]{cell})*")
