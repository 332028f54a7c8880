"""What a log cannot show, and the experiment that would."""

import math
from dataclasses import dataclass

import numpy as np

from costbench.costs.policy import expected_costs
from costbench.evaluation.logs.evaluator import LogEvaluator

# The experiment is to measure how common the rarest outcome is, to within this much of its share.
PRECISION = 0.2
_Z = 1.96


@dataclass(frozen=True)
class Experiment:
    """Giving an action to some cases, drawn at random from those for which it is unknown."""

    action: str
    rows_unknown: int  # in the table
    rows_needed: int
    margin: float  # of the 95% interval that they would give, on what the action costs a case there


def experiments(evaluator: LogEvaluator) -> list[Experiment]:
    """An experiment for each action that is closed to some rows, and whose outcome would show.

    The size is planned from the rows whose outcome is known. That claims nothing of the others.
    """
    log, costs = evaluator.scores.log, evaluator.costs
    if log.choices is None:
        return []
    shares = evaluator.class_shares
    rarest = shares[shares > 0].min()
    n_needed = math.ceil(float(f"{(_Z / PRECISION) ** 2 * (1 - rarest) / rarest:.2g}"))
    found = []
    for action in np.flatnonzero(log.needs_outcome & ~log.hides):
        is_closed = ~log.choices.is_open[:, action]
        if not is_closed.any():
            continue
        # With forward splits, the rows in question may all be untested. Others then stand in for them.
        rows = is_closed[evaluator.rows] | ~is_closed[evaluator.rows].any()
        predicted, own_costs = evaluator.scores.predicted[evaluator.rows[rows]], costs.for_rows(rows)
        mean = expected_costs(predicted, own_costs)[:, action].mean()
        variance = (predicted[:, action] * (own_costs.only[:, action] - mean) ** 2).sum(axis=1).mean()
        margin = _Z * math.sqrt(variance / n_needed)
        found.append(Experiment(str(costs.actions[action]), int(is_closed.sum()), n_needed, margin))
    return found
