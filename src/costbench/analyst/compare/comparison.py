"""Cross-validating several methods on shared folds, side by side, and choosing one of them."""

import multiprocessing
import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed

from costbench.analyst.compare.setup import Setup
from costbench.common.threads import Item, Result, map_in_threads, one_blas_thread
from costbench.costs.arrays import Costs
from costbench.evaluation.claims import Saving
from costbench.evaluation.cross_validation import Task, cross_predict
from costbench.evaluation.evaluator import BASELINE, HINDSIGHT, Evaluator, MethodResult
from costbench.evaluation.held_out import HeldOut, replay
from costbench.evaluation.intervals import Interval
from costbench.evaluation.logs.doubly_robust import OUTCOME_MODEL, DoublyRobust
from costbench.evaluation.logs.evaluator import LogEvaluator
from costbench.learners.training import TrainingSettings
from costbench.methods.contracts import ProbabilityMethod
from costbench.problems.problem import Problem
from costbench.problems.splits import Split, rows_tested


@dataclass(frozen=True)
class Comparison:
    """How each method did, and which one to use."""

    setup: Setup
    evaluator: Evaluator
    results: dict[str, MethodResult]  # cheapest first
    baseline: MethodResult  # the user's decisions or a constant
    over_constant: Mapping[str, Saving]  # over the best single action
    over_today: Mapping[str, Saving]  # over the user's decisions, or empty if there are none
    unconstrained: Sequence[MethodResult] = ()  # of `setup.unconstrained`, cheapest first

    @property
    def savings(self) -> Mapping[str, Saving]:
        """By method, its saving over the baseline."""
        return self.over_today if self.baseline.method == BASELINE else self.over_constant

    @property
    def cheapest(self) -> MethodResult:
        return next(iter(self.results.values()))

    @property
    def chosen(self) -> MethodResult:
        """The method that the verdict is about."""
        return self.results[self.setup.save or self.choose(method.name for method in self.setup.methods)]

    @property
    def saving(self) -> Saving:
        return self.savings[self.chosen.method]

    @property
    def over_costs_only(self) -> Saving:
        """What the chosen method's model adds, where the costs differ by row."""
        tried = [self.results[method.name] for method in self.setup.methods]
        return self.evaluator.savings(tried, self.results["costs_only"])[self.chosen.method]

    def choose(self, allowed: Iterable[str]) -> str:
        """The cheapest method whose saving is shown, or else the one that saves most after selection bias.

        A model should beat the constant too, even where there is a baseline: to beat a poor rule is no
        reason to take a model's risks. The constant's saving is exactly 0, so it is chosen if the
        correction leaves no other method a saving.
        """
        wanted = {"constant", *allowed}
        names = [name for name in self.results if name in wanted]
        shown = [name for name in names if self.savings[name].is_shown]
        if self.setup.log and not shown and self.baseline.method == "constant":
            return "constant"  # One action for all is then an answer, and no mere fallback.
        for name in shown or names:
            if self.over_constant[name].is_shown or (shown and name == "constant"):
                return name
        return max(shown or ["constant", *names], key=lambda name: self.over_constant[name].bias_corrected)

    def advice(self, allowed: Iterable[str] | None = None) -> str:
        """What to use from now on: a method whose saving is shown, the user's own choice, or the baseline."""
        name = self.chosen.method if allowed is None or self.setup.save else self.choose(allowed)
        return name if self.setup.save or self.savings[name].is_shown else self.baseline.method

    def decided_under(self, name: str, costs: Costs) -> Sequence[HeldOut]:
        """The records of a method with probabilities, had it been given other costs or limits."""
        if self.setup.log and name == "constant":
            return self.evaluator.best_constant(name, costs).records
        method, y = self.setup.method(name), self.setup.split_plan.problem.data.y
        assert isinstance(method, ProbabilityMethod)
        return [replay(record, method, costs, y) for record in self.results[name].records]

    def above_cheapest(self, result: MethodResult) -> Interval:
        return self.evaluator.difference(result.paid, self.cheapest.paid)


class Step(NamedTuple):
    """One method's work on one fold."""

    fold: int  # its position among the splits
    method: str
    seconds: float


def run_comparison(setup: Setup, step_done: Callable[[Step], object]) -> Comparison:
    """Cross-validate the methods, and charge their decisions. Any thread may call `step_done`."""
    inputs, split_plan = setup.inputs, setup.split_plan
    records = _held_out_records(setup, step_done)
    evaluator = _evaluator(setup, records)

    tried = [evaluator.result(records[method.name], method.has_probabilities) for method in setup.methods]
    constant = tried[0]
    if setup.log:
        # Single actions often lie close. Each fold's own choice would then be the one that is worst on its
        # test rows, and even a model of noise could beat that.
        constant = tried[0] = evaluator.best_constant("constant")
    elif not split_plan.is_random:
        # Where the classes' shares have moved, even a model of noise can beat a constant that is out of date.
        constant = min(constant, evaluator.best_constant(HINDSIGHT), key=_rounded_cost)
    today = inputs.current and inputs.current.result(evaluator, setup.splits)
    over_today = evaluator.savings(tried, today) if today else {}
    baseline = today if today and _is_today_the_baseline(setup, over_today["constant"]) else constant
    results = {result.method: result for result in (today or constant, *tried)}
    ranked = {result.method: result for result in sorted(results.values(), key=_rounded_cost)}
    over_constant = evaluator.savings(tried, constant)
    free = sorted(
        (evaluator.result(records[method.name]) for method in setup.unconstrained), key=_rounded_cost
    )
    return Comparison(setup, evaluator, ranked, baseline, over_constant, over_today, free)


def _evaluator(setup: Setup, records: Mapping[str, Sequence[HeldOut]]) -> Evaluator:
    split_plan, costs = setup.split_plan, setup.inputs.costs
    problem, is_fixed_model = replace(split_plan.problem, groups=split_plan.units), split_plan.has_test_file
    if setup.log:
        scores = DoublyRobust.from_records(setup.log, records[OUTCOME_MODEL])
        return LogEvaluator(problem, setup.splits, costs, scores, is_fixed_model=is_fixed_model)
    has_known_shares = setup.options.shares is not None
    return Evaluator(
        problem, setup.splits, costs, is_fixed_model=is_fixed_model, has_known_shares=has_known_shares
    )


def _is_today_the_baseline(setup: Setup, constant_over_today: Saving) -> bool:
    """Whether savings are measured against the user's decisions. For a log, the harder one to beat counts."""
    inputs = setup.inputs
    if not (setup.log and inputs.logged and inputs.current) or setup.options.baseline is not None:
        return True
    if inputs.logged.is_lottery or inputs.current.exceeded_limits(inputs.costs, rows_tested(setup.splits)):
        return False
    if setup.log.propensities.is_fixed_rule:  # A rule that is in use is not given up on a guess.
        return not constant_over_today.is_shown
    return constant_over_today.estimate <= 0


def _rounded_cost(result: MethodResult) -> float:
    """The cost without its rounding errors, so that those do not settle a tie."""
    return float(f"{result.cost.estimate:.12g}")


def _held_out_records(setup: Setup, step_done: Callable[[Step], object]) -> Mapping[str, Sequence[HeldOut]]:
    """Run the splits side by side. The result has, by method, a record for each split."""
    at_once = min(setup.cores, len(setup.splits))
    settings = replace(setup.settings, threads=setup.cores // at_once)
    alike = defaultdict(list)  # Methods that read the same columns share their training.
    for method in setup.trained_methods:
        alike[method.reads_scores, method.takes_table].append(method)
    work = [(setup.problem_of(each[0]), Task("", setup.inputs.costs, each)) for each in alike.values()]
    run_split = partial(_run_split, work, settings, setup.options.seed)
    folds = list(enumerate(setup.splits))
    if setup.has_only_built_in_methods:  # They release Python's lock as they work.
        with one_blas_thread():
            by_split = map_in_threads(lambda fold: run_split(fold, step_done), folds, at_once)
    elif at_once == 1:
        by_split = [run_split(fold, step_done) for fold in folds]
    else:
        by_split = []
        for records, steps in _map_in_processes(partial(_with_steps, run_split), folds, at_once):
            by_split.append(records)
            for step in steps:
                step_done(step)
    return {records[0].method: records for records in zip(*by_split, strict=True)}


def _run_split(
    work: list[tuple[Problem, Task]],
    settings: TrainingSettings,
    seed: int,
    fold: tuple[int, Split],
    step_done: Callable[[Step], object],
) -> list[HeldOut]:
    position, split = fold
    records: list[HeldOut] = []
    start = time.perf_counter()
    for problem, task in work:
        for record in cross_predict(problem, [split], [task].copy, settings, [seed]):
            records.append(record)
            step_done(Step(position, record.method, time.perf_counter() - start))
            start = time.perf_counter()
    return records


def _with_steps(run_split: Callable[..., list[HeldOut]], fold: object) -> tuple[list[HeldOut], list[Step]]:
    """For another process, which cannot report its steps as it goes."""
    steps: list[Step] = []
    return run_split(fold, steps.append), steps


def _map_in_processes(
    work: Callable[[Item], Result], items: Iterable[Item], at_once: int
) -> Iterable[Result]:
    """As `map`, in processes. They end with the one that started them, however it ends."""
    reading_end, _ = _lifeline()
    # A caller may have chosen a backend, such as multiprocessing, that cannot give its results one by one.
    backend = None if get_active_backend()[0].supports_return_generator else "loky"
    parallel = Parallel(
        at_once, backend, return_as="generator", initializer=_watch_parent, initargs=(reading_end,)
    )
    return parallel(delayed(work)(item) for item in items)


@cache
def _lifeline() -> tuple[Any, Any]:
    """A pipe that is never written to. The system closes it when this process ends, even by SIGKILL.

    One serves all pools, since joblib keeps its workers between them.
    """
    return multiprocessing.Pipe(duplex=False)


def _watch_parent(lifeline: Any) -> None:
    threading.Thread(target=_exit_when_closed, args=(lifeline,), daemon=True).start()


def _exit_when_closed(lifeline: Any) -> None:
    with suppress(EOFError):
        lifeline.recv_bytes()
    os._exit(1)  # sys.exit would end only this thread.
