"""Kernel ridge regression on the classes' indicators: a row's score comes from the training rows near it.

Each row's leave-one-out score has a closed form, so held-out scores need no further fit. The time grows
with the cube of the rows, so many rows are first divided into regions.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack

from costbench.learners.encoded import Scored, Step
from costbench.learners.pool import Member, cross_fitted
from costbench.learners.scaling import Scaler
from costbench.learning.models import one_hot
from costbench.learning.training import Training
from costbench.parts import part

MAX_ROWS = 25_000  # Above this the trees gain little from it, and the model holds every training row.
REGION_ROWS = 2_500
_SHARPNESS = 10.0  # of the bend that keeps a score above 0
_BATCH = 250  # rows; a kernel takes memory for each row and training row


class Kernel(NamedTuple):
    """A kernel's settings."""

    is_gaussian: bool  # It falls with the squared distance, or else with the distance.
    gamma: float  # times the squared distance, over the rows' total variance
    ridge: float


@part("kernel_ridge", "rows", "pulls", "shares", "gamma", "is_gaussian")
@dataclass(frozen=True)
class KernelRidge:
    """A fitted kernel regression."""

    rows: np.ndarray
    pulls: np.ndarray  # [row, class]
    shares: np.ndarray  # [class]: the score far from all rows
    gamma: float
    is_gaussian: bool

    def __call__(self, X: np.ndarray) -> np.ndarray:
        scores = np.empty((len(X), len(self.shares)))
        for first in range(0, len(X), _BATCH):
            batch = slice(first, first + _BATCH)
            scores[batch] = _similarities(X[batch], self.rows, self.gamma, self.is_gaussian) @ self.pulls
        return _as_probabilities(scores + self.shares)


@part("regions", "direction", "threshold", "low", "high")
@dataclass(frozen=True)
class Regions:
    """One scorer for each side of a plane."""

    direction: np.ndarray
    threshold: float
    low: Step
    high: Step

    def __call__(self, X: np.ndarray) -> np.ndarray:
        is_low = X @ self.direction <= self.threshold
        low = self.low(X[is_low])
        scores = np.empty((len(X), low.shape[1]))
        scores[is_low], scores[~is_low] = low, self.high(X[~is_low])
        return scores


def kernel_member(training: Training, scaler: Scaler, X: np.ndarray, kernel: Kernel) -> Member:
    """The regression on `X`, which is what `scaler` makes of the training rows."""
    indicators = one_hot(training.data.y, len(training.data.classes))
    weights = training.row_weights
    if training.problem.has_independent_rows:
        scorer, held_out = fit_regions(X, indicators, weights, kernel)
        return Member(Scored(scaler, scorer), held_out)

    def fit(rows: np.ndarray) -> Scored:
        return Scored(scaler, fit_regions(X[rows], indicators[rows], weights[rows], kernel)[0])

    return cross_fitted(training, fit)


def fit_regions(
    X: np.ndarray, indicators: np.ndarray, weights: np.ndarray, kernel: Kernel
) -> tuple[Step, np.ndarray]:
    """A scorer, and its leave-one-out scores. Too many rows are halved across their longest axis."""
    if len(X) <= REGION_ROWS:
        return _fit_ridge(X, indicators, weights, kernel)
    direction = _longest_axis(X)
    positions = X @ direction
    low, high = np.array_split(np.argsort(positions.round(9), kind="stable"), 2)
    held_out = np.empty(indicators.shape)
    low_scorer, held_out[low] = fit_regions(X[low], indicators[low], weights[low], kernel)
    high_scorer, held_out[high] = fit_regions(X[high], indicators[high], weights[high], kernel)
    # A little above the middle, so that rounding never decides for a row that ties with both halves.
    threshold = float(positions[low[-1]] + positions[high[0]]) / 2 + 1e-9
    return Regions(direction, threshold, low_scorer, high_scorer), held_out


def squared_distances(X: np.ndarray, others: np.ndarray) -> np.ndarray:
    """[row, other row]"""
    distances = X @ (-2 * others.T)
    distances += (X**2).sum(axis=1)[:, None]
    distances += (others**2).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def _fit_ridge(
    X: np.ndarray, indicators: np.ndarray, weights: np.ndarray, kernel: Kernel
) -> tuple[KernelRidge, np.ndarray]:
    shares = np.average(indicators, axis=0, weights=weights)
    gamma = kernel.gamma / max(float(X.var(axis=0).sum()), 1e-3)
    system = _similarities(X, X, gamma, kernel.is_gaussian)
    np.fill_diagonal(system, 1 + kernel.ridge / weights)
    factor = cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
    pulls = cho_solve((factor, True), indicators - shares, check_finite=False)
    inverse_factor, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)
    left_out_errors = pulls / np.einsum("ij,ij->j", inverse_factor, inverse_factor)[:, None]
    model = KernelRidge(X, pulls, shares, gamma, kernel.is_gaussian)
    return model, _as_probabilities(indicators - left_out_errors)


def _similarities(X: np.ndarray, others: np.ndarray, gamma: float, is_gaussian: bool) -> np.ndarray:
    distances = squared_distances(X, others)
    distances *= gamma
    if not is_gaussian:
        distances += 1e-6  # Near 0, the root would magnify rounding errors.
        np.sqrt(distances, out=distances)
    return np.exp(np.negative(distances, out=distances), out=distances)


def _as_probabilities(scores: np.ndarray) -> np.ndarray:
    positive = np.logaddexp(0, _SHARPNESS * scores)
    return positive / positive.sum(axis=1, keepdims=True)


def _longest_axis(X: np.ndarray) -> np.ndarray:
    """Near enough the first principal component, by power iteration."""
    centred = X - X.mean(axis=0)
    direction = np.random.default_rng(0).normal(size=X.shape[1])
    for _ in range(10):
        direction = centred @ direction @ centred
        direction /= np.linalg.norm(direction) or 1
    return direction
