"""A comparison in words. The terminal and the report both show these."""

import math

import numpy as np

from costbench.analyst.comparison import Comparison
from costbench.costs.cells import action_phrase
from costbench.evaluation.intervals import Interval

RANKING_HEADER = ["Method", "Cost per row", "95% interval", "Above the cheapest", "Against constant"]


def amount(value: float, comparison: Comparison, sign: str = "") -> str:
    """A cost as text, with enough decimals for three digits of the lowest cost that is not 0."""
    scale = next((abs(o.cost.estimate) for o in comparison.outcomes if abs(o.cost.estimate) > 1e-12), 1)
    return f"{value + 0.0:{sign},.{max(0, 2 - math.floor(math.log10(scale)))}f}"


def span(interval: Interval, comparison: Comparison, sign: str = "") -> str:
    """An interval's ends as text."""
    return f"{amount(interval.low, comparison, sign)} to {amount(interval.high, comparison, sign)}"


def difference(interval: Interval, comparison: Comparison) -> str:
    """A signed difference with its interval, as text."""
    return f"{amount(interval.estimate, comparison, '+')} ({span(interval, comparison, '+')})"


def ranking(comparison: Comparison) -> list[list[str]]:
    """The rows under `RANKING_HEADER`."""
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


def verdict(comparison: Comparison, saved: str | None) -> list[str]:
    """Sentences, of which the first is the headline. `saved` is the method in the model file, if any."""
    winner = comparison.winner
    tied = [outcome.method for outcome in comparison.outcomes[1:] if outcome.ties_with_winner]
    cost = f"{amount(winner.cost.estimate, comparison)} a row (95% interval {span(winner.cost, comparison)})"
    ending = ", and is the saved model." if saved == winner.method else "."
    if tied:
        sentences = [
            f"It is too close to call between {', '.join([winner.method, *tied[:-1]])} and {tied[-1]}.",
            f"{winner.method} had the lowest cost, {cost}{ending}",
        ]
    else:
        sentences = [f"{winner.method} is the cheapest method.", f"It costs {cost}{ending}"]
    if comparison.beats_constant:
        saving = amount(-winner.above_constant.estimate, comparison)
        sentences.append(f"It saves {saving} a row over {_baseline(comparison)}.")
    else:
        sentences.append(f"No method is clearly better than {_baseline(comparison)}.")
    for outcome in comparison.outcomes[1:]:
        if outcome.method == "costs_only":
            cost = amount(outcome.cost.estimate, comparison)
            sentences.append(f"Deciding by each row's costs, with no model (costs_only), costs {cost}.")
    if saved not in (None, winner.method):
        sentences.append(f"The saved model is {saved}, the cheapest that can be saved.")
    return [
        *sentences,
        "The winner's own estimate is optimistic, because it was picked for being the lowest.",
    ]


def _baseline(comparison: Comparison) -> str:
    """What the constant does, and what that costs."""
    costs = comparison.setup.inputs.costs
    used = np.bincount(comparison.constant.decisions)
    action = costs.actions[used.argmax()]
    doing = f"always {action_phrase(action, costs.classes)}"
    if used[[position for position in costs.limits if position < len(used)]].any():
        doing = "filling the limits at random"
    return f"{doing} (constant), which costs {amount(comparison.constant.cost.estimate, comparison)}"


def sensitivity(comparison: Comparison) -> str:
    """Whether the winner depends on the exact costs."""
    winner = comparison.winner.method
    changed = [what_if for what_if in comparison.what_ifs if what_if.winner_above.estimate > 0]
    if not changed:
        return f"{winner} stays the cheapest when the costs are off by a factor of two or four."
    clear = sum(what_if.winner_above.low > 0 for what_if in changed)
    return (
        f"With the costs off by a factor of two or four, the winner changes in {len(changed)} of "
        f"{len(comparison.what_ifs)} cases, and {winner} is clearly beaten "
        f"in {clear or 'none'} of them."
    )


def method_warnings(comparison: Comparison) -> list[str]:
    """Of methods that always say the same, or lose to the constant."""
    warnings = []
    for outcome in comparison.outcomes:
        if outcome is comparison.constant:
            continue
        if len(np.unique(outcome.decisions)) == 1:
            action = comparison.setup.inputs.costs.actions[outcome.decisions[0]]
            warnings.append(f"{outcome.method} always says the same: {action}.")
        if outcome.above_constant.estimate > 0:
            how = "is worse than" if outcome.above_constant.low > 0 else "is worse, though not clearly, than"
            warnings.append(f"{outcome.method} {how} constant, which ignores the data.")
    return warnings


def as_text(comparison: Comparison, saved: str | None) -> list[str]:
    """The ranking and the verdict, as lines for a terminal."""
    rows = [RANKING_HEADER, *ranking(comparison)]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    table = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in rows]
    return [*table, "", *verdict(comparison, saved), sensitivity(comparison)]
