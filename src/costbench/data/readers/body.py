"""The rows below a header: which are data, and which are empty, ragged or a footer."""

from collections.abc import Sequence

import numpy as np

from costbench.data.cells import Cells
from costbench.data.readers.grid import Grid
from costbench.data.readers.layout import count_footer_rows
from costbench.data.readers.records import TOP_ROWS
from costbench.data.sheet import OLD_INDEX, UNNAMED_INDEX, Sheet, checked_names
from costbench.errors import InputError, counted

_NO_FOOTER = 2**62  # a line after all others


def build_sheet(source: object, header: Sequence[str], grid: Grid, unit: str) -> Sheet:
    """Put a grid under its header, without its empty rows and its footer. A ragged row is refused."""
    has_value = _has_value(grid)
    footer_line = _footer_line(grid, np.flatnonzero(has_value))
    rows = np.flatnonzero(has_value & (grid.lines < footer_line))
    columns = [cells if len(rows) == len(cells) else cells.take(rows) for cells in grid.columns]
    lines = grid.lines[rows]

    ragged = [(line, len(cells)) for line, cells in grid.ragged if line < footer_line]
    for surplus in columns[len(header) :]:
        ragged += [(line, len(columns)) for line in lines[surplus.is_filled()][:1]]
    for line, n_fields in sorted(ragged)[:1]:
        raise ragged_row(f"{source}, {unit} {line}", n_fields, len(header))
    if not len(rows):
        raise no_rows(source)

    if unit == "row":  # A workbook does not store its empty rows.
        empty = np.setdiff1d(np.arange(lines[0], lines[-1]), lines)
    else:
        empty = grid.lines[~has_value & (grid.lines < footer_line - 1)]
    footer = (
        [f"Skipped the text from {unit} {footer_line} on as a footer."] if footer_line < _NO_FOOTER else []
    )
    cells, ignored = _named(source, header, columns)
    return Sheet(
        str(source), cells, lines, unit, ignored=ignored, empty_lines=empty.tolist(), warnings=tuple(footer)
    )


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


def _footer_line(grid: Grid, rows: np.ndarray) -> int:
    if len(grid.ragged) > TOP_ROWS:
        return _NO_FOOTER
    last_rows = rows[-TOP_ROWS - 1 :]
    transposed = zip(*(cells.take(last_rows).to_list() for cells in grid.columns), strict=True)
    last = sorted([*zip(grid.lines[last_rows].tolist(), map(list, transposed), strict=True), *grid.ragged])
    n_notes = count_footer_rows(last, len(grid.columns))
    return last[-n_notes][0] if n_notes else _NO_FOOTER


def _named(
    source: object, header: Sequence[str], columns: list[Cells]
) -> tuple[dict[str, Cells], dict[str, str]]:
    """The columns by name, and for each that is no predictor, why."""
    named: dict[str, Cells] = {}
    ignored: dict[str, str] = {}
    for given, name, cells in zip(header, checked_names(source, header), columns, strict=False):
        is_unnamed = not given.strip()
        if is_unnamed and not cells.is_filled().any():  # left by a margin, or by a trailing separator
            continue
        if OLD_INDEX.fullmatch(name) or (is_unnamed and len(ignored) == len(named)):
            ignored[name] = UNNAMED_INDEX
        elif is_unnamed and cells.is_filled().mean() < 0.5:
            ignored[name] = "it has no name and few values, like notes beside a table"
        named[name] = cells
    return named, ignored
