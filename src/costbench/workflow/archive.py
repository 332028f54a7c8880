"""A job's one output file: a zip of arrays or of table rows, written as they come."""

import io
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from costbench.files import atomic, csv_file, write_rows
from costbench.study.tables import COLUMNS, Row, in_column_order


@contextmanager
def array_writer(path: Path) -> Iterator[Callable[[str, np.ndarray], None]]:
    """Yields a function that adds a named array. `numpy.load` reads the file."""
    with atomic(path) as draft, zipfile.ZipFile(draft, "w") as archive:

        def write(name: str, array: np.ndarray) -> None:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)

        yield write


@contextmanager
def table_writer(path: Path, **shared: object) -> Iterator[Callable[[str, Iterable[Row]], None]]:
    """Yields a function that adds a part of a result table. Every row gets the `shared` columns."""
    with atomic(path) as draft, zipfile.ZipFile(draft, "w") as archive:

        def write(name: str, rows: Iterable[Row]) -> None:
            member = archive.open(f"{name}.csv", "w", force_zip64=True)
            with io.TextIOWrapper(member, "utf-8", newline="") as file:
                write_rows(file, in_column_order(name, ({**shared, **row} for row in rows)))

        yield write


def join_parts(archives: Iterable[Path], name: str, folder: Path) -> None:
    """Write a result table: its header, and then its part from each archive that has one."""
    with csv_file(folder / f"{name}.csv", COLUMNS[name]) as table:
        for path in archives:
            with zipfile.ZipFile(path) as archive:
                if (part := zipfile.Path(archive, f"{name}.csv")).exists():
                    shutil.copyfileobj(part.open(encoding="utf-8"), table)
