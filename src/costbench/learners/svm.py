"""A support vector machine with a Gaussian kernel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from costbench.learners.exporting import fitter
from costbench.learners.pool import Member, cross_fitted
from costbench.learning.training import Training
from costbench.parts import part

MAX_ROWS = 10_000  # Its time grows with the square of the rows.
_BATCH = 1_000  # rows; a kernel takes memory for each row and support vector


def member(training: Training) -> Member | None:
    """The machine, fitted for a pool. None for too many rows."""
    if len(training.data.y) > MAX_ROWS:
        return None
    estimator = ScaledSVC(decision_function_shape="ovo")
    return cross_fitted(training, fitter(training, estimator, export, _scores))


class ScaledSVC(SVC):
    """Sets `gamma` to the value that "scale" stands for, which scikit-learn would keep private."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        variance = np.ascontiguousarray(X).var()
        self.gamma = 1 / (X.shape[1] * variance) if variance else 1.0
        return super().fit(X, y, sample_weight)


def _scores(estimator: SVC, X: np.ndarray) -> np.ndarray:
    return coupled(estimator.decision_function(X).reshape(len(X), -1), len(estimator.classes_))


def coupled(margins: np.ndarray, n_classes: int) -> np.ndarray:
    """One-against-one margins as scores, by the rule of Price et al. (1994)."""
    odds = np.exp(2 * np.clip(-margins if n_classes == 2 else margins, -50, 50))
    first, second = np.triu_indices(n_classes, 1)
    scores = 1 / (1 + (1 / odds) @ np.eye(n_classes)[first] + odds @ np.eye(n_classes)[second])
    return scores / scores.sum(axis=1, keepdims=True)


def export(estimator: SVC) -> "KernelMachine":
    """The fitted estimator as plain arrays."""
    ends = np.cumsum(estimator.n_support_)[:-1]
    vectors = np.split(estimator.support_vectors_, ends)
    weights = np.split(estimator.dual_coef_.T, ends)
    return KernelMachine(vectors, weights, estimator.intercept_, float(estimator.gamma))


@part("kernel_machine", "vectors", "weights", "intercepts", "gamma")
@dataclass(frozen=True)
class KernelMachine:
    """A saved support vector machine."""

    vectors: Sequence[np.ndarray]  # [class][support vector, column]
    weights: Sequence[np.ndarray]  # [class][support vector, each other class]
    intercepts: np.ndarray  # [pair of classes]
    gamma: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.vstack([self._score(X[start : start + _BATCH]) for start in range(0, len(X), _BATCH)])

    def _score(self, X: np.ndarray) -> np.ndarray:
        by_class = zip(self.vectors, self.weights, strict=True)
        pulls = np.array([rbf_kernel(X, vectors, self.gamma) @ weights for vectors, weights in by_class])
        first, second = np.triu_indices(len(pulls), 1)
        margins = pulls[first, :, second - 1] + pulls[second, :, first]
        return coupled(margins.T + self.intercepts, len(pulls))
