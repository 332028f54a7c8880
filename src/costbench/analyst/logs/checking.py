"""From a log's columns to its propensities. It stops if the rows contradict what the user said of them."""

from collections.abc import Iterator

import numpy as np

from costbench.analyst.checks.table import sample_of
from costbench.analyst.logs.reading import ESTIMATE, RANDOM, LoggedActions
from costbench.analyst.report.money import percent
from costbench.common.errors import InputError, listing
from costbench.common.faults import raise_questions
from costbench.costs.arrays import Costs
from costbench.costs.matrix import MAX_ROW_COSTS
from costbench.evaluation.logs import propensities
from costbench.evaluation.logs.balance import Balance
from costbench.evaluation.logs.overlap import Log, hides_outcome
from costbench.evaluation.logs.propensities import Propensities
from costbench.learners.training import TrainingSettings
from costbench.problems.problem import Column, Kind, Problem

_MOST_NAMED = 3  # columns


def checked_log(
    problem: Problem, logged: LoggedActions, costs: Costs, source: str, settings: TrainingSettings, seed: int
) -> Log:
    """The log of a problem that has these actions. `source` is the table's name, for a message."""
    if len(logged.actions) * len(costs.actions) * len(costs.classes) > MAX_ROW_COSTS:
        raise InputError(f"{source}: rows times actions times classes may be at most {MAX_ROW_COSTS:,}.")
    found = _propensities(problem, logged, len(costs.actions), settings, seed)
    if logged.columns.propensity != ESTIMATE:
        questions = list(_misfit(problem, logged, found, costs))
        questions = questions or list(_telling_columns(problem, logged, found, costs))
        questions = questions or list(_telling_model(problem, logged, len(costs.actions), settings, seed))
        raise_questions(source, questions)
    log = Log(problem, found, costs.needs_outcome)
    if not log.shows.any():
        raise InputError(f"{source}: too few rows have an outcome, whichever action they got.")
    return log


def _propensities(
    problem: Problem, logged: LoggedActions, n_actions: int, settings: TrainingSettings, seed: int
) -> Propensities:
    if logged.own_chances is not None:
        return propensities.from_own_chances(problem, logged.own_chances, n_actions, settings, seed)
    if logged.columns.propensity == RANDOM:
        return propensities.of_lottery(problem, n_actions)
    if hides_outcome(logged.actions, problem.has_outcome, n_actions).any():
        # Whoever declined a case may have known more than the table does. No model of theirs can show that
        # the case had a chance, and keeping to the decision assumes nothing.
        return propensities.of_fixed_rule(problem, n_actions)
    return propensities.estimated(problem, n_actions, settings, seed)


def _misfit(problem: Problem, logged: LoggedActions, found: Propensities, costs: Costs) -> Iterator[str]:
    """A question if a column of propensities does not fit the actions, whatever the predictors are."""
    if logged.own_chances is None:
        return
    if imbalance := Balance(problem, found).overall():
        yield (
            f"The propensities in {logged.columns.propensity!r} do not fit how often the rows got "
            f"{costs.actions[imbalance.action]!r}. The column must hold each row's chance of the action that "
            "it got: a row that had a chance of 0.2 of an offer, and got none, has 0.8. If the chances are "
            "not known, give --propensity estimate."
        )


def _telling_columns(
    problem: Problem, logged: LoggedActions, found: Propensities, costs: Costs
) -> Iterator[str]:
    """A question for each of the few columns that tell the action best, beyond what the propensities say."""
    columns = {Column(name): values for name, values in problem.side.values.items()}
    columns |= dict(zip(problem.data.columns, problem.data.X.T, strict=True))
    balance = Balance(problem, found)
    imbalances = {}
    for column, values in columns.items():
        if column.kind not in (Kind.TEXT, Kind.CODE):  # These are left to the model.
            imbalances[column.name] = balance.within(values, column.levels, len(columns))
    unbalanced = {name: each for name, each in imbalances.items() if each}
    dates = {column.name for column in columns if column.kind is Kind.DATE}
    for name in sorted(unbalanced, key=lambda name: -unbalanced[name].standard_errors)[:_MOST_NAMED]:
        action, rows, condition, _ = unbalanced[name]
        weights = problem.row_weights[rows]
        got = percent(np.average(logged.actions[rows] == action, weights=weights))
        expected = percent(np.average(found.chances[rows, action], weights=weights))
        where = "in one period" if name in dates else f"where it is {condition}"
        yield (
            f"Column {name!r} can predict the action in {logged.columns.action!r}: {where}, {got} of the "
            f"rows got {costs.actions[action]!r}, and not about {expected}. If it was measured after the "
            f"action, it is a leak: leave it out with --drop. Otherwise {_not_as_said(logged)}"
        )
    if not unbalanced and problem.times is not None and balance.within(problem.times, None, len(columns)):
        yield f"The time can predict the action in {logged.columns.action!r}. So {_not_as_said(logged)}"


def _telling_model(
    problem: Problem, logged: LoggedActions, n_actions: int, settings: TrainingSettings, seed: int
) -> Iterator[str]:
    """A question if the columns can together predict an action that is said to be random."""
    if logged.columns.propensity != RANDOM:
        return
    sample = problem.for_training(sample_of(len(logged.actions)))
    chances = propensities.action_model_chances(sample, n_actions, settings, seed)
    if Balance(sample, propensities.of_lottery(sample, n_actions)).is_told_by(chances):
        names = listing(column.name for column in problem.data.columns)
        yield (
            f"Together, the columns {names} can predict the action in {logged.columns.action!r}. If one was "
            f"measured after the action, leave it out with --drop. Otherwise {_not_as_said(logged)}"
        )


def _not_as_said(logged: LoggedActions) -> str:
    if logged.columns.propensity == RANDOM:
        return (
            "the action was not given at random. Give --propensity a column with each row's chance of its "
            "action, or else give --propensity estimate."
        )
    return f"the propensities in {logged.columns.propensity!r} are wrong. Give --propensity estimate."
