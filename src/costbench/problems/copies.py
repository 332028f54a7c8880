"""Finding duplicate rows. A model that trains on one copy has seen the answer for the others."""

import numpy as np

_CHANCE = 0.1  # Equal rows are copies if independent columns would give fewer such rows than this.
_MOST_REPEATS = 10
_FEWEST_SETS = 20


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


def _repeats_evenly(sizes: np.ndarray) -> bool:
    """Whether many rows occur, say, exactly twice, and few once or three times, as after a faulty join.

    In a random sample no number of repeats stands far above both of its neighbours.
    """
    counts = np.bincount(sizes, minlength=_MOST_REPEATS + 2)
    return any(
        counts[k] >= _FEWEST_SETS and counts[k] ** 2 > 6 * (counts[k - 1] + 3) * (counts[k + 1] + 3)
        for k in range(2, _MOST_REPEATS + 1)
    )
