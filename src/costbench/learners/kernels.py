"""Kernel ridge regression on the classes' indicators: a row's score comes from the training rows near it.

The score that a row would get if it were left out has a closed form. The time grows with
 the cube of the rows, so many rows are first divided into regions.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack

from costbench.learners.encoded import Step
from costbench.learners.pool import Member, cross_fitted
from costbench.learning.models import Model, one_hot
from costbench.learning.threads import checkpoint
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


def kernel_member(training: Training, fit: Callable[..., Model], can_leave_one_out: bool) -> Member | None:
    """A member from `fit`, which takes a mask of the rows, and may take `fit_kernel`'s `left_out`."""
    n_rows = len(training.data.y)
    if n_rows > MAX_ROWS:
        return None
    if not (can_leave_one_out and training.problem.has_independent_rows):
        return cross_fitted(training, fit)
    left_out = np.empty((n_rows, len(training.data.classes)))
    return Member(fit(np.ones(n_rows, bool), left_out), left_out)


def fit_kernel(
    training: Training, X: np.ndarray, kernel: Kernel, rows: np.ndarray, left_out: np.ndarray | None = None
) -> Step:
    """A scorer that is fitted to `X` at the positions `rows`, whose own scores go into any `left_out`.

    Too many rows are halved across their longest axis.
    """
    if len(rows) <= REGION_ROWS:
        return _fit_ridge(training, X, kernel, rows, left_out)
    direction = _longest_axis(X[rows])
    order = np.argsort((X[rows] @ direction).round(9), kind="stable")
    low, high = np.array_split(rows[order], 2)
    # A little above the middle, so that rounding never decides for a row that ties with both halves.
    threshold = float((X[low[-1]] + X[high[0]]) @ direction) / 2 + 1e-9
    return Regions(
        direction, threshold, *(fit_kernel(training, X, kernel, half, left_out) for half in (low, high))
    )


def squared_distances(X: np.ndarray, others: np.ndarray) -> np.ndarray:
    """[row, other row]"""
    distances = X @ (-2 * others.T)
    distances += (X**2).sum(axis=1)[:, None]
    distances += (others**2).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def _fit_ridge(
    training: Training, X: np.ndarray, kernel: Kernel, rows: np.ndarray, left_out: np.ndarray | None
) -> KernelRidge:
    checkpoint()
    X, weights = X[rows], training.row_weights[rows]
    indicators = one_hot(training.data.y[rows], len(training.data.classes))
    shares = np.average(indicators, axis=0, weights=weights)
    gamma = kernel.gamma / max(float(X.var(axis=0).sum()), 1e-3)
    system = _similarities(X, X, gamma, kernel.is_gaussian)
    np.fill_diagonal(system, 1 + kernel.ridge / weights)
    factor = cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
    pulls = cho_solve((factor, True), indicators - shares, check_finite=False)
    if left_out is not None:
        inverse_factor, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)
        errors = pulls / np.einsum("ij,ij->j", inverse_factor, inverse_factor)[:, None]
        left_out[rows] = _as_probabilities(indicators - errors)
    return KernelRidge(X, pulls, shares, gamma, kernel.is_gaussian)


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
    direction = np.random.default_rng(0).standard_normal((X.shape[1],))
    for _ in range(10):
        direction = centred.T @ (centred @ direction)
        direction /= np.linalg.norm(direction) or 1
    return direction
