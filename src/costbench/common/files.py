"""Files: atomic writes, checks against overwriting, checksums, and CSV that is safe in a spreadsheet."""

import csv
import hashlib
import math
import os
import re
import secrets
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from costbench.common.errors import InputError

# How a formula starts. Signed numbers, and labels such as "+" and "--", are harmless.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![+-]*$|[\d.]+(e[+-]?\d+)?$)")
_FLOAT_FORMAT = "%.12g"
_OWNER_ONLY = 0o600
_OPENING_LENGTH = 2**16  # characters


@contextmanager
def atomic(path: Path | str) -> Iterator[Path]:
    """An atomic write: yields a unique name to write to, which replaces `path` if the block succeeds.

    A file that is replaced keeps its mode, and until then only the owner can open the draft.
    """
    if Path(path).exists() and not Path(path).is_file():  # A pipe or a device must not be replaced.
        yield Path(path)
        return
    path = Path(path).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".partial-{secrets.token_hex(6)}-{path.name}")
    mode = None
    with suppress(FileNotFoundError):
        mode = stat.S_IMODE(path.stat().st_mode)
    try:
        if mode is not None:
            draft.touch(_OWNER_ONLY)
        yield draft
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise an InputError if an output would overwrite an input, or a file or folder is in its way."""
    sources = {path.resolve() for path in inputs}
    for path in outputs:
        if path.resolve() in sources:
            raise InputError(f"{path}: the output would overwrite an input. Choose another --out.")
        if path.is_dir():
            raise InputError(f"{path}: a folder is in the way of this output file.")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"{folder}: not a folder. Choose another --out.")


def check_replaceable(
    path: Path, is_ours: Callable[[Path], bool], writer: str, setting: str = "--out"
) -> None:
    """Raise an InputError if `path` is a non-empty file that `is_ours` does not recognise.

    For the message, `writer` is the command that would replace it, and `setting` chooses another place.
    """
    with suppress(FileNotFoundError):  # A study's job may check a file just as another replaces it.
        if path.is_file() and path.stat().st_size and not is_ours(path):
            raise InputError(
                f"{path}: {writer} would overwrite this file, which it did not write or which is damaged. "
                f"Move it, or choose another {setting}."
            )


def opening_of(path: Path) -> str:
    """The start of any file as text, which is enough to tell what wrote it."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(_OPENING_LENGTH)


def write_text(path: Path | str, text: str) -> None:
    """Write a UTF-8 text file atomically, with the same line ends on every system."""
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def relative_path(path: Path, start: Path) -> str:
    """`path` relative to the folder `start`, with forward slashes on every system."""
    return Path(os.path.relpath(path, start)).as_posix()


def sha256(path: Path | str) -> str:
    """A file's SHA-256 checksum, in hexadecimal. A folder's covers the names and contents of its files."""
    if Path(path).is_dir():
        files = sorted(file for file in Path(path).rglob("*") if file.is_file())
        listed = "".join(f"{sha256(file)} {relative_path(file, Path(path))}\n" for file in files)
        return hashlib.sha256(listed.encode()).hexdigest()
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def as_cell(value: object, guard: bool = True) -> str:
    """A value as a CSV cell: a float has 12 significant digits, and NaN is empty.

    With `guard`, text that a spreadsheet would take for a formula gets a leading apostrophe.
    """
    if isinstance(value, float):
        return "" if math.isnan(value) else _FLOAT_FORMAT % value
    text = str(value)
    return "'" + text if guard and _FORMULA.match(text) else text


def from_cell(text: str) -> str:
    """A cell's text without the apostrophe that `as_cell` may have added."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


class _LineFeedEnds:
    """Passes a CSV writer's rows on to a file, with LF in place of the CRLF at the end of each."""

    def __init__(self, file: TextIO) -> None:
        self._file = file

    def write(self, row: str) -> None:
        self._file.write(row.removesuffix("\r\n") + "\n")


def write_rows(
    file: TextIO, rows: Iterable[Sequence[object]], guard: bool = True, separator: str = ","
) -> None:
    """Write rows to an open CSV file, each value as `as_cell` gives it."""
    _write_cells(file, ([as_cell(value, guard) for value in row] for row in rows), separator)


def write_columns(file: TextIO, columns: Iterable[Any], guard: bool = True, separator: str = ",") -> None:
    """A faster `write_rows`, for a table that is given as columns: lists or numpy arrays."""
    _write_cells(file, zip(*(_as_cells(column, guard) for column in columns), strict=True), separator)


def _as_cells(column: Any, guard: bool) -> list[str]:
    values = column if isinstance(column, list) else column.tolist()
    types = set(map(type, values))
    if types == {float} and not any(map(math.isnan, values)):
        return [_FLOAT_FORMAT % value for value in values]
    if types in ({str}, {int}):  # Names and counts repeat.
        cells = {value: as_cell(value, guard) for value in set(values)}
        return [cells[value] for value in values]
    return [as_cell(value, guard) for value in values]


def _write_cells(file: TextIO, rows: Iterable[Sequence[str]], separator: str) -> None:
    # The writer quotes a cell for a CR or an LF only if its own line end has that character.
    csv.writer(_LineFeedEnds(file), delimiter=separator, lineterminator="\r\n").writerows(rows)


@contextmanager
def csv_file(path: Path | str, header: Sequence[str]) -> Iterator[TextIO]:
    """An open CSV file with its header written, which appears at `path` if the block succeeds."""
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        write_rows(file, [header])
        yield file


def write_csv(path: Path | str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a whole CSV file atomically."""
    with csv_file(path, header) as file:
        write_rows(file, rows)
