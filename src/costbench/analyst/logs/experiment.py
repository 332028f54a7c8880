"""What a log cannot show, and the experiment that would."""

import math
from dataclasses import dataclass

import numpy as np

from costbench.costs.policy import expected_costs
from costbench.evaluation.logs.evaluator import LogEvaluator

# The experiment is to measure how common the rarest outcome is, to within this much of its share.
PRECISION = 0.2
_FEWEST_ROWS = 100
_Z = 1.96


@dataclass(frozen=True)
class Experiment:
    """Giving an action to some cases, drawn at random from those for which it is unknown."""

    action: str
    rows_unknown: int  # in the table
    rows_needed: int
    margin: float  # of the 95% interval that they would give, on what the action costs a case there


def experiments(evaluator: LogEvaluator) -> list[Experiment]:
    """An experiment for each action that is closed to some rows, and whose outcome would show."""
    log = evaluator.scores.log
    if log.choices is None:
        return []
    is_closed = ~log.choices.is_open
    wanted = np.flatnonzero(log.needs_outcome & ~log.hides & is_closed.any(axis=0))
    return [_plan(evaluator, action, is_closed[:, action]) for action in wanted.tolist()]


def _plan(evaluator: LogEvaluator, action: int, is_closed: np.ndarray) -> Experiment:
    """The experiment on a mask of the table's rows. A model's guess at their outcomes only sets its size."""
    # With forward splits, the rows in question may all be untested. Others then stand in for them.
    rows = is_closed[evaluator.rows] | ~is_closed[evaluator.rows].any()
    predicted, costs = evaluator.scores.predicted[evaluator.rows[rows]], evaluator.costs.for_rows(rows)
    share = max(predicted[:, action, evaluator.rarest_class].mean(), 1 / len(evaluator.rows))
    n_exact = (_Z / PRECISION) ** 2 * (1 - share) / share
    n_needed = max(round(float(f"{n_exact:.2g}")), _FEWEST_ROWS)

    mean_cost = expected_costs(predicted, costs)[:, action].mean()
    variance = (predicted[:, action] * (costs.only[:, action] - mean_cost) ** 2).sum(axis=1).mean()
    margin = _Z * math.sqrt(variance / n_needed)
    return Experiment(str(costs.actions[action]), int(is_closed.sum()), n_needed, margin)
