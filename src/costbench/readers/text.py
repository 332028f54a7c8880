"""A file's text, line by line."""

import codecs
import gzip
import math
import zlib
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO, TextIOWrapper
from itertools import islice
from pathlib import Path

from costbench.common.errors import InputError
from costbench.common.size_limits import MAX_BYTES, check_limit
from costbench.readers import blocks

_NOT_ASCII = bytes(range(128, 256))


def check_file(path: Path, in_blocks: bool = False) -> None:
    """Raise an InputError unless `path` is a file, and within the size limit if it is to be read whole."""
    if not path.exists() or path.is_dir():
        raise InputError(f"{path}: no such file.")
    if not in_blocks:
        check_limit(path, path.stat().st_size, MAX_BYTES, "bytes")


def parts_of(path: Path, in_blocks: bool = False) -> list[Path]:
    """A data file, or the files of a Parquet folder. Spark's own have names that start with _ or a dot."""
    if not path.is_dir():
        check_file(path, in_blocks)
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
    return b"".join(utf8_pieces(path, in_blocks=False))


def utf8_pieces(path: Path, in_blocks: bool) -> Iterator[bytes]:
    """What `read_utf8` gives, in pieces that may end within a line, or else as a single one."""
    check_file(path, in_blocks)
    raw = _raw_pieces(path, in_blocks)
    # The last byte may settle the encoding, and a pipe can be read only once.
    kept = blocks.spooled(raw) if in_blocks else [b"".join(raw)]
    is_empty = True
    for position, piece in enumerate(_as_utf8(path, kept)):
        if b"\0" in piece:
            n_above = sum(earlier.count(b"\n") for earlier in islice(_as_utf8(path, kept), position))
            line = n_above + piece.count(b"\n", 0, piece.index(b"\0")) + 1
            raise InputError(
                f"{path}, line {line}: a NUL byte, so this is not plain text. Save it as UTF-8 CSV."
            )
        is_empty = is_empty and (not piece or piece.isspace())
        yield piece
    if is_empty:
        raise InputError(f"{path}: the file is empty.")


def lines_of(content: bytes) -> Iterator[str]:
    """The lines of UTF-8, with their ends. Each is decoded only when it is reached."""
    return TextIOWrapper(BytesIO(content), encoding="utf-8", newline="")


def _raw_pieces(path: Path, in_blocks: bool) -> Iterator[bytes]:
    """A read reserves all the memory that it asks for, so none asks for much more than the file's size."""
    size = blocks.BLOCK_BYTES if in_blocks else max(path.stat().st_size, blocks.BLOCK_BYTES)
    n_read = 0
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            while piece := file.read(size):
                n_read += len(piece)
                if not in_blocks:
                    check_limit(path, n_read, MAX_BYTES, "bytes")
                yield piece
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read: {error}.") from error


def _as_utf8(path: Path, pieces: Sequence[bytes]) -> Iterator[bytes]:
    encoding = _encoding_of(path, pieces)
    if encoding == "ascii":
        yield from pieces
        return
    try:
        yield from map(str.encode, codecs.iterdecode(pieces, encoding))
    except UnicodeError as error:
        raise _not_text(path) from error


def _encoding_of(path: Path, pieces: Iterable[bytes]) -> str:
    """A file is UTF-8 only if all of it is. Nearly any bytes are valid Windows-1252."""
    encoding = "ascii"
    whole_characters = blocks.recut(pieces, lambda held: len(held.rstrip(_NOT_ASCII)))
    for position, piece in enumerate(whole_characters):
        if position == 0 and piece.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return "utf_16"
        if not piece.isascii():
            if "utf_8" not in _possible_encodings(path, piece):
                return "cp1252"
            encoding = "utf_8_sig"
    return encoding


def _possible_encodings(path: Path, piece: bytes) -> list[str]:
    from charset_normalizer import from_bytes  # Here, since most jobs of a study read no text.

    matches = from_bytes(
        piece,
        cp_isolation=["utf_8", "cp1252"],
        threshold=math.inf,  # A short table of symbols looks like "mess", but is still a table.
        preemptive_behaviour=False,  # A cell that says "charset=windows-1252" is data, not a declaration.
    )
    if not matches:
        raise _not_text(path)
    return [match.encoding for match in matches]


def _not_text(path: Path) -> InputError:
    return InputError(
        f"{path}: not text in UTF-8, UTF-16 with a byte-order mark, or Windows-1252. Save it as UTF-8."
    )
