"""The numbered, non-empty rows of a delimited file or a workbook, before any is taken as the header."""

import csv
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from costbench.data.limits import MAX_BYTES, check_limit
from costbench.data.text import check_file, format_suffix, lines_of, read_text
from costbench.errors import InputError, listing

Record = tuple[int, list[str]]  # a row's number in the file, and its cells
TOP_ROWS = 50  # The separator and the header are looked for in this many rows.
WORKBOOKS = (".xlsx", ".xlsm")


def read_records(path: Path, is_header_cell: Callable[[str], bool]) -> tuple[Iterator[Record], str]:
    """A file's records and their separator, which is empty for a workbook.

    `is_header_cell` picks among a workbook's sheets.
    """
    if format_suffix(path) in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: this kind of workbook is not supported. Save it as .xlsx or CSV.")
    if format_suffix(path) in WORKBOOKS:
        return _workbook_records(path, is_header_cell), ""
    text = read_text(path)
    if declared := re.match(r"\"?sep=(.)\"?(?=[\r\n])", text):
        separator = declared[1]  # Excel's way to name it, on a first line of its own.
        return delimited_records(path, text[declared.end() :], separator), separator
    separator = max("\t;,|", key=lambda candidate: _separator_score(path, text, candidate))
    return delimited_records(path, text, separator), separator


def delimited_records(path: Path, text: str, separator: str) -> Iterator[Record]:
    """The records of CSV text with a known separator, each numbered by the line on which it starts."""
    # The strict reader would refuse spaces between a closing quote and the separator.
    after_quote = re.compile(f'" +(?={re.escape(separator)}|\r|$)')
    lines = (after_quote.sub('"', line) if '" ' in line else line for line in lines_of(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: a quote is misplaced or never closed ({error}).") from error


def _separator_score(path: Path, text: str, separator: str) -> tuple[int, bool]:
    """How well a separator fits: chiefly, how many of the top rows it splits to the same width."""
    widths: Counter[int] = Counter()
    with suppress(InputError):  # Quotes look misplaced under the wrong separator.
        for _, cells in islice(delimited_records(path, text, separator), TOP_ROWS):
            widths[len(cells)] += len(cells) > 1
    rows_of_one_width = max(widths.values(), default=0)
    is_default = separator == "," and not widths.total()  # for a file with a single column
    return rows_of_one_width, is_default


def _workbook_records(path: Path, is_header_cell: Callable[[str], bool]) -> Iterator[Record]:
    import openpyxl

    check_file(path)
    try:
        with zipfile.ZipFile(path) as archive:
            check_limit(path, sum(entry.file_size for entry in archive.infolist()), MAX_BYTES, "bytes")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            # openpyxl gives a cell's result or its formula, but not both from one load.
            values = openpyxl.load_workbook(file, read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(file, read_only=True, data_only=False)

            def rows(name: str) -> Iterator[Record]:
                return _sheet_records(path, values[name], formulas[name])

            tops = {sheet.title: list(islice(rows(sheet.title), TOP_ROWS)) for sheet in values.worksheets}
            yield from rows(_choose_worksheet(path, tops, is_header_cell))
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file.
        raise InputError(f"{path}: not a readable .xlsx workbook ({error}).") from error


def _choose_worksheet(
    path: Path, tops: dict[str, list[Record]], is_header_cell: Callable[[str], bool]
) -> str:
    """The only worksheet with a header cell among its top rows, or else the only one that is not empty."""

    def has_header(top: list[Record]) -> bool:
        return any(any(map(is_header_cell, cells)) for _, cells in top)

    filled = [name for name, top in tops.items() if top]
    if not filled:
        raise InputError(f"{path}: the file is empty.")
    candidates = [name for name in filled if has_header(tops[name])] or filled
    if len(candidates) > 1:
        raise InputError(
            f"{path}: the table could be on any of the sheets {listing(candidates)}. "
            "Save the one you mean as a file of its own."
        )
    return candidates[0]


def _sheet_records(path: Path, values: Any, formulas: Any) -> Iterator[Record]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some programs store a wrong size, which would cut the table short.
    pairs = zip(values.iter_rows(), formulas.iter_rows(), strict=True)
    for number, (row, formula_row) in enumerate(pairs, start=1):
        for cell, source in zip(row, formula_row, strict=True):
            if cell.value is None and source.data_type == "f" and cell.data_type == "n":
                raise InputError(
                    f"{path}, cell {source.coordinate}: a formula without a stored result. "
                    "Open the workbook in a spreadsheet program and save it again."
                )
        cells = ["" if cell.value is None else str(cell.value) for cell in row]
        if any(map(str.strip, cells)):
            yield number, cells
