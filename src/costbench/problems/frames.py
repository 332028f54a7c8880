"""Converting pandas and polars DataFrames to and from numeric arrays. It never imports polars."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from costbench.common.errors import InputError
from costbench.common.names import positions
from costbench.problems.problem import Column, Kind
from costbench.problems.texts import Texts, is_code, text_positions


def is_date(series: pd.Series) -> bool:
    return types.infer_dtype(series).startswith(("date", "time", "period"))


def is_numeric(series: pd.Series) -> bool:
    return types.infer_dtype(series) in ("integer", "floating", "mixed-integer-float", "decimal", "empty")


def floats(series: pd.Series) -> np.ndarray:
    return series.to_numpy(np.float64, na_value=np.nan)


def columns_of(frame: pd.DataFrame) -> tuple[Column, ...]:
    """A description of each of a DataFrame's columns.

    Categorical, text and boolean ones are nominal, or are codes if they have too many levels.
    """
    columns = []
    for name, series in frame.items():
        levels = None
        if isinstance(series.dtype, pd.CategoricalDtype):
            levels = series.cat.categories
            if is_code(len(levels), series.isna().mean()):
                # Some rows of a larger table still have all of its categories.
                levels = series.cat.remove_unused_categories().cat.categories
        elif is_date(series):
            raise InputError(f"Column {name!r} holds dates or times. Turn it into numbers, or drop it.")
        elif not is_numeric(series):
            levels = series.dropna().unique()

        if levels is None:
            columns.append(Column(str(name)))
        elif is_code(len(levels), series.isna().mean()):
            columns.append(Column(str(name), kind=Kind.CODE))
        elif isinstance(series.dtype, pd.CategoricalDtype):
            columns.append(Column(str(name), tuple(levels.tolist())))
        else:
            columns.append(Column(str(name), tuple(sorted(levels.tolist(), key=str))))
    return tuple(columns)


def with_codes_numbered(
    frame: pd.DataFrame, columns: Sequence[Column]
) -> tuple[pd.DataFrame, tuple[Column, ...]]:
    """The rows with each code as its position among their own codes, and columns with those as `texts`."""
    numbered, with_texts = frame.copy(deep=False), list(columns)
    for j, column in enumerate(columns):
        if column.kind is Kind.CODE:
            codes, distinct = pd.factorize(frame.iloc[:, j])
            numbered.isetitem(j, np.where(codes < 0, np.nan, codes))
            texts = Texts([str(code) for code in distinct.tolist()], keeps_rare=True)
            with_texts[j] = replace(column, texts=texts)
    return numbered, tuple(with_texts)


def encode_frame(frame: pd.DataFrame, columns: Sequence[Column]) -> np.ndarray:
    """The rows as numbers. A level that `columns` lacks is missing."""
    X = np.empty(frame.shape)
    for j, (column, (_, series)) in enumerate(zip(columns, frame.items(), strict=True)):
        if column.levels is None:
            try:
                X[:, j] = floats(series)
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
    """The inverse of `encode_frame`. A column has its `example`'s type, or else levels are categorical."""
    decoded = {column.name: _decoded(values, column) for column, values in zip(columns, X.T, strict=True)}
    return pd.DataFrame(decoded)


def _decoded(values: np.ndarray, column: Column) -> Any:
    example = column.example
    if column.levels is not None:
        codes = text_positions(values)
        if example is None:
            return pd.Categorical.from_codes(codes, list(column.levels))
        return example.array.take(codes, allow_fill=True)
    if column.kind is Kind.DATE:
        moments = pd.to_datetime(np.round(values * 1e3), unit="ms")
        zone = getattr(getattr(example, "dtype", None), "tz", None)
        return moments.tz_localize(zone, ambiguous=np.ones(len(values), bool), nonexistent="shift_forward")
    if column.texts:
        blank = "" if column.kind is Kind.TEXT else np.nan  # No vectorizer takes a missing text.
        values = np.array([*column.texts.values, blank], object)[text_positions(values)]
    return values if example is None else _as_type(pd.Series(values), example.dtype)


def _as_type(series: pd.Series, dtype: Any) -> pd.Series:
    """Numbers or texts in the user's own type, if that can hold them."""
    if types.is_timedelta64_dtype(dtype):
        return pd.to_timedelta(np.round(series * 3_600_000), unit="ms")
    if isinstance(dtype, pd.CategoricalDtype):
        return _as_type(series, dtype.categories.dtype).astype("category")
    if not types.is_numeric_dtype(dtype):
        return series
    numbers = pd.to_numeric(series, errors="coerce")
    is_exact = types.is_float_dtype(dtype) or (numbers % 1 == 0).all()
    return numbers.astype(dtype) if is_exact else numbers


def from_polars(table: Any) -> Any:
    """A polars DataFrame or Series, converted to pandas. Anything else is returned as it is."""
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
    becomes_floats = dtype == polars.Decimal or (dtype.is_integer() and column.null_count())
    if becomes_floats and (column.cast(polars.Float64).abs() >= 2**53).any():
        return pd.Series(column.to_list(), dtype=object)  # Floats would round long identifiers.
    if dtype == polars.Decimal:
        return pd.Series(column.cast(polars.Float64).to_numpy())
    if dtype.is_numeric() or (dtype == polars.Boolean and not column.null_count()):
        return pd.Series(column.to_numpy())
    return pd.Series(column.to_list(), dtype=object)
