"""What is lost by deciding with the stated costs, if the true ones are others."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from costbench.analyst.compare.comparison import Comparison
from costbench.costs.arrays import Costs, regrets
from costbench.evaluation.cross_validation import Task, cross_predict
from costbench.evaluation.held_out import HeldOut
from costbench.methods.contracts import CostBlindMethod, ProbabilityMethod
from costbench.problems.problem import NO_OUTCOME

FACTORS = (0.25, 0.5, 2, 4)
MAX_VARIED_CLASSES = 5
_ENOUGH_ROWS = 20_000  # to test a method that has to be trained again


@dataclass(frozen=True)
class WhatIf:
    """The mistakes on one class really cost `factor` times what was stated. Amounts are by the row."""

    actual: str
    factor: float
    saving: float  # of the decisions as they were made, over the baseline's
    loss: float  # against the same method, had it been given the true costs


class Variation(NamedTuple):
    """The mistakes on one class cost `factor` times as much.

    Where actions change the outcome, no action is a mistake for a class. It is then what the class costs or
    earns that varies, against the `usual` class.
    """

    label: int
    factor: float
    usual: int | None = None

    def applied_to(self, costs: Costs) -> Costs:
        values, is_varied = costs.values, np.arange(len(costs.classes)) == self.label
        at_stake = regrets(values) if self.usual is None else values - values[..., [self.usual]]
        return replace(costs, values=values + (self.factor - 1) * at_stake * is_varied)


def changes_outcomes(comparison: Comparison) -> bool:
    """Whether the rows are a log, in which several actions have outcomes of their own."""
    log = comparison.setup.log
    return log is not None and log.shows.sum() > 1


def what_ifs(comparison: Comparison) -> list[WhatIf]:
    """What the chosen method would save and lose under each variation of the costs."""
    stated, evaluator = comparison.setup.inputs.costs, comparison.evaluator
    variations = _variations(comparison)
    found = []
    for variation, informed in zip(variations, _decided_again(comparison, variations), strict=True):
        true_costs = variation.applied_to(stated)
        own = comparison.chosen.records
        paid, baseline_paid, uninformed_paid, informed_paid = (
            evaluator.charge(records, true_costs).means.item()
            for records in (own, comparison.baseline.records, own[-len(informed) :], informed)
        )
        actual = stated.classes[variation.label]
        found.append(WhatIf(actual, variation.factor, baseline_paid - paid, uninformed_paid - informed_paid))
    return found


def _variations(comparison: Comparison) -> list[Variation]:
    """Each factor, for the classes with most at stake. In a 2 by 2 matrix, one class is enough."""
    evaluator = comparison.evaluator
    if changes_outcomes(comparison):
        usual, *others = np.argsort(-evaluator.class_shares, kind="stable").tolist()
        return [
            Variation(label, factor, usual) for label, factor in product(others[:MAX_VARIED_CLASSES], FACTORS)
        ]
    has_outcome = evaluator.y != NO_OUTCOME
    (typical,) = evaluator.costs.for_rows(has_outcome).class_means(evaluator.y[has_outcome]).only
    at_stake = np.argsort(-evaluator.class_shares * regrets(typical).sum(axis=0), kind="stable")
    varied = [evaluator.class_shares.argmin()] if typical.shape == (2, 2) else at_stake[:MAX_VARIED_CLASSES]
    return [Variation(int(label), factor) for label, factor in product(varied, FACTORS)]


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

    def tasks() -> Iterator[Task]:
        return (Task(repr(variation), variation.applied_to(stated), [method]) for variation in variations)

    seed_names = [setup.options.seed]
    n_splits = math.ceil(len(setup.splits) * _ENOUGH_ROWS / len(comparison.evaluator.rows))
    records = list(
        cross_predict(setup.problem_of(method), setup.splits[-n_splits:], tasks, setup.settings, seed_names)
    )
    return [records[position :: len(variations)] for position in range(len(variations))]
