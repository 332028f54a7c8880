"""CSV, TSV and xlsx tables, as people save them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from costbench.data.records import TOP_ROWS, Record, read_records
from costbench.data.sheet import Sheet, build_sheet
from costbench.data.text import lines_of, read_text
from costbench.errors import InputError
from costbench.names import loose


def read_table(path: Path, expected: Sequence[str]) -> Sheet:
    """Read a table whose header holds the `expected` names. Rows above the header are skipped."""
    wanted = {loose(name) for name in expected}
    records, separator = read_records(path, lambda cell: loose(cell) in wanted)
    top = list(islice(records, TOP_ROWS))
    if not top:
        raise InputError(f"{path}: the file is empty.")
    unit = "line" if separator else "row"
    position = _header_position(top, wanted)
    header_line, header = top[position]
    above = top[:position]
    below = top[position + 1 :]
    for line, cells in above:
        if _looks_like_data(cells, header):
            raise InputError(
                f"{path}, {unit} {line}: data above the header, which is on {unit} {header_line}."
            )

    body: Iterator[Record] = chain(below, records)
    if separator:
        first_width = len(below[0][1]) if below else 0
        body = _without_trailing_separators(body, header, first_width)
    else:  # A workbook stores no empty cells at a row's end.
        width = max(len(cells) for _, cells in top)
        header = _resized(header, width)
        body = ((line, _resized(cells, width)) for line, cells in body)
    sheet = build_sheet(path, header, body, unit)
    _refuse_totals(sheet)
    skipped = (f"Took {unit} {header_line} as the header, and skipped the text above it.",) if above else ()
    return replace(sheet, separator=separator, warnings=skipped)


def read_headerless(path: Path, header: Sequence[str]) -> Sheet:
    """Read a UCI file: commas or spaces between values, and the column names given elsewhere."""
    text = read_text(path)
    separator = "," if "," in text else None
    numbered = enumerate(lines_of(text), start=1)
    records = ((number, line.split(separator)) for number, line in numbered if line.strip())
    return build_sheet(path, header, records)


def _count_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _looks_like_data(cells: list[str], header: list[str]) -> bool:
    """Whether a row is as full as the header and holds a number, unlike a title or a note."""
    has_number = any(re.fullmatch(r"[-\d.,]+", cell) for cell in cells)
    return has_number and _count_filled(cells) >= _count_filled(header) > 2


def _header_position(top: list[Record], wanted: set[str]) -> int:
    """The first row with the expected names that reaches as far right as any such row.

    A line of export details can hold the target's name, but is shorter. So can a row of data, but later.
    """
    scores = [(len(wanted.intersection(map(loose, cells))), _extent(cells)) for _, cells in top]
    best = max(scores)
    names_found, _ = best
    if names_found:
        return scores.index(best)
    # No row has an expected name, so take the first that is more than half as full as the fullest.
    filled = [_count_filled(cells) for _, cells in top]
    return next(i for i, count in enumerate(filled) if count > max(filled) / 2)


def _extent(cells: list[str]) -> int:
    """A row's width up to its last filled cell."""
    return max(i for i, cell in enumerate(cells, start=1) if cell.strip())


def _resized(cells: list[str], width: int) -> list[str]:
    """A row padded or cut to `width`. One that would lose a value is left, to be reported as ragged."""
    if _count_filled(cells[width:]):
        return cells
    return cells[:width] + [""] * (width - len(cells))


def _without_trailing_separators(
    body: Iterator[Record], header: list[str], first_width: int
) -> Iterator[Record]:
    """Allow the header alone, or all the rows alone, to end in separators."""
    named_width = _extent(header)
    for line, cells in body:
        needs_resizing = len(cells) != len(header) and len(cells) == first_width >= named_width
        yield line, _resized(cells, len(header)) if needs_resizing else cells


def _refuse_totals(sheet: Sheet) -> None:
    """Refuse a last row labelled "Total", which would otherwise be learned from like any other."""
    for name, cells in list(sheet.cells.items())[:2]:
        last = cells[-1]
        if re.fullmatch(r"(grand )?(totals?|sum):?", last.lower()) and (cells == last).sum() == 1:
            raise InputError(f"{sheet.place(name, -1)}: {last!r} looks like a row of totals. Remove it.")
