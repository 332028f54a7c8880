"""Rows that are copies of one another. A model that trains on one copy has seen the answer for the rest."""

import numpy as np

_CHANCE = 0.1  # Equal rows are copies if independent columns would give fewer such rows than this.


def find_copies(X: np.ndarray) -> np.ndarray:
    """A number for each row, from 0 and in order of appearance, which only its copies share.

    Rows that are equal because the columns have few values, as in a survey, are no copies.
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
    first_rows = np.unique(patterns, return_index=True)[1][patterns]
    originals = np.where(log_expected < np.log(_CHANCE), first_rows, np.arange(n_rows))
    return np.unique(originals, return_inverse=True)[1]
