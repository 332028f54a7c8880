"""Logs in which some rows must keep today's action, and a model could not keep to that."""

from collections.abc import Iterator

import numpy as np

from costbench.analyst.current_policy import CurrentDecisions
from costbench.analyst.report.money import percent
from costbench.costs.arrays import Choices, Costs

_FEW_ROWS = 0.01  # of all


def limits_without_room(costs: Costs, choices: Choices) -> Iterator[str]:
    """A question for each limit that is below the share of the rows that can get no other action."""
    for action, limit in costs.limits.items():
        bound = np.mean(~choices.has_choice & (choices.usual == action))
        if bound > limit:
            yield (
                f"The limit allows {costs.actions[action]!r} for {percent(float(limit))} of the rows. But "
                f"{percent(bound)} must keep it, since the log shows no other action for rows like them."
            )


def unjudged_baseline(current: CurrentDecisions, choices: Choices) -> Iterator[str]:
    """A question if the decisions to beat often take an action that the log cannot judge."""
    n_closed = int((~choices.allows(current.actions)).sum())
    if not current.is_logged and n_closed > _FEW_ROWS * len(current.actions):
        yield (
            f"The baseline {current.column!r} gives {n_closed:,} rows an action that rows like them never "
            "got. So its cost is unknown, and no saving over it can be shown. Leave --baseline out."
        )


def unmarked_rows(choices: Choices, predicted: Choices) -> Iterator[str]:
    """A question if the choices that are `predicted` from the rows' columns are far from their true ones."""
    n_rows, n_closed = len(choices.usual), int(choices.lacks_overlap.sum())
    n_missed = (predicted.is_open & ~choices.is_open).any(axis=1).sum()
    n_lost = (choices.is_open & ~predicted.is_open).any(axis=1).sum()
    n_with_a_choice = choices.has_choice.sum()
    few = _FEW_ROWS * n_rows
    if n_missed > max(n_closed / 2, few) or n_lost > max(n_with_a_choice / 2, few):
        yield (
            f"{n_closed:,} rows had no real chance of some action, and no column of numbers or levels tells "
            "which they are. So a model could not tell which new rows must keep today's action. Add a column "
            "that marks them, or remove them and use the model only on cases like the rest."
        )
