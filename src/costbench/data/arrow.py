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


def map_columns(work: Callable[[Any], Result], columns: Iterable[Any], n_rows: int) -> list[Result]:
    """Do the same to each column of a table, on all cores if it is long. Arrow and numpy release the GIL."""
    if n_rows < MANY_ROWS:
        return list(map(work, columns))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, columns))


def text_array(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    return from_bytes(np.cumsum([0, *map(len, encoded)], dtype=np.int64), b"".join(encoded))


def from_bytes(offsets: np.ndarray, data: bytes | np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def take(text: pa.Array, rows: np.ndarray) -> pa.Array:
    positions = pa.py_buffer(np.ascontiguousarray(rows, np.int64))
    return text.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, positions]))


def to_numpy(numbers: pa.Array) -> np.ndarray:
    return np.from_dlpack(numbers)


def offsets_of(text: pa.Array) -> np.ndarray:
    """Where each cell starts in `bytes_of`, and where the last one ends."""
    offsets = _raw_offsets(text)
    return offsets - offsets[0] if offsets[0] else offsets


def bytes_of(text: pa.Array) -> np.ndarray:
    offsets = _raw_offsets(text)
    return np.frombuffer(text.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def matches_whole(content: bytes, pattern: str) -> bool:
    """Whether a regular expression matches all of a large text. RE2 does it many times faster than `re`."""
    whole = from_bytes(np.array([0, len(content)], np.int64), content).view(pa.large_binary())
    return bool(pc.match_substring_regex(whole, rf"\A(?:{pattern})\z").true_count)


def _raw_offsets(text: pa.Array) -> np.ndarray:
    return np.frombuffer(text.buffers()[1], np.int64, len(text) + 1, 8 * text.offset)
