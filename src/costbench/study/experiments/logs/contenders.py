"""A study's methods as they learn from a log, and from all labels of the same rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from costbench.costs.arrays import Costs
from costbench.evaluation.cross_validation import Task, cross_predict
from costbench.evaluation.held_out import HeldOut
from costbench.evaluation.logs.doubly_robust import DoublyRobust, outcome_method
from costbench.evaluation.logs.evaluator import LogEvaluator
from costbench.evaluation.logs.overlap import Log
from costbench.learners.training import TrainingSettings
from costbench.methods.built_in import METHODS
from costbench.methods.contracts import Method
from costbench.methods.for_logs import log_methods
from costbench.problems.problem import Problem
from costbench.problems.splits import Split
from costbench.study.experiments.recipes import Recipe
from costbench.study.results.tables import SEPARATE_MODELS, SHARED_MODEL

Records = dict[str, list[HeldOut]]  # by method


def forms_of(recipe: Recipe, n_actions: int) -> list[Method]:
    """A study's method in each of its forms for a log, if it has any. `method_and_form` reads their names."""
    # The built-in methods are told by their own names, which a recipe may have changed.
    method = METHODS[recipe.built_in] if recipe.built_in else recipe.method
    forms = zip((SEPARATE_MODELS, SHARED_MODEL), log_methods(method, n_actions), strict=False)
    return [replace(method, name=f"{recipe.name} {form}") for form, method in forms]


def method_and_form(name: str) -> tuple[str, str]:
    """The two parts of a form's name."""
    method, _, form = name.rpartition(" ")
    return method, form


@dataclass(frozen=True)
class LogDecisions:
    """The held-out decisions on one log, and the held-out chances of the outcomes that judge them."""

    splits: Sequence[Split]
    by_task: dict[str, Records]
    outcomes: list[HeldOut]

    def scores(self, log: Log) -> DoublyRobust:
        return DoublyRobust.from_records(log, self.outcomes)

    def evaluator(self, scores: DoublyRobust, costs: Costs) -> LogEvaluator:
        return LogEvaluator(scores.log.problem, self.splits, costs, scores, is_fixed_model=False)


@dataclass(frozen=True)
class Contenders:
    """The methods to train, in families that have one base learner and number of bags."""

    families: list[list[Recipe]]
    n_bags: int

    @classmethod
    def from_plain(cls, families: list[list[dict[str, Any]]], n_bags: int) -> "Contenders":
        return cls([[Recipe.from_plain(plain) for plain in family] for family in families], n_bags)

    def on_log(
        self, problem: Problem, splits: Sequence[Split], tasks: Mapping[str, Costs], seed: int
    ) -> LogDecisions:
        """Every form's decisions under each task's costs. A model that needs no costs is fitted once."""
        n_actions = len(next(iter(tasks.values())).actions)
        judge = outcome_method(n_actions)
        methods = [
            [form for recipe in family for form in forms_of(recipe, n_actions)] for family in self.families
        ]
        methods[0].append(judge)  # It takes over whichever of its members that family has fitted.
        by_task = self._records(methods, problem, splits, tasks, seed)
        outcomes, *_ = [records.pop(judge.name) for records in by_task.values()]
        return LogDecisions(splits, by_task, outcomes)

    def on_labels(self, problem: Problem, splits: Sequence[Split], costs: Costs, seed: int) -> Records:
        """The decisions of the methods in their ordinary form."""
        methods = [[recipe.method for recipe in family] for family in self.families]
        return self._records(methods, problem, splits, {"": costs}, seed)[""]

    def _records(
        self,
        methods: list[list[Method]],
        problem: Problem,
        splits: Sequence[Split],
        tasks: Mapping[str, Costs],
        seed: int,
    ) -> dict[str, Records]:
        """By task. `methods` has a list for each family."""
        by_task: dict[str, Records] = {name: defaultdict(list) for name in tasks}
        for (first, *_), own in zip(self.families, methods, strict=True):
            settings = TrainingSettings(first.bags or self.n_bags, first.base_learner)
            own_tasks = [Task(name, costs, own) for name, costs in tasks.items()]
            for record in cross_predict(problem, splits, own_tasks.copy, settings, [seed]):
                by_task[record.task][record.method].append(record)
        return by_task
