"""Permutation importance: how much more the decisions cost when a column is shuffled."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from costbench.analyst.compare.candidates import WITHOUT_A_MODEL
from costbench.analyst.compare.comparison import Comparison
from costbench.analyst.compare.setup import Fitted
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
    It is measured on up to three splits, on which the method is trained again unless their models were kept.
    A range covers only the held-out rows' variation.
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
    problem = setup.problem_of(method)
    X = problem.data.X
    columns = range(X.shape[1])
    weights = problem.row_weights
    rng = np.random.default_rng(setup.options.seed)
    n_wanted = _MOST_SCORED // max(X.shape[1], 20)
    n_shuffles = int(np.clip(min(_ENOUGH_ROWS, n_wanted) // len(X), 1, _MOST_SHUFFLES))

    for split in setup.splits_to_keep[::-1] or setup.split_plan.few_splits:
        rows = rng.permutation(np.flatnonzero(split.test))[:n_wanted]
        fitted = setup.fit_on(method, split)
        repeated = np.tile(rows, n_shuffles)
        chances = weights[rows] / weights[rows].sum()
        shuffles = [{column: X[rng.choice(rows, len(repeated), p=chances), column]} for column in columns]
        paid_with = partial(_paid, comparison, fitted, X[repeated], repeated)
        paid, *paid_if_shuffled = setup.side_by_side(paid_with, [{}, *shuffles])
        extra_costs = np.array(paid_if_shuffled) - paid
        yield extra_costs.reshape(len(columns), n_shuffles, -1).mean(axis=1), weights[rows]
        n_wanted -= len(rows)
        if n_wanted < len(rows) / 2:  # Not worth another model.
            return


def _paid(
    comparison: Comparison, fitted: Fitted, X: np.ndarray, rows: np.ndarray, changes: dict[int, np.ndarray]
) -> np.ndarray:
    """What the decisions cost on these `rows`, whose cells are `X`, if some columns have other values."""
    changed = X.copy()
    for column, values in changes.items():
        changed[:, column] = values
    decisions = fitted.decide(changed, comparison.setup.inputs.costs.for_rows(rows))
    return comparison.evaluator.action_costs.for_rows(rows).paid(decisions)
