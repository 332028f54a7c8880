"""Writing files whole or not at all, and CSV that a spreadsheet will not run."""

import csv
import hashlib
import math
import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from costbench.errors import InputError

# How a formula starts. Signed numbers, and labels such as "+" and "--", are harmless.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![+-]*$|[\d.]+(e[+-]?\d+)?$)")


@contextmanager
def atomic(path: Path | str) -> Iterator[Path]:
    """An atomic write: yields a unique name to write to, which replaces `path` if the block succeeds."""
    if Path(path).exists() and not Path(path).is_file():  # A pipe or a device must not be replaced.
        yield Path(path)
        return
    path = Path(path).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".partial-{secrets.token_hex(6)}-{path.name}")
    try:
        yield draft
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


def write_text(path: Path | str, text: str) -> None:
    """Write a UTF-8 text file atomically."""
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8")


def sha256(path: Path | str) -> str:
    """A file's SHA-256 checksum, in hexadecimal."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def as_cell(value: object, guard: bool = True) -> str:
    """A value as a CSV cell: a float has 12 significant digits, and NaN is empty.

    With `guard`, text that a spreadsheet would take for a formula gets a leading apostrophe.
    """
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.12g}"
    text = str(value)
    return "'" + text if guard and _FORMULA.match(text) else text


def from_cell(text: str) -> str:
    """A cell's text without the apostrophe that `as_cell` may have added."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


def write_rows(file: TextIO, rows: Iterable[Sequence[object]], guard: bool = True) -> None:
    """Write rows to an open CSV file, each value as `as_cell` gives it."""
    writer = csv.writer(file, lineterminator="\n")
    for row in rows:
        writer.writerow([as_cell(value, guard) for value in row])


@contextmanager
def csv_file(path: Path | str, header: Sequence[str], guard: bool = True) -> Iterator[TextIO]:
    """An open CSV file with its header written, which appears at `path` if the block succeeds."""
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        write_rows(file, [header], guard)
        yield file


def write_csv(path: Path | str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a whole CSV file atomically."""
    with csv_file(path, header) as file:
        write_rows(file, rows)
