"""Where a table is among a file's rows: its header, any title or footer, and the empty or ragged rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median_low

import numpy as np

from costbench.common.errors import InputError, counted
from costbench.common.faults import MOST_EXAMPLES
from costbench.common.size_limits import MAX_CELLS, check_limit
from costbench.readers.blocks import lazy_map
from costbench.readers.cells import Cells
from costbench.readers.numbers import values_by_mark
from costbench.readers.records import TOP_ROWS, IsHeading, Record, filled_width
from costbench.readers.sheet import OLD_INDEX, UNNAMED_INDEX, Sheet, checked_names

# As in "Source: ...", "# exported" or "(12 rows)".
_NOTE = re.compile(r"[^\W\d]\s*:(\s|$)|^[(*©]|^#(?!\d)|^--")

_NO_FOOTER = 2**62  # a line after all others
_CHUNK_CELLS = 500_000


@dataclass(frozen=True)
class Grid:
    """A block of a table's rows, as columns of cells without names."""

    columns: list[Cells]
    lines: np.ndarray  # each row's number in the file
    ragged: list[Record]  # the first of the rows that have another width, which are not in the columns
    warnings: tuple[str, ...] = ()


def grid_of(source: object, records: Iterable[Record], width: int) -> Grid:
    """The grid of rows that have been split already."""
    records = iter(records)
    chunks = [[Cells.of_texts([])] for _ in range(width)]
    lines: list[int] = []
    ragged: list[Record] = []
    # In chunks, since a list of Python strings takes several times the memory of an array.
    while chunk := list(islice(records, max(1, _CHUNK_CELLS // width))):
        ragged += [record for record in chunk if len(record[1]) != width][: TOP_ROWS + 1 - len(ragged)]
        lines += [line for line, cells in chunk if len(cells) == width]
        check_limit(source, len(lines) * width, MAX_CELLS, "cells")
        transposed = zip(*(cells for _, cells in chunk if len(cells) == width), strict=True)
        for parts, column in zip(chunks, transposed, strict=False):
            parts.append(Cells.of_texts(column))
    return Grid([Cells.stacked(parts) for parts in chunks], np.array(lines, np.int64), ragged)


def find_header(source: object, unit: str, top: list[Record], is_heading: IsHeading) -> int:
    """The header's position among the top rows."""
    rows = [cells for _, cells in top]
    found = [len({cell.strip().lower() for cell in cells if is_heading(cell)}) for cells in rows]
    if max(found):
        position = _first_full_row(rows, [i for i, count in enumerate(found) if count == max(found)])
    else:  # the first row that is more than half as full as the fullest
        filled = [_count_filled(cells) for cells in rows]
        position = next(i for i, count in enumerate(filled) if count > max(filled) / 2)

    line, header = top[position]
    if _is_like_the_rows_below(header, rows[position + 1 :], is_heading):
        raise InputError(
            f"{source}, {unit} {line}: the header seems to be missing, since this looks like data. "
            "Add a row of names, or give them with --header a,b,c."
        )
    for other, cells in top[:position]:
        if _has_number(cells) and _count_filled(cells) >= _count_filled(header) > 2:
            raise InputError(f"{source}, {unit} {other}: data above the header, which is on {unit} {line}.")
    return position


def usual_width(header: list[str], below: Sequence[Record]) -> int:
    """The width of the rows, which trailing separators or R's row names can make wider than the header."""
    counts = Counter(len(cells) for _, cells in below)
    width = max(counts, key=lambda width: (counts[width], width == len(header)))
    return width if width >= filled_width(header) else len(header)


def count_footer_rows(last: Sequence[Record], width: int) -> int:
    """How many of a table's last rows are notes. One row of data must be left above them.

    A note is text that fills less than a row. It follows an empty line, or it says by its form what it is.
    """
    if width == 1:
        return 0
    n_notes = 0
    for position in range(len(last) - 1, max(0, len(last) - 1 - TOP_ROWS), -1):
        line, cells = last[position]
        line_above, cells_above = last[position - 1]
        text = next(cell.strip() for cell in cells if cell.strip())
        follows_blank = line > line_above + 1 and not re.search(r"[\r\n]", "".join(cells_above))
        is_alone = _count_filled(cells) == 1 and filled_width(cells) <= 2
        is_split_note = follows_blank and _NOTE.search(text) and not _has_number(cells)
        if not (is_alone or is_split_note or len(cells) < width) or values_by_mark(text):
            break
        is_prose = len(text.split()) > 2 and not text.istitle()  # unlike New York City
        is_sentence = is_alone and is_prose and (len(cells) < width or width > 2)
        if _NOTE.search(text) or is_sentence or (follows_blank and is_alone):
            n_notes = len(last) - position
    return n_notes


def _first_full_row(rows: list[list[str]], candidates: list[int]) -> int:
    """Of the rows with the expected names, the first, unless it is a short line of export details.

    A row of data can hold such a name too, as a label.
    """
    first, *later = candidates
    usual = median_low(map(filled_width, rows[first:]))
    shortfall = usual - filled_width(rows[first])
    wider = [i for i in later if filled_width(rows[i]) > filled_width(rows[first])]
    if shortfall <= 0 or not wider:
        return first
    # One cell short, it may be R's header, which has no cell for the row names.
    signs = [shortfall > 1, len(wider) == 1, not _has_number(rows[wider[0]])]
    return wider[0] if sum(signs) >= 2 else first


def _is_like_the_rows_below(header: list[str], below: list[list[str]], is_heading: IsHeading) -> bool:
    """Whether a row has numbers where they have, or values that come again."""
    rows = [cells for cells in below if len(cells) == len(header)]
    columns = [{cell.strip() for cell in column} for column in zip(*rows, strict=True)]
    names = [cell.strip() for cell in header]
    if not rows or _are_positions(names):
        return False
    recurs = [bool(name) and name in column for name, column in zip(names, columns, strict=True)]
    is_same_kind = [
        bool(values_by_mark(name)) == any(map(values_by_mark, column)) or name in ("", "?")
        for name, column in zip(names, columns, strict=True)
    ]
    if any(map(is_heading, header)):
        is_label = any(
            again and is_heading(name) and not values_by_mark(name)
            for name, again in zip(names, recurs, strict=True)
        )
        return is_label and all(is_same_kind) and _has_number(header)
    return (all(is_same_kind) and _has_number(header)) or sum(recurs) > len(names) / 2


def _are_positions(names: list[str]) -> bool:
    """Whether the names are 0, 1, 2, as pandas gives them to an array's columns, after any one other."""
    numbered = names if names[0] == "0" else names[1:]
    return bool(numbered) and numbered == [str(position) for position in range(len(numbered))]


def _count_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _has_number(cells: list[str]) -> bool:
    return any(values_by_mark(cell.strip()) for cell in cells)


def build_sheets(source: object, header: Sequence[str], grids: Sequence[Grid], unit: str) -> Sequence[Sheet]:
    """Put a table's grids under its header, without its empty rows and its footer.

    There is a sheet for each grid, and one may be left without rows. A few ragged rows become their `faults`.
    If the whole table is askew, it is refused at once.
    """
    ragged = list(islice((record for grid in grids for record in grid.ragged), TOP_ROWS + 1))
    footer_line = _footer_line(grids, ragged)
    widths = [(line, len(cells)) for line, cells in ragged if line < footer_line]
    n_rows = 0
    surplus_lines: list[int] = []
    width = len(grids[0].columns)
    n_filled = {position: 0 for position, name in enumerate(header[:width]) if not name.strip()}
    for grid in grids:
        is_data = _has_value(grid) & (grid.lines < footer_line)
        n_rows += int(is_data.sum())
        for position in n_filled:
            n_filled[position] += int((grid.columns[position].is_filled() & is_data).sum())
        for surplus in grid.columns[len(header) :]:
            surplus_lines += grid.lines[surplus.is_filled() & is_data][: TOP_ROWS + 1].tolist()
    widths += [(line, width) for line in set(surplus_lines)]
    faults = [_ragged_rows(source, unit, sorted(widths), len(header))] if widths else []
    if surplus_lines or len(widths) >= max(n_rows, 1):
        raise faults[0]
    if not n_rows:
        raise no_rows(source)

    shares_filled = {position: count / n_rows for position, count in n_filled.items()}
    positions, ignored = _name_columns(source, header, width, shares_filled)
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
            str(source),
            cells,
            lines,
            unit,
            ignored=ignored,
            empty_lines=empty.tolist(),
            faults=tuple(faults),
            warnings=warnings,
        )

    return lazy_map(sheet_of, grids)


def ragged_row(place: str, n_fields: int, n_columns: int) -> InputError:
    return InputError(
        f"{place}: a ragged row, with {counted(n_fields, 'field')} where the header has {n_columns}. "
        "Look for a missing cell, or a separator inside a value."
    )


def _ragged_rows(source: object, unit: str, widths: list[tuple[int, int]], n_columns: int) -> InputError:
    """`widths` has the first ragged rows, each as its line and its number of fields."""
    (line, n_fields), *others = widths
    first = ragged_row(f"{source}, {unit} {line}", n_fields, n_columns)
    if not others:
        return first
    count = f"more than {TOP_ROWS}" if len(widths) > TOP_ROWS else len(widths)
    lines = ", ".join(f"{unit} {line}" for line, _ in others[: MOST_EXAMPLES - 1])
    return InputError(f"{first} There are {count} such rows, with {lines}.")


def no_rows(source: object) -> InputError:
    return InputError(f"{source}: the table is empty: there are no rows below the header.")


def _has_value(grid: Grid) -> np.ndarray:
    has_value = np.zeros(len(grid.lines), bool)
    for cells in grid.columns:
        if not has_value.all():
            has_value |= cells.is_filled()
    return has_value


def _footer_line(grids: Sequence[Grid], ragged: list[Record]) -> int:
    """The line on which the notes below a table start."""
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


def _name_columns(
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
