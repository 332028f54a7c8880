"""Which reader a file gets."""

import re
from collections.abc import Sequence
from pathlib import Path

from costbench.data.forms import TableForm
from costbench.data.readers.arff import read_arff
from costbench.data.readers.c45 import read_c45
from costbench.data.readers.orange import read_orange
from costbench.data.readers.tables import read_table, separator_without_header
from costbench.data.sheet import Sheet
from costbench.data.text import format_suffix, utf8_pieces
from costbench.errors import InputError
from costbench.names import loose


def read_sheet(path: Path | str, expected: Sequence[str], header: Sequence[str] = ()) -> Sheet:
    """Read a data file in any supported format, which its ending tells.

    `expected` names help to find the header; `header` names the columns of a file that has none.
    """
    (sheet,) = read_sheets(Path(path), expected, header, in_blocks=False)
    return sheet


def read_sheets(
    path: Path, expected: Sequence[str], header: Sequence[str], in_blocks: bool
) -> Sequence[Sheet]:
    """As `read_sheet`. With `in_blocks`, long delimited text or Parquet is one sheet below another.

    They have the same columns and warnings, and each has its own lines and empty lines.
    """
    is_parquet, is_arff = _is_parquet(path), _is_arff(path)
    if header and (is_parquet or is_arff):
        raise InputError(f"{path}: this kind of file names its own columns, so it takes no header.")
    if header:
        return read_table(path, expected, header, in_blocks)
    if is_parquet:
        from costbench.data.readers.parquet import read_parquet  # Here, since pandas is slow to import.

        return read_parquet(path, in_blocks)
    if is_arff:
        return [read_arff(path)]
    if format_suffix(path) == ".tab":
        return [read_orange(path, expected)]
    if sheet := read_c45(path, expected):
        return [sheet]
    return read_table(path, expected, in_blocks=in_blocks)


def header_as_trained(path: Path, form: TableForm, target: str) -> Sequence[str]:
    """The names that a training file was given, with or without the target, if a new file needs them too."""
    if not form.header or _is_parquet(path) or _is_arff(path):
        return ()
    predictors = [name for name in form.header if loose(name) != loose(target)]
    with_target = separator_without_header(path, form.header)
    if with_target == form.separator:
        return form.header
    # Before another separator, since `1,5` may be one number.
    if separator_without_header(path, predictors) is not None:
        return predictors
    return () if with_target is None else form.header


def _is_parquet(path: Path) -> bool:
    return path.is_dir() or bool(re.search(r"\.(parquet|pq)(\.(gz|gzip|snappy|zstd))?$", path.name.lower()))


def _is_arff(path: Path) -> bool:
    suffix = format_suffix(path)
    if suffix != ".dat":
        return suffix == ".arff"
    opening = next(filter(None, map(bytes.lstrip, utf8_pieces(path, in_blocks=True))))
    return opening.startswith((b"@", b"%"))
