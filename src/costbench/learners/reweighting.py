"""Cost-sensitive learning by weighting the training rows (Ting 2002), or by resampling them."""

import numpy as np

from costbench.costs.arrays import Costs

MAX_GROWTH = 20  # An oversampled set is at most this many times the original.


def row_weights(costs: Costs, y: np.ndarray) -> np.ndarray:
    """What each row's wrong actions cost above its best, scaled so that the mean weight is 1."""
    weights = costs.realised(y).regrets.sum(axis=1)
    total = weights.sum()
    # Rounded, so that equivalent costs give not just close weights but equal ones.
    return np.round(weights * (len(y) / total), 10) if total > 0 else np.ones(len(y))


def undersampled(costs: Costs, y: np.ndarray, seed: int) -> np.ndarray:
    """Repeat counts that keep the heaviest rows and thin out the others."""
    weights = row_weights(costs, y)
    return _repeat_counts(weights / weights.max(), y, seed)


def oversampled(costs: Costs, y: np.ndarray, seed: int) -> np.ndarray:
    """Repeat counts that keep the lightest rows as they are and repeat the others."""
    weights = row_weights(costs, y)
    growth = min(1 / weights[weights > 0].min(), MAX_GROWTH)
    return _repeat_counts(weights * growth, y, seed)


def _repeat_counts(factors: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Each factor, rounded up or down at random so that a class's total is kept."""
    counts = np.zeros(len(y), np.int64)
    shuffled = np.random.default_rng(seed).permutation(len(y))
    for label in np.unique(y):
        rows = shuffled[y[shuffled] == label]
        if np.ptp(factors[rows]):
            counts[rows] = np.diff(np.round(factors[rows].cumsum()), prepend=0)
        else:
            each, extra = divmod(round(factors[rows[0]] * len(rows)), len(rows))
            counts[rows] = each + (np.arange(len(rows)) < extra)
    return counts
