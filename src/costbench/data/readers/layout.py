"""Where a table is among a file's rows: its header, and any title above it or footer below it."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_low

from costbench.data.numbers import readings
from costbench.data.readers.records import TOP_ROWS, IsHeading, Record, extent
from costbench.errors import InputError

# As in "Source: ...", "# exported" or "(12 rows)".
_NOTE = re.compile(r"[^\W\d]\s*:(\s|$)|^[(*©]|^#(?!\d)|^--")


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
    """The width of the rows. Separators at the end, and R's row names, part it from the header's."""
    counts = Counter(len(cells) for _, cells in below)
    width = max(counts, key=lambda width: (counts[width], width == len(header)))
    return width if width >= extent(header) else len(header)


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
        follows_gap = line > line_above + 1 and not re.search(r"[\r\n]", "".join(cells_above))
        is_alone = _count_filled(cells) == 1 and extent(cells) <= 2
        is_split_note = follows_gap and _NOTE.search(text) and not _has_number(cells)
        if not (is_alone or is_split_note or len(cells) < width) or readings(text):
            break
        is_prose = len(text.split()) > 2 and not text.istitle()  # unlike New York City
        is_sentence = is_alone and is_prose and (len(cells) < width or width > 2)
        if _NOTE.search(text) or is_sentence or (follows_gap and is_alone):
            n_notes = len(last) - position
    return n_notes


def _first_full_row(rows: list[list[str]], candidates: list[int]) -> int:
    """Of the rows with the expected names, the first, unless it is a short line of export details.

    A row of data can hold such a name too, as a label.
    """
    first, *later = candidates
    usual = median_low(map(extent, rows[first:]))
    shortfall = usual - extent(rows[first])
    wider = [i for i in later if extent(rows[i]) > extent(rows[first])]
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
        bool(readings(name)) == any(map(readings, column)) or name in ("", "?")
        for name, column in zip(names, columns, strict=True)
    ]
    if any(map(is_heading, header)):
        is_label = any(
            again and is_heading(name) and not readings(name)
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
    return any(readings(cell.strip()) for cell in cells)
