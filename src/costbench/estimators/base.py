"""What the cost-sensitive estimators share: matching the costs to the labels, and deciding."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from costbench.common.errors import InputError
from costbench.costs import policy
from costbench.costs.arrays import Costs
from costbench.costs.axes import as_labels
from costbench.costs.matrix import CostMatrix
from costbench.estimators.codes import NO_EFFECTS, Effects
from costbench.estimators.inputs import checked_labels, classes_and_costs, with_frozen_classes
from costbench.learners.models import Model
from costbench.problems.problem import SideColumns


class CostSensitiveClassifier(ClassifierMixin, BaseEstimator):
    """A classifier with a `costs` parameter, whose `predict` gives actions."""

    costs: CostMatrix | None
    model_: Model
    # The costs for `classes_`, or None where `cost_values_` says it all: for 0/1 loss, and in a pickle
    # of an earlier release.
    _fitted_costs: CostMatrix | None = None
    _effects: Effects = NO_EFFECTS  # Such a pickle has none of its own either.

    def _fit_labels(self, y: Any, frozen_classes: np.ndarray | None = None) -> np.ndarray:
        """Set `classes_`, and return the labels as positions in it."""
        y = checked_labels(y)
        classes = np.unique(y)
        if frozen_classes is not None:
            classes = with_frozen_classes(classes, frozen_classes)
        self.classes_, self._fitted_costs = classes_and_costs(classes, self.costs)
        matrix = self._fitted_costs
        self.cost_values_ = 1 - np.eye(len(self.classes_)) if matrix is None else matrix.values
        return np.searchsorted(self.classes_, y)

    def _fit_costs(self, X: Any, labels: np.ndarray) -> Costs:
        """The training rows' costs. A cost column that gives the label away is refused."""
        matrix = self._fitted_costs
        if matrix is None:
            return self._costs_of(X, len(labels))
        side = SideColumns.of_table(X, matrix.columns, "X")
        for name, column in side.values.items():
            if _looks_rescaled(column):
                raise InputError(
                    f"The cost column {name!r} looks rescaled, which would make every cost wrong. Put the "
                    "scaler inside `estimator`, and not before this step. If these are its real values, give "
                    "it times 100, and divide by 100 in the formula."
                )
        return matrix.for_training(side, labels)

    def _costs_of(self, X: Any, n_rows: int) -> Costs:
        matrix = self._fitted_costs
        if matrix is None:
            return Costs.of_matrices([self.cost_values_], self.classes_.tolist())
        return matrix.for_rows(SideColumns.of_table(X, matrix.columns, "X"), n_rows)

    def _actions(self) -> np.ndarray:
        """The names of the actions, in the policy's order."""
        matrix = self._fitted_costs
        if matrix is None or matrix.actions == matrix.classes:
            return self.classes_
        return as_labels(matrix.sorted_actions)


class ProbabilisticClassifier(CostSensitiveClassifier):
    """A classifier that estimates probabilities, and then takes the action of least expected cost."""

    def _rows(self, X: Any) -> Any:
        """New rows, as the model takes them."""
        raise NotImplementedError

    def predict_proba(self, X: Any) -> np.ndarray:
        """The class probabilities that the decisions rest on. The costs do not change them.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The columns follow ``classes_``.
        """
        rows = self._rows(X)
        return self.model_.probabilities(rows)

    def predict(self, X: Any) -> np.ndarray:
        """The action of least expected cost for each row.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
            If the costs have formulas, a DataFrame with their columns.
        """
        probabilities = self.predict_proba(X)
        (chosen,) = policy.decide(probabilities, self._costs_of(X, len(probabilities)))
        return self._actions()[chosen]


def _looks_rescaled(column: np.ndarray) -> bool:
    """As a StandardScaler or a MinMaxScaler earlier in a Pipeline leaves it."""
    standardised = np.allclose([column.mean(), column.std()], [0, 1], atol=1e-6)
    in_unit_range = np.allclose([column.min(), column.max()], [0, 1]) and len(np.unique(column)) > 2
    return standardised or in_unit_range
