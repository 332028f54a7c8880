"""Numbers on a scale that neither skew nor outliers distort, for the learners that add or measure them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from costbench.learning.encoding import Encoder
from costbench.learning.training import Training
from costbench.parts import part

BEND = 3.0  # Beyond so many spreads from the median, a value grows only as its logarithm.
FARTHEST = 8.0  # and there it stops
N_KNOTS = 65
_NORMAL_RANGE = 3.3  # standard deviations between the 5th and the 95th percentile


@part("scaler", "encoder", "means", "scales")
@dataclass(frozen=True)
class Scaler:
    """The encoder's numbers with their tails drawn in, and its indicators; then shifted and scaled."""

    encoder: Encoder
    means: np.ndarray
    scales: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return (_bent(self.encoder, X) - self.means) * self.scales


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
    """For `Training.once`, since several learners share the rows."""
    X, plain = training.data.X, training.encoder
    spreads = [
        _spread(X[:, column], median) for column, median in zip(plain.numeric, plain.medians, strict=True)
    ]
    encoder = replace(plain, means=plain.medians, scales=np.array(spreads))
    bent = _bent(encoder, X)
    means, scales = bent.mean(axis=0), np.ones(bent.shape[1])
    numbers = bent[:, : len(spreads)]
    scales[: len(spreads)] = 1 / np.where(np.ptp(numbers, axis=0) > 0, numbers.std(axis=0), np.inf)
    return Scaled(Scaler(encoder, means, scales), (bent - means) * scales)


def _spread(values: np.ndarray, median: float) -> float:
    """About the standard deviation of a normal column, whatever is in the tails."""
    ordered = np.sort(values[~np.isnan(values)])
    tail = len(ordered) // 20
    if ordered[tail] < ordered[-1 - tail]:
        return float(ordered[-1 - tail] / _NORMAL_RANGE - ordered[tail] / _NORMAL_RANGE)
    # The column is nearly all one value, so the others set the scale. Halving first cannot overflow.
    distances = np.abs(ordered / 2 - median / 2)
    return float(np.quantile(distances[distances > 0], 0.5, method="lower")) if distances.any() else 1.0


def _bent(encoder: Encoder, X: np.ndarray) -> np.ndarray:
    encoded = encoder(X)
    numbers = encoded[:, : len(encoder.numeric)]
    numbers[:] = np.clip(BEND * np.arcsinh(numbers / BEND), -FARTHEST, FARTHEST)
    return encoded
