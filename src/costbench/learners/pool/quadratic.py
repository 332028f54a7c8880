"""Logistic regression on the squares of a few learned sums of the columns.

A product of two columns is a difference of two such squares. So this finds a smooth rule that multiplies its
columns, which trees can only approach in steps.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from costbench.common.parts import part
from costbench.common.threads import checkpoint
from costbench.learners.calibration import softmax
from costbench.learners.pool.features import Scored, from_logits, in_batches, scaled
from costbench.learners.pool.logistic import loss_and_slopes
from costbench.learners.pool.pooling import MAX_SMOOTH_ROWS, Member, StackedFolds, inner_folds
from costbench.learners.training import Training

N_SQUARES = 12
PENALTY = 1.5  # times half the squared parameters
MAX_STEPS = 60
MAX_CELLS = 1_000_000  # rows times encoded columns
_CONSTANT = 2.0  # the constant column's value
_INTERCEPT_PENALTY = 0.01  # as a share of the others'
_CELLS_AT_ONCE = 2**20


@part("quadratic", "axes", "shifts", "weights", "intercepts")
@dataclass(frozen=True)
class Quadratic:
    """Logits that are weighted sums of the squares of `axes @ row + shifts`."""

    axes: np.ndarray  # [square, column]
    shifts: np.ndarray  # [square]
    weights: np.ndarray  # [square, class]
    intercepts: np.ndarray  # [class]

    def __call__(self, X: np.ndarray) -> np.ndarray:
        n_rows = max(_CELLS_AT_ONCE // len(self.axes), 1)
        return from_logits(in_batches(self._sum_of_squares, X, n_rows) + self.intercepts)

    def _sum_of_squares(self, X: np.ndarray) -> np.ndarray:
        return (X @ self.axes.T + self.shifts) ** 2 @ self.weights


class _Models(NamedTuple):
    """The parameters of several models, which are fitted side by side."""

    axes: np.ndarray  # [model, square, column]. The last column is the constant one.
    weights: np.ndarray  # [model, class, square]
    intercepts: np.ndarray  # [model, class, 1]

    def flat(self) -> np.ndarray:
        return np.concatenate([values.ravel() for values in self])

    def with_values(self, flat: np.ndarray) -> "_Models":
        pieces = np.split(flat, np.cumsum([self.axes.size, self.weights.size]))
        return _Models(*(piece.reshape(old.shape) for piece, old in zip(pieces, self, strict=True)))

    def logits(self, squares: np.ndarray) -> np.ndarray:
        """[class, model, row], from the squares as [model, square, row]."""
        return (self.weights @ squares + self.intercepts).swapaxes(0, 1)

    def mean(self, first_model: int) -> Quadratic:
        """The scorer whose logits are the mean of the models', from `first_model` on."""
        axes, weights, intercepts = (values[first_model:] for values in self)
        joined_axes, joined_weights = np.vstack(list(axes)), np.hstack(list(weights)).T / len(weights)
        shifts = joined_axes[:, -1] * _CONSTANT
        return Quadratic(joined_axes[:, :-1], shifts, joined_weights, intercepts.mean(axis=0).ravel())


def quadratic_logistic(training: Training) -> Member | None:
    """The mean of one such model for each inner fold, or with times a model of all rows."""
    if len(training.data.y) > MAX_SMOOTH_ROWS:
        return None
    scaler, rows = training.once(scaled)
    if rows.size > MAX_CELLS:
        return None
    is_forward = training.problem.times is not None
    folds = StackedFolds.of(training, inner_folds(training), with_all_rows=is_forward)
    by_column = np.vstack([rows.T, np.full(len(rows), _CONSTANT)])
    models = _fit(training, by_column, folds.weights)
    held_out = folds.held_out(softmax(models.logits((models.axes @ by_column) ** 2)))
    return Member(Scored(scaler, models.mean(-1 if is_forward else 0)), folds.for_all_rows(held_out))


def _fit(training: Training, by_column: np.ndarray, row_weights: np.ndarray) -> _Models:
    """A model for each line of `row_weights`. Their losses are minimised as one sum."""
    from scipy.optimize import minimize

    start = _random_start(training, by_column, len(row_weights))
    shares = _Models(*(np.ones(values.shape) for values in start))
    penalties = PENALTY * shares._replace(intercepts=shares.intercepts * _INTERCEPT_PENALTY).flat()

    def penalised(position: np.ndarray) -> tuple[float, np.ndarray]:
        checkpoint()
        loss, gradient = _log_loss(start.with_values(position), by_column, training.data.y, row_weights)
        return loss + penalties @ position**2 / 2, gradient.flat() + penalties * position

    options = {"maxiter": MAX_STEPS, "ftol": 1e-5, "maxcor": 5}
    return start.with_values(
        minimize(penalised, start.flat(), jac=True, method="L-BFGS-B", options=options).x
    )


def _random_start(training: Training, by_column: np.ndarray, n_models: int) -> _Models:
    """Small parameters. At 0 the loss has no slope to follow."""
    rng, n_classes = np.random.default_rng(training.seed), len(training.data.classes)
    typical_length = np.sqrt((by_column**2).sum(axis=0).mean())
    return _Models(
        rng.normal(0, 0.5 / typical_length, (n_models, N_SQUARES, len(by_column))),
        rng.normal(0, 0.1, (n_models, n_classes, N_SQUARES)),
        np.zeros((n_models, n_classes, 1)),
    )


def _log_loss(
    models: _Models, by_column: np.ndarray, y: np.ndarray, row_weights: np.ndarray
) -> tuple[float, _Models]:
    """The loss, and its slope along each parameter."""
    sums = models.axes @ by_column
    squares = sums * sums
    loss, slopes = loss_and_slopes(models.logits(squares), y, row_weights)
    by_model = slopes.swapaxes(0, 1)
    along_sums = 2 * models.weights.swapaxes(1, 2) @ by_model
    along_sums *= sums
    along_intercepts = by_model.sum(axis=2, keepdims=True)
    return loss, _Models(along_sums @ by_column.T, by_model @ squares.swapaxes(1, 2), along_intercepts)
