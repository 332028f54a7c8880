"""Turning models' scores into probabilities, by a softmax regression on rows that they did not train on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from costbench.common.parts import part
from costbench.learners.models import Model

MAX_CELLS = 4_000_000  # A few dozen parameters need no more rows than this allows.
TOTAL_PENALTY = 2.0  # Draws the sum of the slopes towards 1.
CLEARLY_WORSE = 3.0  # in log likelihood, for each model that is dropped. Chance accounts for 0.5.
_NEXT_TO_NOTHING = 1e-300


class Caution(NamedTuple):
    """How far calibration distrusts the scores, and the evidence of the held-out rows."""

    floor: float  # Added before taking logarithms, so that a vote of 0 is small but not impossible.
    penalty: float  # Draws the slopes towards equal shares, and the offsets towards 0.


FOR_VOTES = Caution(floor=0.005, penalty=2.0)
FOR_POOLS = Caution(floor=0.002, penalty=0.5)  # One good member must be able to outweigh ten others.


@part("calibrated", "models", "slopes", "offsets", "floor")
@dataclass(frozen=True)
class Calibrated:
    """Models whose scores are pooled into probabilities.

    P(c) is proportional to exp(offset_c) times the product of (score_c + floor) ^ slope.

    For one model and two classes this is Platt scaling of the log odds.
    """

    models: Sequence[Model]
    slopes: np.ndarray
    offsets: np.ndarray
    floor: float

    def probabilities(self, X: Any) -> np.ndarray:
        scores = self.offsets[:, None]
        for model, slope in zip(self.models, self.slopes, strict=True):
            scores = scores + slope * np.log(model.probabilities(X).T + self.floor)
        return softmax(scores).T


def calibrate(
    models: Sequence[Model],
    held_out: Sequence[np.ndarray],
    y: np.ndarray,
    weights: np.ndarray | None = None,
    keeps_order: bool = False,
    caution: Caution = FOR_VOTES,
) -> Calibrated:
    """Fit a `Calibrated` to each model's held-out scores. With little evidence it is their geometric mean.

    A row that was never held out has NaN for its scores, and is skipped.

    With `keeps_order`, a change that raises one class's odds against each other class in all of the models
    does so in the result too. Only a single model that is worse than chance may get a negative slope.
    """
    n_models, n_classes = len(models), held_out[0].shape[1]
    # A floor damps a rare class's rise more than a common one's, which may then overtake it. That takes a
    # third class, at whose expense both rise.
    floor = _NEXT_TO_NOTHING if keeps_order and n_classes > 2 else caution.floor
    scored = ~np.any([np.isnan(scores).all(axis=1) for scores in held_out], axis=0)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(scored))[: MAX_CELLS // (n_models * n_classes)]
    features = np.log(np.array([scores[rows].T for scores in held_out]) + floor)
    row_weights = np.ones(len(rows)) if weights is None else weights[rows]

    theta, loss = with_all = _fit_softmax(features, y[rows], row_weights, caution.penalty)
    kept = np.arange(n_models)
    while len(kept) > 1 and (slopes := theta[:-n_classes]).min() < 0:
        kept, start = np.delete(kept, slopes.argmin()), np.delete(theta, slopes.argmin())
        theta, loss = _fit_softmax(features[kept], y[rows], row_weights, caution.penalty, start)
    # A negative slope can sharpen a better model, by taking out what a cruder one sees too. More often it
    # is noise, so such models stay only if the fit is clearly worse without them.
    if loss - with_all.loss > CLEARLY_WORSE * (n_models - len(kept)) and not keeps_order:
        kept, theta = np.arange(n_models), with_all.theta
    return Calibrated([models[i] for i in kept.tolist()], theta[:-n_classes], theta[-n_classes:], floor)


def calibrated_loss(held_out: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """The log loss of one model's held-out scores, once it is calibrated as a pool of one."""
    features = np.log(held_out.T + FOR_POOLS.floor)[None]
    return _fit_softmax(features, y, weights, FOR_POOLS.penalty).loss


def softmax(scores: np.ndarray) -> np.ndarray:
    """The softmax over the first axis, which is the class."""
    exponentials = np.exp(scores - scores.max(axis=0))
    exponentials /= exponentials.sum(axis=0)
    return exponentials


class _Fit(NamedTuple):
    """A fitted softmax regression."""

    theta: np.ndarray  # the slopes, followed by the offsets
    loss: float  # with the penalty


def _fit_softmax(
    features: np.ndarray, y: np.ndarray, weights: np.ndarray, strength: float, start: np.ndarray | None = None
) -> _Fit:
    """Newton's method for P(c | row) proportional to exp(slopes @ features[:, c, row] + offsets[c]).

    The penalty keeps the result finite for separable data and for a class without rows.
    """
    n_features, n_classes, n_rows = features.shape
    rows, flat = np.arange(n_rows), features.reshape(n_features, -1)
    prior = np.repeat([1 / n_features, 0], [n_features, n_classes])
    penalty = strength * np.eye(len(prior))
    penalty[:n_features, :n_features] += TOTAL_PENALTY - strength / n_features

    def evaluate(theta: np.ndarray) -> tuple[np.ndarray, float]:
        p = softmax((theta[:n_features] @ flat).reshape(n_classes, n_rows) + theta[n_features:, None])
        return p, float(
            (theta - prior) @ penalty @ (theta - prior) / 2 - weights @ np.log(p[y, rows] + 1e-300)
        )

    theta = prior if start is None else start
    p, loss = evaluate(theta)
    for _ in range(100):
        weighted = p * weights
        residuals = weighted.copy()
        residuals[y, rows] -= weights
        gradient = np.concatenate([flat @ residuals.ravel(), residuals.sum(axis=1)])
        gradient += penalty @ (theta - prior)
        centred = features - (features * p).sum(axis=1, keepdims=True)
        scaled = centred * weighted
        hessian = penalty.copy()
        hessian[:n_features, :n_features] += (
            scaled.reshape(n_features, -1) @ centred.reshape(n_features, -1).T
        )
        hessian[:n_features, n_features:] = scaled.sum(axis=2)
        hessian[n_features:, :n_features] = hessian[:n_features, n_features:].T
        hessian[n_features:, n_features:] += np.diag(weighted.sum(axis=1)) - weighted @ p.T
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 1e-7 * n_rows:
            return _Fit(theta - step, loss)
        while (trial := evaluate(theta - step))[1] > loss:
            step /= 2
        theta, (p, loss) = theta - step, trial
    return _Fit(theta, loss)
