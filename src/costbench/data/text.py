"""A file's text, line by line."""

import gzip
import math
import zlib
from collections.abc import Iterator
from io import BufferedIOBase, BytesIO, TextIOWrapper
from pathlib import Path

from costbench.data.limits import MAX_BYTES, check_limit
from costbench.errors import InputError

_LEAST_PIECE = 2**20


def check_file(path: Path) -> None:
    """Raise an InputError unless `path` is a file within the size limit."""
    if not path.exists() or path.is_dir():
        raise InputError(f"{path}: no such file.")
    check_limit(path, path.stat().st_size, MAX_BYTES, "bytes")


def parts_of(path: Path) -> list[Path]:
    """A data file, or the files of a Parquet folder. Spark's own have names that start with _ or a dot."""
    if not path.is_dir():
        check_file(path)
        return [path]
    if (path / "_delta_log").exists():
        raise InputError(
            f"{path}: a Delta table, whose files may hold deleted rows. Save it as plain Parquet."
        )
    files = sorted(file for file in path.rglob("*") if file.suffix.lower() in (".parquet", ".pq"))
    parts = [
        file
        for file in files
        if file.is_file() and not any(name.startswith(("_", ".")) for name in file.relative_to(path).parts)
    ]
    if not parts:
        raise InputError(f"{path}: a folder, with no Parquet files in it. Name the file that you mean.")
    return parts


def format_suffix(path: Path) -> str:
    """The ending that tells a file's format, in lower case: `.csv` for `Loans.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_utf8(path: Path) -> bytes:
    """A file's text as UTF-8, from that, UTF-16 with a byte-order mark, or Windows-1252.

    The file is gzipped if its name ends in .gz. One that is empty or not plain text raises an InputError.
    """
    check_file(path)
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = b"".join(_pieces(path, file))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read: {error}.") from error
    if not content.isascii():
        content = _decode(path, content).encode()
    if not content or content.isspace():
        raise InputError(f"{path}: the file is empty.")
    if b"\0" in content:
        line = content.count(b"\n", 0, content.index(b"\0")) + 1
        raise InputError(f"{path}, line {line}: a NUL byte, so this is not plain text. Save it as UTF-8 CSV.")
    return content


def lines_of(content: bytes) -> Iterator[str]:
    """The lines of UTF-8, with their ends. Each is decoded only when it is reached."""
    return TextIOWrapper(BytesIO(content), encoding="utf-8", newline="")


def _pieces(path: Path, file: BufferedIOBase) -> Iterator[bytes]:
    """A read reserves all the memory that it asks for, so each asks for about the file's own size."""
    n_read = 0
    while piece := file.read(min(max(path.stat().st_size, _LEAST_PIECE), MAX_BYTES - n_read + 1)):
        n_read += len(piece)
        check_limit(path, n_read, MAX_BYTES, "bytes")
        yield piece


def _decode(path: Path, content: bytes) -> str:
    from charset_normalizer import from_bytes  # Here, since most jobs of a study read no text.

    matches = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=math.inf,  # A short table of symbols looks like "mess", but is still a table.
        preemptive_behaviour=False,  # A cell that says "charset=windows-1252" is data, not a declaration.
    )
    if not matches:
        raise InputError(
            f"{path}: not text in UTF-8, UTF-16 with a byte-order mark, or Windows-1252. Save it as UTF-8."
        )
    # Nearly any bytes are valid Windows-1252, while they are hardly ever valid Unicode by chance.
    return str(min(matches, key=lambda match: match.encoding == "cp1252"))
