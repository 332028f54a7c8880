"""Which reader a file gets."""

from collections.abc import Sequence
from pathlib import Path

from costbench.data.arff import read_arff
from costbench.data.orange import read_orange
from costbench.data.sheet import Sheet
from costbench.data.tables import read_headerless, read_table
from costbench.data.text import format_suffix, read_text


def read_sheet(path: Path | str, expected: Sequence[str], header: Sequence[str] = ()) -> Sheet:
    """Read a data file in any supported format, which its ending tells.

    `expected` names help to find the header; `header` names the columns of a file that has none.
    """
    path = Path(path)
    suffix = format_suffix(path)
    if header:
        return read_headerless(path, header)
    is_keel = suffix == ".dat" and read_text(path).lstrip().startswith(("@", "%"))
    if suffix == ".arff" or is_keel:
        return read_arff(path)
    if suffix == ".tab":
        return read_orange(path, expected)
    if suffix in (".parquet", ".pq"):
        from costbench.data.frames import read_parquet  # Here, since pandas is slow to import.

        return read_parquet(path)
    return read_table(path, expected)
