"""Writing files whole or not at all, and CSV that a spreadsheet will not run."""

import csv
import hashlib
import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

_FORMULA = re.compile(r"[=@\t\r]|[+-](?![+-]*$|[\d.]+(e[+-]?\d+)?$)")


@contextmanager
def atomic(path: Path | str) -> Iterator[Path]:
    """Yields a unique name to write to, which replaces `path` only if the block succeeds."""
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


def write_text(path: Path | str, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8")


def sha256(path: Path | str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def as_cell(value: object, guard: bool = True) -> str:
    """A CSV cell. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    if isinstance(value, float):
        return "" if value != value else f"{value:.12g}"
    text = str(value)
    return "'" + text if guard and _FORMULA.match(text) else text


def from_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


def write_rows(file: TextIO, rows: Iterable[Sequence[object]], guard: bool = True) -> None:
    csv.writer(file, lineterminator="\n").writerows([as_cell(value, guard) for value in row] for row in rows)


@contextmanager
def csv_file(path: Path | str, header: Sequence[str], guard: bool = True) -> Iterator[TextIO]:
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        write_rows(file, [header], guard)
        yield file


def write_csv(path: Path | str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with csv_file(path, header) as file:
        write_rows(file, rows)
