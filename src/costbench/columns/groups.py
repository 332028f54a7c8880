"""The column that says which rows belong to one case, such as a customer."""

import numpy as np

from costbench.columns.column_reader import ColumnReader
from costbench.common.names import canonical
from costbench.readers.missing import is_missing_label
from costbench.readers.numbers import values_by_mark

_CROWDED = 2  # A mark with more than so many times the rows of any identifier is no identifier.


def read_groups(reader: ColumnReader, name: str) -> np.ndarray:
    """Each row's group, numbered from 0. A row whose identifier is missing is a group of its own.

    A number that the user has named as a mark, such as 999, is still the identifier of customer 999. But if
    far more rows have it than any other, it stands for "no customer", as -1 often does.
    """
    codes, texts = reader.sheet.as_written(name).distinct
    spellings = np.array([canonical(text) for text in texts.to_pylist()], object)
    names, name_codes = np.unique(spellings, return_inverse=True)
    codes = name_codes[codes]
    counts = np.bincount(codes, minlength=len(names))
    is_group = np.bincount(codes, reader.sheet.cells[name].is_filled(), len(names)) > 0
    is_marked = ~is_group
    is_group &= np.array([not is_missing_label(text) for text in names], bool)
    most_rows = _CROWDED * counts[is_group].max(initial=1)
    for code in np.flatnonzero(is_marked):
        is_group[code] = bool(values_by_mark(names[code])) and counts[code] <= most_rows

    groups = (is_group.cumsum() - 1)[codes]
    is_alone = ~is_group[codes]
    groups[is_alone] = is_group.sum() + np.arange(is_alone.sum())
    return groups
