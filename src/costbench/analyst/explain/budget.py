"""The saving against the budget: what a limited action would save if its limit were another."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from costbench.analyst.compare.comparison import Comparison
from costbench.evaluation.claims import Saving
from costbench.evaluation.evaluator import MethodResult
from costbench.evaluation.intervals import Interval

_STEPS = [Fraction(quarters, 4) for quarters in (1, 2, 3, 4, 6, 8, 12, 16)]  # times the limit


@dataclass(frozen=True)
class BudgetCurve:
    """What one limited action saves a row under each budget."""

    action: str
    limit: float  # as a share of the rows, like the budgets
    budgets: list[float]
    used: list[float]  # by the first method, which leaves a budget unspent where that is cheaper
    savings: dict[str, list[float]]  # over never taking it. By method, the chosen one first.
    ranges: list[tuple[float, float]]  # the 95% interval on each of the first method's savings
    over_baseline: list[Interval]  # the first method's. At the limit, it is the verdict's own saving.


def budget_curves(comparison: Comparison, baseline: MethodResult, saving: Saving) -> list[BudgetCurve]:
    """A curve for each limited action, from the held-out probabilities. The other limits stay.

    `saving` is the verdict's, over the `baseline`, whose decisions stay as they are under every budget.
    """
    return [_curve(comparison, action, baseline, saving) for action in comparison.setup.inputs.costs.limits]


def _curve(comparison: Comparison, action: int, baseline: MethodResult, saving: Saving) -> BudgetCurve:
    stated, evaluator = comparison.setup.inputs.costs, comparison.evaluator
    limit = min(stated.limits[action], Fraction(1))
    budgets = sorted({Fraction(0), *(min(step * (limit or Fraction(1, 4)), Fraction(1)) for step in _STEPS)})
    names = [comparison.chosen.method, "costs_only", "constant"]

    savings: dict[str, list[Interval]] = {}
    used: dict[str, list[float]] = {}
    over_baseline = []
    for name in dict.fromkeys(name for name in names if name in comparison.results):
        paid, used[name] = [], []
        for budget in budgets:
            costs = replace(stated, limits={**stated.limits, action: budget})
            decided = comparison.decided_under(name, costs)
            paid.append(evaluator.charge(decided))
            used[name].append(float((np.hstack([each.decisions for each in decided]) == action).mean()))
            if name == names[0]:
                own = saving if budget == limit else evaluator.saving(evaluator.result(decided), baseline)
                over_baseline.append(replace(own, selection_bias=saving.selection_bias).interval)
        savings[name] = [Interval(0, 0, 0), *(evaluator.difference(paid[0], each) for each in paid[1:])]
    return BudgetCurve(
        stated.actions[action],
        float(limit),
        list(map(float, budgets)),
        used[names[0]],
        {name: [float(each.estimate) for each in own] for name, own in savings.items()},
        [(float(each.low), float(each.high)) for each in savings[names[0]]],
        over_baseline,
    )
