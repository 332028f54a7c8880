"""What a saved model records of its training rows, and of how it did on held-out ones. It holds no row."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from costbench.analyst.options import Units
from costbench.evaluation.intervals import Interval
from costbench.problems.problem import Column

N_QUANTILES = 20
_LEAST_FACTOR = 3.0  # times as far as any training value is always still ordinary
_CHANCE = 1 / 4000  # that an ordinary row lies outside the bounds, if the tails fall as they did in training


class Bounds(NamedTuple):
    """Where a number stops being ordinary. A *size* is the absolute value of a number that is not 0."""

    low: float = -np.inf
    high: float = np.inf
    least_size: float = 0.0
    # The sizes in training, which reveal a change of unit. NaN if there are none.
    smallest_size: float = np.nan
    median_size: float = np.nan
    largest_size: float = np.nan

    @classmethod
    def of(cls, known: np.ndarray, n_columns: int) -> "Bounds":
        """Bounds far beyond the training values. The longer the tails are, the farther out they lie."""
        if not len(known) or not np.ptp(known):  # No model heeds a constant column.
            return cls()
        # Of n values, one in n is a new record. Each tail length further makes that e times rarer.
        n_lengths = max(np.log(2 * n_columns / (_CHANCE * len(known))), 4)
        median = np.quantile(known, 0.5, method="lower")
        below = _reach(median - known[known < median], n_lengths)
        above = _reach(known[known > median] - median, n_lengths)
        sizes = np.abs(known[known != 0])
        with np.errstate(over="ignore"):
            least_size = 1 / _reach(1 / sizes, n_lengths) if known.min() * known.max() >= 0 else 0.0
        low, high = median - (below or above / 10), median + (above or below / 10)
        return cls(*map(float, (low, high, least_size, sizes.min(), np.median(sizes), sizes.max())))

    def excludes(self, values: np.ndarray) -> np.ndarray:
        """Which values are not ordinary. 0 and a blank have no size."""
        is_tiny = (values != 0) & (np.abs(values) < self.least_size)
        return (values < self.low) | (values > self.high) | is_tiny


def _reach(distances: np.ndarray, n_lengths: float) -> float:
    """The largest of some positive numbers, times a factor that grows with the length of their tail."""
    if not len(distances):
        return 0.0
    logs = np.sort(np.log(distances))[-max(len(distances) // 10, 10) :]
    # Hill's estimate, in logarithms. A handful of values may hide a long tail.
    tail_length = (logs - logs[0]).mean() + 2 / len(distances)
    with np.errstate(over="ignore", invalid="ignore"):
        return float(distances.max() * np.fmax(_LEAST_FACTOR, np.exp(n_lengths * tail_length)))


@dataclass(frozen=True)
class ColumnProfile:
    """One column's values in training."""

    values: np.ndarray  # a nominal column's levels; a numeric one's quantiles, from the least to the greatest
    shares: np.ndarray  # of the known cells: those of each level, or those up to each quantile
    missing: float
    n_rows: float  # the effective sample size
    bounds: Bounds = Bounds()  # noqa: RUF009 (it is immutable)

    def __post_init__(self) -> None:
        if self.values.ndim != 1 or self.values.shape != self.shares.shape or not self.n_rows > 0:
            raise ValueError("a column's summary does not fit together")  # It may come from a file.

    @classmethod
    def of(cls, values: np.ndarray, column: Column, weights: np.ndarray, n_columns: int) -> "ColumnProfile":
        is_known = ~np.isnan(values)
        missing = float(np.average(~is_known, weights=weights))
        if column.kind:  # New dates, texts and codes are meant to be others.
            return cls(np.empty(0), np.empty(0), missing, effective_rows(weights))
        distinct, codes = np.unique(values[is_known], return_inverse=True)
        shares = np.bincount(codes, weights[is_known]) / (weights[is_known].sum() or 1)
        if column.levels is not None or not len(distinct):
            return cls(distinct, shares, missing, effective_rows(weights))
        up_to = shares.cumsum()
        steps = np.unique([*np.searchsorted(up_to, np.arange(N_QUANTILES) / N_QUANTILES), len(distinct) - 1])
        bounds = Bounds.of(values[is_known], n_columns)
        return cls(distinct[steps], up_to[steps], missing, effective_rows(weights), bounds)

    @property
    def median(self) -> float:
        """The median of a numeric column."""
        return float(self.values[self.steps_at(0.5)]) if len(self.values) else np.nan

    @property
    def is_positive(self) -> bool:
        """Whether every known value of a numeric column was above 0."""
        return bool(len(self.values) and self.values[0] > 0)

    def steps_at(self, shares: float | np.ndarray) -> np.ndarray:
        """Which of a numeric column's quantiles is the first to reach each share, or else the last."""
        return np.asarray(np.searchsorted(self.shares[:-1], shares - 1e-9))


@dataclass(frozen=True)
class Profile:
    """A summary of the training rows, against which new rows are checked."""

    columns: dict[str, ColumnProfile]  # the predictors, the days between their dates, and the costs' columns
    action_shares: np.ndarray  # [(least, greatest), action]: on held-out rows and on the training rows
    n_rows: float
    most_blanks: float  # among the predictors of all but a very few rows


@dataclass(frozen=True)
class Promise:
    """A model's cost and saving per row on held-out rows, and the cases that they were measured on."""

    cost: Interval
    class_shares: np.ndarray
    action_shares: np.ndarray
    limit_shares: np.ndarray  # [action]: the largest share that it was allowed
    n_rows: int
    units: Units
    # A saving that was not shown is not promised, and is None.
    over_constant: Interval | None
    over_baseline: Interval | None
    baseline: str | None  # the column of the user's own decisions
    group: str | None


@dataclass(frozen=True)
class LogSummary:
    """How the actions were given in the log that a model learnt from."""

    action: str  # the column
    propensity: str  # as the option had it
    trusted: list[str]  # columns that bore on the actions, and are no predictors
    is_lottery: bool
    action_shares: np.ndarray
    shows_outcome: np.ndarray  # [action]: 1 or 0


@dataclass(frozen=True)
class Fallback:
    """What decides a row without the model: how common each class is, and a typical case's costs."""

    class_shares: np.ndarray
    costs: np.ndarray | None = None  # [action, class]. Unknown once the model has other costs.


def effective_rows(weights: np.ndarray) -> float:
    """The effective sample size: how many unweighted rows would tell as much."""
    return float(weights.sum() ** 2 / (weights**2).sum())
