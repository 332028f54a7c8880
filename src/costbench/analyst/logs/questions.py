"""Questions about a log whose rows contradict what the user said of them."""

from collections.abc import Iterator

import numpy as np

from costbench.analyst.checks.table import sample_of
from costbench.analyst.logs.reading import ESTIMATE, RANDOM, LoggedActions
from costbench.analyst.report.money import percent
from costbench.common.errors import listing
from costbench.costs.arrays import Costs
from costbench.evaluation.logs.balance import Balance
from costbench.evaluation.logs.propensities import Propensities, action_model_chances
from costbench.learners.training import TrainingSettings
from costbench.problems.problem import Column, Kind, Problem

_MOST_NAMED = 3  # columns
_MANY_EXPECTED = 20  # rows with another outcome, had they fared like those of the other actions


def misfit(problem: Problem, logged: LoggedActions, found: Propensities, costs: Costs) -> Iterator[str]:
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


def telling_columns(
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


def telling_model(
    problem: Problem, logged: LoggedActions, found: Propensities, settings: TrainingSettings, seed: int
) -> Iterator[str]:
    """A question if the columns can together predict the action, beyond what the propensities say."""
    has_texts = any(column.texts for column in problem.data.columns)
    if found.is_fixed_rule or not (logged.is_lottery or has_texts):
        return
    rows = sample_of(len(logged.actions))
    sample = problem.for_training(rows)
    chances = action_model_chances(sample, found.chances.shape[1], settings, seed)
    if Balance(sample, Propensities(found.chances[rows], found.is_possible[rows])).is_told_by(chances):
        names = listing(column.name for column in problem.data.columns)
        yield (
            f"Together, the columns {names} can predict the action in {logged.columns.action!r}. If one was "
            f"measured after the action, leave it out with --drop. Otherwise {_not_as_said(logged)}"
        )


def telling_group(logged: LoggedActions, group: str) -> str:
    """The question for groups whose rows tend to get the same action."""
    evidence = f"Column {group!r} can predict the action in {logged.columns.action!r}"
    if logged.columns.propensity != ESTIMATE:
        return f"{evidence}, although its groups did not each get one action. So {_not_as_said(logged)}"
    return (
        f"{evidence}, and its groups are too small to estimate each one's chances. So something that is not "
        "in the table bore on the decisions. Add it as a column, or give --propensity the true chances."
    )


def made_up_outcomes(problem: Problem, costs: Costs) -> Iterator[str]:
    """A question for each action whose cost needs an outcome, and whose rows all have the same."""
    for action in np.flatnonzero(has_one_outcome(problem, len(costs.actions)) & costs.needs_outcome):
        y = problem.data.y[(problem.logged_actions == action) & problem.has_outcome]
        name, outcome = costs.actions[action], costs.classes[y[0]]
        yield (
            f"All {len(y):,} rows that got {name!r} have the outcome {outcome!r}. If their outcome was never "
            f"seen, as after a decline, leave it blank. If {name!r} always leads to that outcome, give it "
            "one cost for every outcome, with * in the cost file."
        )


def has_one_outcome(problem: Problem, n_actions: int) -> np.ndarray:
    """[action]: whether its rows all have the same outcome, although many of the others' do not."""
    counts = np.zeros((n_actions, len(problem.data.classes)))
    np.add.at(counts, (problem.logged_actions[problem.has_outcome], problem.data.y[problem.has_outcome]), 1)
    others = counts.sum(axis=0) - counts
    elsewhere = others[np.arange(n_actions), counts.argmax(axis=1)] / np.maximum(others.sum(axis=1), 1)
    return ((counts > 0).sum(axis=1) == 1) & (counts.sum(axis=1) * (1 - elsewhere) >= _MANY_EXPECTED)


def _not_as_said(logged: LoggedActions) -> str:
    if logged.columns.propensity == RANDOM:
        return (
            "the action was not given at random. Give --propensity a column with each row's chance of its "
            "action, or else give --propensity estimate."
        )
    return f"the propensities in {logged.columns.propensity!r} are wrong. Give --propensity estimate."
