"""Cross-validating several methods on shared folds, under the stated costs and under nearby ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from joblib import Parallel, delayed

from costbench.costs.decision import regrets
from costbench.costs.matrix import CostMatrix
from costbench.data.labelled import Labelled
from costbench.experiment.evaluation import Fold, Trial
from costbench.experiment.intervals import Interval, cost_interval, mean_interval
from costbench.experiment.methods import METHODS
from costbench.experiment.scores import row_costs
from costbench.learning.folds import assign_folds
from costbench.seeds import derive_seed

FACTORS = (0.25, 0.5, 2, 4)
MAX_VARIED_CLASSES = 5


@dataclass(frozen=True)
class Outcome:
    method: str
    cost: Interval
    above_winner: Interval
    above_constant: Interval
    decisions: np.ndarray
    probabilities: np.ndarray | None

    @property
    def ties_with_winner(self) -> bool:
        return self.above_winner.low <= 0


@dataclass(frozen=True)
class Scenario:
    """The mistakes on one class cost `factor` times as much, and every method decides again."""

    actual: str
    factor: float
    cheapest: str
    cheapest_cost: float
    winner_above: Interval  # how much more the stated costs' winner costs here


@dataclass(frozen=True)
class Comparison:
    labelled: Labelled
    costs: CostMatrix
    n_folds: int
    outcomes: list[Outcome]  # cheapest first
    scenarios: list[Scenario]

    @property
    def winner(self) -> Outcome:
        return self.outcomes[0]

    @property
    def constant(self) -> Outcome:
        return next(outcome for outcome in self.outcomes if outcome.method == "constant")


def compare(
    labelled: Labelled,
    costs: CostMatrix,
    methods: Sequence[str],
    *,
    n_folds: int,
    n_bags: int,
    seed: int,
    n_jobs: int = 1,
    fold_done: Callable[[], object] = lambda: None,
) -> Comparison:
    data, groups = labelled.dataset, labelled.groups
    methods = [
        name for name in METHODS if name in {"constant", *methods}
    ]  # An exact tie goes to the simpler.
    varied = _varied_costs(costs.values, data.frequencies)
    matrices = np.array([costs.values, *varied.values()])
    folds = assign_folds(data.y, n_folds, derive_seed(seed, "folds"), groups)

    decisions = {name: np.empty((len(matrices), len(data.y)), np.uint8) for name in methods}
    probabilities: dict[str, np.ndarray] = {}
    jobs = (
        delayed(_run_fold)(
            labelled, folds == fold, derive_seed(seed, "bags", fold), n_bags, methods, matrices
        )
        for fold in range(n_folds)
    )
    for fold, answers in enumerate(Parallel(n_jobs, return_as="generator")(jobs)):
        for name, (decided, estimated) in answers.items():
            decisions[name][:, folds == fold] = decided
            if estimated is not None:
                probabilities.setdefault(name, np.empty((len(data.y), len(data.classes))))[folds == fold] = (
                    estimated
                )
        fold_done()

    def paid_under(matrix: int) -> dict[str, np.ndarray]:
        """Each method's cost per row, cheapest method first."""
        paid = {name: row_costs(matrices[[matrix]], decisions[name][[matrix]], data.y)[0] for name in methods}
        return dict(sorted(paid.items(), key=lambda item: float(f"{item[1].mean():.12g}")))

    def interval(values: np.ndarray) -> Interval:
        return mean_interval(values, seed=seed, groups=groups)

    paid, outcomes, scenarios = paid_under(0), [], []
    winner, by_position = next(iter(paid)), CostMatrix(costs.values, range(len(data.classes)))
    for name, own in paid.items():
        cost = cost_interval(data.y, decisions[name][0], by_position, seed=seed)
        if groups is not None:  # Rows of one group are not independent, so the wider ends count.
            by_group = interval(own)
            cost = Interval(cost.estimate, min(cost.low, by_group.low), max(cost.high, by_group.high))
        differences = interval(own - paid[winner]), interval(own - paid["constant"])
        outcomes.append(Outcome(name, cost, *differences, decisions[name][0], probabilities.get(name)))
    for matrix, (actual, factor) in enumerate(varied, start=1):
        paid = paid_under(matrix)
        best, lowest = next(iter(paid.items()))
        scenarios.append(
            Scenario(data.classes[actual], factor, best, lowest.mean(), interval(paid[winner] - lowest))
        )
    return Comparison(labelled, costs, n_folds, outcomes, scenarios)


def _varied_costs(costs: np.ndarray, frequencies: np.ndarray) -> dict[tuple[int, float], np.ndarray]:
    """For the classes with most at stake. Of two, one is enough: only their ratio matters."""
    at_stake = np.argsort(-frequencies * regrets(costs).sum(axis=0), kind="stable")
    varied = {}
    for actual, factor in product(at_stake[: 1 if len(costs) == 2 else MAX_VARIED_CLASSES], FACTORS):
        varied[int(actual), factor] = costs + (factor - 1) * regrets(costs) * (
            np.arange(len(costs)) == actual
        )
    return varied


def _run_fold(
    labelled: Labelled, is_test: np.ndarray, seed: int, n_bags: int, methods: list[str], matrices: np.ndarray
) -> dict[str, tuple[np.ndarray, np.ndarray | None]]:
    fold = Fold.of(labelled.dataset, is_test, seed, n_bags, groups=labelled.groups)
    trials = (Trial(METHODS[name], fold) for name in methods)
    return {
        trial.method.name: (
            trial.decisions(matrices),
            trial.probabilities if trial.method.has_probabilities else None,
        )
        for trial in trials
    }
