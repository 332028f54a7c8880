"""Columns that record which action each row got.

The comparison charges each action with the outcome that came. If the action changed the outcome, as an offer
does, then another action would have had another outcome, and the saving is wrong.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from costbench.analyst.checks.column_names import words_of
from costbench.analyst.checks.table import Values
from costbench.errors import listing
from costbench.names import canonical, loose, positions

if TYPE_CHECKING:
    from costbench.analyst.inputs import Inputs

_MOST_VALUES = 200
_ACTION_NAMES = {"action", "decision", "decided", "treatment", "treated", "intervention", "arm", "today"}
_FILLERS = {"was", "got", "is", "sent", "made", "given", "taken", "flag", "current", "past", "our", "group"}
_DOING_NOTHING = {"none", "nothing", "no", "skip", "control", "ignore", "wait", "keep"}


def recorded_actions(inputs: Inputs) -> Iterator[str]:
    """A question for each such column but the baseline. Dropping one does not undo what the action did."""
    table, costs = inputs.table, inputs.costs
    actions = [str(action) for action in costs.actions]
    # Any column may say "yes" or "good". Only the other actions are words that a column would not share.
    own_words = [action for action in actions if action not in costs.classes and not _is_yes_or_no(action)]
    for name, column in table.sample.items():
        if name in {table.target, table.baseline, table.weight, *table.trusted}:
            continue
        words = [word for word in words_of(name) if word not in _FILLERS]
        values = _distinct_values(column)
        held = [actions[at] for at in dict.fromkeys(positions(values, actions)) if at >= 0]
        n_kinds = len(np.unique(column.values))  # A blank is a kind too.
        if own_words:
            is_one_action = n_kinds == 2 and any(loose(own) not in _DOING_NOTHING for own in held)
            holds_actions = bool(set(held) & set(own_words)) and (len(held) > 1 or is_one_action)
        else:
            # A past guess at the class changed nothing, so dropping it is answer enough.
            is_guess = name in table.dropped and set(held) <= set(costs.classes)
            holds_actions = len(held) > 1 and " ".join(words) in _ACTION_NAMES and not is_guess
        if holds_actions:
            yield _question(name, f"holds the costs' actions ({listing(held)})")
        elif n_kinds == 2 and all(map(_is_yes_or_no, values)) and (action := _named_for(words, own_words)):
            yield _question(name, f"seems to say which rows got the action {action!r}")


def _question(name: str, evidence: str) -> str:
    return (
        f"Column {name!r} {evidence}. If the action changed the outcome, as an offer does, costbench cannot "
        "tell from this table what another action would have led to, and any saving would be wrong. If the "
        "outcome would have been the same under every action, give the column as --baseline, or name it with "
        "both --drop and --trust. If it is an earlier action that is known when this decision is made, name "
        "it with --trust."
    )


def _distinct_values(column: Values) -> Sequence[str]:
    """Empty if there are too many to be actions."""
    known = np.unique(column.values[~np.isnan(column.values)])
    if len(known) > _MOST_VALUES:
        return []
    return column.levels or [canonical(value) for value in known.tolist()]


def _is_yes_or_no(text: str) -> bool:
    return loose(text) in {"yes", "no", "y", "n", "true", "false", loose(0), loose(1)}


def _named_for(words: list[str], actions: Sequence[str]) -> str | None:
    """The action that a column such as `called` or `offer_sent` is named for."""
    name = " ".join(words)
    for action in actions:
        own = " ".join(words_of(action))
        if own and name in (own, f"{own}ed", f"{own}d"):
            return action
    return None
