"""The bias of a saving that is estimated from a log, and the coverage of its interval.

The data set stands for a population, and each log's rows are drawn from it with replacement. A method's true
saving is the mean, over all logs, of what its held-out decisions saved by the hidden labels. So the interval
must allow for other rows and other fitted models, as well as for other actions.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from costbench.common.seeds import derive_seed
from costbench.evaluation.intervals import Interval
from costbench.evaluation.logs.doubly_robust import DoublyRobust
from costbench.evaluation.uncertainty import LEVEL
from costbench.study.experiments.logs.contenders import Contenders
from costbench.study.experiments.logs.simulated import Simulator, Trial
from costbench.study.experiments.recipes import Recipe
from costbench.study.results.tables import AS_LOGGED, BEST_SINGLE, DOUBLY_ROBUST, FIXED, PICKED, Row


class ModelAlone(DoublyRobust):
    """Scores that trust the model of the outcomes, and never correct it."""

    @cached_property
    def outcomes(self) -> np.ndarray:
        return self.predicted


class Setting(NamedTuple):
    """What names a row of log_coverage.csv."""

    logging: str
    estimator: str
    baseline: str
    policy: str


class Claim(NamedTuple):
    """A saving as it was estimated from one log."""

    method: int  # its position among those that were tried
    saving: Interval


@dataclass(frozen=True)
class Truth:
    """True costs on one log's rows."""

    methods: list[float]
    single_actions: list[float]
    as_logged: float

    @classmethod
    def of(cls, trial: Trial) -> "Truth":
        evaluator = trial.decisions.evaluator(trial.decisions.scores(trial.log), trial.costs)
        tried = map(evaluator.result, trial.decisions.by_task[trial.logging].values())
        methods = [trial.true_cost(result.decisions) for result in tried]
        return cls(methods, trial.true_single_costs(), trial.true_cost(trial.log.problem.logged_actions))


def quick_contenders(n_bags: int) -> Contenders:
    """Methods that are quick enough for many logs. The first one's first form is the fixed policy."""
    return Contenders([[Recipe(name, name) for name in ("bagcost", "logistic")]], n_bags)


def coverage_rows(simulator: Simulator, n_rows: int, n_logs: int) -> Iterator[Row]:
    """The rows of log_coverage.csv."""
    claims: dict[Setting, list[Claim]] = defaultdict(list)
    truths: dict[str, list[Truth]] = defaultdict(list)
    for number in range(n_logs):
        seed = derive_seed(simulator.seed, "coverage", number)
        rows = np.random.default_rng(seed).integers(len(simulator.data.y), size=n_rows)
        for trial in simulator.trials(rows, seed, with_estimated=True):
            truths[trial.logging].append(Truth.of(trial))
            for setting, claim in claims_from(trial):
                claims[setting].append(claim)
    for setting, own in claims.items():
        saved = true_savings(truths[setting.logging], setting.baseline)
        yield {**setting._asdict(), "rows": n_rows, "logs": n_logs, **against_truth(own, saved)}


def claims_from(trial: Trial) -> Iterator[tuple[Setting, Claim]]:
    """The saving of a method that was fixed beforehand, and of the one that looks cheapest on the log."""
    scores = trial.decisions.scores(trial.log)
    estimators = {
        DOUBLY_ROBUST: scores,
        "model_alone": ModelAlone(trial.log, scores.predicted),
        "weights_alone": replace(scores, predicted=np.zeros_like(scores.predicted)),
    }
    for estimator, own_scores in estimators.items():
        evaluator = trial.decisions.evaluator(own_scores, trial.costs)
        tried = [evaluator.result(records) for records in trial.decisions.by_task[trial.logging].values()]
        picked = int(np.argmin([result.cost.estimate for result in tried]))
        baselines = {AS_LOGGED: evaluator.todays_result(), BEST_SINGLE: evaluator.best_constant("constant")}
        for baseline, reference in baselines.items():
            alone = evaluator.saving(tried[0], reference)
            among_all = evaluator.savings(tried, reference)[tried[picked].method]
            yield Setting(trial.logging, estimator, baseline, FIXED), Claim(0, alone.interval)
            yield Setting(trial.logging, estimator, baseline, PICKED), Claim(picked, among_all.interval)


def true_savings(truths: list[Truth], baseline: str) -> np.ndarray:
    """[log, method]. The best single action is the one that is truly cheapest over all the logs."""
    if baseline == AS_LOGGED:
        reference = np.array([truth.as_logged for truth in truths])
    else:
        singles = np.array([truth.single_actions for truth in truths])
        reference = singles[:, singles.mean(axis=0).argmin()]
    return reference[:, None] - np.array([truth.methods for truth in truths])


def against_truth(claims: list[Claim], saved: np.ndarray) -> dict[str, float]:
    """How one claim from each log fares against the true savings, [log, method]."""
    methods = [claim.method for claim in claims]
    estimates, low, high = np.transpose([claim.saving for claim in claims])
    truth = saved.mean(axis=0)[methods]
    on_own_rows = saved[np.arange(len(claims)), methods]
    errors = estimates - on_own_rows
    return {
        "true_saving": truth.mean(),
        "bias": errors.mean(),
        "bias_error": errors.std(ddof=1) / np.sqrt(len(claims)),
        "coverage": ((low <= truth) & (truth <= high)).mean(),
        "overstated": (truth < low).mean(),
        "own_rows_coverage": ((low <= on_own_rows) & (on_own_rows <= high)).mean(),
        "width": (high - low).mean(),
        "ideal_width": 2 * NormalDist().inv_cdf((1 + LEVEL) / 2) * (estimates - truth).std(ddof=1),
    }
