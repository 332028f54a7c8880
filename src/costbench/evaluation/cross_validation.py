"""Cross-validation: methods are trained on each split, and decide its test rows."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from costbench.common.errors import InputError
from costbench.common.seeds import derive_seed
from costbench.common.threads import checkpoint
from costbench.costs.arrays import Costs
from costbench.evaluation.held_out import HeldOut
from costbench.learners.models import Model, chosen_settings, labels_from
from costbench.learners.training import Training, TrainingSettings
from costbench.methods.contracts import CostFreeMethod, Method, ProbabilityMethod
from costbench.problems.problem import Problem
from costbench.problems.splits import Split


@dataclass(frozen=True)
class Task:
    """Costs for all of a problem's rows, and the methods that are to decide under them."""

    name: str
    costs: Costs
    methods: Sequence[Method]


def cross_predict(
    problem: Problem,
    splits: Iterable[Split],
    tasks: Callable[[], Iterable[Task]],
    settings: TrainingSettings,
    seed_names: Sequence[object],
) -> Iterator[HeldOut]:
    """A record for each split, task and method, in that order.

    `tasks` is called anew for each split, so that a study need not hold all of its matrices at once.
    Within a split, whatever does not depend on the costs is fitted once. A method that cannot honour
    its costs is refused before any is trained.
    """
    for task in tasks():
        for method in task.methods:
            if objection := method.objection(task.costs.features):
                raise InputError(f"{objection}.")
    for split in splits:
        yield from predict_split(
            problem, split, split_training(problem, split, settings, seed_names), tasks()
        )


def predict_split(
    problem: Problem, split: Split, training: Training, tasks: Iterable[Task]
) -> Iterator[HeldOut]:
    """One split's record for each task and method. `training` has its training rows, and keeps the models."""
    runner_for = cache(partial(_SplitRunner, problem, split, training))
    for task in tasks:
        for method in task.methods:
            checkpoint()
            try:
                record = runner_for(method.takes_table).run(method, task)
            except Exception as error:
                raise MethodError(method.name, split.number, repr(error)) from error
            yield record


def split_training(
    problem: Problem, split: Split, settings: TrainingSettings, seed_names: Sequence[object]
) -> Training:
    """A split's training rows, with its seed."""
    return Training(problem.for_training(split.train), split_seed(seed_names, split.number), settings)


def split_seed(seed_names: Sequence[object], split_number: int) -> int:
    """The seed of a split's models. As an estimator's `random_state`, it gives the same bags."""
    return derive_seed(*seed_names, "bags", split_number)


class MethodError(InputError):
    """A method raised an error, which is this one's cause."""

    def __init__(self, method: str, fold: int, cause: str) -> None:
        super().__init__(method, fold, cause)
        self.method = method
        self.fold = fold
        self.cause = cause

    def __str__(self) -> str:
        return f"method {self.method} failed on fold {self.fold}: {self.cause}"


class _SplitRunner:
    """Trains methods on one split, and records their decisions. No method sees the test labels."""

    def __init__(self, problem: Problem, split: Split, training: Training, takes_table: bool) -> None:
        self._split = split
        to_input, self._training = training.for_method(takes_table)
        self._test_X = to_input(problem.data.X[split.test], problem.data.columns)
        self._cached: dict[int, _CachedModel] = {}
        self._seconds: dict[object, float] = {}  # by piece of work that is done only once

    def run(self, method: Method, task: Task) -> HeldOut:
        split = self._split
        seconds = sum(self._time_once(work) for work in method.shared_work)
        if isinstance(method, CostFreeMethod):
            seconds += self._time_once(method.fit_model)
        estimate = self._estimate(method)

        test_costs = task.costs.for_rows(split.test, split.tested_before)
        decisions, chosen, fitting = [], [], []
        start = time.perf_counter()
        for decider in method.deciders(estimate, self._training, task.costs.for_rows(split.train)):
            fitting.append(time.perf_counter() - start)
            decisions.append(decider.decide(self._test_X, test_costs))
            chosen.append(chosen_settings(estimate.model if estimate else decider.model))
            start = time.perf_counter()
        keeps_probabilities = method.is_scored or isinstance(method, ProbabilityMethod)
        return HeldOut(
            method.name,
            task.name,
            split,
            np.concatenate(decisions).astype(np.min_scalar_type(len(test_costs.actions))),
            probabilities=estimate.test_probabilities if estimate and keeps_probabilities else None,
            seconds=seconds + sum(fitting) / len(fitting),
            chosen=chosen if any(chosen) else (),
        )

    def _time_once(self, work: Callable[[Training], object]) -> float:
        """Do the work if nobody has, and say how long it took then."""
        if work not in self._seconds:
            start = time.perf_counter()
            self._training.once(work)
            self._seconds[work] = time.perf_counter() - start
        return self._seconds[work]

    def _estimate(self, method: Method) -> "_CachedModel | None":
        model = method.estimate(self._training)
        if model is None:
            return None
        # The training set keeps each model, so methods that share one share its scores too.
        return self._cached.setdefault(id(model), _CachedModel(model, self._test_X))


@dataclass
class _CachedModel:
    """A model that computes its answers for the test rows only once."""

    model: Model
    test_X: np.ndarray

    @cached_property
    def test_probabilities(self) -> np.ndarray:
        return self.model.probabilities(self.test_X)

    @cached_property
    def test_labels(self) -> np.ndarray:
        return labels_from(self.model, self.test_X)

    def probabilities(self, X: Any) -> np.ndarray:
        return self.test_probabilities if X is self.test_X else self.model.probabilities(X)

    def labels(self, X: Any) -> np.ndarray:
        return self.test_labels if X is self.test_X else labels_from(self.model, X)
