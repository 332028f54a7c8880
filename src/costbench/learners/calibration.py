"""Turning models' scores into probabilities, by a softmax regression on rows that they did not train on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from costbench.common.parts import part
from costbench.learners.models import Model

FLOOR = 0.005  # Added before taking logarithms, so that a vote of 0 is small but not impossible.
MAX_CELLS = 4_000_000  # A few dozen parameters need no more rows than this allows.
PENALTY = 2.0  # Draws the slopes towards equal shares, and the offsets towards 0.
CLEARLY_WORSE = 2.0  # in log likelihood, which is about two standard errors


def softmax(scores: np.ndarray) -> np.ndarray:
    """Over the first axis, which is the class."""
    exponentials = np.exp(scores - scores.max(axis=0))
    exponentials /= exponentials.sum(axis=0)
    return exponentials


def fit_softmax(
    features: np.ndarray, y: np.ndarray, weights: np.ndarray, prior: np.ndarray, penalty: np.ndarray
) -> tuple[np.ndarray, float]:
    """Newton's method for P(c | row) proportional to exp(slopes @ features[:, c, row] + offsets[c]).

    Returns the slopes followed by the offsets, and the penalised loss. `penalty` pulls each towards its
    `prior`, which keeps the answer finite for separable data and for a class without rows.
    """
    n_features, n_classes, n_rows = features.shape
    rows, flat = np.arange(n_rows), features.reshape(n_features, -1)

    def evaluate(theta: np.ndarray) -> tuple[np.ndarray, float]:
        p = softmax((theta[:n_features] @ flat).reshape(n_classes, n_rows) + theta[n_features:, None])
        return p, float(penalty @ (theta - prior) ** 2 / 2 - weights @ np.log(p[y, rows] + 1e-300))

    theta = prior.astype(float)
    p, loss = evaluate(theta)
    for _ in range(100):
        weighted = p * weights
        residuals = weighted.copy()
        residuals[y, rows] -= weights
        gradient = np.concatenate([flat @ residuals.ravel(), residuals.sum(axis=1)]) + penalty * (
            theta - prior
        )
        centred = features - (features * p).sum(axis=1, keepdims=True)
        scaled = centred * weighted
        hessian = np.diag(penalty)
        hessian[:n_features, :n_features] += (
            scaled.reshape(n_features, -1) @ centred.reshape(n_features, -1).T
        )
        hessian[:n_features, n_features:] = scaled.sum(axis=2)
        hessian[n_features:, :n_features] = hessian[:n_features, n_features:].T
        hessian[n_features:, n_features:] += np.diag(weighted.sum(axis=1)) - weighted @ p.T
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 1e-7 * n_rows:
            return theta - step, loss
        while (trial := evaluate(theta - step))[1] > loss:
            step /= 2
        theta, (p, loss) = theta - step, trial
    return theta, loss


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


class _Pooling(NamedTuple):
    """A fit to some of the models."""

    kept: np.ndarray  # their positions
    slopes: np.ndarray
    offsets: np.ndarray
    loss: float


def calibrate(
    models: Sequence[Model], held_out: Sequence[np.ndarray], y: np.ndarray, weights: np.ndarray | None = None
) -> Calibrated:
    """Fit the pooling to each model's held-out scores. With little evidence it is their geometric mean.

    A row that was never held out has NaN for its scores, and is passed over.
    """
    n_models, n_classes = len(models), held_out[0].shape[1]
    scored = ~np.any([np.isnan(scores).all(axis=1) for scores in held_out], axis=0)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(scored))[: MAX_CELLS // (n_models * n_classes)]
    features = np.log(np.array([scores[rows].T for scores in held_out]) + FLOOR)
    row_weights = np.ones(len(rows)) if weights is None else weights[rows]

    def fit(kept: np.ndarray) -> _Pooling:
        prior = np.repeat([1 / len(kept), 0], [len(kept), n_classes])
        theta, loss = fit_softmax(features[kept], y[rows], row_weights, prior, np.full(len(prior), PENALTY))
        return _Pooling(kept, theta[: len(kept)], theta[len(kept) :], loss)

    # A negative slope can sharpen a better model, by taking out what a cruder one sees too. More often it
    # is noise, so such a model stays only if the fit is clearly worse without it.
    best = fit(np.arange(n_models))
    while len(best.kept) > 1 and best.slopes.min() < 0:
        without = fit(np.delete(best.kept, best.slopes.argmin()))
        if without.loss > best.loss + CLEARLY_WORSE:
            break
        best = without
    return Calibrated([models[position] for position in best.kept], best.slopes, best.offsets, FLOOR)
