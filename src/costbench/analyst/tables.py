"""Any table that a user may hand over, as a sheet."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from costbench.data.formats import read_sheet
from costbench.data.sheet import Sheet
from costbench.errors import InputError


def is_path(data: Any) -> bool:
    """Whether data or costs are given as a file."""
    return isinstance(data, str | os.PathLike)


def as_sheet(
    data: Any, expected: Sequence[str], header: Sequence[str] = (), name: str = "the DataFrame"
) -> Sheet:
    """A file or a frame as a table. `expected` names help to find a file's header; `name` is a frame's."""
    if is_path(data):
        return read_sheet(Path(data), expected, header)
    from costbench.data.readers.frame import sheet_of

    frame = as_frame(data)
    if header:
        raise InputError("header is for a file without one. A DataFrame names its own columns.")
    return sheet_of(frame, name)


def as_frame(data: Any) -> Any:
    """A pandas DataFrame, from one of pandas' or polars', a dict of columns, or rows as dicts."""
    import pandas as pd

    from costbench.estimators.polars_tables import from_polars

    data = from_polars(data)
    if isinstance(data, Mapping) and all(np.ndim(value) == 0 for value in data.values()):
        data = [data]  # one row
    if isinstance(data, list) and all(isinstance(row, Mapping) for row in data):
        return pd.DataFrame([dict(row) for row in data])
    if isinstance(data, Mapping):
        try:
            return pd.DataFrame({name: from_polars(column) for name, column in data.items()})
        except ValueError as error:
            raise InputError(f"The dict is no table: {error}.") from error
    if not isinstance(data, pd.DataFrame):
        kind = type(data).__name__
        raise InputError(f"The data must be a DataFrame, a dict of columns or a file's path, not a {kind}.")
    return data
