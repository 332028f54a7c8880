"""Delimited text and workbooks, as people and programs save them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import median_high

import numpy as np

from costbench.common.errors import InputError
from costbench.common.names import IDENTIFIER_NAME, canonical, name_key
from costbench.common.size_limits import MAX_CELLS, MAX_COLUMNS, check_limit
from costbench.readers.blocks import lazy_map
from costbench.readers.cells import Cells
from costbench.readers.delimited import DelimitedText
from costbench.readers.joined import stack
from costbench.readers.layout import Grid, build_sheets, find_header, grid_of, no_rows, usual_width
from costbench.readers.records import TOP_ROWS, IsHeading, Record
from costbench.readers.sheet import Sheet
from costbench.readers.sheet_choice import UNCHOSEN, SheetChoice, table_sheets, under_header_of
from costbench.readers.workbook import Workbook, is_workbook
from costbench.readers.workbook_times import with_times


class _WorkbookRows:
    """A workbook's rows, with the interface of `delimited.DelimitedText`."""

    separator = ""

    def __init__(self, path: str, records: list[Record]) -> None:
        width = max((len(cells) for _, cells in records), default=0)
        check_limit(path, len(records) * width, MAX_CELLS, "cells")
        self._path = path
        self._records = [(number, cells + [""] * (width - len(cells))) for number, cells in records]
        self.top = self._records[:TOP_ROWS]

    def starts_with_quote(self, line: int) -> bool:
        return False

    def may_contain(self, text: str) -> bool:
        return True

    def grids(self, first_line: int, width: int) -> Sequence[Grid]:
        return [grid_of(self._path, (record for record in self._records if record[0] >= first_line), width)]


def read_table(
    path: Path,
    expected: Sequence[str],
    header: Sequence[str] = (),
    in_blocks: bool = False,
    choice: SheetChoice = UNCHOSEN,
) -> Sequence[Sheet]:
    """Read a table whose header holds the `expected` names, or one without a header, to be named `header`."""
    is_heading = is_one_of(expected)
    if is_workbook(path):
        return [_read_workbook(path, is_heading, header, choice)]
    rows = DelimitedText(path, is_heading, len(header) or None, in_blocks)
    return _sheets_of(str(path), rows, is_heading, header)


def _read_workbook(path: Path, is_heading: IsHeading, header: Sequence[str], choice: SheetChoice) -> Sheet:
    """The table on one of a workbook's sheets, or on several that the user has named."""
    book = Workbook(path)
    outlines = table_sheets(path, book.sheets, is_heading, len(header) or None, choice)
    table = next((outline for outline in outlines if outline.header), outlines[0])
    parts: dict[str, Sheet] = {}
    for outline in outlines:
        name = outline.sheet.name
        records = book.records(name)
        if not header:
            records = under_header_of(table, outline, records)
        place = book.place(name)
        (parts[name],) = _sheets_of(place, _WorkbookRows(place, records), is_heading, header)
    sheet = stack(str(path), parts) if len(book.sheets) > 1 else parts[name]
    unread = [str(other) for other in book.sheets if other.name not in parts]
    if unread and not choice.names:
        warning = f"Read the sheet {name!r}, and not {', '.join(unread)}. To choose, give {choice.option}."
        sheet = replace(sheet, warnings=(warning, *sheet.warnings))
    return with_times(sheet, book.times)


def _sheets_of(
    path: str, rows: DelimitedText | _WorkbookRows, is_heading: IsHeading, header: Sequence[str]
) -> Sequence[Sheet]:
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
    grids = rows.grids(first_line, width)
    if not header and width == len(names) + 1 and names[-1]:
        is_quoted = rows.starts_with_quote(top[n_above - 1][0]) and rows.starts_with_quote(first_line)
        if _has_row_names(f"{path}, {unit} {first_line}", names, grids, separator, is_quoted):
            names = ["", *names]
            warnings.append("The rows have one cell more than the header: took the first for a row name.")
    warnings += islice((warning for grid in grids for warning in grid.warnings), 1)
    sheets = build_sheets(path, names, grids, unit)
    skipped = range(top[n_above - 1][0] + 1 if n_above else first_line, first_line) if width == 1 else ()
    markers = ["?"] if rows.may_contain("?") else []

    def finish(position: int) -> Sheet:
        sheet = sheets[position]
        return replace(
            sheet.without(markers),
            separator=separator,
            header=tuple(header),
            empty_lines=sheet.empty_lines if position else [*skipped, *sheet.empty_lines],
            warnings=(*warnings, *sheet.warnings),
        )

    return lazy_map(finish, range(len(sheets)))


def separator_without_header(path: Path, names: Sequence[str]) -> str | None:
    """A table's separator if it has a column for each of the names, but no header. Otherwise None."""
    is_heading = is_one_of(names)
    if is_workbook(path):
        tops, separator = [_WorkbookRows(str(path), sheet.top).top for sheet in Workbook(path).sheets], ""
    else:
        rows = DelimitedText(path, is_heading, len(names), in_blocks=True)
        tops, separator = [rows.top], rows.separator
    if any(sum(map(is_heading, cells)) >= len(names) / 2 for top in tops for _, cells in top):
        return None
    widths = [median_high(len(cells) for _, cells in top) for top in tops if top]
    return separator if len(names) in widths else None


def is_one_of(names: Sequence[str]) -> IsHeading:
    """The test for a heading with one of these names."""
    wanted = {name_key(name) for name in names}
    return cache(lambda cell: name_key(cell) in wanted)


def _names(
    path: str, unit: str, top: list[Record], is_heading: IsHeading, header: Sequence[str]
) -> tuple[list[str], int, list[str]]:
    """The columns' names, the number of records above the data, and any warning."""
    if header:
        has_them = list(map(name_key, top[0][1])) == list(map(name_key, header))
        return list(header), int(has_them), []
    position = find_header(path, unit, top, is_heading)
    line, cells = top[position]
    if cells[0] == "#" and all(len(row) == len(cells) - 1 for _, row in top[position + 1 :]):
        cells = cells[1:]  # as numpy's savetxt writes a header
    warnings = [f"Took {unit} {line} as the header, and skipped the text above it."] if position else []
    return [canonical(cell) for cell in cells], position + 1, warnings


def _has_row_names(
    place: str, names: list[str], grids: Sequence[Grid], separator: str, is_quoted: bool
) -> bool:
    """Whether rows that are one cell wider than the header start with names of their own, as R writes them.

    Rows are also too wide if they end in a separator, or if a comma has split a number.
    `is_quoted` says that both the header and the rows start with a quote.
    """
    n_names = 0
    are_numbers = counts_rows = not IDENTIFIER_NAME.fullmatch(names[0])
    for grid in grids:
        first = [text for text in grid.columns[0].to_list() if text]
        are_numbers = are_numbers and all(map(str.isdecimal, first))
        counts_rows = counts_rows and first == [str(n_names + i + 1) for i in range(len(first))]
        n_names += len(first)
    if not counts_rows and _repeats_a_name(grids):
        return False
    if any(grid.columns[-1].is_filled().any() for grid in grids):
        return is_quoted or separator != "," or (counts_rows and n_names > 1)
    if is_quoted and counts_rows:
        return True
    if counts_rows or (is_quoted and are_numbers):
        raise InputError(
            f"{place}: the rows have one cell more than the header. They may start with a row number, or "
            "end in a separator. Add a name at the start of the header, or a separator at its end."
        )
    return False


def _repeats_a_name(grids: Sequence[Grid]) -> bool:
    first = Cells.stacked([grid.columns[0] for grid in grids])
    filled = first.take(np.flatnonzero(first.is_filled()))
    return len(filled.distinct.texts) < len(filled)
