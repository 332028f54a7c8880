"""Working with Arrow's arrays.

They go to and from numpy by their buffers, since Arrow's own conversions import pandas, which takes longer
than most of a study's jobs do.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.large_string()
MANY_ROWS = 20_000  # With fewer, threads take more memory and time than they save.
Result = TypeVar("Result")


def map_in_threads(work: Callable[[Any], Result], parts: Iterable[Any], n_rows: int) -> list[Result]:
    """Do the same to each part of a table, on all cores if it is long. Arrow and numpy release the GIL."""
    if n_rows < MANY_ROWS:
        return list(map(work, parts))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, parts))


def text_array(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    return from_bytes(np.cumsum([0, *map(len, encoded)], dtype=np.int64), b"".join(encoded))


def from_bytes(offsets: np.ndarray, data: bytes | np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def take(text: pa.Array, rows: np.ndarray) -> pa.Array:
    positions = pa.py_buffer(np.ascontiguousarray(rows, np.int64))
    return text.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, positions]))


def replace(text: pa.Array, old: str, new: str) -> pa.Array:
    if len(old.encode()) != 1 or len(new.encode()) != 1:
        return pc.replace_substring(text, old, new)
    # One byte for another moves no cell, and takes a tenth of the time.
    data = bytes_of(text)
    return from_bytes(offsets_of(text), data ^ (data == ord(old)) * np.uint8(ord(old) ^ ord(new)))


def parse_floats(text: pa.Array, rows: np.ndarray) -> np.ndarray:
    """The chosen rows as numbers, with NaN in all others. Raises ValueError if one of them is no number."""
    buffers = np.packbits(rows, bitorder="little"), offsets_of(text), bytes_of(text)
    chosen = pa.Array.from_buffers(TEXT, len(text), list(map(pa.py_buffer, buffers)))
    values = np.frombuffer(chosen.cast(pa.float64()).buffers()[1], np.float64, len(text))
    return values if rows.all() else np.where(rows, values, np.nan)


def to_numpy(numbers: pa.Array) -> np.ndarray:
    return np.from_dlpack(numbers)


def offsets_of(text: pa.Array) -> np.ndarray:
    """Where each cell starts in `bytes_of`, and where the last one ends."""
    offsets = _raw_offsets(text)
    return offsets - offsets[0] if offsets[0] else offsets


def bytes_of(text: pa.Array) -> np.ndarray:
    offsets = _raw_offsets(text)
    return np.frombuffer(text.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def _raw_offsets(text: pa.Array) -> np.ndarray:
    return np.frombuffer(text.buffers()[1], np.int64, len(text) + 1, 8 * text.offset)
