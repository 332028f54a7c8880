"""Logs with a known truth, made from labelled rows.

The actions are the classes. Each row gets one, and the log keeps only whether it was right. A wrong action
costs 1, so the hidden labels give the true cost of any decisions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from costbench.common.seeds import derive_seed
from costbench.costs.arrays import Costs
from costbench.evaluation.cross_validation import Task, cross_predict
from costbench.evaluation.logs import propensities
from costbench.evaluation.logs.overlap import Log
from costbench.learners.training import TrainingSettings
from costbench.methods.built_in import METHODS
from costbench.problems.problem import Dataset, Problem
from costbench.problems.splits import KFold, Split
from costbench.study.experiments.logs.contenders import Contenders, LogDecisions
from costbench.study.results.tables import ESTIMATED, RANDOM, UNEVEN

WEAK_ROWS = 30  # The weak model learns from so many.
RANDOM_SHARE = 0.3  # of an uneven log's actions, so that every action has a chance on every row
_OUTCOMES = ("right", "wrong")


@dataclass(frozen=True)
class Trial:
    """A log under one kind of propensities, the decisions that were learnt from it, and the truth."""

    logging: str
    log: Log
    costs: Costs
    decisions: LogDecisions
    labels: np.ndarray  # [row]: the hidden class, which is the right action

    def true_cost(self, decisions: np.ndarray) -> float:
        """The share of the rows on which the decisions are wrong."""
        return float((decisions != self.labels).mean())

    def true_single_costs(self) -> list[float]:
        """[action]: the true cost of giving it to every row that it is open to."""
        everywhere = np.indices((len(self.costs.actions), len(self.labels)))[0]
        return [self.true_cost(decisions) for decisions in self.costs.allowed(everywhere)]


@dataclass(frozen=True)
class Simulator:
    """Makes logs of a data set's rows, and trains on them."""

    data: Dataset
    contenders: Contenders
    n_folds: int
    seed: int

    @cached_property
    def label_costs(self) -> Costs:
        """The logs' costs, as they are stated for rows that have their labels."""
        return Costs.of_matrices([1 - np.eye(len(self.data.classes))], self.data.classes)

    @cached_property
    def uneven_chances(self) -> np.ndarray:
        """[row, action]: the chances by which a weak model gives the actions. All logs have the same."""
        n_rows, n_actions = len(self.data.y), len(self.data.classes)
        rng = np.random.default_rng(derive_seed(self.seed, "weak"))
        split = Split(train=rng.permutation(n_rows) < WEAK_ROWS, test=np.ones(n_rows, bool))
        tasks = [Task("", self.label_costs, [METHODS["bagcost"]])]
        (record,) = cross_predict(Problem(self.data), [split], tasks.copy, TrainingSettings(), [self.seed])
        return (1 - RANDOM_SHARE) * np.asarray(record.probabilities) + RANDOM_SHARE / n_actions

    def trials(self, rows: np.ndarray, seed: int, *, with_estimated: bool) -> Iterator[Trial]:
        """A random and an uneven log of these rows. The latter may come again, with estimated chances."""
        uniform = np.full(self.uneven_chances.shape, 1 / len(self.data.classes))
        yield from self._trials(rows, uniform[rows], [RANDOM], derive_seed(seed, RANDOM))
        uneven = [UNEVEN, ESTIMATED] if with_estimated else [UNEVEN]
        yield from self._trials(rows, self.uneven_chances[rows], uneven, derive_seed(seed, UNEVEN))

    def _trials(
        self, rows: np.ndarray, chances: np.ndarray, loggings: Sequence[str], seed: int
    ) -> Iterator[Trial]:
        labels = self.data.y[rows]
        actions = np.random.default_rng(seed).multinomial(1, chances).argmax(axis=1)
        is_wrong = (actions != labels).astype(labels.dtype)
        problem = Problem(Dataset(self.data.X[rows], is_wrong, self.data.columns, _OUTCOMES), actions=actions)
        values = np.tile([0.0, 1.0], (1, 1, len(self.data.classes), 1))
        stated = Costs(values, self.data.classes, _OUTCOMES)

        own_chances = chances[np.arange(len(rows)), actions]
        logs = {name: _log(name, problem, own_chances, stated, seed) for name in loggings}
        costs = {name: replace(stated, choices=log.choices) for name, log in logs.items()}
        decisions = self.contenders.on_log(problem, KFold(self.n_folds).split(problem, seed), costs, seed)
        for name, log in logs.items():
            yield Trial(name, log, costs[name], decisions, labels)


def _log(logging: str, problem: Problem, own_chances: np.ndarray, costs: Costs, seed: int) -> Log:
    """The log as `compare` has it, which is told at most each row's chance of the action that it got."""
    n_actions = len(costs.actions)
    if logging == RANDOM:
        found = propensities.of_lottery(problem, n_actions)
    elif logging == ESTIMATED:
        found = propensities.estimated(problem, n_actions, TrainingSettings(), seed)
    else:
        found = propensities.from_own_chances(problem, own_chances, n_actions, TrainingSettings(), seed)
    return Log(problem, found, costs.needs_outcome)
