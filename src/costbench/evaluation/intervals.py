"""Intervals, and the bootstrap for decisions that are taken as given, such as one saved model's."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from costbench.common.errors import InputError
from costbench.costs.arrays import Costs

SMOOTHING = 0.1  # Added to each confusion count, so that an expensive error that was not seen still counts.
_FEW_ROWS = 4_000
_FEW_VALUES = 5_000


class Interval(NamedTuple):
    """An estimate, and the ends of its confidence interval."""

    estimate: float
    low: float
    high: float

    @classmethod
    def around(cls, estimate: float, margin: float) -> "Interval":
        """The interval from `margin` below the estimate to as far above it."""
        return cls(float(estimate), float(estimate - margin), float(estimate + margin))

    @property
    def margin(self) -> float:
        """Half of the width."""
        return (self.high - self.low) / 2

    def negated(self) -> "Interval":
        """The same interval with the other sign, as a cost is for earnings."""
        return Interval(-self.estimate, -self.high, -self.low)

    def holds(self, value: float) -> bool:
        """Whether `value` lies within the interval."""
        return bool(self.low <= value <= self.high)


@dataclass(frozen=True)
class Bootstrap:
    """Percentile intervals from resampled test rows. They leave out the variation of the training set."""

    level: float = 0.95
    draws: int = 1000
    seed: int = 0

    def __post_init__(self) -> None:
        if not (0 < self.level < 1 and self.draws > 0):
            raise InputError("level must lie between 0 and 1, and draws must be positive.")

    def of_mean(self, values: np.ndarray) -> Interval:
        """The interval on the mean of one value for each row."""
        ends = self._percentiles(self._resampled_means(values))
        # Gains and losses that cancel must give exactly 0, or rounding would turn a tie into a win.
        ends[np.abs(ends) < 1e-12 * np.abs(values).max()] = 0
        return Interval(float(values.mean()), float(ends[0]), float(ends[1]))

    def of_cost(self, decisions: np.ndarray, y: np.ndarray, costs: Costs) -> Interval:
        """The interval on the mean cost of some decisions, allowing for errors that were not seen.

        It is widened where that allowance would leave the estimate outside it.
        """
        paid = costs.realised(y).paid(decisions[None])[0]
        typical = costs.class_means(y).only.ravel()
        if costs.by_row:
            unseen = np.random.default_rng([self.seed, 1]).poisson(SMOOTHING, (self.draws, len(typical)))
            totals = self._resampled_means(paid) * len(y) + unseen @ typical
            means = totals / (len(y) + unseen.sum(axis=1))
        else:
            counts = np.bincount(decisions.astype(int) * len(costs.classes) + y, minlength=len(typical))
            means = self._multinomial_means(typical, counts + SMOOTHING, len(y))
        points = [paid.mean(), *self._percentiles(means)]
        return Interval(float(paid.mean()), float(min(points)), float(max(points)))

    def _resampled_means(self, values: np.ndarray) -> np.ndarray:
        """[draw]. The three ways are one bootstrap; each is the fastest for some shape."""
        n_rows = len(values)
        if n_rows <= _FEW_ROWS:
            return _all_row_counts(n_rows, self.draws, self.seed) @ values / n_rows
        distinct, counts = np.unique(values, return_counts=True)
        if len(distinct) <= _FEW_VALUES:
            return self._multinomial_means(distinct, counts, n_rows)
        rng = np.random.default_rng(self.seed)
        return np.array([values @ _row_counts(n_rows, rng) for _ in range(self.draws)]) / n_rows

    def _multinomial_means(self, values: np.ndarray, counts: np.ndarray, n_rows: int) -> np.ndarray:
        drawn = np.random.default_rng(self.seed).multinomial(n_rows, counts / counts.sum(), size=self.draws)
        return drawn @ values / n_rows

    def _percentiles(self, means: np.ndarray) -> np.ndarray:
        """What `np.quantile` gives, which takes several times as long on so few values."""
        shares = np.array([1 - self.level, 1 + self.level]) / 2
        return np.interp(shares * (len(means) - 1), np.arange(len(means)), np.sort(means))


def _row_counts(n_rows: int, rng: np.random.Generator) -> np.ndarray:
    return np.bincount(rng.integers(n_rows, size=n_rows), minlength=n_rows).astype(float)


@lru_cache(maxsize=1)
def _all_row_counts(n_rows: int, draws: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    return np.array([_row_counts(n_rows, rng) for _ in range(draws)])
