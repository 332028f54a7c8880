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
    at = _header_position(top, wanted)
    header = top[at][1]
    for line, cells in top[:at]:
        if _filled(cells) >= _filled(header) > 2 and any(re.fullmatch(r"[-\d.,]+", cell) for cell in cells):
            raise InputError(
                f"{path}, {unit} {line}: data above the header, which is on {unit} {top[at][0]}."
            )

    body: Iterator[Record] = chain(top[at + 1 :], records)
    if separator:
        first_width = len(top[at + 1][1]) if at + 1 < len(top) else 0
        body = _without_trailing_separators(body, header, first_width)
    else:  # A workbook stores no empty cells at a row's end.
        header = header + [""] * (max(len(cells) for _, cells in top) - len(header))
        body = ((line, _resized(cells, len(header))) for line, cells in body)
    sheet = build_sheet(path, header, body, unit)
    _refuse_totals(sheet)
    skipped = (f"Took {unit} {top[at][0]} as the header, and skipped the text above it.",) if at else ()
    return replace(sheet, separator=separator, warnings=skipped)


def read_headerless(path: Path, header: Sequence[str]) -> Sheet:
    """A UCI file: commas or spaces between values, and the column names given elsewhere."""
    text = read_text(path)
    separator = "," if "," in text else None
    numbered = enumerate(lines_of(text), start=1)
    return build_sheet(path, header, ((n, line.split(separator)) for n, line in numbered if line.strip()))


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _header_position(top: list[Record], wanted: set[str]) -> int:
    """The first row with the expected names that reaches as far right as any such row.

    A line of export details can hold the target's name, but is shorter. So can a row of data, but later.
    """
    scores = [(len(wanted.intersection(map(loose, cells))), _extent(cells)) for _, cells in top]
    if max(scores)[0]:
        return scores.index(max(scores))
    return next(i for i, (_, cells) in enumerate(top) if _filled(cells) > max(_filled(c) for _, c in top) / 2)


def _extent(cells: list[str]) -> int:
    return max(i for i, cell in enumerate(cells, start=1) if cell.strip())


def _resized(cells: list[str], width: int) -> list[str]:
    return cells if _filled(cells[width:]) else cells[:width] + [""] * (width - len(cells))


def _without_trailing_separators(
    body: Iterator[Record], header: list[str], first_width: int
) -> Iterator[Record]:
    """Allow the header alone, or all the rows alone, to end in separators."""
    named = _extent(header)
    for line, cells in body:
        excused = len(cells) != len(header) and len(cells) == first_width >= named
        yield line, _resized(cells, len(header)) if excused else cells


def _refuse_totals(sheet: Sheet) -> None:
    for name, cells in list(sheet.cells.items())[:2]:
        if re.fullmatch(r"(grand )?(totals?|sum):?", cells[-1].lower()) and (cells == cells[-1]).sum() == 1:
            raise InputError(f"{sheet.place(name, -1)}: {cells[-1]!r} looks like a row of totals. Remove it.")
