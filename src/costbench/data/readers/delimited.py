"""Splitting delimited text into columns of cells, with Arrow's compiled parser."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from costbench.data import arrow
from costbench.data.blocks import spooled
from costbench.data.cells import Cells
from costbench.data.limits import MAX_CELLS, MAX_ROW_BYTES, check_limit
from costbench.data.readers.grid import Grid
from costbench.data.readers.passages import Passage, passages_of
from costbench.data.readers.records import (
    TOP_ROWS,
    IsHeading,
    find_separator,
    opening_of,
    records_of,
    too_long,
)
from costbench.data.readers.scan import count
from costbench.data.text import lines_of, utf8_pieces

_LINE_END = r"\r\n?|\n"


class _Column(NamedTuple):
    cells: Cells
    n_breaks: np.ndarray | int  # the line ends in each cell
    swallowing: list[int]  # the first row, if any, whose cell holds whole rows, as between two ditto marks


class DelimitedText:
    """A delimited file. Arrow's compiled parser splits its rows, in blocks or all at once.

    `width` is the number of columns, for a file without a header.
    """

    def __init__(self, path: Path, is_heading: IsHeading, width: int | None, in_blocks: bool) -> None:
        self._path = path
        self._in_blocks = in_blocks
        pieces = utf8_pieces(path, in_blocks)
        opening, self.separator = find_separator(path, opening_of(pieces), is_heading, width)
        self._passages = spooled(passages_of(path, opening, pieces, self.separator))
        records = (records_of(path, own.content, self.separator, own.first_line) for own in self._passages)
        self.top = list(islice(chain.from_iterable(records), TOP_ROWS))

    def starts_with_quote(self, line: int) -> bool:
        """Of one of the `top` rows."""
        lines = chain.from_iterable(lines_of(passage.content) for passage in self._passages)
        return next(islice(lines, line - 1, None)).startswith('"')

    def may_contain(self, text: str) -> bool:
        return any(text.encode() in passage.content for passage in self._passages)

    def grids(self, first_line: int, width: int) -> Sequence[Grid]:
        """The rows from one of the `top` rows on."""
        return spooled(self._grids(first_line, width))

    def _grids(self, first_line: int, width: int) -> Iterator[Grid]:
        # The line ends at the end of the file are no rows.
        n_passages = len(self._passages)
        while not re.search(rb"[^\r\n]", self._passages[n_passages - 1].content):
            n_passages -= 1
        for position in range(n_passages):
            passage = self._passages[position]
            n_above = max(first_line - passage.first_line, 0)
            start = len("".join(islice(lines_of(passage.content), n_above)).encode())
            if passage.first_line > first_line and passage.content.startswith(BOM_UTF8):
                # Arrow drops one mark from the start of its text, but this one is part of a cell.
                passage = passage._replace(content=BOM_UTF8 + passage.content)
            end = len(passage.content)
            while position == n_passages - 1 and passage.content[end - 1] in b"\r\n":
                end -= 1
            if start < end:
                yield self._grid(passage, slice(start, end), passage.first_line + n_above, width)

    def _grid(self, passage: Passage, part: slice, first_line: int, width: int) -> Grid:
        content = np.frombuffer(passage.content, np.uint8)[part]
        line_end = "\n" if b"\n" in passage.content else "\r"
        n_lines = 1 + count(content, line_end)
        if not self._in_blocks:
            check_limit(self._path, n_lines * width, MAX_CELLS, "cells")

        table, others = self._parse(pa.py_buffer(content), width, n_lines, passage.may_span_lines)
        chunked = dict(zip(table.column_names, table.columns, strict=True))
        del table

        def finish(name: str) -> _Column:
            text = chunked.pop(name).combine_chunks()  # Popped, so that the next column can have its memory.
            return self._column(text, width, passage.may_span_lines)

        return self._numbered(arrow.map_in_threads(finish, list(chunked), n_lines), others, first_line)

    def _column(self, text: pa.Array, width: int, may_span_lines: bool) -> _Column:
        cells = Cells.of_array(text)
        if not may_span_lines or arrow.bytes_of(text).min(initial=127) > ord("\r"):
            return _Column(cells, 0, [])
        n_breaks = arrow.to_numpy(pc.count_substring_regex(text, _LINE_END))
        n_separators = arrow.to_numpy(pc.count_substring(text, self.separator))
        holds_rows = (n_separators > 0) & (n_separators == n_breaks * (width - 1))
        return _Column(cells, n_breaks, np.flatnonzero(holds_rows)[:1].tolist())

    def _numbered(self, columns: list[_Column], others: dict[int, str], first_line: int) -> Grid:
        """Give each row its line. `others` are the rows of another width, by position."""
        is_regular = np.ones(len(columns[0].cells) + len(others), bool)
        is_regular[list(others)] = False
        spans = np.ones(len(is_regular), np.int64)  # the lines that each row takes
        spans[is_regular] += sum(column.n_breaks for column in columns)
        for row, text in others.items():
            spans[row] += len(re.findall(_LINE_END, text))
        all_lines = first_line + np.cumsum(spans) - spans

        ragged = (
            (int(all_lines[row]), cells)
            for row, text in others.items()
            for _, cells in records_of(self._path, text.encode(), self.separator)
        )
        lines = all_lines[is_regular]
        warnings = tuple(
            f"A quoted cell on line {lines[row]} holds what looks like more rows. "
            "If its quotes are stray ones, remove them, or those rows are lost."
            for row in sorted(row for column in columns for row in column.swallowing)[:1]
        )
        return Grid([column.cells for column in columns], lines, list(islice(ragged, TOP_ROWS + 1)), warnings)

    def _parse(
        self, content: pa.Buffer, width: int, n_lines: int, may_span_lines: bool
    ) -> tuple[pa.Table, dict[int, str]]:
        """The rows of this width, and by position the text of each row that has another width."""
        names = [str(position) for position in range(width)]
        as_text = csv.ConvertOptions(column_types=dict.fromkeys(names, arrow.TEXT), check_utf8=False)
        splitting = csv.ParseOptions(
            delimiter=self.separator, newlines_in_values=may_span_lines, ignore_empty_lines=False
        )
        if n_lines >= arrow.MANY_ROWS:
            with suppress(pa.ArrowInvalid):  # Threads cannot number a ragged row, nor hold a very long one.
                return csv.read_csv(content, csv.ReadOptions(column_names=names), splitting, as_text), {}

        others = {}

        def set_aside(row: csv.InvalidRow) -> str:
            others[row.number - 1] = row.text
            return "skip"

        splitting.invalid_row_handler = set_aside
        in_order = csv.ReadOptions(column_names=names, use_threads=False, block_size=MAX_ROW_BYTES)
        try:
            return csv.read_csv(content, in_order, splitting, as_text), others
        except pa.ArrowInvalid as error:
            raise too_long(self._path) from error
