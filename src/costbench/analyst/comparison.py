"""Cross-validating several methods on shared folds, under the stated costs and under nearby ones."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
from sklearn.utils.parallel import delayed

from costbench.analyst.setup import Setup
from costbench.analyst.workers import worker_pool
from costbench.costs.arrays import Costs, regrets
from costbench.evaluation.cross_validation import Task, cross_predict
from costbench.evaluation.held_out import Evaluation, HeldOut, evaluate
from costbench.evaluation.intervals import Interval
from costbench.evaluation.uncertainty import Uncertainty, error_stakes
from costbench.learning.splits import Split, rows_tested
from costbench.learning.training import TrainingSettings
from costbench.methods.contracts import Method

FACTORS = (0.25, 0.5, 2, 4)
MAX_VARIED_CLASSES = 5
_STATED = "stated"
Records = dict[tuple[str, str], list[HeldOut]]  # by task and method


@dataclass(frozen=True)
class Outcome:
    """How one method did under the stated costs."""

    method: str
    cost: Interval
    above_winner: Interval
    above_constant: Interval
    decisions: np.ndarray  # [row]
    probabilities: np.ndarray | None

    @property
    def ties_with_winner(self) -> bool:
        return self.above_winner.low <= 0


@dataclass(frozen=True)
class Variation:
    """The mistakes on one class cost `factor` times as much."""

    label: int
    factor: float

    def applied_to(self, costs: Costs) -> Costs:
        is_varied = np.arange(len(costs.classes)) == self.label
        return replace(costs, values=costs.values + (self.factor - 1) * regrets(costs.values) * is_varied)


@dataclass(frozen=True)
class WhatIf:
    """Which method is cheapest when the costs are varied, and every method decides again."""

    actual: str
    factor: float
    cheapest: str
    cheapest_cost: float
    winner_above: Interval  # how much more the stated costs' winner costs here


@dataclass(frozen=True)
class Comparison:
    """The results of a setup."""

    setup: Setup
    outcomes: list[Outcome]  # cheapest first
    what_ifs: list[WhatIf]

    @property
    def winner(self) -> Outcome:
        return self.outcomes[0]

    @property
    def constant(self) -> Outcome:
        return next(outcome for outcome in self.outcomes if outcome.method == "constant")

    @property
    def beats_constant(self) -> bool:
        """Whether the interval on the winner's saving lies above 0."""
        return self.winner.above_constant.high < 0


def run_comparison(setup: Setup, n_jobs: int, fold_done: Callable[[], object]) -> Comparison:
    """Cross-validate, with `n_jobs` folds at once."""
    records: Records = defaultdict(list)
    jobs = (delayed(_run_split)(setup, split) for split in setup.splits)
    for batch in worker_pool(n_jobs)(jobs):
        for record in batch:
            records[record.task, record.method].append(record)
        fold_done()

    problem = setup.inputs.labelled.problem
    uncertainty = Uncertainty(problem, setup.splits)
    tasks = _tasks(setup)
    outcomes = _outcomes(setup, next(tasks), records, uncertainty)
    what_ifs = []
    for variation, task in zip(_variations(setup), tasks, strict=True):
        paid = _evaluations(setup, task, records)
        cheapest = next(iter(paid))
        stakes = error_stakes(task.costs, problem.data.y)
        above = uncertainty.of_difference(paid[outcomes[0].method] - paid[cheapest], stakes)
        actual = task.costs.classes[variation.label]
        what_ifs.append(WhatIf(actual, variation.factor, cheapest, paid[cheapest].means.item(), above))
    return Comparison(setup, outcomes, what_ifs)


def _run_split(setup: Setup, split: Split) -> list[HeldOut]:
    problem = setup.inputs.labelled.problem
    settings = TrainingSettings(setup.n_bags)
    return list(cross_predict(problem, [split], partial(_tasks, setup), settings, [setup.seed]))


def _tasks(setup: Setup) -> Iterator[Task]:
    """The stated costs, and then each variation."""
    yield Task(_STATED, setup.inputs.costs, setup.methods)
    for variation in _variations(setup):
        yield Task(repr(variation), variation.applied_to(setup.inputs.costs), setup.methods)


def _variations(setup: Setup) -> list[Variation]:
    """For the classes with most at stake. With two costs to trade off, only their ratio matters."""
    data = setup.inputs.labelled.dataset
    (typical,) = setup.inputs.costs.class_means(data.y).only
    at_stake = np.argsort(-data.frequencies * regrets(typical).sum(axis=0), kind="stable")
    varied = at_stake[: 1 if typical.shape == (2, 2) else MAX_VARIED_CLASSES]
    return [Variation(label, factor) for label, factor in product(varied.tolist(), FACTORS)]


def _evaluations(setup: Setup, task: Task, records: Records) -> dict[str, Evaluation]:
    """What each method paid, cheapest first."""
    y = setup.inputs.labelled.dataset.y
    paid = {m.name: evaluate(records[task.name, m.name], task.costs, y) for m in task.methods}
    # Rounded, so that the order of adding does not settle a tie.
    return dict(sorted(paid.items(), key=lambda item: float(f"{item[1].means.item():.12g}")))


def _outcomes(setup: Setup, task: Task, records: Records, uncertainty: Uncertainty) -> list[Outcome]:
    y = setup.inputs.labelled.dataset.y
    methods = {method.name: method for method in task.methods}
    paid = _evaluations(setup, task, records)
    lowest = next(iter(paid.values()))
    stakes = error_stakes(task.costs, y)
    floor = task.costs.floor(y).item()
    outcomes = []
    for name, own in paid.items():
        decisions, probabilities = _in_row_order(methods[name], records[task.name, name])
        outcomes.append(
            Outcome(
                name,
                cost=uncertainty.of_cost(own, stakes.highest.item(), floor),
                above_winner=uncertainty.of_difference(own - lowest, stakes),
                above_constant=uncertainty.of_difference(own - paid["constant"], stakes),
                decisions=decisions,
                probabilities=probabilities,
            )
        )
    return outcomes


def _in_row_order(method: Method, records: list[HeldOut]) -> tuple[np.ndarray, np.ndarray | None]:
    """The folds' decisions and probabilities, put back together."""
    order = rows_tested(record.split for record in records).argsort()
    decisions = np.concatenate([record.decisions[0] for record in records])[order]
    if not method.has_probabilities:
        return decisions, None
    return decisions, np.concatenate([np.asarray(record.probabilities) for record in records])[order]
