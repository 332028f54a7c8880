"""A pandas DataFrame as a sheet."""

from numbers import Integral, Real

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from costbench.problems.frames import floats, is_date, is_numeric
from costbench.readers.cells import TEXT, Cells
from costbench.readers.numbers import LARGEST_EXACT, StoredNumber
from costbench.readers.sheet import DATE, NOMINAL, OLD_INDEX, UNNAMED_INDEX, Sheet, checked_names


def sheet_of(frame: pd.DataFrame, source: str) -> Sheet:
    """A DataFrame as a sheet, which messages call `source`. Numbers stay numbers; the rest becomes text."""
    cells = {}
    kinds = {}
    names = checked_names(source, frame.columns)
    for name, (_, series) in zip(names, frame.items(), strict=True):
        cells[name] = _cells(series)
        if isinstance(series.dtype, pd.CategoricalDtype):
            kinds[name] = NOMINAL
        elif is_date(series):
            kinds[name] = DATE
    ignored = {name: UNNAMED_INDEX for name in names if OLD_INDEX.fullmatch(name)}
    sheet = Sheet(source, cells, np.arange(1, len(frame) + 1), "row", kinds=kinds, ignored=ignored)
    return sheet.without(["?"])


def _cells(series: pd.Series) -> Cells:
    is_long = types.is_integer_dtype(series) and bool((series.abs() > LARGEST_EXACT).any())
    if is_numeric(series) and not is_long:
        return Cells.of_numbers(floats(series))
    if types.infer_dtype(series) == "string":
        text = pa.chunked_array(pa.array(series.fillna(""), TEXT), TEXT)
        return Cells.of_array(text.combine_chunks())
    return Cells.of_texts([_as_cell(value) for value in series.astype(object).where(series.notna(), "")])


def _as_cell(value: object) -> str:
    if isinstance(value, bytes):  # as Impala and Hive store text
        return value.decode(errors="backslashreplace")
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    is_long = isinstance(value, Integral) and abs(int(value)) > LARGEST_EXACT
    return StoredNumber(value) if is_number and not is_long else str(value)
