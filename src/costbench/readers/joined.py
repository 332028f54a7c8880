"""A training file and a test file as one table, so that both get the same types, levels and classes."""

from dataclasses import replace

import numpy as np

from costbench.common.errors import InputError, listing
from costbench.common.names import positions
from costbench.common.size_limits import MAX_CELLS, check_limit
from costbench.readers.cells import Cells
from costbench.readers.sheet import Sheet


def join(train: Sheet, test: Sheet) -> Sheet:
    """The two as one table, with the training file's order and spelling of the columns."""
    # The separator tells how to read a number such as 1.234, so it must hold for all rows.
    if _layout(test) != _layout(train):
        raise InputError(
            f"{test.source}: it is {_layout(test)}, but {train.source} is {_layout(train)}. "
            "Save both in the same way."
        )
    test = _with_names_of(train, test)
    for name, kind in test.kinds.items():
        if train.kinds.get(name, kind) != kind:
            raise InputError(
                f"{test.source}, column {name!r}: it is {kind}, but in {train.source} it is "
                f"{train.kinds[name]}."
            )
    if all(cells.to_list() == test.cells[name].to_list() for name, cells in train.cells.items()):
        raise InputError(f"{test.source}: it has the same rows as {train.source}, so it cannot test them.")
    source = f"{train.source} and {test.source}"
    lines = np.concatenate([train.lines, test.lines])
    check_limit(source, len(lines) * len(train.cells), MAX_CELLS, "cells")
    return replace(
        train,
        source=source,
        cells={name: Cells.stacked([cells, test.cells[name]]) for name, cells in train.cells.items()},
        lines=lines,
        kinds=test.kinds | train.kinds,
        declared_levels=test.declared_levels | train.declared_levels,
        ignored=test.ignored | train.ignored,
        warnings=tuple(f"{sheet.source}: {text}" for sheet in (train, test) for text in sheet.warnings),
        files=(train.source, test.source),
        is_test=np.arange(len(lines)) >= len(train.lines),
    )


def _layout(sheet: Sheet) -> str:
    if sheet.separator:
        return f"a table with {sheet.separator!r} between its cells"
    return "a workbook or Parquet file" if sheet.unit == "row" else "a file that declares its types"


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
        ignored={renamed[name]: why for name, why in test.ignored.items()},
    )
