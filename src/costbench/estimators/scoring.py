"""Cost as a score."""

from typing import Any

import numpy as np

from costbench.costs.matrix import CostMatrix
from costbench.errors import InputError


def confusion_counts(y_true: Any, y_pred: Any, costs: CostMatrix) -> np.ndarray:
    """Laid out like the costs: row = predicted, column = actual."""
    counts = np.zeros(costs.values.shape)
    np.add.at(counts, cells_of(y_true, y_pred, costs), 1)
    return counts


def cells_of(y_true: Any, y_pred: Any, costs: CostMatrix) -> tuple[np.ndarray, np.ndarray]:
    """Each row's predicted and actual class, as positions in the costs."""
    predicted, actual = np.asarray(y_pred).ravel(), np.asarray(y_true).ravel()
    if not len(predicted) == len(actual) > 0:
        raise InputError(f"There are {len(actual)} labels and {len(predicted)} predictions.")

    def located(labels: np.ndarray) -> np.ndarray:
        distinct, inverse = np.unique(labels, return_inverse=True)
        return np.array(costs.locate(distinct.tolist()))[inverse]

    return located(predicted), located(actual)


def mean_cost(y_true: Any, y_pred: Any, costs: CostMatrix) -> float:
    """The mean cost per row."""
    return float(costs.values[cells_of(y_true, y_pred, costs)].mean())


def cost_scorer(costs: CostMatrix) -> Any:
    """For ``scoring=``. scikit-learn maximises, so the score is minus the mean cost."""
    from sklearn.metrics import make_scorer

    return make_scorer(mean_cost, greater_is_better=False, costs=costs)
