"""Pooling rare levels, which could identify a person, before any model sees them."""

from dataclasses import replace

import numpy as np

from costbench.problems.problem import Column, Dataset
from costbench.problems.texts import text_positions

RARE = "(rare)"  # the level that stands for all of them, and for any new one
FEWEST_ROWS = 3
_FEWEST_POOLED = 10  # rows. Fewer say too little about rare levels, and are taken as missing.


def without_rare_levels(data: Dataset, training_rows: np.ndarray, units: np.ndarray | None) -> Dataset:
    """The same rows, with rare levels pooled as `RARE` or made missing.

    A level is kept if enough training rows have it, and if they come from more than one of the `units`.
    Texts and codes only note which cases have them, so that their features can leave out the rare ones.
    """
    X, columns = data.X, list(data.columns)
    for position, column in enumerate(data.columns):
        if column.texts:
            cases = training_rows if units is None else units[training_rows]
            texts = replace(column.texts, cases=(text_positions(data.X[training_rows, position]), cases))
            columns[position] = replace(column, texts=texts)
        if not column.levels:
            continue
        n_levels = len(column.levels)
        codes = np.nan_to_num(data.X[:, position], nan=n_levels).astype(int)
        counts = np.bincount(codes[training_rows], minlength=n_levels + 1)[:-1]
        is_kept = (counts >= FEWEST_ROWS) & (np.array(column.levels) != RARE)
        if units is not None:
            pairs = np.unique(units[training_rows] * (n_levels + 1) + codes[training_rows])
            is_kept &= np.bincount(pairs % (n_levels + 1), minlength=n_levels + 1)[:-1] > 1
        if is_kept.all():
            continue

        levels = [level for level, kept in zip(column.levels, is_kept, strict=True) if kept]
        is_pooled = counts[~is_kept].sum() >= _FEWEST_POOLED
        new_codes = np.where(is_kept, is_kept.cumsum() - 1, len(levels) if is_pooled else np.nan)
        X = X.copy() if X is data.X else X
        X[:, position] = np.append(new_codes, np.nan)[codes]
        columns[position] = Column(column.name, (*levels, RARE) if is_pooled else tuple(levels))
    return replace(data, X=X, columns=tuple(columns))
