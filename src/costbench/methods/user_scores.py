"""A user's own scores as methods: as they are, and recalibrated. Their only predictors are the scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from costbench.common.parts import part
from costbench.learners.models import Constant, Model
from costbench.learners.pool.logistic import Linear
from costbench.methods.contracts import Method, ProbabilityMethod

if TYPE_CHECKING:
    from costbench.learners.training import Training

AS_GIVEN = "scores"
RECALIBRATED = "scores_recalibrated"
LEAST_SCORE = 1e-6  # A score of 0 or 1 has no logarithm.


def are_probabilities(scores: np.ndarray) -> bool:
    """Whether all known scores lie between 0 and 1."""
    return not ((scores < 0) | (scores > 1)).any()


def score_methods(scores: np.ndarray, labels: Sequence[int]) -> list[Method]:
    """The methods for columns of scores, whose classes are `labels`.

    Scores are always recalibrated. If they are probabilities, they are also tried as they are.
    """
    as_given = _GivenScoresMethod(AS_GIVEN, "Scores", partial(_as_given, np.array(labels)), reads_scores=True)
    recalibrated = ProbabilityMethod(RECALIBRATED, "Scores, recalibrated", _recalibrated, reads_scores=True)
    return [as_given, recalibrated] if are_probabilities(scores) else [recalibrated]


@dataclass(frozen=True)
class _GivenScoresMethod(ProbabilityMethod):
    """A method whose probabilities are not fitted, so that the training weights must not shift them."""

    def estimate(self, training: Training) -> Model:
        return training.once(self.fit_model)


@part("given_scores", "labels", "shares")
@dataclass(frozen=True)
class GivenScores:
    """Scores taken for probabilities. A class without a column gets the rest."""

    labels: np.ndarray  # [column]: its class
    shares: np.ndarray  # for a row without a score

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        scores = np.clip(X, 0, 1)
        rest = np.maximum(1 - scores.sum(axis=1, keepdims=True), 0)
        result = np.repeat(rest, len(self.shares), axis=1)
        result[:, self.labels] = scores
        result[~(result.sum(axis=1) > 0)] = self.shares
        return result / result.sum(axis=1, keepdims=True)


@part("score_scale", "centres", "spreads")
@dataclass(frozen=True)
class ScoreScale:
    """Turns each score p into log(p) and log(1 - p), which are the features of beta calibration.

    Scores that are no probabilities are standardised, and taken for log odds.
    """

    centres: np.ndarray | None = None
    spreads: np.ndarray | None = None

    def __call__(self, X: np.ndarray) -> np.ndarray:
        if self.centres is None:
            return np.log(np.clip(np.hstack([X, 1 - X]), LEAST_SCORE, 1))
        from scipy.special import log_expit

        standard = (X - self.centres) / self.spreads
        return log_expit(np.hstack([standard, -standard]))


@part("recalibrated_scores", "scale", "linear", "labels", "shares")
@dataclass(frozen=True)
class RecalibratedScores:
    """A logistic regression from scores to probabilities."""

    scale: ScoreScale
    linear: Linear
    labels: np.ndarray  # the classes that it saw
    shares: np.ndarray  # for a row without a score

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        result = np.zeros((len(X), len(self.shares)))
        result[:, self.labels] = self.linear(self.scale(X))
        result[np.isnan(X).any(axis=1)] = self.shares
        return result


def _as_given(labels: np.ndarray, training: Training) -> Model:
    data = training.data
    totals = np.bincount(data.y, training.problem.weights, len(data.classes))
    return GivenScores(labels, totals / totals.sum())


def _recalibrated(training: Training) -> Model:
    from sklearn.linear_model import LogisticRegression

    data = training.data
    has_score = ~np.isnan(data.X).any(axis=1)
    X, y = data.X[has_score], data.y[has_score]
    if len(np.unique(y)) < 2:
        return Constant(data.frequencies)
    scale = ScoreScale()
    if not are_probabilities(X):
        scale = ScoreScale(X.mean(axis=0), np.where(np.ptp(X, axis=0), X.std(axis=0), 1))
    weights = None if training.weights is None else training.weights[has_score]
    fitted = LogisticRegression(max_iter=1000).fit(scale(X), y, weights)
    linear = Linear(fitted.coef_, fitted.intercept_)
    return RecalibratedScores(scale, linear, fitted.classes_, data.frequencies)
