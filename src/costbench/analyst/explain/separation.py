"""How well a model's probabilities tell the outcomes apart, whatever the costs: its AUC."""

import numpy as np

from costbench.evaluation.evaluator import Evaluator, MethodResult
from costbench.problems.problem import NO_OUTCOME


def auc(evaluator: Evaluator, result: MethodResult) -> float | None:
    """The area under the ROC curve on the tested rows that have an outcome, with their weights.

    With several classes it is the mean over them, each against the rest. It is None without probabilities,
    or if all rows have the same class.
    """
    if result.probabilities is None:
        return None
    probabilities = result.probabilities
    if evaluator.logged_actions is not None:  # A row's outcome is that of the action which it got.
        probabilities = probabilities[np.arange(len(probabilities)), evaluator.logged_actions]
    is_known = (evaluator.y != NO_OUTCOME) & np.isfinite(probabilities).all(axis=1)
    y, weights = evaluator.y[is_known], evaluator.weights[is_known]
    labels = np.unique(y)
    if len(labels) < 2:
        return None
    return float(np.mean([_area(y == label, probabilities[is_known, label], weights) for label in labels]))


def _area(is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> float:
    """The chance that a positive row outscores a negative one, with a tie as half.

    scikit-learn's function for it would take longer to import than the rest of `evaluate` takes to run.
    """
    _, ranks = np.unique(scores, return_inverse=True)
    positive, negative = (np.bincount(ranks, weights * rows) for rows in (is_positive, ~is_positive))
    return positive @ (negative.cumsum() - negative / 2) / (positive.sum() * negative.sum())


def gini(area: float) -> float:
    """The Gini coefficient, which is the AUC on a scale from 0 for guessing to 1."""
    return 2 * area - 1
