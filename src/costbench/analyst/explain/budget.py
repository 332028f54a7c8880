"""The saving against the budget: what a limited action would save if its limit were another."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from costbench.analyst.compare.comparison import Comparison
from costbench.evaluation.held_out import replay
from costbench.methods.contracts import ProbabilityMethod

_STEPS = [Fraction(quarters, 4) for quarters in (1, 2, 3, 4, 6, 8, 12, 16)]  # times the limit


@dataclass(frozen=True)
class BudgetCurve:
    """What one limited action saves under each budget: by the row, and over never taking it."""

    action: str
    limit: float  # as a share of the rows, like the budgets
    budgets: list[float]
    used: list[float]  # by the first method, which leaves a budget unspent where that is cheaper
    savings: dict[str, list[float]]  # by method, the chosen one first


def budget_curves(comparison: Comparison) -> list[BudgetCurve]:
    """A curve for each limited action, from the held-out probabilities. The other limits stay."""
    return [_curve(comparison, action) for action in comparison.setup.inputs.costs.limits]


def _curve(comparison: Comparison, action: int) -> BudgetCurve:
    setup = comparison.setup
    stated, y = setup.inputs.costs, setup.split_plan.problem.data.y
    limit = min(stated.limits[action], Fraction(1))
    budgets = sorted({Fraction(0), *(min(step * (limit or Fraction(1, 4)), Fraction(1)) for step in _STEPS)})
    names = [comparison.chosen.method, "costs_only", "constant"]

    savings = {}
    used: dict[str, list[float]] = {}
    for name in dict.fromkeys(name for name in names if name in comparison.results):
        method, records = setup.method(name), comparison.results[name].records
        assert isinstance(method, ProbabilityMethod)  # No other can honour a limit.
        paid, used[name] = [], []
        for budget in budgets:
            costs = replace(stated, limits={**stated.limits, action: budget})
            decided = [replay(record, method, costs, y) for record in records]
            paid.append(comparison.evaluator.charge(decided).means.item())
            used[name].append(float((np.hstack([each.decisions for each in decided]) == action).mean()))
        savings[name] = [paid[0] - cost for cost in paid]
    shares = list(map(float, budgets))
    return BudgetCurve(stated.actions[action], float(limit), shares, used[names[0]], savings)
