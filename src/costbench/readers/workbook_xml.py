"""What only a workbook's XML shows, since calamine gives no sign of it.

calamine gives an empty cell for a formula that was never computed, and 23:30 for -0:30 in the format `h:mm`.
An .xls file has no XML, and goes unchecked.
"""

import posixpath
import re
from collections.abc import Iterator
from datetime import time, timedelta
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from costbench.common.errors import InputError
from costbench.readers.calendars import DAY

_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_NOT_COMPUTED = (
    "a formula without a computed result. "
    "Open the workbook in a spreadsheet program, let it recalculate, and save it again."
)


class XlsxSheet:
    """The XML of one sheet of an .xlsx or .xlsm file. Parsing it is slow, and most sheets need none."""

    def __init__(self, archive: ZipFile, name: str) -> None:
        self._book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        self._content = archive.read(_xlsx_member(archive, self._book, name))

    def check_formulas(self, place: str) -> None:
        """Refuse a formula that was never computed."""
        if not re.search(rb"[<:]f[ >/]", self._content):
            return
        # A program that writes formulas but cannot compute them stores 0, and asks the next one to.
        awaits_computing = any(part.get("fullCalcOnLoad") in ("1", "true") for part in self._book)
        for cell in self._numeric_cells("{*}c[{*}f]"):
            result = cell.findtext("{*}v")
            if not result or (awaits_computing and float(result) == 0):
                raise InputError(f"{place}, cell {cell.get('r', '')}: {_NOT_COMPUTED}")

    def restore_negative_times(self, rows: list[list[Any]]) -> None:
        """Put durations in place of those of calamine's times of day that are below zero."""
        if b"v>-" not in self._content or not any(time in map(type, row) for row in rows):
            return
        from openpyxl.utils import coordinate_to_tuple  # It is slow to import, and seldom needed.

        for cell in self._numeric_cells("{*}c[@r]"):
            days = float(cell.findtext("{*}v") or 0)
            if days < 0:
                row, column = coordinate_to_tuple(cell.attrib["r"])  # from 1
                if isinstance(rows[row - 1][column - 1], time):
                    rows[row - 1][column - 1] = timedelta(milliseconds=round(days * DAY * 1000))

    def _numeric_cells(self, path: str) -> Iterator[ElementTree.Element]:
        for _, element in ElementTree.iterparse(BytesIO(self._content)):
            if element.tag.endswith("}row"):
                yield from (cell for cell in element.iterfind(path) if cell.get("t", "n") == "n")
                element.clear()


def _xlsx_member(archive: ZipFile, book: ElementTree.Element, name: str) -> str:
    """The file within an .xlsx archive that holds a sheet."""
    (entry,) = (entry for entry in book.iterfind("{*}sheets/*") if entry.get("name") == name)
    (relation,) = (value for key, value in entry.items() if key.endswith("}id"))
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    (target,) = (link.attrib["Target"] for link in relations if link.get("Id") == relation)
    return posixpath.join("/xl", target).lstrip("/")


def check_ods(path: Path, archive: ZipFile, name: str) -> None:
    """Refuse a sheet with a formula that was never computed, or with cells that are merged downwards."""
    tables = ElementTree.fromstring(archive.read("content.xml")).iter(f"{_ODS_TABLE}table")
    (table,) = (table for table in tables if table.get(f"{_ODS_TABLE}name") == name)
    for cell in table.iter(f"{_ODS_TABLE}table-cell"):
        has_result = _ODS_VALUE_TYPE in cell.attrib or len(cell) > 0  # Empty text has only its paragraph.
        if cell.get(f"{_ODS_TABLE}formula") and not has_result:
            raise InputError(f"{path}, sheet {name!r}: {_NOT_COMPUTED}")
        if cell.get(f"{_ODS_TABLE}number-rows-spanned", "1") != "1":
            raise InputError(f"{path}, sheet {name!r}: cells are merged downwards. Save it as .xlsx.")
