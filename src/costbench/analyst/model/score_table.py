"""The columns that describe each row's decision, in `predict`'s output and in held_out.csv."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from costbench.costs.arrays import Costs
from costbench.costs.policy import expected_costs, tie_order

if TYPE_CHECKING:
    from costbench.analyst.model.predictions import DecidedRows
    from costbench.analyst.reasons.explainer import Explanation


def score_columns(decided: "DecidedRows") -> dict[str, Any]:
    """All the columns that `predict` adds to the user's own."""
    costs, decisions, probabilities = decided.costs, decided.decisions, decided.probabilities
    columns = {"decision": np.array(costs.actions, str)[decisions]}
    if probabilities is not None:
        # What a row that was set aside would cost is unknown.
        known = probabilities.copy()
        known[decided.is_set_aside] = np.nan
        shows = None if decided.log is None else decided.log.shows_outcome > 0
        known = as_far_as_known(known, costs, shows)
        expected = expected_costs(known, costs)
        columns["expected_cost"] = expected[np.arange(len(decisions)), decisions]
        columns |= named_columns("expected_cost", costs.actions, expected)
        columns |= probability_columns(as_far_as_known(probabilities, costs, shows), costs, shows)
        columns |= rank_columns(known, decisions, costs, decided.tie_breakers)
    return columns | {"note": decided.notes}


def reason_columns(explanations: Sequence["Explanation"], n_reasons: int) -> dict[str, np.ndarray]:
    """The columns that --reasons adds. A row with fewer reasons has empty cells."""
    cells = np.full((n_reasons + 1, len(explanations)), "", object)
    for row, explanation in enumerate(explanations):
        cells[: len(explanation.reasons), row] = [reason.sentence for reason in explanation.reasons]
        cells[-1, row] = explanation.would_change
    names = [*(f"reason_{number}" for number in range(1, n_reasons + 1)), "would_change"]
    return dict(zip(names, cells, strict=True))


def named_columns(prefix: str, names: Sequence[Any], values: np.ndarray) -> dict[str, Any]:
    """The columns of `values`, under names such as probability_bad."""
    return {f"{prefix}_{name}": column for name, column in zip(names, values.T, strict=True)}


def probability_columns(probabilities: np.ndarray, costs: Costs, shows: np.ndarray | None) -> dict[str, Any]:
    """A column for each class. For a log, `shows` marks the actions that have such columns of their own."""
    if shows is None:
        return named_columns("probability", costs.classes, probabilities)
    columns: dict[str, Any] = {}
    for action in np.flatnonzero(shows):
        names = [f"{name}_if_{costs.actions[action]}" for name in costs.classes]
        columns |= named_columns("probability", names, probabilities[:, action])
    return columns


def as_far_as_known(probabilities: np.ndarray, costs: Costs, shows: np.ndarray | None) -> np.ndarray:
    """Probabilities, with NaN wherever a log says nothing of what an action costs."""
    if costs.choices is None or shows is None:
        return probabilities
    is_open = costs.choices.is_open
    may_show = (is_open & shows).any(axis=1, keepdims=True)
    is_known = is_open & (may_show | ~costs.needs_outcome)
    return np.where(is_known[..., None], probabilities, np.nan)


def expected_savings(probabilities: np.ndarray, costs: Costs, action: int) -> np.ndarray:
    """[row]: what a limited action is expected to save over the cheapest one that has no limit."""
    expected = expected_costs(probabilities, costs)
    others = [other for other in range(len(costs.actions)) if other not in costs.limits]
    if not others:
        others = [other for other in range(len(costs.actions)) if other != action]
    return np.fmin.reduce(expected[:, others], axis=1) - expected[:, action]


def rank_columns(
    probabilities: np.ndarray, decisions: np.ndarray, costs: Costs, tie_breakers: np.ndarray | None = None
) -> dict[str, Any]:
    """For each limited action, each row's rank for it, from 1, and its expected saving.

    A row without probabilities comes last.
    """
    columns: dict[str, Any] = {}
    for action in costs.limits:
        savings = expected_savings(probabilities, costs, action)
        # Of rows that tie, those that got the action come first.
        rounded = np.round(savings / (np.nanmax(np.abs(savings), initial=0) or 1), 12)
        tie_ranks = -tie_order(len(savings)).argsort() if tie_breakers is None else tie_breakers
        queue = np.lexsort((tie_ranks, decisions != action, -rounded))
        suffix = f"_{costs.actions[action]}" if len(costs.limits) > 1 else ""
        columns |= {f"rank{suffix}": queue.argsort() + 1, f"expected_saving{suffix}": savings}
    return columns


def with_inputs_first(copied: dict[str, Any], added: dict[str, Any]) -> dict[str, Any]:
    """Columns from the user's table, and then ours. One of theirs that has a name of ours is renamed."""
    return {f"input_{name}" if name in added else name: column for name, column in copied.items()} | added
