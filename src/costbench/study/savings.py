"""Savings under stated costs: the share of the cheapest single action's cost that a method saves."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from costbench.costs.arrays import Costs
from costbench.evaluation.intervals import corrected_interval
from costbench.learning.splits import Split
from costbench.methods.contracts import averaged_name
from costbench.study.tables import Row


def savings_tables(
    methods: Sequence[str],
    by_split: Mapping[str, np.ndarray],
    costs: Costs,
    y: np.ndarray,
    splits: Sequence[Split],
) -> dict[str, list[Row]]:
    """The rows of the tables on stated costs, without the data set and the cost model.

    `by_split` has each method's mean cost on each split and, for costs by row, its averaged variant's.
    """
    of_each_action = costs.of_each_action(y)
    baseline = _cheapest_single_action(of_each_action, costs, splits)
    savings = {name: _savings_by_split(paid, baseline) for name, paid in by_split.items()}
    test_to_train = float(np.mean([split.test.sum() / split.train.sum() for split in splits]))

    def with_interval(column: str, values: np.ndarray) -> Row:
        mean, low, high = corrected_interval(values, test_to_train)
        split_error = values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else np.nan
        return {column: mean, "ci_low": low, "ci_high": high, "split_error": split_error}

    pairs = list(combinations(methods, 2))
    pairs += [(method, averaged_name(method)) for method in methods if costs.by_row]
    return {
        "savings": [
            {
                "method": method,
                "cost": by_split[method].mean(),
                "splits": len(splits),
                "averaged_savings": savings.get(averaged_name(method), savings[method]).mean(),
                **with_interval("savings", savings[method]),
            }
            for method in methods
        ],
        "savings_differences": [
            {
                "first": first,
                "second": second,
                **with_interval("difference", savings[first] - savings[second]),
            }
            for first, second in pairs
        ],
        "single_actions": [
            {"action": action, "total_cost": total}
            for action, total in zip(costs.actions, of_each_action.sum(axis=0), strict=True)
        ],
    }


def _cheapest_single_action(of_each_action: np.ndarray, costs: Costs, splits: Sequence[Split]) -> np.ndarray:
    """[split]: the mean cost of the unlimited action that is cheapest on all tested rows."""
    allowed = [action for action in range(len(costs.actions)) if costs.limits.get(action, 1) >= 1]
    means = np.array([of_each_action[split.test][:, allowed].mean(axis=0) for split in splits])
    return means[:, means.mean(axis=0).argmin()]


def _savings_by_split(paid: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """One value for each split, whose mean is 1 - mean(paid) / mean(baseline), and which vary as that does.

    A small split's own ratio could divide by 0. A share of a benefit, or of nothing, has no meaning.
    """
    if baseline.mean() <= 0:
        return np.full(len(paid), np.nan)
    ratio = paid.mean() / baseline.mean()
    return 1 - ratio - (paid - ratio * baseline) / baseline.mean()
