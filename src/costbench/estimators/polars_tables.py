"""polars' frames and series as pandas', with their names and types. It never imports polars."""

import sys
from typing import Any

import numpy as np
import pandas as pd

from costbench.errors import InputError


def from_polars(table: Any) -> Any:
    """A polars DataFrame or Series as pandas' own. Anything else is returned as it is."""
    polars = sys.modules.get("polars")  # Whoever has such an object has imported it.
    if polars is None:
        return table
    if isinstance(table, polars.LazyFrame):
        raise InputError("A LazyFrame has no rows yet. Call its collect() first.")
    if isinstance(table, polars.DataFrame):
        return pd.DataFrame({column.name: _series(column, polars) for column in table.get_columns()})
    return _series(table, polars) if isinstance(table, polars.Series) else table


def _series(column: Any, polars: Any) -> pd.Series:
    dtype = column.dtype
    if dtype.is_nested():
        raise InputError(f"Column {column.name!r} holds lists or records, which are not supported.")
    # Only an Enum declares its levels. A Categorical may share its categories with other columns.
    if dtype == polars.Enum:
        return pd.Series(pd.Categorical(column.to_list(), categories=list(dtype.categories)))
    if dtype == polars.Null:
        return pd.Series(np.full(len(column), np.nan))
    if dtype == polars.Decimal:
        return pd.Series(column.cast(polars.Float64).to_numpy())
    if dtype.is_numeric() or (dtype == polars.Boolean and not column.null_count()):
        return pd.Series(column.to_numpy())
    return pd.Series(column.to_list(), dtype=object)
