"""Splitting delimited text into columns of cells, with Arrow's compiled parser."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from costbench.common.size_limits import MAX_CELLS, MAX_ROW_BYTES, check_limit
from costbench.readers.blocks import block_bytes, cut_at, spooled
from costbench.readers.cells import MANY_ROWS, TEXT, Cells, bytes_of, map_over_table, to_numpy
from costbench.readers.layout import Grid
from costbench.readers.records import (
    TOP_ROWS,
    IsHeading,
    as_strict_csv,
    end_of_rows,
    find_separator,
    first_pieces,
    is_aligned_by_spaces,
    records_of,
    too_long,
)
from costbench.readers.text import lines_of, read_utf8, utf8_pieces

_SLICE_BYTES = 2**18  # fits the processor's cache
_QUOTE = ord('"')

_SAMPLE_BYTES = 2**20

_LINE_END = r"\r\n?|\n"


class Quoting(NamedTuple):
    """How a text uses quotes and spaces."""

    is_strict: bool  # Quotes come in pairs, each around a whole cell, and separating spaces come singly.
    may_span_lines: bool = True  # A cell may have a line end in it.


def scan_quotes(content: bytes, separator: str) -> Quoting:
    """Find out quickly whether Arrow can split the text as it is."""
    if separator == " ":
        has_runs = any(run in content for run in (b"  ", b"\t", b" \r", b"\r ", b" \n", b"\n "))
        if has_runs or b" " in (content[:1], content[-1:]):
            return Quoting(False)
    if _QUOTE not in content:
        return Quoting(True, False)

    data = np.frombuffer(content, np.uint8)
    borders = f'{separator}\r\n"'.encode()  # A doubled quote closes one pair and opens the next.
    is_open = 0
    spans_lines = False
    for start, part in _slices(data):
        # The quotes, in order with the line ends and tabs.
        signs = np.flatnonzero((part == _QUOTE) | (part <= ord("\r")))
        is_quote = part[signs] == _QUOTE
        others = np.flatnonzero(~is_quote)
        n_quotes_before = is_open + others - np.arange(len(others))
        spans_lines |= bool((n_quotes_before % 2).any())

        neighbours = start + signs[is_quote]
        neighbours[is_open::2] -= 1  # before each opening quote
        neighbours[1 - is_open :: 2] += 1  # after each closing one
        # At either end of the text, clipping finds the quote itself.
        if data.take(neighbours, mode="clip").tobytes().translate(None, delete=borders):
            return Quoting(False)
        is_open = (is_open + len(neighbours)) % 2
    return Quoting(False) if is_open else Quoting(True, spans_lines)


def _count(data: np.ndarray, character: str) -> int:
    """As `bytes.count`, in a third of its time."""
    return sum(int(np.count_nonzero(part == ord(character))) for _, part in _slices(data))


def _slices(data: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    for start in range(0, len(data), _SLICE_BYTES):
        yield start, data[start : start + _SLICE_BYTES]


class TextBlock(NamedTuple):
    """The text of some whole rows, as strict CSV."""

    content: bytes
    first_line: int
    may_span_lines: bool  # A cell may have a line end in it.


def _text_blocks(path: Path, opening: bytes, rest: Iterable[bytes], separator: str) -> Iterator[TextBlock]:
    """Cut a file's text between its rows. A misplaced quote raises an InputError."""
    is_spaced = is_aligned_by_spaces(opening, separator)
    sample = opening[:_SAMPLE_BYTES]
    size = block_bytes(len(sample) / (1 + _count_line_ends(sample)))
    first_line = 1
    above = b""
    find_end = partial(_last_row_end, path, separator=separator, is_spaced=is_spaced)
    for content in cut_at(chain([opening], rest), find_end, size):
        first_line += _count_line_ends(above)
        quoting = scan_quotes(content, separator)
        if not quoting.is_strict:
            content = as_strict_csv(content, separator, is_spaced)
            quoting = scan_quotes(content, separator)
        if not quoting.is_strict:
            # Arrow would let a stray quote swallow the rows after it. This names its line.
            for _ in records_of(path, content, separator, first_line):
                pass
        yield TextBlock(content, first_line, quoting.may_span_lines)
        above = content


def _last_row_end(path: Path, held: bytes, separator: str, is_spaced: bool) -> int:
    """The end of the last whole row, or 0."""
    # A CR at the very end may be half of a CRLF.
    lines = held[: max(held.rfind(b"\n"), held.rfind(b"\r", 0, -1)) + 1]
    if b'"' not in lines or scan_quotes(lines, separator).is_strict:
        end = len(lines)
    else:
        end = end_of_rows(lines, separator, is_spaced)
    if end or len(held) <= 2 * MAX_ROW_BYTES:
        return end
    if not lines:
        raise too_long(path)
    return len(lines)  # No row is this long, so the quote that opens it is a stray one.


def _count_line_ends(content: bytes) -> int:
    n_feeds = _count(np.frombuffer(content, np.uint8), "\n")
    return n_feeds + content.count(b"\r") - content.count(b"\r\n") if b"\r" in content else n_feeds


class _Column(NamedTuple):
    """One column of a block."""

    cells: Cells
    n_breaks: np.ndarray | int  # the line ends in each cell
    rows_with_stray_quotes: list[int]  # the first, if any, whose cell holds whole rows


class DelimitedText:
    """A delimited file. Arrow's compiled parser splits its rows, in blocks or all at once.

    `width` is the number of columns, for a file without a header.
    """

    def __init__(self, path: Path, is_heading: IsHeading, width: int | None, in_blocks: bool) -> None:
        self._path = path
        self._in_blocks = in_blocks
        pieces = utf8_pieces(path) if in_blocks else iter([read_utf8(path)])
        opening, self.separator = find_separator(path, first_pieces(pieces), is_heading, width)
        self._blocks = spooled(_text_blocks(path, opening, pieces, self.separator))
        records = (
            records_of(path, block.content, self.separator, block.first_line) for block in self._blocks
        )
        self.top = list(islice(chain.from_iterable(records), TOP_ROWS))

    def starts_with_quote(self, line: int) -> bool:
        """Whether one of the `top` rows does."""
        lines = chain.from_iterable(lines_of(block.content) for block in self._blocks)
        return next(islice(lines, line - 1, None)).startswith('"')

    def may_contain(self, text: str) -> bool:
        return any(text.encode() in block.content for block in self._blocks)

    def grids(self, first_line: int, width: int) -> Sequence[Grid]:
        """The rows from one of the `top` rows on."""
        return spooled(self._grids(first_line, width))

    def _grids(self, first_line: int, width: int) -> Iterator[Grid]:
        # The line ends at the end of the file are no rows.
        n_blocks = len(self._blocks)
        while not re.search(rb"[^\r\n]", self._blocks[n_blocks - 1].content):
            n_blocks -= 1
        for position in range(n_blocks):
            block = self._blocks[position]
            n_above = max(first_line - block.first_line, 0)
            start = len("".join(islice(lines_of(block.content), n_above)).encode())
            if block.first_line > first_line and block.content.startswith(BOM_UTF8):
                # Arrow drops one mark from the start of its text, but this one is part of a cell.
                block = block._replace(content=BOM_UTF8 + block.content)
            end = len(block.content)
            while position == n_blocks - 1 and block.content[end - 1] in b"\r\n":
                end -= 1
            if start < end:
                yield self._grid(block, slice(start, end), block.first_line + n_above, width)

    def _grid(self, block: TextBlock, part: slice, first_line: int, width: int) -> Grid:
        content = np.frombuffer(block.content, np.uint8)[part]
        line_end = "\n" if b"\n" in block.content else "\r"
        n_lines = 1 + _count(content, line_end)
        if not self._in_blocks:
            check_limit(self._path, n_lines * width, MAX_CELLS, "cells")

        table, ragged_rows = self._parse(pa.py_buffer(content), width, n_lines, block.may_span_lines)
        chunked = dict(zip(table.column_names, table.columns, strict=True))
        del table

        def finish(name: str) -> _Column:
            text = chunked.pop(name).combine_chunks()  # Popped, so that the next column can have its memory.
            return self._column(text, width, block.may_span_lines)

        return self._numbered(map_over_table(finish, list(chunked), n_lines), ragged_rows, first_line)

    def _column(self, text: pa.Array, width: int, may_span_lines: bool) -> _Column:
        cells = Cells.of_array(text)
        if not may_span_lines or bytes_of(text).min(initial=127) > ord("\r"):
            return _Column(cells, 0, [])
        n_breaks = to_numpy(pc.count_substring_regex(text, _LINE_END))
        n_separators = to_numpy(pc.count_substring(text, self.separator))
        holds_rows = (n_separators > 0) & (n_separators == n_breaks * (width - 1))
        return _Column(cells, n_breaks, np.flatnonzero(holds_rows)[:1].tolist())

    def _numbered(self, columns: list[_Column], ragged_rows: dict[int, str], first_line: int) -> Grid:
        """Give each row its line. `ragged_rows` have another width, and are by position."""
        is_regular = np.ones(len(columns[0].cells) + len(ragged_rows), bool)
        is_regular[list(ragged_rows)] = False
        spans = np.ones(len(is_regular), np.int64)  # the lines that each row takes
        spans[is_regular] += sum(column.n_breaks for column in columns)
        for row, text in ragged_rows.items():
            spans[row] += len(re.findall(_LINE_END, text))
        all_lines = first_line + np.cumsum(spans) - spans

        ragged = (
            (int(all_lines[row]), cells)
            for row, text in ragged_rows.items()
            for _, cells in records_of(self._path, text.encode(), self.separator)
        )
        lines = all_lines[is_regular]
        warnings = tuple(
            f"A quoted cell on line {lines[row]} holds what looks like more rows. "
            "If its quotes are stray ones, remove them, or those rows are lost."
            for row in sorted(row for column in columns for row in column.rows_with_stray_quotes)[:1]
        )
        return Grid([column.cells for column in columns], lines, list(islice(ragged, TOP_ROWS + 1)), warnings)

    def _parse(
        self, content: pa.Buffer, width: int, n_lines: int, may_span_lines: bool
    ) -> tuple[pa.Table, dict[int, str]]:
        """The rows of this width, and by position the text of each row that has another width."""
        names = [str(position) for position in range(width)]
        as_text = csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False)
        splitting = csv.ParseOptions(
            delimiter=self.separator, newlines_in_values=may_span_lines, ignore_empty_lines=False
        )
        if n_lines >= MANY_ROWS:
            with suppress(pa.ArrowInvalid):  # Threads cannot number a ragged row, nor hold a very long one.
                return csv.read_csv(content, csv.ReadOptions(column_names=names), splitting, as_text), {}

        ragged_rows = {}

        def set_aside(row: csv.InvalidRow) -> str:
            ragged_rows[row.number - 1] = row.text
            return "skip"

        splitting.invalid_row_handler = set_aside
        in_order = csv.ReadOptions(column_names=names, use_threads=False, block_size=MAX_ROW_BYTES)
        try:
            return csv.read_csv(content, in_order, splitting, as_text), ragged_rows
        except pa.ArrowInvalid as error:
            raise too_long(self._path) from error
