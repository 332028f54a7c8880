"""Logistic regression, on each number and on its rank."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from costbench.common.parts import part
from costbench.common.threads import checkpoint
from costbench.learners.calibration import calibrated_loss, softmax
from costbench.learners.constraints import Constraints, score_signs
from costbench.learners.pool.features import Scored, WithRanks, from_logits, scaled
from costbench.learners.pool.pooling import Member, StackedFolds, inner_folds
from costbench.learners.training import Training

if TYPE_CHECKING:
    from scipy.optimize import Bounds

PENALTY = 3.0  # times half the squared coefficients. It is the first to be tried.
STRONGER, WEAKER = (30.0, 300.0, 3000.0), (0.3,)
MAX_STEPS = 100
_BONUS = 0.5  # in held-out log likelihood, for a penalty ten times as strong. It settles near ties.
_INTERCEPT = 10.0  # the constant column's value. The larger, the less is the intercept penalised.
_TYPICAL_CURVATURE = 0.05  # of one row's loss
_MOST_ROTATED = 500  # columns
_GRID = 2.0**-36  # of a monotone model's logits

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]  # from [score, row] to its value and gradient


@part("linear", "coefficients", "intercepts")
@dataclass(frozen=True)
class Linear:
    """A fitted logistic regression."""

    coefficients: np.ndarray  # [logit, column]
    intercepts: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return from_logits(X @ self.coefficients.T + self.intercepts)


@part("monotone_linear", "coefficients", "intercepts")
@dataclass(frozen=True)
class MonotoneLinear(Linear):
    """The same, computed so that rounding does not turn a flat or rising curve down in its last digit.

    Its terms are added one by one, since a matrix product rounds by a row's place in the table. The sums are
    then put on a grid, so that two are either equal or further apart than the softmax's own errors.
    """

    def __call__(self, X: np.ndarray) -> np.ndarray:
        logits = np.repeat(self.intercepts[:, None], len(X), axis=1)
        for coefficients, values in zip(self.coefficients.T, X.T, strict=True):
            logits += coefficients[:, None] * values
        return from_logits(np.round(logits.T / _GRID) * _GRID)


@dataclass(frozen=True)
class LinearSolver:
    """Fits linear scores of some rows to any smooth loss, with a ridge penalty.

    Along the principal axes, each scaled by its curvature, the search takes a fraction of the steps.
    """

    X: np.ndarray
    axes: np.ndarray | None
    rotated: np.ndarray
    signs: np.ndarray | None  # [class, column]: 1 or -1 where a coefficient must have that sign, or be 0

    @classmethod
    def on(cls, X: np.ndarray, signs: np.ndarray | None = None) -> "LinearSolver":
        if X.shape[1] > _MOST_ROTATED:
            return cls(X, None, X, signs)
        products = X.T @ X
        if signs is None:
            axes = np.linalg.eigh(products)[1]
        else:  # A column with a sign stays an axis of its own, along which the search can be bounded.
            free = np.ix_(*[~signs.any(axis=0)] * 2)
            axes = np.eye(len(products))
            axes[free] = np.linalg.eigh(products[free])[1]
        return cls(X, axes, X @ axes, signs)

    def minimise(
        self, loss: Loss, n_scores: int, penalty: float, near: np.ndarray | None = None
    ) -> np.ndarray:
        """[score, column]: the coefficients, by a search that starts from those in `near`, or else from 0."""
        from scipy.optimize import minimize

        rotated = self.rotated
        scales = (_TYPICAL_CURVATURE * (rotated**2).sum(axis=0) + penalty) ** -0.5

        def loss_and_gradient(position: np.ndarray) -> tuple[float, np.ndarray]:
            checkpoint()
            coefficients = position.reshape(n_scores, -1) * scales
            value, slopes = loss(coefficients @ rotated.T)
            gradient = slopes @ rotated + penalty * coefficients
            return penalty / 2 * (coefficients**2).sum() + value, (gradient * scales).ravel()

        start = np.zeros((n_scores, len(scales)))
        if near is not None:
            start = (near if self.axes is None else near @ self.axes) / scales
        options = {"maxiter": MAX_STEPS, "ftol": 1e-5}
        bounds = self._bounds(n_scores)
        found = minimize(
            loss_and_gradient, start.ravel(), jac=True, method="L-BFGS-B", bounds=bounds, options=options
        )
        coefficients = found.x.reshape(n_scores, -1) * scales
        return coefficients if self.axes is None else coefficients @ self.axes.T

    def _bounds(self, n_scores: int) -> "Bounds | None":
        """The bounds of the search. Each class has as many of the scores, one after another."""
        from scipy.optimize import Bounds

        if self.signs is None:
            return None
        signs = self.signs.repeat(n_scores // len(self.signs), axis=0).ravel()
        return Bounds(np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf))


def linear_features(training: Training, constraints: Constraints = ()) -> tuple[WithRanks, LinearSolver]:
    """The encoder, and a solver on the encoded training rows. Their last column is for the intercept."""
    scaler, rows = training.once(scaled)
    encoder = WithRanks.fit(scaler, rows)
    X = np.column_stack([encoder.added_to(rows), np.full(len(rows), _INTERCEPT)])
    signs = score_signs(constraints, training.data)
    if signs is not None:
        # A number's scaled value and its rank both rise with it. The indicators between them do not move.
        of_numbers = signs[:, scaler.encoder.numeric]
        of_indicators = np.zeros((len(signs), len(scaler.encoder.indicated)))
        signs = np.column_stack([of_numbers, of_indicators, of_numbers, np.zeros(len(signs))])
    return encoder, LinearSolver.on(X, signs)


def as_linear(coefficients: np.ndarray, kind: type[Linear] = Linear) -> Linear:
    """The scorer with these [score, column] coefficients of `linear_features`."""
    return kind(coefficients[:, :-1], coefficients[:, -1] * _INTERCEPT)


class _Fit(NamedTuple):
    """The models of all inner folds, under one penalty."""

    coefficients: np.ndarray  # [class, model, column]
    held_out: np.ndarray
    loss: float


def logistic_regression(training: Training, constraints: Constraints = ()) -> Member:
    """Logistic regression, fitted for a pool. The penalty moves for as long as the held-out loss falls."""
    encoder, solver = linear_features(training, constraints)
    folds = StackedFolds.of(training, inner_folds(training), with_all_rows=True)
    y, n_classes = training.data.y, len(training.data.classes)

    def fit(penalty: float, near: np.ndarray | None = None) -> _Fit:
        coefficients = fit_coefficients(solver, y, n_classes, folds.weights, penalty, near)
        held_out = from_logits(folds.held_out(coefficients @ solver.X.T))
        # Uncalibrated, a strong penalty would win just by its caution, which calibration gives for free.
        loss = calibrated_loss(held_out, y[folds.rows], training.row_weights[folds.rows])
        return _Fit(coefficients, held_out, loss - _BONUS * np.log10(penalty))

    best = first = fit(PENALTY)
    for penalties in (STRONGER, WEAKER):
        for penalty in penalties:
            trial = fit(penalty, best.coefficients)
            if trial.loss > best.loss:
                break
            best = trial
        if best is not first:
            break
    scorer = as_linear(best.coefficients[:, -1], MonotoneLinear if constraints else Linear)
    return Member(Scored(encoder, scorer), folds.for_all_rows(best.held_out))


def fit_coefficients(
    solver: LinearSolver,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray,
    penalty: float = PENALTY,
    near: np.ndarray | None = None,
) -> np.ndarray:
    """[class, model, column], for `weights` as [model, row]. The models' losses are minimised as one sum."""

    def log_loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        loss, slopes = loss_and_slopes(scores.reshape(n_classes, *weights.shape), y, weights)
        return loss, slopes.reshape(scores.shape)

    n_scores = n_classes * len(weights)
    start = None if near is None else near.reshape(n_scores, -1)
    return solver.minimise(log_loss, n_scores, penalty, start).reshape(n_classes, len(weights), -1)


def loss_and_slopes(logits: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The weighted log loss of logits [class, model, row], and its slope along each of them."""
    actual = y, slice(None), np.arange(len(y))
    residuals = softmax(logits)
    loss = -(np.log(residuals[actual] + 1e-300) * weights.T).sum()
    residuals[actual] -= 1
    residuals *= weights
    return loss, residuals
