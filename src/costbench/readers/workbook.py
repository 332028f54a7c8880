"""The numbered, non-empty rows of a workbook: .xlsx, .xlsm, .xls or .ods.

calamine reads the cells. It gives an empty cell for an error such as #N/A, which is a missing value anyway.
It also gives one for a formula that was never computed, so those are looked for in the workbook's XML. An
.xls file has no XML, and goes unchecked.
"""

import posixpath
import re
from collections.abc import Iterator
from datetime import date, datetime, time
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree
from zipfile import ZipFile

from costbench.common.errors import InputError, listing
from costbench.common.size_limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, check_limit
from costbench.readers.numbers import LARGEST_EXACT, StoredNumber
from costbench.readers.records import TOP_ROWS, IsHeading, Record, filled_width
from costbench.readers.text import check_file, format_suffix

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_NOT_COMPUTED = (
    "a formula without a computed result. "
    "Open the workbook in a spreadsheet program, let it recalculate, and save it again."
)


def is_workbook(path: Path) -> bool:
    """By the file's ending. The kinds that we cannot read are refused."""
    if format_suffix(path) in (".xlsb", ".numbers"):
        raise InputError(f"{path}: this kind of workbook is not supported. Save it as .xlsx or CSV.")
    return format_suffix(path) in (".xlsx", ".xlsm", ".xls", ".ods")


def workbook_records(path: Path, is_heading: IsHeading) -> list[Record]:
    """The rows of the sheet that has the header, each up to its last filled cell."""
    check_file(path)
    try:
        return list(_records(path, _checked_sheet(path, is_heading)))
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # Damage can make calamine's Rust panic, which is no Exception.
        raise InputError(f"{path}: not a readable workbook ({error}).") from error


def _checked_sheet(path: Path, is_heading: IsHeading) -> "CalamineSheet":
    if path.suffix.lower() == ".xls":  # a binary format, without XML to check
        return _choose_sheet(path, is_heading)
    with ZipFile(path) as archive:
        check_limit(path, sum(entry.file_size for entry in archive.infolist()), MAX_BYTES, "bytes")
        sheet = _choose_sheet(path, is_heading)
        check = _check_ods if path.suffix.lower() == ".ods" else _check_xlsx
        check(path, archive, sheet.name)
    return sheet


def _choose_sheet(path: Path, is_heading: IsHeading) -> "CalamineSheet":
    """The only sheet with a heading among its top rows, or else the only one that is not empty."""
    from python_calamine import SheetTypeEnum, load_workbook

    def has_heading(sheet: "CalamineSheet") -> bool:
        top = islice(filter(any, sheet.iter_rows()), TOP_ROWS)
        return any(is_heading(_as_cell(value)) for row in top for value in row)

    with load_workbook(path) as book:
        names = [entry.name for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
        filled = [sheet for sheet in map(book.get_sheet_by_name, names) if sheet.end]
    if not filled:
        raise InputError(f"{path}: the file is empty.")
    candidates = list(filter(has_heading, filled)) or filled
    if len(candidates) > 1:
        raise InputError(
            f"{path}: the table could be on any of the sheets {listing(own.name for own in candidates)}. "
            "Save the one you mean as a file of its own."
        )
    return candidates[0]


def _records(path: Path, sheet: "CalamineSheet") -> Iterator[Record]:
    last_row, last_column = sheet.end or (0, 0)
    check_limit(path, last_column + 1, MAX_COLUMNS, "columns")
    check_limit(path, (last_row + 1) * (last_column + 1), MAX_CELLS, "cells")
    rows = [list(map(_as_cell, row)) for row in sheet.to_python(skip_empty_area=False)]
    # Of cells that are merged downwards, only the first holds the value.
    for (first, column), (last, _) in sheet.merged_cell_ranges or []:
        for row in rows[first + 1 : last + 1]:
            if column <= last_column and any(row):
                row[column] = rows[first][column]
    for number, cells in enumerate(rows, start=1):
        if width := filled_width(cells):
            yield number, cells[:width]


def _as_cell(value: Any) -> str:
    if type(value) in (int, float):
        is_whole = float(value).is_integer() and abs(value) <= LARGEST_EXACT
        return StoredNumber(int(value) if is_whole else value)
    if type(value) is date:  # calamine drops the time from midnight alone, but a column has one spelling.
        return str(datetime.combine(value, time()))
    return str(value)


def _check_xlsx(path: Path, archive: ZipFile, name: str) -> None:
    """Refuse a sheet with a formula that was never computed."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    content = archive.read(_xlsx_member(archive, book, name))
    if not re.search(rb"[<:]f[ >/]", content):  # Most sheets have no formulas, and parsing is slow.
        return
    # A program that writes formulas but cannot compute them stores 0, and asks the next one to.
    awaits_computing = any(part.get("fullCalcOnLoad") in ("1", "true") for part in book)
    for _, element in ElementTree.iterparse(BytesIO(content)):
        if not element.tag.endswith("}row"):
            continue
        for cell in element.iterfind("{*}c[{*}f]"):
            result = cell.findtext("{*}v")
            if cell.get("t", "n") == "n" and (not result or (awaits_computing and float(result) == 0)):
                raise InputError(f"{path}, cell {cell.get('r', '')}: {_NOT_COMPUTED}")
        element.clear()


def _xlsx_member(archive: ZipFile, book: ElementTree.Element, name: str) -> str:
    """The file within an .xlsx archive that holds a sheet."""
    (entry,) = (entry for entry in book.iterfind("{*}sheets/*") if entry.get("name") == name)
    (relation,) = (value for key, value in entry.items() if key.endswith("}id"))
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    (target,) = (link.attrib["Target"] for link in relations if link.get("Id") == relation)
    return posixpath.join("/xl", target).lstrip("/")


def _check_ods(path: Path, archive: ZipFile, name: str) -> None:
    """Refuse a sheet with a formula that was never computed, or with cells that are merged downwards."""
    tables = ElementTree.fromstring(archive.read("content.xml")).iter(f"{_ODS_TABLE}table")
    (table,) = (table for table in tables if table.get(f"{_ODS_TABLE}name") == name)
    for cell in table.iter(f"{_ODS_TABLE}table-cell"):
        has_result = _ODS_VALUE_TYPE in cell.attrib or len(cell) > 0  # Empty text has only its paragraph.
        if cell.get(f"{_ODS_TABLE}formula") and not has_result:
            raise InputError(f"{path}, sheet {name!r}: {_NOT_COMPUTED}")
        if cell.get(f"{_ODS_TABLE}number-rows-spanned", "1") != "1":
            raise InputError(f"{path}, sheet {name!r}: cells are merged downwards. Save it as .xlsx.")
