"""Columns that record which action each row got.

The comparison charges each action with the outcome that came. If the action changed the outcome, as an offer
does, then another action would have had another outcome, and the saving is wrong.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from costbench.analyst.checks.column_names import words_of
from costbench.analyst.checks.table import Table, Values
from costbench.analyst.inputs import Inputs
from costbench.common.errors import listing
from costbench.common.names import canonical, name_key, positions

_MOST_VALUES = 200
_FEW_ARMS = 6  # values, of a column that says in its own words what each row got
_ACTION_NAMES = {"action", "decision", "decided", "treatment", "treated", "intervention", "arm", "today"}
_FILLERS = {
    *("was", "got", "is", "sent", "made", "given", "taken", "received", "current", "past", "our"),
    *("flag", "group", "type", "date"),
}
_DOING_NOTHING = {"none", "nothing", "no", "skip", "control", "ignore", "wait", "keep"}
_CONTROL_ARMS = {"control", "holdout", "placebo", "untreated"}
_WISHES = {"preferred", "preference", "favourite", "favorite"}


def recorded_actions(inputs: Inputs) -> Iterator[str]:
    """A question for each column of past actions that has no role. Only a log may just drop it."""
    table, costs = inputs.table, inputs.costs
    actions = [str(action) for action in costs.actions]
    # Any column may say "yes" or "good". Only the other actions are words that a column would not share.
    distinctive = [action for action in actions if action not in costs.classes and not _is_yes_or_no(action)]
    for name, column in table.sample.items():
        if name in {*table.assigned, *table.trusted} or (table.log and name in table.dropped):
            continue
        words = [word for word in words_of(name) if word not in _FILLERS]
        if _WISHES & set(words):
            continue
        values = _distinct_values(column)
        held = [actions[at] for at in dict.fromkeys(positions(values, actions)) if at >= 0]
        n_kinds = len(np.unique(column.values))  # A blank is a kind too.
        if distinctive:
            is_one_action = n_kinds == 2 and any(name_key(own) not in _DOING_NOTHING for own in held)
            holds_actions = bool(set(held) & set(distinctive)) and (len(held) > 1 or is_one_action)
        else:
            # A past guess at the class changed nothing, so dropping it is answer enough.
            is_guess = name in table.dropped and set(held) <= set(costs.classes)
            holds_actions = len(held) > 1 and " ".join(words) in _ACTION_NAMES and not is_guess
        if holds_actions:
            yield _question(name, f"holds the costs' actions ({listing(held)})", table)
        elif distinctive and _says_who_got_one(words, column, n_kinds, distinctive):
            yield _question(name, "seems to say which rows got an action", table)


def _says_who_got_one(words: list[str], column: Values, n_kinds: int, actions: Sequence[str]) -> bool:
    """Whether it records an action in words of its own, such as `offer_sent`, "No offer" or "control"."""
    is_named = _is_named_for(words, actions)
    is_treatment = words in (["treated"], ["treatment"])
    if is_named and column.levels and np.isnan(column.values).mean() > 0.1:  # such as the date of the offer
        return True
    if column.levels is None:
        return n_kinds == 2 and (is_named or is_treatment)
    if not 2 <= n_kinds <= _FEW_ARMS:
        return False
    levels = [set(words_of(level)) for level in column.levels]
    active = [set(words_of(action)) for action in actions if name_key(action) not in _DOING_NOTHING]
    names_an_action = any(own and own <= level for own in active for level in levels)
    names_none = any(level & _DOING_NOTHING for level in levels)
    has_control_arm = any(level & _CONTROL_ARMS for level in levels)
    return is_named or is_treatment or has_control_arm or (names_an_action and names_none)


def _question(name: str, evidence: str, table: Table) -> str:
    if_earlier = "If it is an earlier action that is known when this decision is made, name it with --trust."
    if table.log:
        return f"Column {name!r} {evidence}. If it repeats {table.log.action!r}, --drop it. {if_earlier}"
    return (
        f"Column {name!r} {evidence}. If the action changed the outcome, as an offer does, give the column "
        "as --action, with --propensity to say how it was given. Without that, any saving would be wrong. If "
        "the outcome would have been the same under every action, give the column as --baseline, or name it "
        f"with both --drop and --trust. {if_earlier}"
    )


def _distinct_values(column: Values) -> Sequence[str]:
    """A column's values as text, or none if there are too many to be actions."""
    known = np.unique(column.known)
    if len(known) > _MOST_VALUES:
        return []
    return column.levels or [canonical(value) for value in known.tolist()]


def _is_yes_or_no(text: str) -> bool:
    return name_key(text) in {"yes", "no", "y", "n", "true", "false", name_key(0), name_key(1)}


def _is_named_for(words: list[str], actions: Sequence[str]) -> bool:
    """Whether a column has an action's name, as `called` and `offer_sent` have."""
    stems = filter(None, (" ".join(words_of(action)) for action in actions))
    return any(" ".join(words) in (stem, f"{stem}ed", f"{stem}d") for stem in stems)
