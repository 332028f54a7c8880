"""Turning one or more models' scores into probabilities, from scores on rows they did not train on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from costbench.learning.models import Model
from costbench.learning.softmax import fit_softmax, softmax
from costbench.parts import part

FLOOR = 0.005  # Added before taking logarithms, so that a vote of 0 is small but not impossible.
MAX_CELLS = 4_000_000  # A few dozen parameters need no more rows than this allows.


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
    models: Sequence[Model], held_out: Sequence[np.ndarray], y: np.ndarray, weights: np.ndarray | None = None
) -> Calibrated:
    """Fit the pooling to each model's held-out scores. With little evidence it is their geometric mean.

    A row that was never held out has NaN for its scores, and is passed over.
    """
    n_models, n_classes = len(models), held_out[0].shape[1]
    scored = ~np.any([np.isnan(scores).all(axis=1) for scores in held_out], axis=0)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(scored))[: MAX_CELLS // (n_models * n_classes)]
    features = np.log(np.array([scores[rows].T for scores in held_out]) + FLOOR)
    prior = np.repeat([1 / n_models, 0], [n_models, n_classes])
    penalty = np.repeat([1.0 + n_models, 2.0], [n_models, n_classes])
    row_weights = np.ones(len(rows)) if weights is None else weights[rows]
    theta = fit_softmax(features, y[rows], row_weights, prior, penalty)
    return Calibrated(list(models), theta[:n_models], theta[n_models:], FLOOR)
