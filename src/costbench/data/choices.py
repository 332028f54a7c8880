"""A column whose cells must each be one of some known names, such as outcomes or actions."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from costbench.data.missing import is_missing_label
from costbench.data.sheet import Sheet
from costbench.errors import InputError, listing
from costbench.names import positions, truth


def read_choices(sheet: Sheet, name: str, choices: Sequence[str], kind: str) -> np.ndarray:
    """Each cell's position among `choices`, or -1 if it is missing. `kind` is what messages call them."""
    groups = sheet.cells[name].distinct
    texts = [unicodedata.normalize("NFC", text) for text in groups.texts.to_pylist()]
    found = level_positions(texts, choices)
    for group, text in enumerate(texts):
        if found[group] < 0 and text and not is_missing_label(text):
            place = sheet.place(name, groups.first_row(group))
            raise InputError(f"{place}: {text!r} is not one of the {kind}, which are {listing(choices)}.")
    return np.array(found, np.int64)[groups.codes]


def level_positions(texts: Sequence[str], levels: Sequence[str]) -> list[int]:
    """Where each text is among the levels, or -1. For levels that say true and false, 1 and 0 match too."""
    found = positions(texts, levels)
    by_truth = {truth(level): at for at, level in enumerate(levels) if not is_missing_label(level)}
    if None in by_truth:
        return found
    return [by_truth.get(truth(text), -1) if at < 0 else at for text, at in zip(texts, found, strict=True)]
