"""The levels of a test file, which lies below its training file in one sheet."""

import numpy as np

from costbench.columns.choices import level_positions
from costbench.readers.cells import Cells
from costbench.readers.sheet import Sheet
from costbench.readers.value_labels import recoded


def levels_as_trained(sheet: Sheet, name: str) -> Cells:
    """A nominal column, with the training file's `10115` or `red` for a test file's `10115.0` or `Red`."""
    cells = sheet.cells[name]
    if sheet.is_test is None:
        return cells
    codes, distinct = cells.distinct
    texts = np.array(distinct.to_pylist(), object)
    is_trained = np.isin(np.arange(len(texts)), codes[~sheet.is_test])
    levels, others = (list(filter(None, texts[own])) for own in (is_trained, ~is_trained))
    found = zip(others, level_positions(others, levels), strict=True)
    return recoded(cells, {text: levels[at] for text, at in found if at >= 0})
