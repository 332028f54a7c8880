"""A column whose values divide the rows into segments, such as regions, for reporting on each."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from costbench.columns.column_reader import ColumnReader
from costbench.columns.predictors import distinct_values
from costbench.common.errors import InputError
from costbench.common.names import canonical
from costbench.readers.sheet import NUMERIC

MAX_SEGMENTS = 1_000
MISSING = "(missing)"
_MOST_NUMBERS = 100  # A column with more is cut into bands.
_N_BANDS = 5


class Segmentation(NamedTuple):
    """One column's segments, in order, and the one that each row is in."""

    column: str
    values: Sequence[str]
    codes: np.ndarray  # [row]: a position among the values


def read_segmentations(
    reader: ColumnReader, names: Sequence[str], outcomes: Sequence[str | None], nominal: Sequence[str] = ()
) -> list[Segmentation]:
    """The segments of each named column. `outcomes` are columns that come after the decision."""
    sheet = reader.sheet
    columns = dict.fromkeys(sheet.find(name, "segment column") for name in names)
    for column in columns.keys() & set(outcomes):
        raise InputError(
            f"segment: {column!r} is not known before the decision, so a saving within one of its values "
            "would mean nothing. Name a column that describes the case, such as its region."
        )
    own_nominal = {sheet.find(name) for name in nominal}
    return [_segmentation(reader, column, column in own_nominal) for column in columns]


def _segmentation(reader: ColumnReader, name: str, is_nominal: bool) -> Segmentation:
    values, codes = _values(reader, name, is_nominal)
    if len(values) > MAX_SEGMENTS:
        raise InputError(
            f"segment: {name!r} has {len(values):,} values, and the limit is {MAX_SEGMENTS:,}. "
            "Add a column that puts them into fewer groups."
        )
    return Segmentation(name, [*values, MISSING], np.nan_to_num(codes, nan=len(values)).astype(np.int64))


def _values(reader: ColumnReader, name: str, is_nominal: bool) -> tuple[Sequence[str], np.ndarray]:
    """A column's values as text, and each row's position among them, or NaN."""
    if reader.kind(name) == NUMERIC and not is_nominal:
        with suppress(InputError):  # A dropped column may mix numbers and words.
            return _numbers(reader, name)
    return distinct_values(reader.sheet.cells[name])


def _numbers(reader: ColumnReader, name: str) -> tuple[list[str], np.ndarray]:
    """Each number as it is written, or bands with about as many rows each."""
    numbers, cells = reader.numbers(name).values, reader.sheet.cells[name]
    known = np.flatnonzero(~np.isnan(numbers))
    distinct, first, counts = np.unique(numbers[known], return_index=True, return_counts=True)
    tops = np.arange(len(distinct))  # for each segment, the position of its greatest number
    if len(distinct) > _MOST_NUMBERS:
        tops = np.unique(np.searchsorted(counts.cumsum(), len(known) * np.arange(1, _N_BANDS + 1) / _N_BANDS))

    def as_written(position: int) -> str:
        return canonical(cells[int(known[first[position]])])

    ends = [(as_written(below + 1), as_written(top)) for below, top in pairwise([-1, *tops])]
    codes = np.where(np.isnan(numbers), np.nan, np.searchsorted(distinct[tops], numbers))
    return [low if low == high else f"{low} to {high}" for low, high in ends], codes
