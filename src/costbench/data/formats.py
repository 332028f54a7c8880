"""Which reader a file gets."""

from collections.abc import Sequence
from pathlib import Path

from costbench.data.readers.arff import read_arff
from costbench.data.readers.c45 import read_c45
from costbench.data.readers.orange import read_orange
from costbench.data.readers.tables import read_table
from costbench.data.sheet import Sheet
from costbench.data.text import format_suffix, read_utf8
from costbench.errors import InputError


def read_sheet(path: Path | str, expected: Sequence[str], header: Sequence[str] = ()) -> Sheet:
    """Read a data file in any supported format, which its ending tells.

    `expected` names help to find the header; `header` names the columns of a file that has none.
    """
    path = Path(path)
    suffix = format_suffix(path)
    is_parquet = suffix in (".parquet", ".pq") or path.is_dir()
    is_arff = suffix == ".arff" or (suffix == ".dat" and read_utf8(path).lstrip().startswith((b"@", b"%")))
    if header and (is_parquet or is_arff):
        raise InputError(f"{path}: this kind of file names its own columns, so it takes no header.")
    if header:
        return read_table(path, expected, header)
    if is_parquet:
        from costbench.data.readers.parquet import read_parquet  # Here, since pandas is slow to import.

        return read_parquet(path)
    if is_arff:
        return read_arff(path)
    if suffix == ".tab":
        return read_orange(path, expected)
    return read_c45(path, expected) or read_table(path, expected)
