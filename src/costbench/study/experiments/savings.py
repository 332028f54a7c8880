"""Savings under stated costs: the share of the cheapest single action's cost that a method saves."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from costbench.costs.arrays import Costs
from costbench.evaluation.held_out import Evaluation, evaluate_fixed
from costbench.evaluation.stakes import error_stakes, unseen_errors
from costbench.evaluation.uncertainty import Uncertainty
from costbench.methods.contracts import averaged_name
from costbench.problems.problem import Problem
from costbench.problems.splits import Split
from costbench.study.results.tables import Row


def savings_tables(
    methods: Sequence[str],
    paid: Mapping[str, Evaluation],
    costs: Costs,
    problem: Problem,
    splits: Sequence[Split],
) -> dict[str, list[Row]]:
    """The rows of the tables on stated costs, without the data set and the cost model.

    `paid` has each method's evaluation and, for costs by row, its averaged variant's.
    """
    y = problem.data.y
    action_costs = costs.realised(y)
    unlimited = np.flatnonzero(costs.limit_shares == 1)
    single_actions = (evaluate_fixed(np.full((1, len(y)), each), splits, action_costs) for each in unlimited)
    baseline = min(single_actions, key=lambda evaluation: evaluation.means.item())
    uncertainty = Uncertainty(problem, splits)
    stakes = error_stakes(costs, y)
    # Repeats of a given split test the same rows.
    n_distinct = len({split.test.tobytes() for split in splits})

    def as_share(column: str, saved: Evaluation) -> Row:
        """A share of a benefit, or of nothing, has no meaning."""
        scale = baseline.means.item()
        if scale <= 0:
            return dict.fromkeys([column, "ci_low", "ci_high", "split_error"], np.nan)
        # The baseline itself saves nothing, and is in no doubt.
        unseen = unseen_errors(saved, stakes).item() if saved.by_row.any() else 0
        share, low, high = uncertainty.of_ratio(saved, baseline, unseen)
        (deviations,) = (saved - baseline * share).by_split / scale
        split_error = deviations.std(ddof=1) / np.sqrt(n_distinct) if n_distinct > 1 else np.nan
        return {column: share, "ci_low": low, "ci_high": high, "split_error": split_error}

    savings = {name: as_share("savings", baseline - evaluation) for name, evaluation in paid.items()}
    pairs = list(combinations(methods, 2))
    pairs += [(method, averaged_name(method)) for method in methods if costs.by_row]
    return {
        "savings": [
            {
                "method": method,
                "cost": paid[method].means.item(),
                "splits": len(splits),
                "averaged_savings": savings.get(averaged_name(method), savings[method])["savings"],
                **savings[method],
            }
            for method in methods
        ],
        "savings_differences": [
            {"first": first, "second": second, **as_share("difference", paid[second] - paid[first])}
            for first, second in pairs
        ],
        "single_actions": [
            {"action": action, "total_cost": total}
            for action, total in zip(costs.actions, action_costs.table.sum(axis=0), strict=True)
        ],
    }
