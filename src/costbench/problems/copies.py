"""Finding duplicate rows. A model that trains on one copy has seen the answer for the others."""

import numpy as np

from costbench.problems.problem import Dataset

_CHANCE = 0.1  # Equal rows are copies if independent columns would give fewer such rows than this.
_MOST_REPEATS = 10
_FEWEST_SETS = 20
_FIXED = 0.1  # Rows of one code differ in a fixed column at most so often.
_MIXED = 0.25  # Rows of one code are different cases if their outcomes differ this share as often as others'.


def find_copies(X: np.ndarray) -> np.ndarray:
    """A group number for each row, from 0 in order of appearance. Only duplicates share a number.

    Rows that are equal just because the columns have few values, as in a survey, do not count as duplicates,
    unless they repeat too evenly for chance.
    """
    n_rows = len(X)
    patterns = np.zeros(n_rows, np.int64)
    log_expected = np.full(n_rows, np.log(n_rows))
    for column in X.T:
        _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
        log_expected += np.log(counts[codes] / n_rows)
        patterns = np.unique(patterns * len(counts) + codes, return_inverse=True)[1]
        if patterns.max() == n_rows - 1:
            break
    _, first_rows, sizes = np.unique(patterns, return_index=True, return_counts=True)
    is_copy = (log_expected < np.log(_CHANCE)) | (X.shape[1] > 1 and _repeats_evenly(sizes))
    originals = np.where(is_copy, first_rows[patterns], np.arange(n_rows))
    return np.unique(originals, return_inverse=True)[1]


def fixed_by_codes(data: Dataset) -> set[str]:
    """The columns that only repeat what a code or a text says, as a product's price does.

    That two rows agree in them is no sign of a copy. Copies fix every column too, but also their outcome.
    """
    fixed: set[str] = set()
    differ_by_chance = 1 - (data.frequencies**2).sum()
    with_texts = [at for at, column in enumerate(data.columns) if column.texts]
    for code in sorted(with_texts, key=lambda at: -len(data.columns[at].own_texts.values)):
        in_order = np.argsort(data.X[:, code], kind="stable")
        is_repeat = data.X[in_order[1:], code] == data.X[in_order[:-1], code]
        first, second = in_order[:-1][is_repeat], in_order[1:][is_repeat]
        if data.columns[code].name in fixed or not len(first):
            continue
        if np.mean(data.y[first] != data.y[second]) < _MIXED * differ_by_chance:
            continue
        for at, column in enumerate(data.columns):
            is_same = np.isclose(data.X[first, at], data.X[second, at], 0, 0, equal_nan=True)
            if at != code and is_same.mean() >= 1 - _FIXED:
                fixed.add(column.name)
    return fixed


def _repeats_evenly(sizes: np.ndarray) -> bool:
    """Whether many rows occur, say, exactly twice, and few once or three times, as after a faulty join.

    In a random sample no number of repeats stands far above both of its neighbours.
    """
    counts = np.bincount(sizes, minlength=_MOST_REPEATS + 2)
    return any(
        counts[k] >= _FEWEST_SETS and counts[k] ** 2 > 6 * (counts[k - 1] + 3) * (counts[k + 1] + 3)
        for k in range(2, _MOST_REPEATS + 1)
    )
