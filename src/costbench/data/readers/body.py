"""The rows below a header: which are data, and which are empty, ragged or a footer."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from costbench.data.blocks import mapped
from costbench.data.readers.grid import Grid
from costbench.data.readers.layout import count_footer_rows
from costbench.data.readers.records import TOP_ROWS, Record
from costbench.data.sheet import OLD_INDEX, UNNAMED_INDEX, Sheet, checked_names
from costbench.errors import InputError, counted

_NO_FOOTER = 2**62  # a line after all others


def build_sheets(source: object, header: Sequence[str], grids: Sequence[Grid], unit: str) -> Sequence[Sheet]:
    """Put a table's grids under its header, without its empty rows and its footer. A ragged row is refused.

    There is a sheet for each grid, and one may be left without rows.
    """
    ragged = list(islice((record for grid in grids for record in grid.ragged), TOP_ROWS + 1))
    footer_line = _footer_line(grids, ragged)
    widths = [(line, len(cells)) for line, cells in ragged if line < footer_line]
    n_rows = 0
    width = len(grids[0].columns)
    n_filled = {position: 0 for position, name in enumerate(header[:width]) if not name.strip()}
    for grid in grids:
        is_data = _has_value(grid) & (grid.lines < footer_line)
        n_rows += int(is_data.sum())
        for position in n_filled:
            n_filled[position] += int((grid.columns[position].is_filled() & is_data).sum())
        for surplus in grid.columns[len(header) :]:
            widths += [(line, width) for line in grid.lines[surplus.is_filled() & is_data][:1]]
    for line, n_fields in sorted(widths)[:1]:
        raise ragged_row(f"{source}, {unit} {line}", n_fields, len(header))
    if not n_rows:
        raise no_rows(source)

    shares_filled = {position: count / n_rows for position, count in n_filled.items()}
    positions, ignored = _named(source, header, width, shares_filled)
    footer = f"Skipped the text from {unit} {footer_line} on as a footer."
    warnings = (footer,) if footer_line < _NO_FOOTER else ()

    def sheet_of(grid: Grid) -> Sheet:
        has_value = _has_value(grid)
        rows = np.flatnonzero(has_value & (grid.lines < footer_line))
        lines = grid.lines[rows]
        columns = [cells if len(rows) == len(cells) else cells.take(rows) for cells in grid.columns]
        if unit == "row":  # A workbook does not store its empty rows.
            empty = np.setdiff1d(np.arange(lines[0], lines[-1]), lines)
        else:
            empty = grid.lines[~has_value & (grid.lines < footer_line - 1)]
        cells = {name: columns[position] for name, position in positions.items()}
        return Sheet(
            str(source), cells, lines, unit, ignored=ignored, empty_lines=empty.tolist(), warnings=warnings
        )

    return mapped(sheet_of, grids)


def ragged_row(place: str, n_fields: int, n_columns: int) -> InputError:
    return InputError(
        f"{place}: a ragged row, with {counted(n_fields, 'field')} where the header has {n_columns}. "
        "Look for a missing cell, or a separator inside a value."
    )


def no_rows(source: object) -> InputError:
    return InputError(f"{source}: the table is empty: there are no rows below the header.")


def _has_value(grid: Grid) -> np.ndarray:
    has_value = np.zeros(len(grid.lines), bool)
    for cells in grid.columns:
        if not has_value.all():
            has_value |= cells.is_filled()
    return has_value


def _footer_line(grids: Sequence[Grid], ragged: list[Record]) -> int:
    if len(ragged) > TOP_ROWS:
        return _NO_FOOTER
    last: list[Record] = []
    for grid in reversed(grids):
        rows = np.flatnonzero(_has_value(grid))[len(last) - TOP_ROWS - 1 :]
        transposed = zip(*(cells.take(rows).to_list() for cells in grid.columns), strict=True)
        last += zip(grid.lines[rows].tolist(), map(list, transposed), strict=True)
        if len(last) > TOP_ROWS:
            break
    last = sorted([*last, *ragged])
    n_notes = count_footer_rows(last, len(grid.columns))
    return last[-n_notes][0] if n_notes else _NO_FOOTER


def _named(
    source: object, header: Sequence[str], width: int, shares_filled: dict[int, float]
) -> tuple[dict[str, int], dict[str, str]]:
    """The columns' positions by name, and for each that is no predictor, why.

    `shares_filled` has the columns without a name, by position.
    """
    named: dict[str, int] = {}
    ignored: dict[str, str] = {}
    for position, name in enumerate(checked_names(source, header)[:width]):
        is_unnamed = position in shares_filled
        if is_unnamed and not shares_filled[position]:  # left by a margin, or by a trailing separator
            continue
        if OLD_INDEX.fullmatch(name) or (is_unnamed and len(ignored) == len(named)):
            ignored[name] = UNNAMED_INDEX
        elif is_unnamed and shares_filled[position] < 0.5:
            ignored[name] = "it has no name and few values, like notes beside a table"
        named[name] = position
    return named, ignored
