"""Percentile bootstrap intervals over test rows. They leave out the variation of the training set."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from costbench.costs.matrix import CostMatrix
from costbench.errors import InputError
from costbench.estimators.scoring import cells_of, confusion_counts

SMOOTHING = 0.1  # Added to each confusion count, so that a dear error that was not seen still counts.
_FEW_ROWS = 4_000


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


def cost_interval(
    y_true: Any, y_pred: Any, costs: CostMatrix, *, level: float = 0.95, draws: int = 1000, seed: int = 0
) -> Interval:
    """The mean cost per row, with an interval from smoothed confusion counts.

    The interval is widened where smoothing would leave the estimate outside it.
    """
    counts, values = confusion_counts(y_true, y_pred, costs).ravel(), costs.values.ravel()
    estimate, smoothed = float(counts @ values / counts.sum()), counts + SMOOTHING
    low, high = _percentiles(_multinomial_means(values, smoothed, int(counts.sum()), draws, seed), level)
    return Interval(estimate, min(float(low), estimate), max(float(high), estimate))


def difference_interval(
    y_true: Any,
    y_first: Any,
    y_second: Any,
    costs: CostMatrix,
    *,
    level: float = 0.95,
    draws: int = 1000,
    seed: int = 0,
) -> Interval:
    """The first method's mean cost less the second's, on the same rows. An interval that holds 0 is a tie.

    Examples
    --------
    >>> costs = CostMatrix([[0, 1], [5, 0]], classes=["bad", "good"])
    >>> difference_interval(["bad"] * 9, ["bad"] * 9, ["good"] * 9, costs)
    Interval(estimate=-5.0, low=-5.0, high=-5.0)
    """
    first, second = (costs.values[cells_of(y_true, y_pred, costs)] for y_pred in (y_first, y_second))
    return mean_interval(first - second, level=level, draws=draws, seed=seed)


def mean_interval(values: np.ndarray, **options: Any) -> Interval:
    (low,), (high,) = mean_intervals(values[None], **options)
    return Interval(float(values.mean()), float(low), float(high))


def mean_intervals(
    values: np.ndarray,
    *,
    level: float = 0.95,
    draws: int = 1000,
    seed: int = 0,
    groups: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The ends of an interval on each series' mean. With `groups`, whole groups are drawn."""
    n_rows = values.shape[1]
    if groups is not None:
        sizes, rng = np.bincount(groups), np.random.default_rng(seed)
        sums = np.array([np.bincount(groups, series) for series in values])
        drawn = (rng.integers(len(sizes), size=len(sizes)) for _ in range(draws))
        means = np.transpose([sums[:, chosen].sum(axis=1) / sizes[chosen].sum() for chosen in drawn])
    elif n_rows <= _FEW_ROWS:  # Both ways are the same bootstrap; this one is faster for many short series.
        means = values @ _row_counts(n_rows, draws, seed).T / n_rows
    else:
        tallies = (np.unique(series, return_counts=True) for series in values)
        means = np.array(
            [_multinomial_means(distinct, counts, n_rows, draws, seed) for distinct, counts in tallies]
        )
    ends = _percentiles(means, level)
    # Gains and losses that cancel must give exactly 0, or rounding would turn a tie into a win.
    ends[np.abs(ends) < 1e-12 * np.abs(values).max(axis=1)] = 0
    return ends[0], ends[1]


@lru_cache(maxsize=1)
def _row_counts(n_rows: int, draws: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    return np.array(
        [np.bincount(rng.integers(n_rows, size=n_rows), minlength=n_rows) for _ in range(draws)], float
    )


def _multinomial_means(
    values: np.ndarray, counts: np.ndarray, n_rows: int, draws: int, seed: int
) -> np.ndarray:
    return (
        np.random.default_rng(seed).multinomial(n_rows, counts / counts.sum(), size=draws) @ values / n_rows
    )


def _percentiles(means: np.ndarray, level: float) -> np.ndarray:
    if not (0 < level < 1 and means.size):
        raise InputError("level must lie between 0 and 1, and draws must be positive.")
    return np.quantile(means, [(1 - level) / 2, (1 + level) / 2], axis=-1)
