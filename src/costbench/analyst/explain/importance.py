"""Permutation importance: how much more the decisions cost when a column is shuffled."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from costbench.analyst.compare.candidates import WITHOUT_A_MODEL
from costbench.analyst.compare.comparison import Comparison
from costbench.evaluation.intervals import Interval
from costbench.evaluation.uncertainty import mean_of_independent
from costbench.methods.contracts import Method

MAX_COLUMNS = 300
_MOST_SCORED = 400_000  # rows, over all columns
_ENOUGH_ROWS = 3_000  # Fewer are shuffled several times.
_MOST_SHUFFLES = 5


class ColumnImportance(NamedTuple):
    """What one column saves a row."""

    column: str
    saving: Interval


def column_importances(comparison: Comparison) -> list[ColumnImportance]:
    """For the chosen method, most valuable first. Empty if it uses no column, or too many to try each.

    The method is trained again on up to three splits. A range covers only the held-out rows' variation.
    """
    method = comparison.setup.method(comparison.chosen.method)
    columns = comparison.setup.problem_of(method).data.columns
    if method.name in WITHOUT_A_MODEL or len(columns) > MAX_COLUMNS:
        return []
    extra_costs, weights = (np.hstack(parts) for parts in zip(*_by_split(comparison, method), strict=True))
    importances = [
        ColumnImportance(column.name, mean_of_independent(own * weights / weights.mean()))
        for column, own in zip(columns, extra_costs, strict=True)
    ]
    return sorted(importances, key=lambda importance: -importance.saving.estimate)


def _by_split(comparison: Comparison, method: Method) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For held-out rows, the extra cost [column, row] and the weights. The costs' own columns stay true."""
    setup = comparison.setup
    problem, costs = setup.problem_of(method), setup.inputs.costs
    X, y = problem.data.X, problem.data.y
    weights = problem.row_weights
    rng = np.random.default_rng(setup.options.seed)
    n_wanted = _MOST_SCORED // max(X.shape[1], 20)
    n_shuffles = int(np.clip(min(_ENOUGH_ROWS, n_wanted) // len(y), 1, _MOST_SHUFFLES))

    for split in setup.split_plan.few_splits:
        rows = rng.permutation(np.flatnonzero(split.test))[:n_wanted]
        decider = setup.fit_on(method, split)
        repeated = np.tile(rows, n_shuffles)
        own_X, own_costs = X[repeated], costs.for_rows(repeated)
        action_costs = own_costs.realised(y[repeated])
        paid = action_costs.paid(decider.decide(own_X, own_costs))

        extra_costs = []
        for column in range(X.shape[1]):
            donors = rng.choice(rows, len(repeated), p=weights[rows] / weights[rows].sum())
            own_X[:, column] = X[donors, column]
            extra = action_costs.paid(decider.decide(own_X, own_costs)) - paid
            extra_costs.append(extra.reshape(n_shuffles, -1).mean(axis=0))
            own_X[:, column] = X[repeated, column]
        yield np.array(extra_costs), weights[rows]
        n_wanted -= len(rows)
        if n_wanted < len(rows) / 2:  # Not worth another model.
            return
