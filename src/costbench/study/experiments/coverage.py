"""The coverage of the intervals, measured by cross-validating real methods on many samples of a data set.

The data set stands for a population. Rows are drawn from it with replacement, so the samples are
independent. The truth is the mean of all samples' estimates, which is what cross-validation estimates.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from costbench.common.errors import InputError
from costbench.common.seeds import derive_seed
from costbench.costs.arrays import Costs
from costbench.evaluation.cross_validation import Task, cross_predict
from costbench.evaluation.held_out import evaluate, evaluate_fixed
from costbench.evaluation.intervals import Bootstrap, Interval
from costbench.evaluation.stakes import error_stakes, risk_of_constant
from costbench.evaluation.uncertainty import LEVEL, Uncertainty
from costbench.learners.training import TrainingSettings
from costbench.methods.built_in import METHODS
from costbench.problems.problem import Problem
from costbench.problems.splits import Splitter, count_units, repeated
from costbench.study.experiments.cost_models import RANDOM_MODELS
from costbench.study.results.tables import OWN_COST, Row

COST_RATIOS = (2, 10, 50)
RANDOM_MODEL = "prior_ratio_zero_diagonal"
RANDOM_MATRICES = 5
REFERENCE = "bagcost"
OTHERS = ("metacost", "c45", "constant")
Setting = tuple[str, str]  # the costs, and the second method


@dataclass(frozen=True)
class CoverageTrial:
    """The intervals on BagCost's cost and on its differences from other methods, on samples of a problem."""

    population: Problem
    splitter: Splitter
    repeats: int
    n_bags: int
    seed: int

    def rows(self, size: int, n_samples: int) -> Iterator[Row]:
        """The rows of method_coverage.csv for samples of `size` rows, or groups if there are any."""
        found: dict[Setting, list[tuple[Interval, Interval]]] = defaultdict(list)
        costs = self._costs()
        for number in range(n_samples):
            seed = derive_seed(self.seed, size, number)
            for setting, ours, of_test_rows in self._intervals(self._sample(size, seed), costs, seed):
                found[setting].append((ours, of_test_rows))
        for (cost_name, second), intervals in found.items():
            ours_of_all, of_test_rows_of_all = zip(*intervals, strict=True)
            coverage, width = coverage_and_width(ours_of_all)
            test_rows_coverage, _ = coverage_and_width(of_test_rows_of_all)
            names = {"rows": size, "costs": cost_name, "first": REFERENCE, "second": second}
            scores = {"coverage": coverage, "width": width, "test_rows_coverage": test_rows_coverage}
            yield {**names, "samples": n_samples, **scores}

    def _costs(self) -> dict[str, Costs]:
        """Missing the rarest class costs some ratio times any other error; and a few random matrices."""
        data = self.population.data
        matrices = {}
        for ratio in COST_RATIOS:
            matrix = 1 - np.eye(len(data.classes))
            matrix[:, data.frequencies.argmin()] *= ratio
            matrices[f"{ratio}:1"] = [matrix]
        matrices["random"] = list(
            RANDOM_MODELS[RANDOM_MODEL].sample(data.frequencies, RANDOM_MATRICES, self.seed)
        )
        return {name: Costs.of_matrices(values, data.classes) for name, values in matrices.items()}

    def _sample(self, size: int, seed: int) -> Problem:
        """Each row keeps its time and its given fold, so the sample is split as the data set is."""
        groups = self.population.groups
        rows = np.random.default_rng(seed).integers(count_units(self.population), size=size)
        if groups is not None:
            members = [np.flatnonzero(groups == group) for group in rows]
            rows = np.concatenate(members)
            groups = np.repeat(np.arange(size), list(map(len, members)))
        folds = self.population.folds
        sample = self.population.for_training(rows)
        return replace(sample, groups=groups, folds=None if folds is None else folds[rows])

    def _intervals(
        self, sample: Problem, all_costs: dict[str, Costs], seed: int
    ) -> Iterator[tuple[Setting, Interval, Interval]]:
        """Our interval, and the bootstrap over test rows alone. Several matrices count as their sum."""
        y = sample.data.y
        methods = [METHODS[name] for name in (REFERENCE, *OTHERS)]
        tasks = [Task(name, costs, methods) for name, costs in all_costs.items()]
        try:
            splits = repeated(self.splitter, sample, range(seed, seed + self.repeats))
        except InputError as error:
            raise InputError(f"in a sample of {len(y)} rows, {error} Raise coverage_sizes.") from None
        records = defaultdict(list)
        for record in cross_predict(sample, splits, tasks.copy, TrainingSettings(self.n_bags), [seed]):
            records[record.task, record.method].append(record)
        uncertainty = Uncertainty(sample, splits)

        for task in tasks:
            stakes = error_stakes(task.costs, y)
            action_costs = task.costs.realised(y)
            reference = evaluate(records[task.name, REFERENCE], action_costs)
            floor = evaluate_fixed(action_costs.best_actions(), splits, action_costs)
            own_cost = uncertainty.of_cost(reference.summed(), stakes.highest.sum(), floor.means.sum())
            yield (task.name, OWN_COST), own_cost, Bootstrap().of_mean(reference.by_row.sum(axis=0))
            for other in OTHERS:
                paid = evaluate(records[task.name, other], action_costs)
                difference = reference - paid
                risk = risk_of_constant(paid - floor) if other == "constant" else np.inf
                ours = uncertainty.of_difference(difference, stakes, risk)
                yield (task.name, other), ours, Bootstrap().of_mean(difference.by_row.sum(axis=0))


def coverage_and_width(intervals: Sequence[Interval]) -> tuple[float, float]:
    """The share of the intervals that hold their estimates' mean, and their mean width over the ideal one.

    The ideal is that of a normal interval from the estimates' own standard deviation.
    """
    estimates, low, high = np.transpose(intervals)
    truth = estimates.mean()
    ideal = 2 * NormalDist().inv_cdf((1 + LEVEL) / 2) * estimates.std(ddof=1)
    coverage = ((low <= truth) & (truth <= high)).mean()
    return float(coverage), float((high - low).mean() / ideal) if ideal > 0 else np.nan
