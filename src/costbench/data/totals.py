"""A last row of totals, which would otherwise be learned from, or decided, like any other."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from costbench.data.sheet import Sheet
from costbench.errors import InputError

_TOTAL = re.compile(r"((grand )?(totals?|sum)( \(.*\))?|(?-i:All)):?", re.IGNORECASE)  # All is pandas' word.


def refuse_totals(sheet: Sheet, is_data: Callable[[str, int], bool], above: Sequence[Sheet] = ()) -> None:
    """Refuse a file whose last row alone starts with "Total", unless `is_data(column, row)` knows better.

    `above` are the file's earlier blocks, if `sheet` is its last.
    """
    for rows in sheet.rows_by_file():
        if len(rows) < 2 and not above:
            continue
        last = int(rows[-1])
        filled = ((name, cells[last]) for name, cells in sheet.cells.items() if cells[last])
        for name, text in islice(filled, 2):
            if name in sheet.kinds or not _TOTAL.fullmatch(text):
                continue
            is_above = any(block.cells[name].is_in([text]).any() for block in above)
            if not is_above and sheet.cells[name].is_in([text])[rows].sum() == 1 and not is_data(name, last):
                raise InputError(
                    f"{sheet.place(name, last)}: {text!r} looks like a row of totals. Remove it."
                )
