"""What becomes of the saving, and of the decisions, if an outcome costs more or less than was stated."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from costbench.analyst.compare.comparison import Comparison
from costbench.costs.arrays import Costs
from costbench.costs.fees import outcome_costs
from costbench.evaluation.cross_validation import Task, predict_split
from costbench.evaluation.held_out import HeldOut
from costbench.methods.contracts import CostBlindMethod, ProbabilityMethod
from costbench.problems.splits import Split

FACTORS = (0.25, 0.5, 2, 4)
MAX_VARIED_CLASSES = 5
_ENOUGH_ROWS = 20_000  # to test a method that has to be trained again


@dataclass(frozen=True)
class WhatIf:
    """One outcome really costs or earns `factor` times what was stated. Amounts are by the row."""

    actual: str
    factor: float
    saving: float  # of the decisions as they were made, over the baseline's
    loss: float  # against the same method, had it been given the true costs
    varied_actions: list[str]  # those whose cost depends on the outcome
    is_gain: bool  # whether the outcome earns, on average
    changed: float  # the share of the cases that the true costs would decide otherwise
    action_shares: dict[str, float]  # under the true costs

    @property
    def saving_if_decided_again(self) -> float:
        """Over the same decisions of the baseline."""
        return self.saving + self.loss


class Variation(NamedTuple):
    """One class costs `factor` times as much. An action's fee, such as that of a referral, stays as it is."""

    label: int
    factor: float
    at_stake: np.ndarray  # [row or 1, action]: what the class costs beyond the fees

    def applied_to(self, costs: Costs) -> Costs:
        values = costs.values.copy()
        values[..., self.label] += (self.factor - 1) * self.at_stake
        return replace(costs, values=values)


def what_ifs(comparison: Comparison) -> list[WhatIf]:
    """What the chosen method would save and decide under each variation of the costs."""
    variations = _variations(comparison)
    informed = _decided_again(comparison, variations) if variations else []
    return [_what_if(comparison, *pair) for pair in zip(variations, informed, strict=True)]


def _what_if(comparison: Comparison, variation: Variation, informed: Sequence[HeldOut]) -> WhatIf:
    stated, evaluator, own = comparison.setup.inputs.costs, comparison.evaluator, comparison.chosen.records
    uninformed, true_costs = own[-len(informed) :], variation.applied_to(stated)
    paid, baseline_paid, uninformed_paid, informed_paid = (
        evaluator.charge(records, true_costs).means.item()
        for records in (own, comparison.baseline.records, uninformed, informed)
    )
    before, after = (np.hstack([each.decisions[0] for each in records]) for records in (uninformed, informed))
    row_weights = comparison.setup.split_plan.problem.row_weights
    weights = np.hstack([row_weights[each.split.test] for each in informed])
    actions = list(map(str, stated.actions))
    shares = np.bincount(after, weights, len(actions)) / weights.sum()
    return WhatIf(
        stated.classes[variation.label],
        variation.factor,
        saving=baseline_paid - paid,
        loss=uninformed_paid - informed_paid,
        varied_actions=[actions[at] for at in np.flatnonzero(variation.at_stake.any(axis=0))],
        is_gain=bool(variation.at_stake.mean() < 0),
        changed=float(np.average(before != after, weights=weights)),
        action_shares=dict(zip(actions, shares.tolist(), strict=True)),
    )


def _variations(comparison: Comparison) -> list[Variation]:
    """Each factor, for the classes with most at stake. In a 2 by 2 matrix, the rarer class is enough."""
    inputs, shares = comparison.setup.inputs, comparison.evaluator.class_shares
    at_stake = outcome_costs(inputs.stated, inputs.costs.only, inputs.labelled.problem.side)
    sizes = shares * np.abs(at_stake).mean(axis=0).sum(axis=0)
    is_two_by_two = at_stake.shape[1:] == (2, 2)
    order = np.argsort(shares if is_two_by_two else -sizes, kind="stable").tolist()
    labels = [label for label in order if at_stake[..., label].any()]
    labels = labels[: 1 if is_two_by_two else MAX_VARIED_CLASSES]
    return [Variation(label, factor, at_stake[..., label]) for label, factor in product(labels, FACTORS)]


def _decided_again(comparison: Comparison, variations: list[Variation]) -> list[Sequence[HeldOut]]:
    """The chosen method's records under each variation. Only one that is fitted to costs trains again.

    On a large table, it does so on only the last few splits.
    """
    setup, chosen = comparison.setup, comparison.chosen
    method, stated = setup.method(chosen.method), setup.inputs.costs
    if isinstance(method, CostBlindMethod):
        return [chosen.records] * len(variations)
    if isinstance(method, ProbabilityMethod) and not method.summarise_costs:
        return [comparison.decided_under(method.name, each.applied_to(stated)) for each in variations]

    def decide(split: Split) -> list[HeldOut]:
        tasks = (Task(str(at), each.applied_to(stated), [method]) for at, each in enumerate(variations))
        return list(predict_split(setup.problem_of(method), split, setup.training_on(method, split), tasks))

    n_splits = math.ceil(len(setup.splits) * _ENOUGH_ROWS / len(comparison.evaluator.rows))
    by_split = setup.side_by_side(decide, (setup.splits_to_keep or setup.splits)[-n_splits:])
    return list(zip(*by_split, strict=True))
