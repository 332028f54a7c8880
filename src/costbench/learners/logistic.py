"""Logistic regression."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from costbench.learners.exporting import fitter, from_logits
from costbench.learners.pool import Member, cross_fitted
from costbench.learning.training import Training
from costbench.parts import part


def member(training: Training) -> Member:
    """Logistic regression, fitted for a pool."""
    return cross_fitted(training, fitter(training, LogisticRegression(max_iter=300), export))


def export(estimator: LogisticRegression) -> "Linear":
    """The fitted estimator as plain arrays."""
    return Linear(estimator.coef_, estimator.intercept_)


@part("linear", "coefficients", "intercepts")
@dataclass(frozen=True)
class Linear:
    """A saved logistic regression."""

    coefficients: np.ndarray  # [logit, column]
    intercepts: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return from_logits(X @ self.coefficients.T + self.intercepts)
