"""The numbered, non-empty rows of a workbook: .xlsx, .xlsm, .xls or .ods.

calamine reads the cells. It gives an empty cell for an error such as #N/A, which is a missing value anyway.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

from costbench.common.errors import InputError
from costbench.common.size_limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, check_limit
from costbench.readers.numbers import LARGEST_EXACT, StoredNumber
from costbench.readers.records import TOP_ROWS, IsHeading, Record, filled_width
from costbench.readers.sheet_choice import Worksheet, only_sheet
from costbench.readers.stored_times import time_text
from costbench.readers.text import check_file, format_suffix
from costbench.readers.workbook_times import Time, as_time
from costbench.readers.workbook_xml import XlsxSheet, check_ods

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_NOT_READ = (".xlsb", ".numbers")
WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods", *_NOT_READ)


def is_workbook(path: Path) -> bool:
    """By the file's ending. The kinds that we cannot read are refused."""
    if format_suffix(path) in _NOT_READ:
        raise InputError(f"{path}: this kind of workbook is not supported. Save it as .xlsx or CSV.")
    return format_suffix(path) in WORKBOOK_ENDINGS


def workbook_records(path: Path, is_heading: IsHeading) -> list[Record]:
    """The rows of the one sheet that has the header."""
    book = Workbook(path)
    return book.records(only_sheet(path, book.sheets, is_heading).name)


class Workbook:
    """A workbook's sheets of cells. Those without any, such as a chart's, are left out."""

    def __init__(self, path: Path) -> None:
        from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

        check_file(path)
        self._path = path
        self._suffix = path.suffix.lower()
        self._contents: dict[str, CalamineSheet] = {}
        self._n_cells = 0  # that have been read
        self.sheets: list[Worksheet] = []
        self.times: dict[str, Time] = {}  # the dates, times and durations that have been read, by their text
        with _damage_refused(path):
            if self._suffix != ".xls":  # a binary format, and no archive of XML
                with ZipFile(path) as archive:
                    n_bytes = sum(entry.file_size for entry in archive.infolist())
                check_limit(path, n_bytes, MAX_BYTES, "bytes")
            with load_workbook(path) as book:
                for entry in book.sheets_metadata:
                    if entry.typ == SheetTypeEnum.WorkSheet:
                        self._add(
                            book.get_sheet_by_name(entry.name), entry.visible != SheetVisibleEnum.Visible
                        )
            if not self.sheets:
                raise InputError(f"{path}: the file is empty.")

    def place(self, name: str) -> str:
        """A sheet, as the start of a message."""
        return f"{self._path}, sheet {name!r}" if len(self.sheets) > 1 else str(self._path)

    def records(self, name: str) -> list[Record]:
        """A sheet's rows, each up to its last filled cell."""
        sheet = self._contents[name]
        last_row, last_column = sheet.end or (0, 0)
        self._n_cells += (last_row + 1) * (last_column + 1)
        check_limit(self._path, last_column + 1, MAX_COLUMNS, "columns")
        check_limit(self._path, self._n_cells, MAX_CELLS, "cells")
        with _damage_refused(self._path):
            rows = [list(map(self._as_cell, row)) for row in self._values(name)]
            # Of cells that are merged downwards, only the first holds the value.
            for (first, column), (last, _) in sheet.merged_cell_ranges or []:
                for row in rows[first + 1 : last + 1]:
                    if column <= last_column and any(row):
                        row[column] = rows[first][column]
        return list(_numbered(rows))

    def _add(self, sheet: "CalamineSheet", is_hidden: bool) -> None:
        self._contents[sheet.name] = sheet
        if not sheet.start:
            return
        margin = [""] * sheet.start[1]  # iter_rows leaves it out.
        rows = (
            margin + list(map(self._as_cell, row)) if row.count("") < len(row) else []
            for row in sheet.iter_rows()
        )
        if top := list(islice(_numbered(rows), TOP_ROWS)):
            self.sheets.append(Worksheet(sheet.name, is_hidden, sheet.height, top))

    def _as_cell(self, value: Any) -> str:
        if type(value) in (int, float):
            is_whole = float(value).is_integer() and abs(value) <= LARGEST_EXACT
            return StoredNumber(int(value) if is_whole else value)
        time = as_time(value, self._suffix == ".ods")
        if time is None:
            return str(value)
        text = time_text(time)
        self.times[text] = time
        return text

    def _values(self, name: str) -> list[list[Any]]:
        """calamine's values, checked against the XML."""
        rows = self._contents[name].to_python(skip_empty_area=False)
        if self._suffix == ".xls":
            return rows
        with ZipFile(self._path) as archive:
            if self._suffix == ".ods":
                check_ods(self._path, archive, name)
            else:
                xml = XlsxSheet(archive, name)
                xml.check_formulas(self.place(name))
                xml.restore_negative_times(rows)
        return rows


@contextmanager
def _damage_refused(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # Damage can make calamine's Rust panic, which is no Exception.
        raise InputError(f"{path}: not a readable workbook ({error}).") from error


def _numbered(rows: Iterable[list[str]]) -> Iterator[Record]:
    for number, cells in enumerate(rows, start=1):
        if width := filled_width(cells):
            yield number, cells[:width]
