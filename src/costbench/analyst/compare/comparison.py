"""Cross-validating several methods on shared folds, and choosing one of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from costbench.analyst.compare.folds import Step, run_folds
from costbench.analyst.compare.setup import Setup
from costbench.analyst.compare.trial import after_trial
from costbench.costs.arrays import Costs
from costbench.evaluation.claims import Saving
from costbench.evaluation.evaluator import BASELINE, HINDSIGHT, Evaluator, MethodResult
from costbench.evaluation.held_out import HeldOut, replay
from costbench.evaluation.intervals import Interval
from costbench.evaluation.logs.doubly_robust import OUTCOME_MODEL, DoublyRobust
from costbench.evaluation.logs.evaluator import LogEvaluator
from costbench.methods.contracts import ProbabilityMethod
from costbench.problems.splits import rows_tested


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
        savings = self.evaluator.savings(tried, self.results["costs_only"], self.setup.n_stopped)
        return savings[self.chosen.method]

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


def run_comparison(setup: Setup, step_done: Callable[[Step], object]) -> Comparison:
    """Cross-validate the methods, and charge their decisions. Any thread may call `step_done`."""
    setup = after_trial(setup)
    records, kept = run_folds(setup, step_done)
    setup = replace(setup, kept=kept)
    inputs, split_plan = setup.inputs, setup.split_plan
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
    over_today = evaluator.savings(tried, today, setup.n_stopped) if today else {}
    baseline = today if today and _is_today_the_baseline(setup, over_today["constant"]) else constant
    results = {result.method: result for result in (today or constant, *tried)}
    ranked = {result.method: result for result in sorted(results.values(), key=_rounded_cost)}
    over_constant = evaluator.savings(tried, constant, setup.n_stopped)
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
