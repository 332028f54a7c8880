"""What a comparison will run. All that can be refused or warned of is found here, before any training."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count

from costbench.analyst.checks.checklist import ask_questions
from costbench.analyst.checks.log_overlap import limits_without_room, unjudged_baseline, unmarked_rows
from costbench.analyst.compare.candidates import (
    WITHOUT_A_MODEL,
    method_to_save,
    named_methods,
    suitable_methods,
    unconstrained_counterparts,
)
from costbench.analyst.compare.monotone import MonotoneColumn, contrary_warnings, read_monotone
from costbench.analyst.compare.own_input import as_the_user_has_it, on_an_input_that_works
from costbench.analyst.compare.split_plan import FEW_FOLDS, SplitPlan, plan_splits
from costbench.analyst.compare.trial_plan import Trial, TrialPlan, plan_trial
from costbench.analyst.inputs import Inputs, read_inputs
from costbench.analyst.logs.checking import LogChecker
from costbench.analyst.logs.dropped_columns import trusted_columns, with_columns
from costbench.analyst.logs.reading import LoggedActions
from costbench.analyst.model.drift import differs
from costbench.analyst.model.overlap import Overlap, fit_overlap
from costbench.analyst.options import Options
from costbench.analyst.report.money import percent
from costbench.analyst.report.out_folder import check_out_folder
from costbench.columns.column_reader import ColumnReader
from costbench.common.errors import counted
from costbench.common.faults import raise_questions
from costbench.common.threads import Item, Result, map_in_threads, one_blas_thread
from costbench.costs.arrays import Costs
from costbench.costs.matrix import CostMatrix
from costbench.evaluation.cross_validation import split_training
from costbench.evaluation.logs.doubly_robust import outcome_method
from costbench.evaluation.logs.overlap import Log
from costbench.learners.derived.features import NO_FEATURES
from costbench.learners.training import ToInput, Training, TrainingSettings
from costbench.methods.contracts import Decider, Method
from costbench.problems.problem import Column, Dataset, Problem
from costbench.problems.splits import Split, rows_tested

_FEWEST_TESTED = 10
_FEWEST_CELLS_TO_SHARE = 10_000  # With fewer, threads mostly wait for Python.
_MOST_CELLS_AT_ONCE = 50_000_000  # Each fold that runs needs memory of its own.
_MOST_CELLS_KEPT = 5_000_000  # in the folds that are kept for the report, unless one alone has more


@dataclass(frozen=True)
class Fitted:
    """A trained method, which answers for rows of the table that it was trained on."""

    decider: Decider
    features: ToInput
    columns: tuple[Column, ...]  # the table's
    learnt_from: Dataset  # The training rows' effects of texts and codes are as new rows' would be.

    def decide(self, X: np.ndarray, costs: Costs) -> np.ndarray:
        return self.decider.decide(self.features(X, self.columns), costs)


@dataclass(frozen=True)
class Setup:
    """A comparison that is ready to run."""

    inputs: Inputs
    methods: list[Method]  # An exact tie goes to the earlier, which is the simpler.
    split_plan: SplitPlan
    save: str | None  # the method that the user has chosen
    warnings: list[str]
    own_table: Dataset | None = None  # for the user's own estimators, which get even the rare levels
    log: Log | None = None  # with `action`. The costs then have its choices.
    overlap: Overlap | None = None  # what gives those choices to new rows
    monotone: Sequence[MonotoneColumn] = ()  # All of `methods` keep them.
    unconstrained: Sequence[Method] = ()  # These show what that costs, and are no candidates.
    trial_plan: TrialPlan | None = None  # until the trial has been run
    trial: Trial | None = None  # after it, if it stopped any methods. Those are no longer in `methods`.
    kept: Mapping[int, Training] = field(default_factory=dict)  # after the folds: by split, with their models

    @property
    def options(self) -> Options:
        return self.inputs.options

    @property
    def splits(self) -> list[Split]:
        return self.split_plan.splits

    @property
    def settings(self) -> TrainingSettings:
        """The settings for training one model at a time, on all of the cores."""
        return TrainingSettings(self.options.bags, threads=self.cores, may_keep_rows=False)

    @property
    def trained_methods(self) -> list[Method]:
        """All that each fold trains: the candidates, their unconstrained forms, and a log's judge."""
        judges = [outcome_method(len(self.inputs.costs.actions))] if self.log else []
        return [*self.methods, *self.unconstrained, *judges]

    @property
    def has_only_built_in_methods(self) -> bool:
        return all(method.is_built_in for method in self.methods)

    @cached_property
    def cores(self) -> int:
        """How many cores to use. With a user's own method the default is one: it may not be thread-safe."""
        if self.options.jobs is not None:
            return self.options.jobs
        if self._n_cells < _FEWEST_CELLS_TO_SHARE or not self.has_only_built_in_methods:
            return 1
        return min(cpu_count(), max(_MOST_CELLS_AT_ONCE // self._n_cells, 1))

    def side_by_side(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """`work(item)` for each item, on all of the cores if the methods are known to be thread-safe."""
        if not self.has_only_built_in_methods:
            return list(map(work, items))
        with one_blas_thread():
            return map_in_threads(work, items, self.cores)

    @property
    def splits_to_keep(self) -> list[Split]:
        """A large table's last folds, whose models stay in memory so that the report need not train more."""
        has_room = 2 * self._n_cells <= _MOST_CELLS_AT_ONCE  # beside the saved model's training
        if not (self.split_plan.is_large and self.has_only_built_in_methods and has_room):
            return []
        return self.splits[-np.clip(_MOST_CELLS_KEPT // self._n_cells, 1, FEW_FOLDS) :]

    @property
    def _n_cells(self) -> int:
        data = self.split_plan.problem.data
        return len(data.y) * (len(data.columns) + len(data.classes))

    @property
    def n_stopped(self) -> int:
        return len(self.trial.stopped) if self.trial else 0

    def method(self, name: str) -> Method:
        return next(method for method in self.methods if method.name == name)

    def problem_of(self, method: Method) -> Problem:
        """The rows as a method sees them."""
        if method.reads_scores and self.inputs.scores:
            return replace(self.split_plan.problem, data=self.inputs.scores.data)
        if method.takes_table and self.own_table:
            return replace(self.split_plan.problem, data=self.own_table)
        return self.split_plan.problem

    @property
    def final_rows(self) -> np.ndarray:
        return self.split_plan.final_rows

    def fit_on(self, method: Method, split: Split) -> Fitted:
        """The method, trained on one split's training rows as the cross-validation would."""
        return _fit(method, self.training_on(method, split), self.inputs.costs.for_rows(split.train))

    def training_on(self, method: Method, split: Split) -> Training:
        """One split's training rows and seed. Those of a fold that was kept come with its models."""
        problem = self.problem_of(method)
        is_kept = split.number in self.kept and np.array_equal(split.train, self.splits[split.number].train)
        if is_kept and problem is self.split_plan.problem:
            return self.kept[split.number]
        return split_training(problem, split, self.settings, [self.options.seed])

    def fit_final(self, method: Method) -> Fitted:
        """The method, trained as it is saved."""
        return _fit(method, self.final_training(method), self.inputs.costs.for_rows(self.final_rows))

    def final_training(self, method: Method) -> Training:
        """The rows and the seed of the saved model. With a test file, they are those of the tested model."""
        if self.split_plan.has_test_file:
            return self.training_on(method, self.splits[0])
        problem = self.problem_of(method)
        if not problem.has_outcome.all():
            problem = problem.for_training(self.final_rows)
        return Training(problem, self.options.seed, self.settings)


def _fit(method: Method, training: Training, costs: Costs) -> Fitted:
    # A method without a model reads no column, so its file need hold nothing about any.
    is_blind = method.name in WITHOUT_A_MODEL
    features, derived = (NO_FEATURES, training) if is_blind else training.for_method(method.takes_table)
    return Fitted(method.fit(derived, costs), features, training.data.columns, derived.data)


def set_up(data: Any, costs: CostMatrix | Path | str, options: Options, out: Path | None = None) -> Setup:
    """Read the inputs, choose the methods, ask any questions about the table, and split its rows."""
    asked = named_methods(options.methods)
    if out is not None:
        check_out_folder(out, [data, costs, options.test], "compare", options)
    inputs = read_inputs(data, costs, options)
    monotone = read_monotone(inputs)
    methods, method_warnings = suitable_methods(inputs, asked, monotone)
    save = None if options.save is None else method_to_save(options.save, methods)
    ask_questions(inputs)
    split_plan = plan_splits(inputs)
    own_table = None
    if not all(method.is_built_in for method in methods):
        own_table = as_the_user_has_it(inputs.labelled, data)
        for position, method in enumerate(methods):
            methods[position], own_warnings = on_an_input_that_works(method, inputs, own_table)
            method_warnings += own_warnings

    warnings = inputs.warnings + split_plan.warnings + method_warnings + _class_warnings(split_plan)
    trial_plan = plan_trial(methods, split_plan, options, save)
    setup = Setup(inputs, methods, split_plan, save, [], own_table, trial_plan=trial_plan)
    if monotone:
        setup = replace(setup, monotone=monotone, unconstrained=unconstrained_counterparts(inputs, methods))
        warnings += contrary_warnings(monotone, split_plan)
    if inputs.logged:
        setup = _with_log(setup, inputs.logged)
    if inputs.current:
        warnings += inputs.current.warnings(setup.inputs.costs, rows_tested(split_plan.splits))
    return replace(setup, warnings=list(dict.fromkeys(warnings)))


def _with_log(setup: Setup, logged: LoggedActions) -> Setup:
    """The setup with its propensities, and with the actions that those close."""
    inputs, split_plan = setup.inputs, setup.split_plan
    problem = replace(split_plan.problem, groups=split_plan.units)
    checker = LogChecker(
        logged, inputs.costs, inputs.source, inputs.roles.group, setup.settings, setup.options.seed
    )
    reader = ColumnReader(inputs.labelled.sheet, setup.options.decimal)
    log = checker.log_of(replace(problem, data=with_columns(problem.data, reader, trusted_columns(inputs))))
    overlap = fit_overlap(log, problem.data, setup.settings, setup.options.seed)
    choices = log.choices
    if choices and overlap and not overlap.is_overlay:
        predicted = overlap.choices(problem.data.X, problem.data.columns)
        raise_questions(inputs.source, unmarked_rows(choices, predicted))
        # The promise must be one that the saved model can keep.
        choices = choices.narrowed(predicted.is_open)
    if log.choices and inputs.current:
        raise_questions(inputs.source, limits_without_room(inputs.costs, log.choices))
        raise_questions(inputs.source, unjudged_baseline(inputs.current, log.choices))
    inputs = replace(inputs, costs=replace(inputs.costs, choices=choices))
    return replace(setup, inputs=inputs, log=log, overlap=overlap)


def _class_warnings(split_plan: SplitPlan) -> list[str]:
    """Warnings about classes that are seldom tested, or whose share differs between test and training."""
    problem, tested = split_plan.problem, rows_tested(split_plan.splits)
    tested = tested[problem.has_outcome[tested]]
    y, classes = problem.data.y, problem.data.classes
    among = "" if split_plan.is_random else " among those tested"
    fewest = len(split_plan.splits) if split_plan.is_random else _FEWEST_TESTED
    warnings = [
        f"The class {name!r} has {'only ' + counted(count, 'row') if count else 'no rows'}{among}, "
        "so the cost of its mistakes is poorly measured."
        for name, count in zip(classes, np.bincount(y[tested], minlength=len(classes)), strict=True)
        if count < fewest
    ]
    if split_plan.is_random or not len(tested):
        return warnings
    weights = problem.row_weights
    first = np.flatnonzero(split_plan.splits[0].train)
    before, after = (
        np.bincount(y[rows], weights[rows], len(classes)) / weights[rows].sum() for rows in (first, tested)
    )
    for label in np.argsort(before + after, kind="stable"):
        if differs(after[label], len(tested), before[label], len(first)):
            warnings.append(
                f"The class {classes[label]!r} is {percent(after[label])} of the tested cases, but "
                f"{percent(before[label])} of those that were only trained on. "
                "The costs are for the first share."
            )
            break
    return warnings
