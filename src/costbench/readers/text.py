"""Opening a file, and decoding its text."""

import bz2
import codecs
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO, TextIOWrapper
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any

from costbench.common.errors import InputError
from costbench.common.size_limits import MAX_BYTES, check_limit
from costbench.readers import blocks
from costbench.readers.signatures import COMPRESSED, compression_of, refusal_of, suffix_of

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_SAMPLE_BYTES = 2 * blocks.BLOCK_BYTES  # More than a block, whose last byte may be its only accent.
_OPENING_BYTES = 2**16
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def check_file(path: Path, in_blocks: bool = False) -> None:
    """Raise an InputError unless `path` is a file, and within the size limit if it is to be read whole."""
    if not path.exists() or path.is_dir():
        raise InputError(f"{path}: no such file.")
    if not in_blocks:
        check_limit(path, path.stat().st_size, MAX_BYTES, "bytes")


def format_suffix(path: Path) -> str:
    """The ending that tells a file's format, in lower case: `.csv` for `Loans.CSV.gz`.

    A file without one, as from a URL that ends in /download, gets the ending that its first bytes call for.
    """
    return Path(plain_name(path)).suffix.lower() or suffix_by_content(path)


def plain_name(path: Path) -> str:
    """A file's name without the ending of its compression."""
    return path.stem if path.suffix.lower() in COMPRESSED else path.name


def suffix_by_content(path: Path) -> str:
    """The usual ending of the format whose signature a file starts with. Plain text has none."""
    return suffix_of(opening_of(path))


def opening_of(path: Path) -> bytes:
    """A file's first bytes, once decompressed. A pipe has none, since it can be read only once."""
    return next(raw_pieces(path, _OPENING_BYTES), b"") if path.is_file() else b""


def refuse_other_formats(path: Path) -> None:
    """Raise an InputError that names a file's format, if it is a known one that costbench does not read."""
    if refusal := refusal_of(opening_of(path)):
        raise InputError(f"{path}: {refusal}")


def read_utf8(path: Path) -> bytes:
    """A file's text as UTF-8, from that, UTF-16 with a byte-order mark, or Windows-1252.

    The file may be compressed. One that is empty or not plain text raises an InputError.
    """
    check_file(path)
    raw = []
    for piece in raw_pieces(path):
        raw.append(piece)
        check_limit(path, sum(map(len, raw)), MAX_BYTES, "bytes")
    content = BytesIO()  # Unlike `join`, it does not hold all of the pieces at once.
    content.writelines(_as_utf8(path, raw))
    return content.getvalue()


def utf8_pieces(path: Path) -> Iterator[bytes]:
    """What `read_utf8` gives, for a file of any size, in pieces that may end within a line."""
    check_file(path, in_blocks=True)
    # Spooled, since decoding takes two passes and a pipe can be read only once.
    return _as_utf8(path, blocks.spooled(raw_pieces(path)))


def lines_of(content: bytes) -> Iterator[str]:
    """The lines of UTF-8, with their ends. Each is decoded only when it is reached."""
    return TextIOWrapper(BytesIO(content), encoding="utf-8", newline="")


def raw_pieces(path: Path, n_bytes: int | None = None) -> Iterator[bytes]:
    """A file's bytes, decompressed if it is a gzip, bzip2 or xz file."""
    try:
        with path.open("rb") as stored:
            compression = compression_of(stored.peek())
            file = _DECOMPRESSORS[compression](stored) if compression else stored
            while piece := file.read(n_bytes or blocks.BLOCK_BYTES):
                yield piece
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path}: cannot be read: {error}.") from error


def _as_utf8(path: Path, raw: Sequence[bytes]) -> Iterator[bytes]:
    is_empty = True
    for position, text in enumerate(_decoded(path, raw)):
        if "\0" in text:
            n_above = sum(earlier.count("\n") for earlier in islice(_decoded(path, raw), position))
            line = n_above + text.count("\n", 0, text.index("\0")) + 1
            raise InputError(
                f"{path}, line {line}: a NUL byte, so this is not plain text. Save it as UTF-8 CSV."
            )
        is_empty = is_empty and text.isspace()
        yield text.encode()
    if is_empty:
        raise InputError(f"{path}: the file is empty.")


def _decoded(path: Path, raw: Sequence[bytes]) -> Iterator[str]:
    """chardet names the encoding from a sample. A later byte that does not fit it is an error."""
    from chardet import UniversalDetector  # Here, since most jobs of a study read no text.

    detector = UniversalDetector(include_encodings=_ENCODINGS, max_bytes=_SAMPLE_BYTES)
    for piece in filterfalse(bytes.isascii, raw):  # ASCII would fill the sample and tell nothing.
        detector.feed(piece)
    encoding = detector.close()["encoding"]
    not_text = f"{path}: not text in UTF-8, UTF-16 with a byte-order mark, or Windows-1252. Save it as UTF-8."
    if encoding is None:
        raise InputError(not_text)
    try:
        yield from codecs.iterdecode(raw, encoding)
    except UnicodeError as error:
        raise InputError(not_text) from error
