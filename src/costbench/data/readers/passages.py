"""Delimited text in passages of whole rows, each of them strict CSV."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from costbench.data.blocks import block_bytes, recut
from costbench.data.limits import MAX_ROW_BYTES
from costbench.data.readers.records import end_of_rows, is_aligned_by_spaces, records_of, tidied, too_long
from costbench.data.readers.scan import count, scan

_SAMPLE_BYTES = 2**20


class Passage(NamedTuple):
    """Some of a file's rows."""

    content: bytes
    first_line: int
    may_span_lines: bool  # A cell may have a line end in it.


def passages_of(path: Path, opening: bytes, rest: Iterable[bytes], separator: str) -> Iterator[Passage]:
    """From a file's text in pieces. A misplaced quote raises an InputError."""
    is_spaced = is_aligned_by_spaces(opening, separator)
    sample = opening[:_SAMPLE_BYTES]
    size = block_bytes(len(sample) / (1 + _count_line_ends(sample)))
    first_line = 1
    above = b""
    for content in recut(chain([opening], rest), lambda held: _cut(path, held, separator, is_spaced), size):
        first_line += _count_line_ends(above)
        found = scan(content, separator)
        if not found.is_strict:
            content = tidied(content, separator, is_spaced)
            found = scan(content, separator)
        if not found.is_strict:
            # Arrow would let a stray quote swallow the rows after it. This names its line.
            for _ in records_of(path, content, separator, first_line):
                pass
        yield Passage(content, first_line, found.may_span_lines)
        above = content


def _cut(path: Path, held: bytes, separator: str, is_spaced: bool) -> int:
    """The end of the last whole row, or 0."""
    # A CR at the very end may be half of a CRLF.
    lines = held[: max(held.rfind(b"\n"), held.rfind(b"\r", 0, -1)) + 1]
    if b'"' not in lines or scan(lines, separator).is_strict:
        end = len(lines)
    else:
        end = end_of_rows(lines, separator, is_spaced)
    if end or len(held) <= 2 * MAX_ROW_BYTES:
        return end
    if not lines:
        raise too_long(path)
    return len(lines)  # No row is this long, so the quote that opens it is a stray one.


def _count_line_ends(content: bytes) -> int:
    n_feeds = count(np.frombuffer(content, np.uint8), "\n")
    return n_feeds + content.count(b"\r") - content.count(b"\r\n") if b"\r" in content else n_feeds
