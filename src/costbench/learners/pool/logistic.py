"""Logistic regression, on each number and on its rank."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from costbench.common.parts import part
from costbench.common.threads import checkpoint
from costbench.learners.calibration import softmax
from costbench.learners.pool.features import Scored, WithRanks, from_logits, scaled
from costbench.learners.pool.pooling import Member, StackedFolds, inner_folds
from costbench.learners.training import Training

PENALTY = 3.0  # times half the squared coefficients
MAX_STEPS = 100
_INTERCEPT = 10.0  # the constant column's value. The larger, the less is the intercept penalised.
_TYPICAL_CURVATURE = 0.05  # of one row's loss
_MOST_ROTATED = 500  # columns


@part("linear", "coefficients", "intercepts")
@dataclass(frozen=True)
class Linear:
    """A fitted logistic regression."""

    coefficients: np.ndarray  # [logit, column]
    intercepts: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return from_logits(X @ self.coefficients.T + self.intercepts)


def logistic_regression(training: Training) -> Member:
    """Logistic regression, fitted for a pool."""
    scaler, rows = training.once(scaled)
    encoder = WithRanks.fit(scaler, rows)
    X = np.column_stack([encoder.added_to(rows), np.full(len(rows), _INTERCEPT)])
    folds = StackedFolds.of(training, inner_folds(training), with_all_rows=True)
    coefficients = fit_coefficients(X, training.data.y, len(training.data.classes), folds.weights)
    held_out = from_logits(folds.held_out(coefficients @ X.T))
    linear = Linear(coefficients[:, -1, :-1], coefficients[:, -1, -1] * _INTERCEPT)
    return Member(Scored(encoder, linear), folds.for_all_rows(held_out))


def fit_coefficients(X: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> np.ndarray:
    """[class, model, column], for `weights` as [model, row]. The models' losses are minimised as one sum."""
    # Along the principal axes, each scaled by its curvature, the search takes a fraction of the steps.
    axes = np.linalg.eigh(X.T @ X)[1] if X.shape[1] <= _MOST_ROTATED else None
    rotated = X if axes is None else X @ axes
    scales = (_TYPICAL_CURVATURE * (rotated**2).sum(axis=0) + PENALTY) ** -0.5
    shape = n_classes, *weights.shape
    actual = y, slice(None), np.arange(len(y))

    def loss_and_gradient(position: np.ndarray) -> tuple[float, np.ndarray]:
        checkpoint()
        coefficients = position.reshape(-1, len(scales)) * scales
        residuals = softmax((coefficients @ rotated.T).reshape(shape))
        loss = PENALTY / 2 * (coefficients**2).sum() - (np.log(residuals[actual] + 1e-300) * weights.T).sum()
        residuals[actual] -= 1
        residuals *= weights
        gradient = residuals.reshape(-1, len(y)) @ rotated + PENALTY * coefficients
        return loss, (gradient * scales).ravel()

    start = np.zeros(n_classes * len(weights) * len(scales))
    options = {"maxiter": MAX_STEPS, "ftol": 1e-5}
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    coefficients = found.x.reshape(n_classes, len(weights), -1) * scales
    return coefficients if axes is None else coefficients @ axes.T
