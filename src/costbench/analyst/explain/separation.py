"""How well a model's probabilities tell the outcomes apart, whatever the costs: its AUC."""

import numpy as np
from sklearn.metrics import roc_auc_score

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
    areas = [
        roc_auc_score(y == label, probabilities[is_known, label], sample_weight=weights) for label in labels
    ]
    return float(np.mean(areas))


def gini(area: float) -> float:
    """The Gini coefficient, which is the AUC on a scale from 0 for guessing to 1."""
    return 2 * area - 1
