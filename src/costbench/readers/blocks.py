"""A long table in blocks of rows, which wait in temporary files so that only one is in memory at a time.

A short table is a single block, and touches no disk.
"""

import os
import pickle
import tempfile
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from io import BytesIO
from itertools import islice
from typing import IO, Any, TypeVar

import numpy as np

BLOCK_BYTES = 2**22
_BLOCK_ROWS = 25_000
_MAX_WIDENING = 8
Block = TypeVar("Block")


def block_bytes(row_bytes: float) -> int:
    """The size of a block of such rows. A wide table's is larger, as each column costs time in each block."""
    return int(np.clip(_BLOCK_ROWS * row_bytes, BLOCK_BYTES, _MAX_WIDENING * BLOCK_BYTES))


def spooled(blocks: Iterable[Block]) -> Sequence[Block]:
    """All the blocks, to go through as often as needed. If there are several, they are kept on disk."""
    blocks = iter(blocks)
    first = list(islice(blocks, 2))
    if len(first) < 2:
        return first
    spool = _Spool()
    while first:
        spool.append(first.pop(0))
    for block in blocks:
        spool.append(block)
    return spool


def lazy_map(change: Callable[[Any], Block], blocks: Sequence[Any]) -> Sequence[Block]:
    """The blocks with a function applied. If there are several, that happens whenever one is fetched."""
    return list(map(change, blocks)) if len(blocks) < 2 else _LazyMap(change, blocks)


def cut_at(
    pieces: Iterable[bytes], find_end: Callable[[bytes], int], least_bytes: int = 1
) -> Iterator[bytes]:
    """The same bytes, cut elsewhere. `find_end` gives the last place at which some may be cut, or 0."""
    held = b""
    for piece in pieces:
        if len(held) >= least_bytes and (end := find_end(held)):
            yield held[:end]
            held = held[end:]
        held += piece
    yield held


class NumberColumns:
    """Columns of floats of a known length, which are written and read a range of rows at a time."""

    def __init__(self, n_rows: int, on_disk: bool) -> None:
        self._n_rows = n_rows
        self._file: Any = _temporary_file(self) if on_disk else BytesIO()
        self._positions: dict[Hashable, int] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._positions

    def write(self, key: Hashable, first_row: int, values: np.ndarray) -> None:
        self._positions.setdefault(key, len(self._positions))
        self._seek(key, first_row)
        self._file.write(np.ascontiguousarray(values, np.float64))

    def read(self, key: Hashable, rows: range) -> np.ndarray:
        values = np.empty(len(rows))
        self._seek(key, rows.start)
        self._file.readinto(values)
        return values

    def _seek(self, key: Hashable, row: int) -> None:
        self._file.seek(8 * (self._positions[key] * self._n_rows + row))


class _Spool(Sequence[Any]):
    """Blocks, pickled to a file that no other process has."""

    def __init__(self) -> None:
        self._file = _temporary_file(self)
        self._starts: list[int] = []

    def append(self, block: Any) -> None:
        self._starts.append(self._file.seek(0, os.SEEK_END))
        pickle.dump(block, self._file, pickle.HIGHEST_PROTOCOL)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, position: Any) -> Any:
        self._file.seek(self._starts[position])
        return pickle.load(self._file)


class _LazyMap(Sequence[Any]):
    def __init__(self, change: Callable[[Any], Any], blocks: Sequence[Any]) -> None:
        self._change = change
        self._blocks = blocks

    def __len__(self) -> int:
        return len(self._blocks)

    def __getitem__(self, position: Any) -> Any:
        return self._change(self._blocks[position])

    def __iter__(self) -> Iterator[Any]:
        # The inherited one would take an IndexError in `change` for the end of the table.
        return map(self._change, self._blocks)


def _temporary_file(owner: object) -> IO[bytes]:
    """A file that lasts as long as its owner. The system removes it even if the process is killed."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    weakref.finalize(owner, file.close)
    return file
