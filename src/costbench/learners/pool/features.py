"""The features of a pool's members: bins for trees, and robustly scaled numbers for the others."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from costbench.common.parts import part
from costbench.learners.calibration import softmax
from costbench.learners.encoding import Encoder
from costbench.learners.training import Training
from costbench.problems.problem import level_counts
from costbench.trees.histogram.bins import Binner
from costbench.trees.histogram.model import LeafSums

Step = Callable[[np.ndarray], np.ndarray]
MAX_TRIED = 100

LINEAR_RANGE = 3.0  # Beyond so many spreads from the median, a value grows only as its logarithm.
LARGEST_VALUE = 8.0  # Compressed values are clipped here.
N_KNOTS = 65
_NORMAL_RANGE = 3.3  # standard deviations between the 5th and the 95th percentile


def binned(training: Training) -> tuple[Binner, np.ndarray]:
    """The binner, and the training rows' bins as [column, row]. All trees share them, by `Training.once`."""
    binner = Binner.fit(training.data.X, level_counts(training.data.columns) > 0)
    return binner, binner(training.data.X)


@part("tree_model", "binner", "sums", "baseline")
@dataclass(frozen=True)
class TreeModel:
    """Trees whose leaves add up to probabilities, or with a `baseline` to logits."""

    binner: Binner
    sums: LeafSums
    baseline: np.ndarray | None = None  # [logit]

    def __post_init__(self) -> None:
        if not self.sums.is_well_formed(len(self.binner.edges)):  # It may come from a file.
            raise ValueError("a tree's nodes do not fit together")

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        total = self.sums.for_rows(self.binner(X))
        return total if self.baseline is None else from_logits(total + self.baseline)


def half_of_the_columns(training: Training) -> int:
    """Half the number of columns, up to `MAX_TRIED`: how many a tree tries at each node."""
    return min((len(training.data.columns) + 1) // 2, MAX_TRIED)


def from_logits(logits: np.ndarray) -> np.ndarray:
    """Probabilities from [row, logit]. A single column is the second class's log odds."""
    by_class = np.ascontiguousarray(logits.T)  # In this order, numpy's sums are many times faster.
    if len(by_class) == 1:
        by_class = np.vstack([np.zeros_like(by_class), by_class])
    return softmax(by_class).T


def in_batches(step: Step, X: np.ndarray, n_rows: int) -> np.ndarray:
    """`step(X)`, so many rows at a time, for a step that takes much memory for each row."""
    return np.vstack([step(batch) for batch in np.split(X, range(n_rows, len(X), n_rows))])


@part("scored", "encoder", "scorer")
@dataclass(frozen=True)
class Scored:
    """A model that encodes its rows, and hands them to a scorer of all classes."""

    encoder: Step
    scorer: Step

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.scorer(self.encoder(X))


@part("scaler", "encoder", "means", "scales")
@dataclass(frozen=True)
class Scaler:
    """Encodes rows, compresses the tails of the numeric columns, and then centres and scales."""

    encoder: Encoder
    means: np.ndarray
    scales: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return (_compressed(self.encoder, X) - self.means) * self.scales


@part("with_ranks", "scaler", "knots", "ranks")
@dataclass(frozen=True)
class WithRanks:
    """The scaler's columns, followed by each number's standardised rank among the training rows."""

    scaler: Scaler
    knots: np.ndarray  # [number, knot]
    ranks: np.ndarray

    @classmethod
    def fit(cls, scaler: Scaler, scaled_rows: np.ndarray) -> "WithRanks":
        n_rows = len(scaled_rows)
        ordered = np.sort(scaled_rows[:, : len(scaler.encoder.numeric)].T)
        knots = ordered[:, np.linspace(0, n_rows - 1, N_KNOTS).round().astype(int)]
        ranks = np.zeros(knots.shape)
        for values, own_knots, own_ranks in zip(ordered, knots, ranks, strict=True):
            own_ranks[:] = np.searchsorted(values, own_knots) + np.searchsorted(values, own_knots, "right")
            all_ranks = np.interp(values, own_knots, own_ranks)
            own_ranks[:] = (own_ranks - all_ranks.mean()) / (all_ranks.std() or 1)
        return cls(scaler, knots, ranks)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.added_to(self.scaler(X))

    def added_to(self, scaled_rows: np.ndarray) -> np.ndarray:
        by_number = zip(scaled_rows.T, self.knots, self.ranks, strict=False)
        return np.column_stack([scaled_rows, *(np.interp(*own) for own in by_number)])


class Scaled(NamedTuple):
    """The training rows, centred, with numbers of variance 1."""

    scaler: Scaler
    rows: np.ndarray


def scaled(training: Training) -> Scaled:
    """Fit a `Scaler` to the training rows. Several learners share the result, by `Training.once`."""
    X, plain = training.data.X, training.encoder
    spreads = [
        _spread(X[:, column], median) for column, median in zip(plain.numeric, plain.medians, strict=True)
    ]
    encoder = replace(plain, means=plain.medians, scales=np.array(spreads))
    compressed = _compressed(encoder, X)
    means, scales = compressed.mean(axis=0), np.ones(compressed.shape[1])
    numbers = compressed[:, : len(spreads)]
    scales[: len(spreads)] = 1 / np.where(np.ptp(numbers, axis=0) > 0, numbers.std(axis=0), np.inf)
    return Scaled(Scaler(encoder, means, scales), (compressed - means) * scales)


def _spread(values: np.ndarray, median: float) -> float:
    """A robust estimate of a column's standard deviation."""
    ordered = np.sort(values[~np.isnan(values)])
    tail = len(ordered) // 20
    if ordered[tail] < ordered[-1 - tail]:
        return float(ordered[-1 - tail] / _NORMAL_RANGE - ordered[tail] / _NORMAL_RANGE)
    # The column is nearly all one value, so the others set the scale. Halving first cannot overflow.
    distances = np.abs(ordered / 2 - median / 2)
    return float(np.quantile(distances[distances > 0], 0.5, method="lower")) if distances.any() else 1.0


def _compressed(encoder: Encoder, X: np.ndarray) -> np.ndarray:
    """The encoded rows, with the tails of the numeric columns compressed."""
    encoded = encoder(X)
    numbers = encoded[:, : len(encoder.numeric)]
    numbers[:] = np.clip(LINEAR_RANGE * np.arcsinh(numbers / LINEAR_RANGE), -LARGEST_VALUE, LARGEST_VALUE)
    return encoded
