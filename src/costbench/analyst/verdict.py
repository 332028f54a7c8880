"""A comparison in words. The terminal and the report both show these."""

import math

import numpy as np

from costbench.analyst.comparison import Comparison
from costbench.experiment.intervals import Interval

RANKING_HEADER = ["Method", "Cost per row", "95% interval", "Above the cheapest", "Against constant"]


def amount(value: float, comparison: Comparison, sign: str = "") -> str:
    """With the same decimals throughout: enough for three digits of the cheapest cost that is not 0."""
    scale = next((abs(o.cost.estimate) for o in comparison.outcomes if abs(o.cost.estimate) > 1e-12), 1)
    return f"{value + 0.0:{sign},.{max(0, 2 - math.floor(math.log10(scale)))}f}"


def span(interval: Interval, comparison: Comparison, sign: str = "") -> str:
    return f"{amount(interval.low, comparison, sign)} to {amount(interval.high, comparison, sign)}"


def difference(interval: Interval, comparison: Comparison) -> str:
    return f"{amount(interval.estimate, comparison, '+')} ({span(interval, comparison, '+')})"


def ranking(comparison: Comparison) -> list[list[str]]:
    return [
        [
            outcome.method,
            amount(outcome.cost.estimate, comparison),
            span(outcome.cost, comparison),
            "" if outcome is comparison.winner else difference(outcome.above_winner, comparison),
            "" if outcome is comparison.constant else difference(outcome.above_constant, comparison),
        ]
        for outcome in comparison.outcomes
    ]


def verdict(comparison: Comparison) -> list[str]:
    """The first sentence is the headline."""
    winner, constant = comparison.winner, comparison.constant
    tied = [outcome.method for outcome in comparison.outcomes[1:] if outcome.ties_with_winner]
    cost = f"{amount(winner.cost.estimate, comparison)} a row (95% interval {span(winner.cost, comparison)})"
    if tied:
        sentences = [
            f"It is too close to call between {', '.join([winner.method, *tied[:-1]])} and {tied[-1]}.",
            f"{winner.method} had the lowest cost, {cost}, and is the saved model.",
        ]
    else:
        sentences = [f"{winner.method} is the cheapest method.", f"It costs {cost}, and is the saved model."]
    label = comparison.costs.decide(comparison.labelled.dataset.frequencies)[0]
    baseline = (
        f"always predicting {label} (constant), which costs {amount(constant.cost.estimate, comparison)}"
    )
    if winner.above_constant.high < 0:
        sentences.append(
            f"It saves {amount(-winner.above_constant.estimate, comparison)} a row over {baseline}."
        )
    else:
        sentences.append(f"No method is clearly better than {baseline}.")
    return [
        *sentences,
        "The winner's own estimate is optimistic, because it was picked for being the lowest.",
    ]


def sensitivity(comparison: Comparison) -> str:
    winner = comparison.winner.method
    changed = [scenario for scenario in comparison.scenarios if scenario.winner_above.estimate > 0]
    if not changed:
        return f"{winner} stays the cheapest when the costs are off by a factor of two or four."
    clear = sum(scenario.winner_above.low > 0 for scenario in changed)
    return (
        f"With the costs off by a factor of two or four, the winner changes in {len(changed)} of "
        f"{len(comparison.scenarios)} cases, and {winner} is clearly beaten in {clear or 'none'} of them."
    )


def method_warnings(comparison: Comparison) -> list[str]:
    warnings = []
    for outcome in comparison.outcomes:
        if outcome is comparison.constant:
            continue
        if len(np.unique(outcome.decisions)) == 1:
            warnings.append(
                f"{outcome.method} always says the same: {comparison.costs.classes[outcome.decisions[0]]}."
            )
        if outcome.above_constant.estimate > 0:
            how = "is worse than" if outcome.above_constant.low > 0 else "is worse, though not clearly, than"
            warnings.append(f"{outcome.method} {how} constant, which ignores the data.")
    return warnings
