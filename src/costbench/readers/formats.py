"""Any table that a user may hand over, as a sheet: which reader a file or a data frame gets."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from costbench.common.errors import InputError
from costbench.common.names import name_key
from costbench.readers.archives import is_packed, read_packed, with_only_table
from costbench.readers.arff import read_arff
from costbench.readers.c45_names import read_c45
from costbench.readers.orange import read_orange
from costbench.readers.sheet import Sheet
from costbench.readers.sheet_choice import UNCHOSEN, SheetChoice
from costbench.readers.statistical import read_statistical, statistical_format
from costbench.readers.tables import read_table, separator_without_header
from costbench.readers.text import format_suffix, refuse_other_formats, suffix_by_content, utf8_pieces
from costbench.readers.workbook import is_workbook


def read_sheet(
    path: Path | str, expected: Sequence[str], header: Sequence[str] = (), choice: SheetChoice = UNCHOSEN
) -> Sheet:
    """Read a data file in any supported format, which its ending tells.

    `expected` names help to find the header; `header` names the columns of a file that has none.
    """
    (sheet,) = read_sheets(Path(path), expected, header, in_blocks=False, choice=choice)
    return sheet


def read_sheets(
    path: Path,
    expected: Sequence[str],
    header: Sequence[str],
    in_blocks: bool,
    choice: SheetChoice = UNCHOSEN,
) -> Sequence[Sheet]:
    """As `read_sheet`. With `in_blocks`, long delimited text or Parquet is one sheet below another.

    They have the same columns and warnings, and each has its own lines and empty lines.
    """
    if is_packed(path):
        read = partial(read_sheets, expected=expected, header=header, in_blocks=in_blocks, choice=choice)
        return read_packed(path, read, () if header else expected, choice, in_blocks)
    refuse_other_formats(path)
    if choice.names and not is_workbook(path):
        raise InputError(f"{path}: {choice.option} is for a workbook, and this file has no sheets.")
    if header and _names_its_columns(path):
        raise InputError(f"{path}: this kind of file names its own columns, so it takes no header.")
    if header:
        return read_table(path, expected, header, in_blocks, choice)
    if _is_parquet(path):
        from costbench.readers.parquet import read_parquet  # Here, since pandas is slow to import.

        return read_parquet(path, in_blocks)
    if statistical_format(path):
        return [read_statistical(path)]
    if _is_arff(path):
        return [read_arff(path)]
    if format_suffix(path) == ".tab":
        return [read_orange(path, expected)]
    if sheet := read_c45(path, expected):
        return [sheet]
    return read_table(path, expected, in_blocks=in_blocks, choice=choice)


def header_as_trained(path: Path, header: Sequence[str], separator: str, target: str) -> Sequence[str]:
    """The names that a training file was given, with or without the target, if a new file needs them too."""
    if header and is_packed(path):
        as_trained = partial(header_as_trained, header=header, separator=separator, target=target)
        return with_only_table(path, as_trained) or ()
    if not header or _names_its_columns(path):
        return ()
    predictors = [name for name in header if name_key(name) != name_key(target)]
    with_target = separator_without_header(path, header)
    if with_target == separator:
        return header
    # Before another separator, since `1,5` may be one number.
    if separator_without_header(path, predictors) is not None:
        return predictors
    return () if with_target is None else header


def _names_its_columns(path: Path) -> bool:
    return _is_parquet(path) or bool(statistical_format(path)) or _is_arff(path)


def _is_parquet(path: Path) -> bool:
    has_the_ending = re.search(r"\.(parquet|parq|pq)(\.(gz|gzip|snappy|zstd))?$", path.name.lower())
    return path.is_dir() or bool(has_the_ending) or suffix_by_content(path) == ".parquet"


def _is_arff(path: Path) -> bool:
    suffix = format_suffix(path)
    if suffix != ".dat":
        return suffix == ".arff"
    opening = next(filter(None, map(bytes.lstrip, utf8_pieces(path))))
    return opening.startswith((b"@", b"%"))


def is_path(data: Any) -> bool:
    """Whether data or costs are given as a file."""
    return isinstance(data, str | os.PathLike)


def as_sheet(
    data: Any,
    expected: Sequence[str],
    header: Sequence[str] = (),
    name: str = "the DataFrame",
    choice: SheetChoice = UNCHOSEN,
) -> Sheet:
    """A file or a frame as a table. `expected` names help to find a file's header; `name` is a frame's."""
    if is_path(data):
        return read_sheet(Path(data), expected, header, choice)
    from costbench.readers.frame import sheet_of

    frame = as_frame(data)
    if header:
        raise InputError("header is for a file without one. A DataFrame names its own columns.")
    if choice.names:
        raise InputError(f"{choice.option} is for a workbook, and a DataFrame has no sheets.")
    return sheet_of(frame, name)


def as_frame(data: Any) -> Any:
    """A pandas DataFrame, from one of pandas' or polars', a dict of columns, or rows as dicts."""
    import pandas as pd

    from costbench.problems.frames import from_polars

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
