"""A few of the table's cases, with the saved model's decisions and its reasons for them."""

from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from costbench.analyst.compare.comparison import Comparison
from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.reasons.explainer import explain_rows
from costbench.columns.new_rows import NewRows
from costbench.common.errors import InputError
from costbench.problems.problem import Kind

MOST_CASES = 4
_N_REASONS = 3
_TRIED = 3  # rows for each action, since the saved model may decide one otherwise than its fold's did


class WorkedCase(NamedTuple):
    """One case. Nothing in it says whose it is."""

    decision: str
    reasons: list[str]
    would_change: str


def worked_cases(comparison: Comparison, model: CostModel) -> list[WorkedCase]:
    """Cases that are drawn at random, with as many different decisions as there is room for."""
    setup, decisions = comparison.setup, comparison.chosen.decisions
    shuffled = np.random.default_rng(setup.options.seed).permutation(len(decisions))
    if choices := comparison.evaluator.costs.choices:  # Elsewhere the model has no say.
        shuffled = shuffled[choices.has_choice[shuffled]]
    commonest = np.argsort(-np.bincount(decisions), kind="stable")[:MOST_CASES]
    tried = np.concatenate([shuffled[decisions[shuffled] == action][:_TRIED] for action in commonest])
    if not len(tried):
        return []
    sheet = setup.inputs.labelled.sheet.keep(comparison.evaluator.rows[tried])
    try:
        rows = NewRows([sheet], model.columns, model.form, setup.options.decimal)
        explanations = explain_rows(model, rows, _N_REASONS, force=True)
    except InputError:  # `predict --reasons` would say why. The report can do without.
        return []

    private = {column.name for column in model.columns if column.kind in (Kind.TEXT, Kind.CODE)}
    by_decision: dict[str, list[WorkedCase]] = {}
    for each in explanations:
        reasons = [
            f"what {reason.column} says" if reason.column in private else reason.sentence
            for reason in each.reasons
        ]
        case = WorkedCase(each.decision, reasons, each.would_change)
        if reasons and case not in by_decision.setdefault(each.decision, []):
            by_decision[each.decision].append(case)
    in_turns = filter(None, chain.from_iterable(zip_longest(*by_decision.values())))
    return sorted(list(in_turns)[:MOST_CASES], key=lambda case: case.decision)
