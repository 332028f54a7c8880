"""Turning one or more models' scores into probabilities, from scores on rows they did not train on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from costbench.learning.models import Model
from costbench.learning.softmax import fit_softmax, softmax
from costbench.parts import part

FLOOR = 0.005  # Added before taking logarithms, so that a vote of 0 is small but not impossible.
MAX_CELLS = 4_000_000  # A few dozen parameters need no more rows than this allows.
PENALTY = 2.0  # Draws the slopes towards equal shares, and the offsets towards 0.
CLEARLY_WORSE = 2.0  # in log likelihood, which is about two standard errors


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
