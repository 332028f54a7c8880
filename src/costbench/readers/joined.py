"""Several tables as one, so that all get the same types, levels and classes.

They are a training file and a test file, or some of a workbook's sheets.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np

from costbench.common.errors import WORKSHEET_LINES, InputError, listing
from costbench.common.names import positions
from costbench.common.size_limits import MAX_CELLS, check_limit
from costbench.readers.cells import Cells
from costbench.readers.recoding import as_in_training_file
from costbench.readers.sheet import Sheet, refuse_totals


def join(train: Sheet, test: Sheet) -> Sheet:
    """The two as one table, with the training file's order and spelling of the columns."""
    # The separator tells how to read a number such as 1.234, so it must hold for all rows.
    if _layout(test) != _layout(train):
        raise InputError(
            f"{test.source}: it is {_layout(test)}, but {train.source} is {_layout(train)}. "
            "Give both in the same form."
        )
    test = as_in_training_file(train, _with_names_of(train, test))
    for name, kind in test.kinds.items():
        if train.kinds.get(name, kind) != kind:
            raise InputError(
                f"{test.source}, column {name!r}: it is {kind}, but in {train.source} it is "
                f"{train.kinds[name]}."
            )
    if _have_same_rows(train, test):
        raise InputError(f"{test.source}: it has the same rows as {train.source}, so it cannot test them.")
    source = f"{train.source} and {test.source}"
    lines = np.concatenate([train.lines, test.lines])
    if test.worksheets:
        lines[len(train.lines) :] += len(train.worksheets) * WORKSHEET_LINES
    check_limit(source, len(lines) * len(train.cells), MAX_CELLS, "cells")
    return replace(
        train,
        source=source,
        cells={name: Cells.stacked([cells, test.cells[name]]) for name, cells in train.cells.items()},
        lines=lines,
        worksheets=train.worksheets + test.worksheets,
        kinds=test.kinds | train.kinds,
        declared_levels=test.declared_levels | train.declared_levels,
        ignored=test.ignored | train.ignored,
        warnings=tuple(f"{sheet.source}: {text}" for sheet in (train, test) for text in sheet.warnings),
        faults=(*train.faults, *test.faults),
        files=(train.source, test.source),
        is_test=np.arange(len(lines)) >= len(train.lines),
    )


def stack(source: str, parts: dict[str, Sheet]) -> Sheet:
    """The tables of a workbook's sheets, by their names, one below the other. Each row keeps its place."""
    first, *others = _without_side_notes(list(parts.values()))
    sheets = [first, *(_with_names_of(first, other) for other in others)]
    if others:
        for sheet in sheets:
            refuse_totals(sheet, lambda name, row: False)
    for one, other in combinations(sheets, 2):
        if _have_same_rows(one, other):
            raise InputError(f"{other.source}: it has the same rows as {one.source}. Name only one of them.")
    by_start = {position * WORKSHEET_LINES: sheet for position, sheet in enumerate(sheets, start=1)}
    return replace(
        first,
        source=source,
        cells={name: Cells.stacked([sheet.cells[name] for sheet in sheets]) for name in first.cells},
        lines=np.concatenate([start + sheet.lines for start, sheet in by_start.items()]),
        worksheets=tuple(parts),
        empty_lines=[start + line for start, sheet in by_start.items() for line in sheet.empty_lines],
        warnings=tuple(f"Sheet {name!r}: {text}" for name, sheet in parts.items() for text in sheet.warnings),
    )


def _without_side_notes(sheets: list[Sheet]) -> list[Sheet]:
    """The sheets without those of their unnamed, unused columns that not all of them have."""
    shared = set.intersection(*(set(sheet.cells) for sheet in sheets))
    return [
        replace(
            sheet,
            cells={
                name: own for name, own in sheet.cells.items() if name in shared or name not in sheet.ignored
            },
            ignored={name: why for name, why in sheet.ignored.items() if name in shared},
        )
        for sheet in sheets
    ]


def _have_same_rows(one: Sheet, other: Sheet) -> bool:
    return len(one.lines) == len(other.lines) and all(
        cells.to_list() == other.cells[name].to_list() for name, cells in one.cells.items()
    )


def _layout(sheet: Sheet) -> str:
    if sheet.separator:
        return f"a table with {sheet.separator!r} between its cells"
    return (
        "a DataFrame, a workbook or a Parquet file"
        if sheet.unit == "row"
        else "a file that declares its types"
    )


def _with_names_of(train: Sheet, test: Sheet) -> Sheet:
    """The test sheet under the training sheet's names. Each must have all of the other's columns."""
    own = list(test.cells)
    matches = zip(train.cells, positions(train.cells, own), strict=True)
    renamed = {own[position]: name for name, position in matches if position >= 0}
    if missing := [name for name in train.cells if name not in renamed.values()]:
        raise InputError(f"{test.source}: missing the column(s) {listing(missing)} of {train.source}.")
    if extra := [name for name in own if name not in renamed]:
        raise InputError(f"{train.source}: missing the column(s) {listing(extra)} of {test.source}.")
    return replace(
        test,
        cells={renamed[name]: cells for name, cells in test.cells.items()},
        kinds={renamed[name]: kind for name, kind in test.kinds.items() if name in renamed},
        declared_levels={renamed[name]: levels for name, levels in test.declared_levels.items()},
        codings={renamed[name]: coding for name, coding in test.codings.items()},
        ignored={renamed[name]: why for name, why in test.ignored.items()},
    )
