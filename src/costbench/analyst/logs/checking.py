"""From a log's columns to its propensities. It stops if the rows contradict what the user said of them."""

from dataclasses import dataclass, replace

import numpy as np

from costbench.analyst.logs import questions
from costbench.analyst.logs.reading import ESTIMATE, RANDOM, LoggedActions
from costbench.common.errors import InputError
from costbench.common.faults import raise_questions
from costbench.costs.arrays import Costs
from costbench.costs.matrix import MAX_ROW_COSTS
from costbench.evaluation.logs import propensities
from costbench.evaluation.logs.balance import Balance
from costbench.evaluation.logs.overlap import Log, hides_outcome
from costbench.evaluation.logs.propensities import Propensities
from costbench.learners.training import TrainingSettings
from costbench.problems.problem import Column, Problem

# Correlations between the actions of one group's rows, beyond their propensities.
_SLIGHT = 0.03
_AS_ONE = 0.9  # Whole groups were given an action, which is an experiment like any other.
_LARGE_GROUP = 20  # rows, from which a group's own chances can be estimated


@dataclass(frozen=True)
class LogChecker:
    """Finds the propensities of one table."""

    logged: LoggedActions
    costs: Costs
    source: str  # the table's name, for a message
    group: str | None  # the column of the problem's groups, unless they are only copies
    settings: TrainingSettings
    seed: int

    def log_of(self, problem: Problem) -> Log:
        """The log of a problem that has these actions. Its columns are all that was known in deciding."""
        costs, logged = self.costs, self.logged
        if len(logged.actions) * len(costs.actions) * len(costs.classes) > MAX_ROW_COSTS:
            raise InputError(
                f"{self.source}: rows times actions times classes may be at most {MAX_ROW_COSTS:,}."
            )
        raise_questions(self.source, questions.made_up_outcomes(problem, costs))
        found = self._propensities(problem)
        if logged.columns.propensity != ESTIMATE:
            raise_questions(self.source, questions.misfit(problem, logged, found, costs))
            raise_questions(self.source, questions.telling_columns(problem, logged, found, costs))
            raise_questions(
                self.source, questions.telling_model(problem, logged, found, self.settings, self.seed)
            )
        if self.group and _SLIGHT < Balance(problem, found).correlation_within_groups() < _AS_ONE:
            found = self._by_group(problem, self.group)
        log = Log(problem, found, costs.needs_outcome)
        if not log.shows.any():
            raise InputError(f"{self.source}: too few rows have an outcome, whichever action they got.")
        return log

    def _propensities(self, problem: Problem) -> Propensities:
        logged, n_actions = self.logged, len(self.costs.actions)
        if logged.own_chances is not None:
            return propensities.from_own_chances(
                problem, logged.own_chances, n_actions, self.settings, self.seed
            )
        if logged.columns.propensity == RANDOM:
            return propensities.of_lottery(problem, n_actions)
        declines = hides_outcome(logged.actions, problem.has_outcome, n_actions)
        if (declines | questions.has_one_outcome(problem, n_actions)).any():
            # Whoever declined a case may have known more than the table does. No model of theirs can show
            # that the case had a chance, and keeping to the decision assumes nothing.
            return propensities.of_fixed_rule(problem, n_actions)
        return propensities.estimated(problem, n_actions, self.settings, self.seed)

    def _by_group(self, problem: Problem, group: str) -> Propensities:
        """Propensities for groups that each had chances of their own, as shops may."""
        assert problem.groups is not None
        sizes = np.bincount(problem.groups)
        if self.logged.columns.propensity != ESTIMATE or np.median(sizes[problem.groups]) < _LARGE_GROUP:
            raise InputError(f"{self.source}: {questions.telling_group(self.logged, group)}")
        data = problem.data.with_column(Column(group, tuple(range(len(sizes)))), problem.groups)
        return self._propensities(replace(problem, data=data, groups=None))
