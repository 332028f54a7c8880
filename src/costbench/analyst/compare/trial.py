"""Running the trial of a large table, and stopping the methods that do not get ahead in it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from costbench.analyst.compare.setup import Setup
from costbench.analyst.compare.trial_plan import Stopped, Trial, TrialPlan
from costbench.common.threads import one_blas_thread
from costbench.evaluation.cross_validation import Task, cross_predict
from costbench.evaluation.evaluator import Evaluator, MethodResult

# Of a 95% margin, so about 1.5 standard errors. To stop only what is clearly behind would stop nothing where
# methods tie. To ask for the whole margin would more often lose a method that is best by a modest amount.
_LEAD_NEEDED = 0.75
# Quickest first. A team's methods go on together: beside the first, the rest take little more time, and more
# rows often change the order among them.
_TEAMS = (("c45", "weighting"), ("forest",), ("bagcost", "metacost", "c45", "weighting"))
_MOST_BAGS = 20  # Where nominal columns have blanks, the bagged trees are most of the work.


def after_trial(setup: Setup) -> Setup:
    """The setup without the methods that its trial stops. With no trial to come, it is the same setup."""
    if setup.trial_plan is None:
        return setup
    trial = _run(setup, setup.trial_plan)
    stopped = {each.method for each in trial.stopped}
    methods = [method for method in setup.methods if method.name not in stopped]
    return replace(setup, methods=methods, trial_plan=None, trial=trial if stopped else None)


def _run(setup: Setup, plan: TrialPlan) -> Trial:
    split_plan, costs, split = setup.split_plan, setup.inputs.costs, plan.split
    # A user's scores gain nothing from more rows, so a sample would flatter them.
    methods = [method for method in setup.methods if not method.reads_scores]
    tasks = [Task("", costs, methods)]
    seed_names = [setup.options.seed, "trial"]
    settings = replace(setup.settings, n_bags=min(setup.settings.n_bags, _MOST_BAGS))
    with one_blas_thread():
        records = list(cross_predict(split_plan.problem, [split], tasks.copy, settings, seed_names))

    problem = replace(split_plan.problem, groups=plan.units)
    has_known_shares = setup.options.shares is not None
    evaluator = Evaluator(problem, [split], costs, is_fixed_model=True, has_known_shares=has_known_shares)
    results = {record.method: evaluator.result([record]) for record in records}
    leader, stopped = judge(evaluator, results, plan.entrants)
    return Trial(int(split.train.sum()), int(split.test.sum()), leader.method, leader.cost, stopped)


def judge(
    evaluator: Evaluator, results: Mapping[str, MethodResult], entrants: Sequence[str]
) -> tuple[MethodResult, list[Stopped]]:
    """The cheapest method that goes on, and those that stop.

    One of a team must be ahead of all that go on so far. So of two teams that tie, only the quicker goes on.
    """

    def cheapest(names: Iterable[str]) -> MethodResult:
        return min((results[name] for name in names), key=lambda result: result.cost.estimate)

    going_on = [name for name in results if name not in entrants]
    for team in _TEAMS:
        waiting = [name for name in team if name in entrants and name not in going_on]
        leads = (evaluator.difference(cheapest(going_on).paid, results[name].paid) for name in waiting)
        if any(lead.estimate > _LEAD_NEEDED * lead.margin for lead in leads):
            going_on += waiting

    leader = cheapest(going_on)
    behind = [results[name] for name in entrants if name not in going_on]
    stopped = [
        Stopped(each.method, each.cost, evaluator.difference(each.paid, leader.paid)) for each in behind
    ]
    return leader, sorted(stopped, key=lambda each: each.cost.estimate)
