"""CSV, TSV and xlsx tables, as people and programs save them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from costbench.data.limits import MAX_COLUMNS, check_limit
from costbench.data.readers.body import build_sheet, no_rows
from costbench.data.readers.grid import DelimitedText, Grid, StoredRows
from costbench.data.readers.layout import find_header, usual_width
from costbench.data.readers.records import IsHeading, Record, read_delimited
from costbench.data.readers.workbook import is_workbook, workbook_records
from costbench.data.sheet import Sheet
from costbench.errors import InputError
from costbench.names import IDENTIFIER_NAME, canonical, loose


def read_table(path: Path, expected: Sequence[str], header: Sequence[str] = ()) -> Sheet:
    """Read a table whose header holds the `expected` names, or one without a header, to be named `header`."""
    wanted = {loose(name) for name in expected}

    @cache
    def is_heading(cell: str) -> bool:
        return loose(cell) in wanted

    rows: DelimitedText | StoredRows
    if is_workbook(path):
        rows = StoredRows(path, workbook_records(path, is_heading))
    else:
        rows = DelimitedText(path, *read_delimited(path, is_heading, len(header) or None))
    top, separator = rows.top, rows.separator
    if not top:
        raise InputError(f"{path}: the file is empty.")

    unit = "line" if separator else "row"
    names, n_above, warnings = _names(path, unit, top, is_heading, header)
    if n_above == len(top):
        raise no_rows(path)
    first_line, _ = top[n_above]
    width = usual_width(names, top[n_above:])
    check_limit(path, width, MAX_COLUMNS, "columns")
    grid = rows.grid(first_line, width)
    if not header and _has_row_names(names, grid, separator, rows.starts_with_quote(first_line)):
        names = ["", *names]
    sheet = build_sheet(path, names, grid, unit)
    skipped = range(top[n_above - 1][0] + 1 if n_above else first_line, first_line) if width == 1 else ()
    return replace(
        sheet.without(["?"]) if rows.may_contain("?") else sheet,
        separator=separator,
        header=tuple(header),
        empty_lines=[*skipped, *sheet.empty_lines],
        warnings=(*warnings, *sheet.warnings),
    )


def _names(
    path: Path, unit: str, top: list[Record], is_heading: IsHeading, header: Sequence[str]
) -> tuple[list[str], int, list[str]]:
    """The columns' names, the number of records above the data, and any warning."""
    if header:
        has_them = list(map(loose, top[0][1])) == list(map(loose, header))
        return list(header), int(has_them), []
    position = find_header(path, unit, top, is_heading)
    line, cells = top[position]
    warnings = [f"Took {unit} {line} as the header, and skipped the text above it."] if position else []
    return [canonical(cell) for cell in cells], position + 1, warnings


def _has_row_names(names: list[str], grid: Grid, separator: str, is_quoted: bool) -> bool:
    """Whether each row starts with a name of its own that the header has no cell for, as R writes it.

    Rows are also one cell too wide if they end in a separator, or if a decimal comma has split a number.
    """
    if len(grid.columns) != len(names) + 1 or not names[-1]:
        return False
    first = grid.columns[0].to_list()
    first = [text for text in first if text]
    if len(set(first)) < len(first):
        return False
    counts_rows = first == [str(i + 1) for i in range(len(first))] and not IDENTIFIER_NAME.fullmatch(names[0])
    if not grid.columns[-1].is_filled().any():
        return is_quoted and counts_rows
    return is_quoted or counts_rows or separator != ","
