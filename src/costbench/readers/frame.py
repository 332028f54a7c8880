"""A pandas DataFrame as a sheet."""

from datetime import date, time, timedelta, timezone
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from costbench.problems.frames import floats, is_date, is_numeric
from costbench.readers.cells import TEXT, Cells, take, text_array
from costbench.readers.numbers import LARGEST_EXACT, StoredNumber
from costbench.readers.sheet import DATE, NOMINAL, OLD_INDEX, UNNAMED_INDEX, Sheet, checked_names
from costbench.readers.stored_times import MIDNIGHT, columns_with_clock, time_text, with_plain_dates


def sheet_of(frame: pd.DataFrame, source: str) -> Sheet:
    """A DataFrame as a sheet, which messages call `source`. Numbers stay numbers; the rest becomes text.

    A named index of dates or times becomes a column, before the others.
    """
    levels = [frame.index.get_level_values(name) for name in frame.index.names if name and name not in frame]
    sheet = block_of(
        frame.reset_index([own.name for own in levels if is_date(_plain(own.to_series()))]), source
    )
    return with_plain_dates(sheet, columns_with_clock(sheet))


def block_of(frame: pd.DataFrame, source: str) -> Sheet:
    """Some of a table's rows as a sheet. Dates have a time of day, since other rows may need one."""
    cells = {}
    kinds = {}
    names = checked_names(source, frame.columns)
    for name, (_, series) in zip(names, frame.items(), strict=True):
        values = _plain(series)
        if is_date(values):
            cells[name], kinds[name] = _time_cells(values), DATE
            continue
        cells[name] = _cells(values)
        if isinstance(series.dtype, pd.CategoricalDtype):
            kinds[name] = NOMINAL
    ignored = {name: UNNAMED_INDEX for name in names if OLD_INDEX.fullmatch(name)}
    sheet = Sheet(source, cells, np.arange(1, len(frame) + 1), "row", kinds=kinds, ignored=ignored)
    return sheet.without(["?"])


def as_written(numbers: pa.Array) -> pa.Array:
    """32-bit floats as the shortest decimals that they stand for: 0.1, and not 0.10000000149."""
    return numbers.cast(TEXT).cast(pa.float64())


def _plain(series: pd.Series) -> pd.Series:
    """The same values, with times in numpy's or Python's own types, and floats in 64 bits."""
    if isinstance(series.dtype, pd.ArrowDtype):
        kind = series.dtype.pyarrow_dtype
        if pa.types.is_dictionary(kind) or pa.types.is_temporal(kind):
            series = pa.array(series).to_pandas(date_as_object=False)
    if isinstance(series.dtype, pd.CategoricalDtype):
        levels = _plain(series.cat.categories.to_series())
        if is_date(levels) or types.is_float_dtype(levels):
            return pd.Series(levels.array.take(series.cat.codes.to_numpy(), allow_fill=True))
    if isinstance(series.dtype, pd.PeriodDtype):
        return series.dt.start_time
    if types.is_float_dtype(series) and getattr(series.dtype, "itemsize", 8) < 8:
        return pd.Series(_widened(series.to_numpy(f"f{series.dtype.itemsize}", na_value=np.nan)))
    return series


def _widened(numbers: np.ndarray) -> np.ndarray:
    if numbers.dtype == np.float32:
        return as_written(pa.array(numbers)).to_numpy()
    distinct, codes = np.unique(numbers, return_inverse=True)  # Arrow has no shortest spelling for 16 bits.
    return distinct.astype(str).astype(np.float64)[codes]


def _cells(series: pd.Series) -> Cells:
    if is_numeric(series) and not (series.dtype == object and np.float32 in set(map(type, series))):
        numbers = floats(series)
        if types.is_float_dtype(series) or not any(map(_is_long, series[np.abs(numbers) >= LARGEST_EXACT])):
            return Cells.of_numbers(numbers)
    if types.infer_dtype(series) == "string":
        text = pa.chunked_array(pa.array(series.fillna(""), TEXT), TEXT)
        return Cells.of_array(text.combine_chunks())
    return Cells.of_texts([_as_cell(value) for value in series.astype(object).where(series.notna(), "")])


def _time_cells(series: pd.Series) -> Cells:
    if isinstance(series.dtype, pd.DatetimeTZDtype):
        return Cells(_zoned_text(series))
    if types.is_datetime64_dtype(series):
        return Cells(_moment_text(series).fill_null(""))
    is_given = series.notna()
    # pandas' own durations are slow to compute with.
    values = pd.TimedeltaIndex(series).to_pytimedelta() if types.is_timedelta64_dtype(series) else series
    pairs = zip(values, is_given, strict=True)
    return Cells.of_texts([_time_text(value) if given else "" for value, given in pairs])


def _moment_text(moments: pd.Series) -> pa.Array:
    """What `time_text` gives, for a whole column without a zone. Missing ones are null."""
    values = moments.to_numpy()
    in_seconds = values.astype("datetime64[s]")
    if np.array_equal(values, in_seconds, equal_nan=True):
        return pa.array(in_seconds, from_pandas=True).cast(TEXT)
    # Arrow writes all the digits of the unit. They are cut in threes, as far as they are zeros.
    text = pa.array(values, from_pandas=True).cast(TEXT)
    return pc.replace_substring_regex(text, r"\.(000)+$|(\.(?:\d{3})+?)(000)+$", r"\2")


def _zoned_text(moments: pd.Series) -> pa.Array:
    """Each moment by its zone's clock, with the offset."""
    # Far times stay in UTC. In another zone, the end of the year 9999 may lie beyond Python's calendar.
    in_utc = moments.dt.tz_convert(None)
    is_near = in_utc.dt.year.between(pd.Timestamp.min.year, pd.Timestamp.max.year, inclusive="neither")
    on_the_clock = moments.where(is_near).dt.tz_localize(None).where(is_near, in_utc)
    codes, offsets = pd.factorize((on_the_clock - in_utc).dt.total_seconds().fillna(0))
    zones = [timezone(timedelta(seconds=offset)) for offset in offsets]
    suffixes = text_array([time(tzinfo=zone).isoformat().removeprefix(MIDNIGHT) for zone in zones])
    text = pc.binary_join_element_wise(_moment_text(on_the_clock), take(suffixes, codes), text_array([""])[0])
    return text.fill_null("")


def _time_text(value: Any) -> str:
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = pd.Series([value])[0]
    return time_text(value.start_time if isinstance(value, pd.Period) else value)


def _is_long(value: object) -> bool:
    """Whether it is a whole number whose last digits a float would lose, as an identifier may be."""
    if isinstance(value, Decimal):
        return value.is_finite() and value == int(value) and _is_long(int(value))
    return isinstance(value, Integral) and abs(int(value)) > LARGEST_EXACT


def _as_cell(value: Any) -> str:
    if isinstance(value, bytes):  # as Impala and Hive store text
        return value.decode(errors="backslashreplace")
    if isinstance(value, date | time | timedelta):  # among other values, such as the word "open"
        return time_text(value).removesuffix(f" {MIDNIGHT}")
    if _is_long(value):
        return str(int(value))
    if isinstance(value, Decimal):
        return StoredNumber(float(value))
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return StoredNumber(value) if is_number else str(value)
