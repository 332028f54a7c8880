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
    """Categorical, text and boolean columns are nominal."""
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
            codes, seen = pd.factorize(series)
            equal = {level: i for i, level in enumerate(column.levels)}  # as True is to 1
            by_name = zip(seen, positions(seen, column.levels), strict=True)
            found = np.array([*(equal.get(value, at) for value, at in by_name), -1])[codes]
            X[:, j] = np.where(found < 0, np.nan, found)
    return X


def decode_frame(X: np.ndarray, columns: Sequence[Column]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            column.name: values
            if column.levels is None
            else pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), list(column.levels))
            for column, values in zip(columns, X.T, strict=True)
        }
    )


def sheet_of(frame: pd.DataFrame, source: str) -> Sheet:
    cells, kinds = {}, {}
    for name, (_, series) in zip(checked_names(source, frame.columns), frame.items(), strict=True):
        # Long whole numbers are identifiers, whose last digits a float would lose.
        if _is_numeric(series) and not (types.is_integer_dtype(series) and (series.abs() > 2**53).any()):
            cells[name] = _floats(series)
            continue
        cells[name] = np.array(
            [str(v).strip() for v in series.astype(object).where(series.notna(), "")], TEXT
        )
        if isinstance(series.dtype, pd.CategoricalDtype):
            kinds[name] = NOMINAL
        elif _is_date(series):
            kinds[name] = DATE
    return Sheet(source, cells, np.arange(1, len(frame) + 1), "row", kinds=kinds)


def read_parquet(path: Path) -> Sheet:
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
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    # Parquet itself keeps only text as categories; pandas notes the others beside it.
    noted = (table.schema.pandas_metadata or {}).get("columns", [])
    categories = {
        c["name"]: "category" for c in noted if c["pandas_type"] == "categorical" and c["name"] in frame
    }
    return sheet_of(frame.astype(categories), str(path))
