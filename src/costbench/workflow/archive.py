"""A job's one output file: a zip of arrays or of table rows, written as they come."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from costbench.files import atomic, write_rows


@contextmanager
def array_writer(path: Path) -> Iterator[Callable[[str, np.ndarray], None]]:
    with atomic(path) as draft, zipfile.ZipFile(draft, "w") as archive:

        def write(name: str, array: np.ndarray) -> None:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)

        yield write


@contextmanager
def table_writer(path: Path) -> Iterator[Callable[[str, Iterable[Sequence[object]]], None]]:
    """The rows have no header, since `aggregate` joins each table's parts."""
    with atomic(path) as draft, zipfile.ZipFile(draft, "w") as archive:

        def write(name: str, rows: Iterable[Sequence[object]]) -> None:
            with io.TextIOWrapper(
                archive.open(f"{name}.csv", "w", force_zip64=True), "utf-8", newline=""
            ) as file:
                write_rows(file, rows)

        yield write
