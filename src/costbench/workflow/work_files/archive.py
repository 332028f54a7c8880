"""A job's one output file: a zip of arrays, parts of result tables, and notes."""

import io
import json
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from costbench.common.files import atomic, csv_file, write_rows
from costbench.study.results.tables import COLUMNS, Row, in_column_order

_NOTES = "notes.json"


@dataclass(frozen=True)
class ArchiveWriter:
    """Adds members to an open archive."""

    archive: zipfile.ZipFile
    shared: Row  # columns that every row of its tables gets

    def array(self, name: str, array: np.ndarray) -> None:
        """Add an array, which `numpy.load` reads."""
        with self.archive.open(f"{name}.npy", "w", force_zip64=True) as member:
            np.lib.format.write_array(member, array, allow_pickle=False)

    def table(self, name: str, rows: Iterable[Row]) -> None:
        """Add a part of a result table, which `join_parts` reads."""
        member = self.archive.open(f"{name}.csv", "w", force_zip64=True)
        with io.TextIOWrapper(member, "utf-8", newline="") as file:
            write_rows(file, in_column_order(name, ({**self.shared, **row} for row in rows)))

    def notes(self, notes: object) -> None:
        """Add the archive's notes, which `read_notes` reads. What JSON cannot hold becomes text."""
        self.archive.writestr(_NOTES, json.dumps(notes, default=str))


@contextmanager
def archive_writer(path: Path, **shared: object) -> Iterator[ArchiveWriter]:
    """An archive that appears at `path` if the block succeeds."""
    with atomic(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        yield ArchiveWriter(archive, shared)


def read_notes(path: Path) -> Any:
    """The notes of an archive."""
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read(_NOTES))


def join_parts(archives: Iterable[Path], name: str, folder: Path) -> None:
    """Write a result table: its header, and then its part from each archive that has one."""
    with csv_file(folder / f"{name}.csv", COLUMNS[name]) as table:
        for path in archives:
            with zipfile.ZipFile(path) as archive:
                if (part := zipfile.Path(archive, f"{name}.csv")).exists():
                    shutil.copyfileobj(part.open(encoding="utf-8", newline=""), table)
