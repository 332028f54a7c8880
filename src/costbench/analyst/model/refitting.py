"""Fitting the final model of a comparison, and recording its profile, promise and prices."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from costbench.analyst.compare.comparison import Comparison
from costbench.analyst.compare.setup import Fitted, Setup
from costbench.analyst.logs.dropped_columns import trusted_columns
from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.overlap import AsGiven, Overlap, fit_overlap
from costbench.analyst.model.price_fitting import find_prices
from costbench.analyst.model.profile import (
    ColumnProfile,
    Fallback,
    LogSummary,
    Profile,
    Promise,
    effective_rows,
)
from costbench.evaluation.claims import Saving
from costbench.evaluation.evaluator import BASELINE, HINDSIGHT, MethodResult
from costbench.evaluation.intervals import Interval
from costbench.evaluation.logs.evaluator import LogEvaluator
from costbench.evaluation.logs.propensities import action_shares
from costbench.learners.by_action import ModelPerAction
from costbench.learners.derived.dates import days_to_the_decision
from costbench.learners.derived.features import Features
from costbench.learners.models import Constant
from costbench.learners.sample_weights import typical_costs
from costbench.methods.contracts import ByExpectedCost, ByLabel, Method
from costbench.problems.problem import Column, Problem
from costbench.readers.coding import Coding
from costbench.readers.sheet import NOMINAL

_SAMPLE = 5_000  # rows, on which the model's shares of the actions are measured
_RARELY = 0.001  # of the training rows have more blanks than an ordinary row may


def model_of(setup: Setup, method: Method, fitted: Fitted) -> CostModel:
    """A method that was fitted to the final rows, with all that it needs to read and decide new ones."""
    inputs, labelled = setup.inputs, setup.inputs.labelled
    form = labelled.form
    if method.reads_scores and inputs.scores:
        form = replace(form, numbers=form.numbers | inputs.scores.forms)
    columns, features = fitted.columns, fitted.features
    if isinstance(features, Features):  # New rows need not have a column that gave none.
        columns, features = features.on_needed_columns(columns)
    form = replace(form, codings=_codings(setup, columns))
    return CostModel(
        method.name,
        labelled.target,
        tuple(replace(column, texts=None) for column in columns),
        labelled.carried,
        inputs.stated,
        fitted.decider,
        {str(action): str(limit) for action, limit in inputs.limits.items()},
        method.has_probabilities,
        _fallback(setup, setup.final_rows),
        form,
        features=features,
    )


def _codings(setup: Setup, columns: Sequence[Column]) -> dict[str, Coding]:
    """The value labels and missing codes of the columns that a model reads."""
    labelled = setup.inputs.labelled
    sheet = labelled.sheet
    read = [labelled.target, *map(sheet.find, setup.inputs.stated.columns), *(own.name for own in columns)]
    codings = {name: sheet.codings[name] for name in read if name in sheet.codings}
    for column in columns:
        if column.name in codings and sheet.kinds.get(column.name) == NOMINAL:
            marked = codings[column.name].cells_for(labelled.form.missing)
            codings[column.name] = codings[column.name].only_for({*(column.levels or ()), *marked})
    return codings


def final_model(comparison: Comparison, name: str) -> CostModel:
    """A compared method or the baseline, as a model that knows its training rows and what it should save."""
    setup, evaluator, result = comparison.setup, comparison.evaluator, comparison.results[name]
    method = setup.method("constant" if name in (BASELINE, HINDSIGHT) else name)
    fitted = setup.fit_final(method)
    model = replace(model_of(setup, method, fitted), promise=_promise(comparison, result))
    if isinstance(evaluator, LogEvaluator):
        model = _for_a_log(model, setup, evaluator)
    if name == BASELINE:
        return _repeating_the_baseline(model, comparison)
    if name == HINDSIGHT:
        fallback = _fallback(setup, evaluator.rows)
        decider = ByExpectedCost(Constant(fallback.class_shares), np.asarray(fallback.costs)[None, None])
        model = replace(model, decider=decider, fallback=fallback)
    problem = setup.problem_of(method)
    fitted = replace(fitted, decider=model.decider)
    profile = _profile(setup, problem, fitted, evaluator.action_shares(result))
    prices = find_prices(setup, method, fitted) if model.limits else None
    model = replace(model, profile=profile, prices=prices)
    return _within_the_overlap(model, setup, problem) if setup.log else model


def _for_a_log(model: CostModel, setup: Setup, evaluator: LogEvaluator) -> CostModel:
    """The model with a summary of its log. Without a model, a row gets the best single action."""
    log, logged, costs = evaluator.scores.log, setup.inputs.logged, setup.inputs.costs
    assert logged
    shares = action_shares(log.problem, len(costs.actions))
    column, propensity = logged.columns.action, logged.columns.propensity
    summary = LogSummary(
        column, propensity, trusted_columns(setup.inputs), logged.is_lottery, shares, log.shows.astype(float)
    )
    fallback = Fallback(evaluator.class_shares, evaluator.typical_costs())
    model = replace(model, log=summary, fallback=fallback)
    if model.method != "constant":
        return model
    # The rows that got an action may be unlike the rest, so their own shares of the outcomes would mislead.
    everyone = np.ones(len(evaluator.rows), bool)
    chances = (evaluator.outcome_chances(action, everyone) for action in range(len(costs.actions)))
    constants = [Constant(fallback.class_shares if own is None else own) for own in chances]
    estimate = ModelPerAction(constants, np.arange(len(constants)))
    return replace(model, decider=ByExpectedCost(estimate, np.asarray(fallback.costs)[None, None]))


def _within_the_overlap(model: CostModel, setup: Setup, problem: Problem) -> CostModel:
    """The model, held to the actions that its log could judge."""
    assert setup.log and setup.inputs.logged
    overlap = setup.overlap
    if problem.data is setup.own_table:  # Its levels and columns may be others.
        overlap = fit_overlap(setup.log, problem.data, setup.settings, setup.options.seed)
    model = replace(model, overlap=overlap)
    if not model.is_overlay:
        return model
    columns = (*model.columns, _decision_column(setup.inputs.logged.columns.action, setup))
    return replace(model, columns=columns, form=replace(model.form, codings=_codings(setup, columns)))


def _decision_column(name: str, setup: Setup) -> Column:
    return Column(name, tuple(map(str, setup.inputs.costs.actions)))


def _repeating_the_baseline(model: CostModel, comparison: Comparison) -> CostModel:
    """The model that changes nothing: it takes each new row's decision from the baseline column."""
    current, costs = comparison.setup.inputs.current, comparison.evaluator.costs
    assert current
    n_actions = len(costs.actions)
    decider, overlap = ByLabel.of_actions(AsGiven(n_actions), costs), None
    if model.log:  # As an overlay it refuses a decision that it cannot read, which may be a decline.
        decider = ByLabel.of_actions(Constant(np.full(n_actions, 1 / n_actions)), costs)
        overlap = Overlap(AsGiven(n_actions), np.eye(n_actions, dtype=np.int64), np.arange(n_actions))
    return replace(
        model,
        method=BASELINE,
        columns=(_decision_column(current.column, comparison.setup),),
        decider=decider,
        limits={},
        has_probabilities=False,
        overlap=overlap,
    )


def _fallback(setup: Setup, rows: np.ndarray) -> Fallback:
    """The class shares and the typical costs of some rows."""
    problem = setup.split_plan.problem
    y, weights, n_classes = problem.data.y[rows], problem.row_weights[rows], len(problem.data.classes)
    costs = typical_costs(setup.inputs.costs.for_rows(rows), y, weights)
    return Fallback(np.bincount(y, weights, n_classes) / weights.sum(), costs.only[0])


def _promise(comparison: Comparison, result: MethodResult) -> Promise:
    evaluator, inputs = comparison.evaluator, comparison.setup.inputs

    def if_shown(saving: Saving | None) -> Interval | None:
        return saving.interval if saving and saving.is_shown else None

    return Promise(
        result.cost,
        evaluator.class_shares,
        evaluator.action_shares(result),
        evaluator.costs.limit_shares,
        len(evaluator.rows),
        comparison.setup.options.units,
        over_constant=if_shown(comparison.over_constant.get(result.method)),
        over_baseline=if_shown(comparison.over_today.get(result.method)),
        baseline=inputs.current.column if inputs.current else None,
        group=inputs.roles.group,
    )


def _profile(setup: Setup, problem: Problem, fitted: Fitted, held_out_shares: np.ndarray) -> Profile:
    data, rows = problem.data, setup.split_plan.typical_rows
    weights = problem.row_weights
    values = {Column(name): side for name, side in problem.side.values.items()}
    values |= dict(zip(data.columns, data.X.T, strict=True))
    for column, feature in days_to_the_decision(fitted.features, data.columns).items():
        values[column] = feature(data.X, data.columns)[:, 0]
    columns = {
        column.name: ColumnProfile.of(cells[rows], column, weights[rows], len(values))
        for column, cells in values.items()
    }
    for each in setup.monotone:  # A value just above 0 would be set aside, and so break the order.
        own = columns[each.column]
        columns[each.column] = replace(own, bounds=own.bounds._replace(least_size=0.0))
    # The saved model may act more or less often than the folds' models did, so both count as normal.
    sample = np.random.default_rng(0).permutation(rows)[:_SAMPLE]
    (decisions,) = fitted.decide(data.X[sample], setup.inputs.costs.for_rows(sample))
    training_shares = np.bincount(decisions, weights[sample], len(held_out_shares)) / weights[sample].sum()
    most_blanks = np.quantile(np.isnan(data.X).sum(axis=1)[rows], 1 - _RARELY, method="higher")
    shares = np.sort([held_out_shares, training_shares], axis=0)
    return Profile(columns, shares, effective_rows(weights[rows]), float(most_blanks))
