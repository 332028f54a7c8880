"""The numbered, non-empty rows of an Excel workbook."""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from costbench.common.errors import InputError, listing
from costbench.common.size_limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, check_limit
from costbench.readers.numbers import StoredNumber
from costbench.readers.records import TOP_ROWS, IsHeading, Record
from costbench.readers.text import check_file, format_suffix


def is_workbook(path: Path) -> bool:
    """By the file's ending. The kinds that we cannot read are refused."""
    if format_suffix(path) in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{path}: this kind of workbook is not supported. Save it as .xlsx or CSV.")
    return format_suffix(path) in (".xlsx", ".xlsm")


def workbook_records(path: Path, is_heading: IsHeading) -> list[Record]:
    """The rows of the sheet that has the header, each up to its last filled cell."""
    check_file(path)
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = _Workbook(path, file)
            return list(book.records(book.choose_sheet(is_heading)))
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file.
        raise InputError(f"{path}: not a readable .xlsx workbook ({error}).") from error


class _Workbook:
    """An open workbook. openpyxl gives a cell's formula or its result, but not both from one load."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path = path
        self._file = file
        with zipfile.ZipFile(file) as archive:
            check_limit(path, sum(entry.file_size for entry in archive.infolist()), MAX_BYTES, "bytes")
            settings = [archive.read(name) for name in archive.namelist() if name.endswith("/workbook.xml")]
        # A program that writes formulas but cannot compute them stores 0, and asks the next one to.
        self._awaits_computing = bool(re.search(rb'fullCalcOnLoad="(1|true)"', b"".join(settings)))
        self._formulas = self._load(data_only=False)

    def choose_sheet(self, is_heading: IsHeading) -> str:
        """The only sheet with a heading among its top rows, or else the only one that is not empty."""
        if len(self._formulas.worksheets) == 1:
            return self._formulas.worksheets[0].title
        tops = {
            sheet.title: [
                str(value) for _, values in islice(_filled_rows(sheet), TOP_ROWS) for value in values
            ]
            for sheet in self._formulas.worksheets
        }
        filled = [name for name, top in tops.items() if top]
        if not filled:
            raise InputError(f"{self._path}: the file is empty.")
        candidates = [name for name in filled if any(map(is_heading, tops[name]))] or filled
        if len(candidates) > 1:
            raise InputError(
                f"{self._path}: the table could be on any of the sheets {listing(candidates)}. "
                "Save the one you mean as a file of its own."
            )
        return candidates[0]

    def records(self, name: str) -> Iterator[Record]:
        results = self._result_rows(name)
        merged = _merged_rows(self._formulas[name])
        above: dict[int, tuple[int, Any]] = {}  # by position: a merged cell's last row, and its value
        n_cells = 0
        for number, values in _filled_rows(self._formulas[name]):
            formulas = [position for position, value in enumerate(values) if _is_formula(value)]
            if formulas:
                row = next(row for other, row in results if other == number)
                for position in formulas:
                    values[position] = self._result(row[position])
            above = {position: (last, value) for position, (last, value) in above.items() if last >= number}
            for position, (_, value) in above.items():
                values += [None] * (position + 1 - len(values))
                values[position] = value
            above |= {at: (last, values[at]) for at, last in merged.get(number, []) if at < len(values)}
            n_cells += len(values)
            check_limit(f"{self._path}, row {number}", len(values), MAX_COLUMNS, "columns")
            check_limit(self._path, n_cells, MAX_CELLS, "cells")
            cells = [_as_cell(value) for value in values]
            if any(map(str.strip, cells)):
                yield number, cells

    def _result(self, cell: Any) -> Any:
        is_absent = cell.value is None and cell.data_type == "n"
        if is_absent or (self._awaits_computing and cell.value == 0 and cell.data_type == "n"):
            raise InputError(
                f"{self._path}, cell {cell.coordinate}: a formula without a computed result. "
                "Open the workbook in a spreadsheet program, let it recalculate, and save it again."
            )
        return cell.value

    def _result_rows(self, name: str) -> Iterator[tuple[int, Any]]:
        """Lazy, since most sheets have no formulas."""
        sheet = self._load(data_only=True)[name]
        sheet.reset_dimensions()
        yield from enumerate(sheet.iter_rows(), start=1)

    def _load(self, data_only: bool) -> Any:
        import openpyxl

        return openpyxl.load_workbook(self._file, read_only=True, data_only=data_only, keep_links=False)


def _filled_rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    """Each row up to its last value. One styled cell can make it 16,384 cells long."""
    sheet.reset_dimensions()  # Some programs store a wrong size, which would cut the table short.
    for number, row in enumerate(sheet.iter_rows(values_only=True), start=1):
        n_filled = len(row) - row.count(None)
        if n_filled:
            filled = (position for position, value in enumerate(row) if value is not None)
            last = next(islice(filled, n_filled - 1, None))
            yield number, list(row[: last + 1])


def _merged_rows(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By the row where they start, the position and the last row of cells that are merged downwards.

    Only the first of such cells holds the value. openpyxl tells of them only if it loads every cell at once.
    """
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as source:
        ranges = re.findall(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', source.read())
    merged = defaultdict(list)
    for column, first, _, last in (range_boundaries(text.decode()) for text in ranges):
        merged[first].append((column - 1, last))
    return merged


def _is_formula(value: Any) -> bool:
    return value.startswith("=") if isinstance(value, str) else type(value).__name__.endswith("Formula")


def _as_cell(value: Any) -> str:
    is_exact = type(value) is float or (type(value) is int and abs(value) <= 2**53)
    return StoredNumber(value) if is_exact else "" if value is None else str(value)
