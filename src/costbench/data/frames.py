"""DataFrames and Parquet files, in and out."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api import types

from costbench.data.dataset import Column
from costbench.data.limits import MAX_CELLS, MAX_LEVELS, check_limit
from costbench.data.sheet import DATE, NOMINAL, TEXT, Sheet, checked_names
from costbench.data.text import check_file
from costbench.errors import InputError
from costbench.names import positions


def _is_date(series: pd.Series) -> bool:
    return types.infer_dtype(series).startswith(("date", "time", "period"))


def _is_numeric(series: pd.Series) -> bool:
    return types.infer_dtype(series) in ("integer", "floating", "mixed-integer-float", "decimal", "empty")


def _floats(series: pd.Series) -> np.ndarray:
    return series.to_numpy(np.float64, na_value=np.nan)


def columns_of(frame: pd.DataFrame) -> tuple[Column, ...]:
    """A description of each of a DataFrame's columns. Categorical, text and boolean ones are nominal."""
    columns = []
    for name, series in frame.items():
        levels = None
        if isinstance(series.dtype, pd.CategoricalDtype):
            levels = tuple(series.cat.categories.tolist())
        elif _is_date(series):
            raise InputError(f"Column {name!r} holds dates or times. Turn it into numbers, or drop it.")
        elif not _is_numeric(series):
            levels = tuple(sorted(series.dropna().unique().tolist(), key=str))
        check_limit(f"Column {name!r}", len(levels or ()), MAX_LEVELS, "levels")
        columns.append(Column(str(name), levels))
    return tuple(columns)


def encode_frame(frame: pd.DataFrame, columns: Sequence[Column]) -> np.ndarray:
    """The rows as numbers. A level that `columns` lacks is missing."""
    X = np.empty(frame.shape)
    for j, (column, (_, series)) in enumerate(zip(columns, frame.items(), strict=True)):
        if column.levels is None:
            try:
                X[:, j] = _floats(series)
            except (TypeError, ValueError) as error:
                raise InputError(f"Column {column.name!r} should be numeric: {error}") from error
            if np.isinf(X[:, j]).any():
                raise InputError(f"Column {column.name!r} holds an infinite value.")
        else:
            X[:, j] = _level_codes(series, column.levels)
    return X


def _level_codes(series: pd.Series, levels: Sequence[object]) -> np.ndarray:
    """Each value's position in `levels`, or NaN."""
    codes, distinct = pd.factorize(series)
    by_value = {level: i for i, level in enumerate(levels)}  # True equals 1, although their names differ.
    by_name = positions(distinct, levels)
    lookup = [by_value.get(value, position) for value, position in zip(distinct, by_name, strict=True)]
    lookup.append(-1)  # A missing value has the code -1, which picks this last entry.
    found = np.array(lookup)[codes]
    return np.where(found < 0, np.nan, found)


def decode_frame(X: np.ndarray, columns: Sequence[Column]) -> pd.DataFrame:
    """The inverse of `encode_frame`: a DataFrame in which the nominal columns are categorical."""
    decoded = {}
    for column, values in zip(columns, X.T, strict=True):
        if column.levels is None:
            decoded[column.name] = values
        else:
            codes = np.nan_to_num(values, nan=-1).astype(int)
            decoded[column.name] = pd.Categorical.from_codes(codes, list(column.levels))
    return pd.DataFrame(decoded)


def _is_long_integer(series: pd.Series) -> bool:
    """Whether a column has whole numbers, such as identifiers, whose last digits a float would lose."""
    return types.is_integer_dtype(series) and bool((series.abs() > 2**53).any())


def sheet_of(frame: pd.DataFrame, source: str) -> Sheet:
    """A DataFrame as a sheet, which messages call `source`. Numbers stay numbers; the rest becomes text."""
    cells = {}
    kinds = {}
    names = checked_names(source, frame.columns)
    for name, (_, series) in zip(names, frame.items(), strict=True):
        if _is_numeric(series) and not _is_long_integer(series):
            cells[name] = _floats(series)
            continue
        values = series.astype(object).where(series.notna(), "")
        cells[name] = np.array([str(value).strip() for value in values], TEXT)
        if isinstance(series.dtype, pd.CategoricalDtype):
            kinds[name] = NOMINAL
        elif _is_date(series):
            kinds[name] = DATE
    return Sheet(source, cells, np.arange(1, len(frame) + 1), "row", kinds=kinds)


def read_parquet(path: Path) -> Sheet:
    """Read a Parquet file. A named pandas index becomes a column."""
    import pyarrow as pa
    from pyarrow import parquet

    check_file(path)
    try:
        with parquet.ParquetFile(path) as file:
            check_limit(path, file.metadata.num_rows * file.metadata.num_columns, MAX_CELLS, "cells")
            checked_names(path, file.schema_arrow.names)
            table = file.read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error}).") from error
    if not table.num_rows:
        raise InputError(f"{path}: the table is empty.")
    for field in table.schema:
        if pa.types.is_nested(field.type):
            raise InputError(f"{path}, column {field.name!r}: lists and records are not supported.")
    frame = table.to_pandas(use_threads=False)
    index_columns = [name for name in frame.index.names if name and name not in frame]
    frame = frame.reset_index(index_columns)
    # Parquet itself keeps only text as categories; pandas notes the others beside it.
    noted = (table.schema.pandas_metadata or {}).get("columns", [])
    categorical = [column["name"] for column in noted if column["pandas_type"] == "categorical"]
    categories = {name: "category" for name in categorical if name in frame}
    return sheet_of(frame.astype(categories), str(path))
