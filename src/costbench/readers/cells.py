"""One column's cells, in Arrow's memory, so that no step needs a Python object for each of them.

They go to and from numpy by their buffers, since Arrow's own conversions import pandas, which takes longer
than most of a study's jobs do.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from costbench.common.names import canonical
from costbench.common.threads import map_in_threads
from costbench.readers.marks import marks_of
from costbench.readers.numbers import Edit, StoredNumber

TEXT = pa.large_string()
MANY_ROWS = 20_000  # With fewer, threads take more memory and time than they save.
Result = TypeVar("Result")


def map_over_table(work: Callable[[Any], Result], parts: Iterable[Any], n_rows: int) -> list[Result]:
    """`work` on each part of a table, on all cores if it is long. Arrow and numpy release the GIL."""
    return map_in_threads(work, parts, 1 if n_rows < MANY_ROWS else pa.cpu_count())


def text_array(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    return from_bytes(np.cumsum([0, *map(len, encoded)], dtype=np.int64), b"".join(encoded))


def from_bytes(offsets: np.ndarray, data: bytes | np.ndarray) -> pa.Array:
    """The array of text that has these `offsets_of` and `bytes_of`."""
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
    """The UTF-8 of all cells, end to end."""
    offsets = _raw_offsets(text)
    return np.frombuffer(text.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def _raw_offsets(text: pa.Array) -> np.ndarray:
    return np.frombuffer(text.buffers()[1], np.int64, len(text) + 1, 8 * text.offset)


class Groups(NamedTuple):
    """A column's rows in groups, which are numbered as they first appear."""

    codes: np.ndarray  # [row] its group
    texts: pa.Array  # [group] the text of its first row

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.texts))

    def first_row(self, group: int) -> int:
        return int(np.argmax(self.codes == group))


@dataclass(frozen=True)
class Cells:
    """A column whose cells are text, or numbers that the file stores as numbers, or missing."""

    text: pa.Array  # without surrounding spaces; empty where the cell is missing or a stored number
    stored: np.ndarray | None = None  # floats, with NaN in all other cells

    @classmethod
    def of_array(cls, text: pa.Array) -> "Cells":
        """From Arrow's text, which must have no nulls."""
        data = bytes_of(text)
        if data.max(initial=0) >= 128:
            return cls(pc.utf8_trim_whitespace(text))
        return cls(pc.ascii_trim_whitespace(text) if data.min(initial=127) <= ord(" ") else text)

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> "Cells":
        """From Python's text, in which each `StoredNumber` stays a number."""
        if StoredNumber not in set(map(type, texts)):
            return cls.of_array(text_array(texts))
        stored = [float(text) if isinstance(text, StoredNumber) else math.nan for text in texts]
        others = ["" if isinstance(text, StoredNumber) else text.strip() for text in texts]
        return cls(text_array(others), np.array(stored))

    @classmethod
    def of_numbers(cls, numbers: np.ndarray) -> "Cells":
        return cls(from_bytes(np.zeros(len(numbers) + 1, np.int64), b""), numbers)

    @classmethod
    def stacked(cls, parts: Sequence["Cells"]) -> "Cells":
        """One part below the other."""
        text = pa.concat_arrays([part.text for part in parts])
        if all(part.stored is None for part in parts):
            return cls(text)
        return cls(text, np.concatenate([part.stored_numbers() for part in parts]))

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, row: int) -> str:
        """One cell, as text."""
        (text,) = self.take(np.array([row % len(self)])).to_list()
        return text

    def take(self, rows: np.ndarray) -> "Cells":
        """The cells at some positions."""
        return Cells(take(self.text, rows), None if self.stored is None else self.stored[rows])

    def stored_numbers(self) -> np.ndarray:
        """A new array of the stored numbers, with NaN in all other cells."""
        return np.full(len(self), np.nan) if self.stored is None else self.stored.copy()

    def is_filled(self) -> np.ndarray:
        offsets = offsets_of(self.text)
        has_text = offsets[1:] > offsets[:-1]
        return has_text if self.stored is None else has_text | ~np.isnan(self.stored)

    def is_in(self, texts: Sequence[str]) -> np.ndarray:
        """Which cells have exactly one of these texts."""
        return to_numpy(pc.is_in(self.text, text_array(texts)).cast(pa.uint8())).astype(bool)

    def without(self, markers: Sequence[str]) -> "Cells":
        """The same cells, with those that hold one of the markers missing, in any spelling."""
        spellings, numbers, dates = marks_of(tuple(markers))
        has_letters = any(text != text.upper() for text in spellings)
        is_marker = pc.is_in(pc.utf8_lower(self.text) if has_letters else self.text, text_array(spellings))
        if dates:
            is_marker = pc.or_(is_marker, pc.match_substring_regex(self.text, dates))
        text = pc.if_else(is_marker, text_array([""])[0], self.text) if is_marker.true_count else self.text
        if self.stored is not None and numbers and (is_stored_marker := np.isin(self.stored, numbers)).any():
            return Cells(text, np.where(is_stored_marker, np.nan, self.stored))
        return Cells(text, self.stored) if is_marker.true_count else self

    def mapped(self, change: Callable[[str], str]) -> "Cells":
        """The same cells, with a function applied to each distinct text."""
        codes, texts = grouped(self.text)
        changed = text_array([change(text) for text in texts.to_pylist()])
        return Cells(take(changed, codes), self.stored)

    @cached_property
    def distinct(self) -> Groups:
        """The rows by their text. A stored number counts as its shortest spelling."""
        return grouped(self._all_as_text())

    def floats(self, rows: np.ndarray, edits: Sequence[Edit]) -> np.ndarray:
        """The chosen cells as numbers, with NaN in all others. Raises ValueError if one is no number.

        The edits must turn their text into numbers as Python writes them.
        """
        text = self.text
        for old, new in edits:
            text = _replaced(text, old, new)
        # Marking the other cells as null is quicker than copying the chosen ones.
        buffers = np.packbits(rows, bitorder="little"), offsets_of(text), bytes_of(text)
        chosen = pa.Array.from_buffers(TEXT, len(text), list(map(pa.py_buffer, buffers)))
        values = np.frombuffer(chosen.cast(pa.float64()).buffers()[1], np.float64, len(text))
        return values if rows.all() else np.where(rows, values, np.nan)

    def to_list(self) -> list[str]:
        """Each cell as text, which is empty for a missing one."""
        return self._all_as_text().to_pylist()

    def _all_as_text(self) -> pa.Array:
        if self.stored is None:
            return self.text
        numbers, codes = np.unique(self.stored, return_inverse=True)
        as_text = text_array(["" if math.isnan(number) else canonical(number) for number in numbers.tolist()])
        return pc.binary_join_element_wise(self.text, take(as_text, codes), text_array([""])[0])


def _replaced(text: pa.Array, old: str, new: str) -> pa.Array:
    if len(old.encode()) != 1 or len(new.encode()) != 1:
        return pc.replace_substring(text, old, new)
    # One byte for another moves no cell, and takes a tenth of the time.
    data = bytes_of(text)
    return from_bytes(offsets_of(text), data ^ (data == ord(old)) * np.uint8(ord(old) ^ ord(new)))


def grouped(text: pa.Array) -> Groups:
    """The rows by their text."""
    encoded = text.dictionary_encode()
    return Groups(to_numpy(encoded.indices), encoded.dictionary)
