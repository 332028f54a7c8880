"""The public scores of fixed decisions: their mean cost, and intervals on it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from costbench.common.errors import InputError
from costbench.costs.arrays import Costs
from costbench.costs.matrix import CostMatrix
from costbench.evaluation.intervals import Bootstrap, Interval
from costbench.problems.problem import SideColumns


def mean_cost(
    y_true: Any, y_pred: Any, costs: CostMatrix, *, rows: Any = None, sample_weight: Any = None
) -> float:
    """The mean cost per row of some decisions.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The actual classes.
    y_pred : array-like of shape (n_rows,)
        The actions that were taken, or the predicted classes.
    costs : CostMatrix
    rows : DataFrame or dict of columns, optional
        Holds the columns that the costs' formulas use.
    sample_weight : array-like of shape (n_rows,), optional
        A weight counts as that many copies of its row.

    Examples
    --------
    >>> costs = CostMatrix([["amount", 0], [0, 10]], ["bad", "good"], actions=["approve", "decline"])
    >>> mean_cost(["bad", "good"], ["approve", "decline"], costs, rows={"amount": [90, 500]})
    50.0
    """
    paid = _paid(y_true, y_pred, costs, rows)
    return float(np.average(paid, weights=_checked_weights(sample_weight, len(paid))))


def cost_scorer(costs: CostMatrix) -> Any:
    """A scorer for ``scoring=``. scikit-learn maximises, so the score is minus the mean cost.

    Parameters
    ----------
    costs : CostMatrix
        Its formulas take their columns from ``X``, by name.

    Notes
    -----
    With metadata routing, ``cost_scorer(costs).set_score_request(sample_weight=True)`` weighs the rows.
    """
    from sklearn.metrics import make_scorer

    if costs.columns:
        return _RowCostScorer(costs)
    return make_scorer(mean_cost, greater_is_better=False, costs=costs)


def cost_interval(
    y_true: Any,
    y_pred: Any,
    costs: CostMatrix,
    *,
    rows: Any = None,
    level: float = 0.95,
    draws: int = 1000,
    seed: int = 0,
) -> Interval:
    """The mean cost per row, with a bootstrap interval that allows for errors that were not seen.

    Parameters
    ----------
    y_true, y_pred, costs, rows
        As for `mean_cost`.
    level : float, default=0.95
        The confidence level.
    draws : int, default=1000
        How often the rows are resampled.
    seed : int, default=0
    """
    return Bootstrap(level, draws, seed).of_cost(*_located(y_true, y_pred, costs, rows))


def difference_interval(
    y_true: Any,
    y_first: Any,
    y_second: Any,
    costs: CostMatrix,
    *,
    rows: Any = None,
    level: float = 0.95,
    draws: int = 1000,
    seed: int = 0,
) -> Interval:
    """The first decisions' mean cost less the second's, on the same rows. An interval that holds 0 is a tie.

    Parameters
    ----------
    y_true, costs, rows, level, draws, seed
        As for `cost_interval`.
    y_first, y_second : array-like of shape (n_rows,)
        The two sets of decisions.

    Examples
    --------
    >>> costs = CostMatrix([[0, 1], [5, 0]], classes=["bad", "good"])
    >>> difference_interval(["bad"] * 9, ["bad"] * 9, ["good"] * 9, costs)
    Interval(estimate=-5.0, low=-5.0, high=-5.0)
    """
    differences = _paid(y_true, y_first, costs, rows) - _paid(y_true, y_second, costs, rows)
    return Bootstrap(level, draws, seed).of_mean(differences)


@dataclass(eq=False)
class _RowCostScorer:
    """The scorer for costs with formulas. `make_scorer` would not hand `X` to the metric."""

    costs: CostMatrix
    weight_request: bool | str | None = None

    def __call__(self, estimator: Any, X: Any, y_true: Any, sample_weight: Any = None) -> float:
        return -mean_cost(y_true, estimator.predict(X), self.costs, rows=X, sample_weight=sample_weight)

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether metadata routing is to pass weights, or under which name, as for any scorer."""
        from sklearn import get_config

        if not get_config()["enable_metadata_routing"]:
            raise RuntimeError(
                "This method is only available when metadata routing is enabled. You can enable it using "
                "sklearn.set_config(enable_metadata_routing=True)."
            )
        self.weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner="cost_scorer")
        request.score.add_request(param="sample_weight", alias=self.weight_request)
        return request

    def _accept_sample_weight(self) -> bool:
        """Without routing, a search asks this of each of several scorers, and fails if one cannot answer."""
        return True


def _located(y_true: Any, y_pred: Any, costs: CostMatrix, rows: Any) -> tuple[np.ndarray, np.ndarray, Costs]:
    """A user's decisions and labels as positions in the costs, and those costs as numbers."""
    labels, y = _distinct(y_true)
    actions, decisions = _distinct(y_pred)
    if not len(y) == len(decisions) > 0:
        raise InputError(f"There are {len(y)} labels and {len(decisions)} predictions.")
    costs = costs.covering(labels)
    numbers = costs.for_rows(SideColumns.of_table(rows, costs.columns), len(y), sort_actions=False)
    y = np.array(costs.locate(labels))[y]
    return np.array(costs.locate_actions(actions))[decisions], y, numbers


def _paid(y_true: Any, y_pred: Any, costs: CostMatrix, rows: Any) -> np.ndarray:
    """What each row's decision cost."""
    decisions, y, numbers = _located(y_true, y_pred, costs, rows)
    return numbers.realised(y).paid(decisions[None])[0]


def _distinct(names: Any) -> tuple[list[Any], np.ndarray]:
    """The distinct names, and each row's position among them."""
    array = np.asarray(names).ravel()
    if pd.isna(array).any():
        raise InputError("A label or a decision is missing: every row needs both.")
    # Actions can mix numbers and text, which have no order.
    distinct, inverse = np.unique(array.astype(str) if array.dtype == object else array, return_inverse=True)
    return distinct.tolist(), inverse


def _checked_weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, float)
    if weights.shape != (n_rows,) or not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise InputError(f"sample_weight must be {n_rows} finite numbers, none negative and not all zero.")
    return weights
