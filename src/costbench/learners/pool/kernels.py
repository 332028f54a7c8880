"""Kernel ridge regression on the classes' indicators: a row's score comes from the training rows near it.

The score that a row would get if it were left out has a closed form. The time grows with the cube of the
rows, so many rows are first divided into regions.

The exact regression needs every training row in order to predict. A model that is to be passed around keeps
only centres, each the mean of a few neighbouring rows (Nyström's method).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from costbench.common.parts import part
from costbench.common.threads import checkpoint
from costbench.learners.models import Model, one_hot
from costbench.learners.pool.features import Scored, Step, half_of_the_columns, in_batches, scaled
from costbench.learners.pool.pooling import FEW_ROWS, MAX_SMOOTH_ROWS, Member, inner_folds
from costbench.learners.training import Training

REGION_ROWS = 2_500
ROWS_PER_CENTRE = 3  # at least
SHARPNESS = 10.0  # of the bend that keeps a score above 0
NEAR_ZERO = 1e-6  # is added to a squared distance. Near 0, the root would magnify rounding errors.
_BATCH = 250  # rows; a kernel takes memory for each row and training row


class Kernel(NamedTuple):
    """A kernel's settings."""

    is_gaussian: bool  # It falls with the squared distance, or else with the distance.
    gamma: float  # times the squared distance, over the rows' total variance
    ridge: float


class Solution(NamedTuple):
    """The result of a regression."""

    points: np.ndarray  # that new rows are compared with
    coefficients: np.ndarray  # [point, class]
    errors: Callable[[], np.ndarray]  # gives [row, class]: each training row's error, had it been left out


@part("kernel_ridge", "rows", "pulls", "shares", "gamma", "is_gaussian")
@dataclass(frozen=True)
class KernelRidge:
    """A fitted kernel regression."""

    rows: np.ndarray  # the training rows, or centres
    pulls: np.ndarray  # [row, class]: the coefficients, under the name that stored models have
    shares: np.ndarray  # [class]: the score far from all rows
    gamma: float
    is_gaussian: bool

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return _as_probabilities(in_batches(self._pull, X, _BATCH) + self.shares)

    def _pull(self, X: np.ndarray) -> np.ndarray:
        return _similarities(X, self.rows, self.gamma, self.is_gaussian) @ self.pulls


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


def gaussian_kernel(training: Training) -> Member | None:
    """A wide Gaussian kernel on all columns alike, for smooth boundaries that run across the columns."""
    kernel = Kernel(is_gaussian=True, gamma=0.5, ridge=0.05)

    def fit(rows: np.ndarray, left_out: np.ndarray | None = None) -> Scored:
        scaler, X = training.once(scaled)
        return Scored(scaler, fit_kernel(training, X, kernel, np.flatnonzero(rows), left_out))

    return _kernel_member(training, fit, can_leave_one_out=True)


def relevance_kernel(training: Training) -> Member | None:
    """A Laplace kernel in which a column counts by its importance in a small forest, so noise hardly does."""
    from costbench.learners.pool.forest import fit_forest

    kernel = Kernel(is_gaussian=False, gamma=1.0, ridge=0.1)
    n_rows, n_columns = training.data.X.shape
    n_trees = 50 if n_rows <= FEW_ROWS else 15

    def fit(rows: np.ndarray, left_out: np.ndarray | None = None) -> Scored:
        scaler, X = training.once(scaled)
        gains = fit_forest(training, rows, n_trees, half_of_the_columns(training), random_cuts=True).gains
        sources = np.concatenate([scaler.encoder.numeric, scaler.encoder.indicated])
        stretch = np.sqrt(gains / (gains.mean() or 1))[sources]
        scorer = fit_kernel(training, X * stretch, kernel, np.flatnonzero(rows), left_out)
        return Scored(replace(scaler, scales=scaler.scales * stretch), scorer)

    # A left-out row has still helped to choose the columns. Among very many, that makes noise look good.
    return _kernel_member(training, fit, can_leave_one_out=n_rows >= 2 * n_columns)


def _kernel_member(training: Training, fit: Callable[..., Model], can_leave_one_out: bool) -> Member | None:
    """A kernel regression as a pool member, or None if there are too many rows.

    `fit` takes a mask of the rows, and optionally the `left_out` of `fit_kernel`.
    """
    n_rows = len(training.data.y)
    if n_rows > MAX_SMOOTH_ROWS:
        return None
    all_rows = np.ones(n_rows, bool)
    if not (can_leave_one_out and training.problem.has_independent_rows):
        return Member(fit(all_rows), training.cross_fitted(fit, inner_folds(training)))
    left_out = np.empty((n_rows, len(training.data.classes)))
    return Member(fit(all_rows, left_out), left_out)


def fit_kernel(
    training: Training, X: np.ndarray, kernel: Kernel, rows: np.ndarray, left_out: np.ndarray | None = None
) -> Step:
    """A scorer that is fitted to `X[rows]`. It writes their leave-one-out scores into `left_out`, if given.

    Too many rows are halved across their longest axis, and each half gets its own regression.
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
    """[row, other row]: the squared Euclidean distances."""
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
    similarities = partial(_similarities, gamma=gamma, is_gaussian=kernel.is_gaussian)
    solve = _solve_on_rows if training.settings.may_keep_rows else _solve_on_centres
    kept, coefficients, errors = solve(X, indicators - shares, kernel.ridge / weights, similarities)
    if left_out is not None:
        left_out[rows] = _as_probabilities(indicators - errors())
    return KernelRidge(kept, coefficients, shares, gamma, kernel.is_gaussian)


def _solve_on_rows(
    X: np.ndarray, targets: np.ndarray, ridges: np.ndarray, similarities: Callable
) -> Solution:
    from scipy.linalg import cho_solve, cholesky, lapack

    system = similarities(X, X)
    np.fill_diagonal(system, 1 + ridges)
    factor = cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
    coefficients = cho_solve((factor, True), targets, check_finite=False)

    def errors() -> np.ndarray:
        inverse_factor, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)
        return coefficients / np.einsum("ij,ij->j", inverse_factor, inverse_factor)[:, None]

    return Solution(X, coefficients, errors)


def _solve_on_centres(
    X: np.ndarray, targets: np.ndarray, ridges: np.ndarray, similarities: Callable
) -> Solution:
    from scipy.linalg import cho_solve, cholesky, solve_triangular

    centres = _centres(X)
    features = similarities(X, centres)
    weighted = features.T / ridges
    system = weighted @ features + similarities(centres, centres)
    # Equal centres would make the system singular.
    system[np.diag_indices_from(system)] *= 1 + 1e-10
    factor = cholesky(system, lower=True, check_finite=False)
    coefficients = cho_solve((factor, True), weighted @ targets, check_finite=False)

    def errors() -> np.ndarray:
        whitened = solve_triangular(factor, features.T, lower=True, check_finite=False)
        leverages = (whitened**2).sum(axis=0) / ridges
        return (targets - features @ coefficients) / (1 - leverages)[:, None]

    return Solution(centres, coefficients, errors)


def _centres(X: np.ndarray) -> np.ndarray:
    """The means of small sets of neighbouring rows. The outermost rows pick their neighbours first."""
    distances = squared_distances(X, X).round(9)
    is_free = np.ones(len(X), bool)
    centres = []
    for row in np.argsort(-distances.sum(axis=1).round(6), kind="stable"):
        if is_free[row]:
            free = np.flatnonzero(is_free)
            size = ROWS_PER_CENTRE if len(free) >= 2 * ROWS_PER_CENTRE else len(free)
            nearest = free[np.argpartition(distances[row, free], size - 1)[:size]]
            centres.append(X[nearest].mean(axis=0))
            is_free[nearest] = False
    return np.array(centres)


def _similarities(X: np.ndarray, others: np.ndarray, gamma: float, is_gaussian: bool) -> np.ndarray:
    distances = squared_distances(X, others)
    distances *= gamma
    if not is_gaussian:
        distances += NEAR_ZERO
        np.sqrt(distances, out=distances)
    return np.exp(np.negative(distances, out=distances), out=distances)


def _as_probabilities(scores: np.ndarray) -> np.ndarray:
    positive = np.logaddexp(0, SHARPNESS * scores)
    return positive / positive.sum(axis=1, keepdims=True)


def _longest_axis(X: np.ndarray) -> np.ndarray:
    """Near enough the first principal component, by power iteration."""
    centred = X - X.mean(axis=0)
    direction = np.random.default_rng(0).standard_normal((X.shape[1],))
    for _ in range(10):
        direction = centred.T @ (centred @ direction)
        direction /= np.linalg.norm(direction) or 1
    return direction
