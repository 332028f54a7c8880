"""Cells that must name one of a known list, such as a model's classes or a column's levels."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from costbench.common.errors import listing
from costbench.common.names import positions, truth
from costbench.readers.missing import is_missing_label
from costbench.readers.sheet import Sheet


def read_choices(sheet: Sheet, name: str, choices: Sequence[str], kind: str) -> np.ndarray:
    """Each cell's position among `choices`, or -1 if it is missing. `kind` is what messages call them.

    A choice stays one even if the user has named it as a mark for a missing value, as 0 may be.
    """
    groups = sheet.as_written(name).distinct
    texts = [unicodedata.normalize("NFC", text) for text in groups.texts.to_pylist()]
    found = level_positions(texts, choices)
    is_stray = [
        at < 0 and not is_missing_label(text) and not sheet.is_missing_number(text)
        for text, at in zip(texts, found, strict=True)
    ]
    if (is_bad := np.array(is_stray, bool)[groups.codes] & sheet.cells[name].is_filled()).any():
        text = texts[groups.codes[is_bad.argmax()]]
        cause = f"{text!r} is not one of the {kind}, which are {listing(choices)}"
        raise sheet.bad_cells(name, is_bad, "choice", cause)
    return np.array(found, np.int64)[groups.codes]


def level_positions(texts: Sequence[str], levels: Sequence[str]) -> list[int]:
    """Where each text is among the levels, or -1. For levels that say true and false, 1 and 0 match too."""
    found = positions(texts, levels)
    by_truth = {truth(level): at for at, level in enumerate(levels) if not is_missing_label(level)}
    if None in by_truth:
        return found
    return [by_truth.get(truth(text), -1) if at < 0 else at for text, at in zip(texts, found, strict=True)]
