"""Intervals on a mean cost: by resampling test rows, or from the variation between splits."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from costbench.costs.arrays import Costs
from costbench.errors import InputError

SMOOTHING = 0.1  # Added to each confusion count, so that an expensive error that was not seen still counts.
_FEW_ROWS = 4_000
_FEW_VALUES = 5_000


class Interval(NamedTuple):
    """An estimate, and the ends of its confidence interval."""

    estimate: float
    low: float
    high: float

    def holds(self, value: float) -> bool:
        """Whether `value` lies within the interval."""
        return bool(self.low <= value <= self.high)


@dataclass(frozen=True)
class Bootstrap:
    """Percentile intervals from resampled test rows. They leave out the variation of the training set."""

    level: float = 0.95
    draws: int = 1000
    seed: int = 0
    groups: np.ndarray | None = None  # each row's group; whole groups are then drawn

    def __post_init__(self) -> None:
        if not (0 < self.level < 1 and self.draws > 0):
            raise InputError("level must lie between 0 and 1, and draws must be positive.")

    def of_mean(self, values: np.ndarray) -> Interval:
        """The interval on the mean of one value for each row."""
        (low,), (high,) = self.ends(values[None])
        return Interval(float(values.mean()), float(low), float(high))

    def ends(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The low and the high ends for the means of [series, row]."""
        ends = self._percentiles(self._resampled_means(values))
        # Gains and losses that cancel must give exactly 0, or rounding would turn a tie into a win.
        ends[np.abs(ends) < 1e-12 * np.abs(values).max(axis=1)] = 0
        return ends[0], ends[1]

    def of_cost(self, decisions: np.ndarray, y: np.ndarray, costs: Costs) -> Interval:
        """The interval on the mean cost of some decisions, allowing for errors that were not seen.

        It is widened where that allowance would leave the estimate outside it.
        """
        paid = costs.paid(decisions[None], y)[0]
        typical = costs.class_means(y).only.ravel()
        if costs.by_row:
            unseen = np.random.default_rng([self.seed, 1]).poisson(SMOOTHING, (self.draws, len(typical)))
            totals = self._resampled_means(paid[None])[0] * len(y) + unseen @ typical
            means = totals / (len(y) + unseen.sum(axis=1))
        else:
            counts = np.bincount(decisions.astype(int) * len(costs.classes) + y, minlength=len(typical))
            means = self._multinomial_means(typical, counts + SMOOTHING, len(y))
        points = [paid.mean(), *self._percentiles(means)]
        if self.groups is not None:  # Rows of one group are not independent, so the wider ends count.
            points += self.of_mean(paid)
        return Interval(float(paid.mean()), float(min(points)), float(max(points)))

    def _resampled_means(self, values: np.ndarray) -> np.ndarray:
        """[series, draw]. The last three ways are one bootstrap; each is the fastest for some shape."""
        n_rows = values.shape[1]
        rng = np.random.default_rng(self.seed)
        if self.groups is not None:
            sizes = np.bincount(self.groups)
            sums = np.array([np.bincount(self.groups, series) for series in values])
            drawn = (rng.integers(len(sizes), size=len(sizes)) for _ in range(self.draws))
            return np.transpose([sums[:, chosen].sum(axis=1) / sizes[chosen].sum() for chosen in drawn])
        if n_rows <= _FEW_ROWS:
            return values @ _all_row_counts(n_rows, self.draws, self.seed).T / n_rows
        tallies = [np.unique(series, return_counts=True) for series in values]
        if all(len(distinct) <= _FEW_VALUES for distinct, _ in tallies):
            return np.array([self._multinomial_means(*tally, n_rows) for tally in tallies])
        return np.transpose([values @ _row_counts(n_rows, rng) for _ in range(self.draws)]) / n_rows

    def _multinomial_means(self, values: np.ndarray, counts: np.ndarray, n_rows: int) -> np.ndarray:
        drawn = np.random.default_rng(self.seed).multinomial(n_rows, counts / counts.sum(), size=self.draws)
        return drawn @ values / n_rows

    def _percentiles(self, means: np.ndarray) -> np.ndarray:
        return np.quantile(means, [(1 - self.level) / 2, (1 + self.level) / 2], axis=-1)


def _row_counts(n_rows: int, rng: np.random.Generator) -> np.ndarray:
    return np.bincount(rng.integers(n_rows, size=n_rows), minlength=n_rows).astype(float)


@lru_cache(maxsize=1)
def _all_row_counts(n_rows: int, draws: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    return np.array([_row_counts(n_rows, rng) for _ in range(draws)])


def corrected_interval(values: np.ndarray, test_to_train: float, level: float = 0.95) -> Interval:
    """Nadeau and Bengio's interval on the mean of one value for each split. One split gives no ends.

    Splits of one data set share rows, so more of them cannot shrink the variance below a floor, which
    `test_to_train`, the ratio of test rows to training rows, sets.
    """
    from scipy.special import stdtrit

    mean = float(values.mean())
    if len(values) < 2:
        return Interval(mean, np.nan, np.nan)
    variance = (1 / len(values) + test_to_train) * values.var(ddof=1)
    margin = float(stdtrit(len(values) - 1, (1 + level) / 2) * np.sqrt(variance))
    return Interval(mean, mean - margin, mean + margin)
