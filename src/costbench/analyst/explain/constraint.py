"""What it costs to keep columns monotone."""

from collections.abc import Sequence
from typing import NamedTuple

from costbench.analyst.compare.comparison import Comparison
from costbench.analyst.compare.monotone import MonotoneColumn
from costbench.evaluation.intervals import Interval
from costbench.methods.monotone import UNCONSTRAINED


class ConstraintCost(NamedTuple):
    """The cheapest method that keeps the monotone columns, against the cheapest that need not."""

    columns: Sequence[MonotoneColumn]
    constrained: str  # a method of the comparison. It is `constant` if no model beats that.
    free: str  # a built-in method, as it is without constraints
    extra_cost: Interval  # of a row. It is negative where the constraints help, as true ones often do.


def constraint_cost(comparison: Comparison) -> ConstraintCost | None:
    """What the monotone columns cost on the held-out rows. It is None if no model had to keep any.

    The chosen method and its own counterpart would not do. Logistic regression cannot follow a U with or
    without the constraint, and would hide what boosting has to give up.
    """
    if not comparison.unconstrained:
        return None
    candidates = {method.name for method in comparison.setup.methods}
    constrained = next(result for result in comparison.results.values() if result.method in candidates)
    free = comparison.unconstrained[0]
    extra_cost = comparison.evaluator.difference(constrained.paid, free.paid)
    free_name = free.method.removeprefix(UNCONSTRAINED)
    return ConstraintCost(comparison.setup.monotone, constrained.method, free_name, extra_cost)
