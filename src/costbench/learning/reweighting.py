"""Costs as class weights (Ting 2002), reached by weighting rows or by resampling them."""

import numpy as np

from costbench.costs.decision import regrets

MAX_GROWTH = 20  # An oversampled set is at most this many times the original.


def class_weights(costs: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each class's summed regret, scaled so that the rows weigh as much in all as before."""
    weights = regrets(costs).sum(axis=0)
    total = weights[y].sum()
    # Rounded, so that equivalent matrices give not just close weights but equal ones.
    return np.round(weights * (len(y) / total), 10) if total > 0 else np.ones(len(costs))


def undersampled(costs: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Repeat counts that keep the dearest class whole and thin out the others."""
    weights = class_weights(costs, y)
    return _repeat_counts(weights / weights[y].max(), y, seed)


def oversampled(costs: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Repeat counts that keep the cheapest class as it is and repeat the others."""
    weights = class_weights(costs, y)
    present = weights[y]
    return _repeat_counts(weights * min(1 / present[present > 0].min(), MAX_GROWTH), y, seed)


def _repeat_counts(factors: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    counts = np.zeros(len(y), np.int64)
    shuffled = np.random.default_rng(seed).permutation(len(y))
    for label in np.unique(y):
        rows = shuffled[y[shuffled] == label]
        each, extra = divmod(round(factors[label] * len(rows)), len(rows))
        counts[rows] = each + (np.arange(len(rows)) < extra)
    return counts
