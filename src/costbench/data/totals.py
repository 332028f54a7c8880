"""A last row of totals, which would otherwise be learned from, or decided, like any other."""

import re
from collections.abc import Callable

from costbench.data.sheet import Sheet
from costbench.errors import InputError

_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


def refuse_totals(sheet: Sheet, is_data: Callable[[str, int], bool]) -> None:
    """Refuse a file whose last row alone says "Total", unless `is_data(column, row)` knows better."""
    first_columns = [name for name in list(sheet.cells)[:2] if name not in sheet.kinds]
    for last, rows in ((int(rows[-1]), rows) for rows in sheet.rows_by_file() if len(rows) > 1):
        for name in first_columns:
            cells = sheet.cells[name]
            text = cells[last]
            if _TOTAL.fullmatch(text) and cells.is_in([text])[rows].sum() == 1 and not is_data(name, last):
                raise InputError(
                    f"{sheet.place(name, last)}: {text!r} looks like a row of totals. Remove it."
                )
