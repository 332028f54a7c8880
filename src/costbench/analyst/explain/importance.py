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
    """What each column is worth to the chosen method, most valuable first.

    It is empty if the method uses no column, or too many to try each.
    The method is trained again on up to three splits. A range covers only the held-out rows' variation.
    """
    method = comparison.setup.method(comparison.chosen.method)
    columns = comparison.setup.problem_of(method).data.columns
    if method.name in WITHOUT_A_MODEL or len(columns) > MAX_COLUMNS:
        return []
    extra_costs, weights = (np.hstack(parts) for parts in zip(*_extra_costs(comparison, method), strict=True))
    importances = [
        ColumnImportance(column.name, mean_of_independent(extra * weights / weights.mean()))
        for column, extra in zip(columns, extra_costs, strict=True)
    ]
    return sorted(importances, key=lambda importance: -importance.saving.estimate)


def _extra_costs(comparison: Comparison, method: Method) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each split, its test rows' extra costs by [column, row], and their weights.

    The cost formulas always get the true values.
    """
    setup = comparison.setup
    problem, costs = setup.problem_of(method), setup.inputs.costs
    X = problem.data.X
    weights = problem.row_weights
    rng = np.random.default_rng(setup.options.seed)
    n_wanted = _MOST_SCORED // max(X.shape[1], 20)
    n_shuffles = int(np.clip(min(_ENOUGH_ROWS, n_wanted) // len(X), 1, _MOST_SHUFFLES))

    for split in setup.split_plan.few_splits:
        rows = rng.permutation(np.flatnonzero(split.test))[:n_wanted]
        fitted = setup.fit_on(method, split)
        repeated = np.tile(rows, n_shuffles)
        test_X, test_costs = X[repeated], costs.for_rows(repeated)
        action_costs = comparison.evaluator.action_costs.for_rows(repeated)
        paid = action_costs.paid(fitted.decide(test_X, test_costs))

        extra_costs = []
        for column in range(X.shape[1]):
            source_rows = rng.choice(rows, len(repeated), p=weights[rows] / weights[rows].sum())
            test_X[:, column] = X[source_rows, column]
            extra = action_costs.paid(fitted.decide(test_X, test_costs)) - paid
            extra_costs.append(extra.reshape(n_shuffles, -1).mean(axis=0))
            test_X[:, column] = X[repeated, column]
        yield np.array(extra_costs), weights[rows]
        n_wanted -= len(rows)
        if n_wanted < len(rows) / 2:  # Not worth another model.
            return
