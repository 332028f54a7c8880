"""scikit-learn's models, fitted so that they can be saved as plain arrays.

Its own objects cannot be saved, because they do not open under its next version.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sklearn

from costbench.learning.encoding import Encoder
from costbench.learning.models import Model
from costbench.learning.softmax import softmax
from costbench.learning.training import SklearnEstimator, Training
from costbench.learning.wrapped import Wrapped
from costbench.parts import CannotSaveError, part

Scorer = Callable[[np.ndarray], np.ndarray]  # from encoded rows to scores of the labels that it saw
CHECKED_ROWS = 500


@part("portable", "encoder", "scorer", "positions", "n_classes")
@dataclass(frozen=True)
class Encoded:
    """A model that encodes its rows as numbers, and hands them to a scorer."""

    encoder: Encoder
    scorer: Scorer
    positions: np.ndarray  # of the scorer's labels, among all
    n_classes: int

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        result = np.zeros((len(X), self.n_classes))
        if len(X):
            result[:, self.positions] = self.scorer(self.encoder(X))
        return result


@dataclass(frozen=True)
class SklearnScorer:
    """A fitted scikit-learn classifier as a scorer, which a learner's own `export` turns into arrays."""

    estimator: Any
    score: Callable[[Any, np.ndarray], np.ndarray]
    to_arrays: Callable[[Any], Scorer]
    sample: np.ndarray  # encoded rows, on which the export must agree with the estimator

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.score(self.estimator, X)

    def export(self) -> Scorer:
        name = f"the {type(self.estimator).__name__} of scikit-learn {sklearn.__version__}"
        try:
            scorer = self.to_arrays(self.estimator)
            agrees = np.allclose(scorer(self.sample), self(self.sample), rtol=0, atol=1e-6)
        except Exception as error:  # Another version of scikit-learn can differ in any way.
            raise CannotSaveError(f"{name} cannot be read ({error!r})") from error
        if not agrees:
            raise CannotSaveError(f"{name} scores otherwise than its export")
        return scorer


def predicted_probabilities(estimator: Any, X: np.ndarray) -> np.ndarray:
    """The usual way to score with an estimator."""
    return np.asarray(estimator.predict_proba(X))


def fitter(
    training: Training,
    estimator: Any,
    export: Callable[[Any], Scorer],
    score: Callable[[Any, np.ndarray], np.ndarray] = predicted_probabilities,
) -> Callable[[np.ndarray], Model]:
    """A function that fits `estimator` to a mask of the training rows, as a model that can be saved."""
    learner = training.wrap(SklearnEstimator(estimator))
    sample = training.encoder(training.data.X[:CHECKED_ROWS])

    def fit(rows: np.ndarray) -> Model:
        weights = None if training.weights is None else training.weights[rows]
        model = replace(learner, rows=learner.rows[rows]).fit(training.data.y[rows], weights, training.seed)
        if not isinstance(model, Wrapped):  # The rows had one class.
            return model
        scorer = SklearnScorer(model.estimator, score, export, sample)
        return Encoded(training.encoder, scorer, model.positions, model.n_classes)

    return fit


def from_logits(logits: np.ndarray) -> np.ndarray:
    """Probabilities from [row, logit]. A single column is the second class's log odds."""
    if logits.shape[1] == 1:
        logits = np.hstack([np.zeros_like(logits), logits])
    return softmax(logits.T).T
