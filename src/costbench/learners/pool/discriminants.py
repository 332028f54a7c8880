"""Discriminant analysis, which takes each class for a Gaussian cloud of rows.

Logistic regression learns mostly from the rows near a boundary. Where classes are nearly separable there are
few of those, and the clouds' shapes place the boundary better.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from costbench.common.threads import checkpoint
from costbench.learners.models import one_hot
from costbench.learners.pool.features import Scored, Step, scaled
from costbench.learners.pool.kernels import ROWS_PER_CENTRE
from costbench.learners.pool.logistic import Linear
from costbench.learners.pool.pooling import MAX_SMOOTH_ROWS, Member, inner_folds
from costbench.learners.pool.quadratic import Quadratic
from costbench.learners.training import Training

MAX_COLUMNS = 500  # once encoded
MAX_COVARIANCES = 50_000  # of all classes together
SPHERICAL_ROWS = 0.5  # for each column: made-up rows that draw the shared covariance towards a sphere
SHARED_ROWS = 1.0  # for each column: made-up rows that draw a class's covariance towards the shared one
TEMPERATURE = 2.0  # divides the quadratic logits. Real classes have longer tails than Gaussians.
_LEAST_VARIANCE = 1e-3


class Clouds(NamedTuple):
    """The classes' Gaussians, fitted to weighted rows."""

    sizes: np.ndarray  # [class]
    means: np.ndarray  # [class, column]
    deviations: np.ndarray  # [row, column]: from its class's mean, times the root of its weight
    covariance: np.ndarray  # that the classes share

    @classmethod
    def fit(cls, training: Training, X: np.ndarray, weights: np.ndarray) -> "Clouds":
        y, n_columns = training.data.y, X.shape[1]
        by_class = one_hot(y, len(training.data.classes)).T * weights
        sizes = by_class.sum(axis=1)
        means = by_class @ X / (sizes[:, None] + 0.5)
        is_hidden = np.count_nonzero(by_class, axis=1) < ROWS_PER_CENTRE
        is_hidden &= not training.settings.may_keep_rows  # The mean of a row or two would give them away.
        deviations = (X - means[y]) * np.sqrt(weights * ~is_hidden[y])[:, None]
        means[is_hidden] = 0

        made_up = SPHERICAL_ROWS * n_columns
        sphere = np.eye(n_columns) * X.var(axis=0).mean()
        covariance = (deviations.T @ deviations + made_up * sphere) / (sizes.sum() + made_up)
        return cls(sizes, means, deviations, covariance + _LEAST_VARIANCE * np.eye(n_columns))

    @property
    def log_priors(self) -> np.ndarray:
        return np.log(self.sizes + 0.5)


def linear_discriminant(training: Training) -> Member | None:
    """Clouds of one shape, so that the boundaries are straight."""

    def scorer(clouds: Clouds) -> Linear:
        coefficients = np.linalg.solve(clouds.covariance, clouds.means.T).T
        return Linear(coefficients, clouds.log_priors - (clouds.means * coefficients).sum(axis=1) / 2)

    return _member(training, scorer, MAX_COLUMNS)


def quadratic_discriminant(training: Training) -> Member | None:
    """A shape for each class, or None for a model that must hold no row.

    If only one row of a class has some level, that level's covariances give the whole row away.
    """
    if not training.settings.may_keep_rows:
        return None
    y, n_classes = training.data.y, len(training.data.classes)

    def scorer(clouds: Clouds) -> Quadratic:
        n_columns = len(clouds.covariance)
        made_up = SHARED_ROWS * n_columns
        deviations = (clouds.deviations[y == label] for label in range(n_classes))
        products = np.array([own.T @ own for own in deviations]) + made_up * clouds.covariance
        # Along these axes, a class's rows are independent and have a variance of 1.
        axes = np.linalg.inv(np.linalg.cholesky(products / (clouds.sizes + made_up)[:, None, None]))
        log_heights = np.log(np.diagonal(axes, axis1=1, axis2=2)).sum(axis=1)
        return Quadratic(
            axes.reshape(-1, n_columns),
            -(axes @ clouds.means[:, :, None]).ravel(),
            np.eye(n_classes).repeat(n_columns, axis=0) / (-2 * TEMPERATURE),
            clouds.log_priors + log_heights / TEMPERATURE,
        )

    return _member(training, scorer, np.sqrt(MAX_COVARIANCES / n_classes))


def _member(training: Training, scorer: Callable[[Clouds], Step], max_columns: float) -> Member | None:
    """A pool member, or None if the table is too large or has nothing to measure."""
    if len(training.data.y) > MAX_SMOOTH_ROWS:
        return None
    scaler, X = training.once(scaled)
    if not 0 < X.shape[1] <= max_columns:
        return None

    def fit(rows: np.ndarray) -> Scored:
        checkpoint()
        return Scored(scaler, scorer(Clouds.fit(training, X, training.row_weights * rows)))

    return Member(fit(np.ones(len(X), bool)), training.cross_fitted(fit, inner_folds(training)))
