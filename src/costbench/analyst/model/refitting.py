"""Fitting the final model of a comparison, and recording its profile, promise and prices."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from costbench.analyst.compare.comparison import Comparison
from costbench.analyst.compare.setup import Fitted, Setup
from costbench.analyst.current_policy import AsGiven
from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.price_fitting import find_prices
from costbench.analyst.model.profile import ColumnProfile, Fallback, Profile, Promise, effective_rows
from costbench.evaluation.claims import Saving
from costbench.evaluation.evaluator import BASELINE, HINDSIGHT, MethodResult
from costbench.evaluation.intervals import Interval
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
    return replace(model, profile=profile, prices=prices)


def _repeating_the_baseline(model: CostModel, comparison: Comparison) -> CostModel:
    """The model that changes nothing: it takes each new row's decision from the baseline column."""
    current, costs = comparison.setup.inputs.current, comparison.evaluator.costs
    assert current
    return replace(
        model,
        method=BASELINE,
        columns=(Column(current.column, tuple(map(str, costs.actions))),),
        decider=ByLabel.of_actions(AsGiven(len(costs.actions)), costs),
        limits={},
        has_probabilities=False,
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
        over_baseline=if_shown(comparison.savings.get(result.method)) if inputs.current else None,
        baseline=inputs.current.column if inputs.current else None,
        group=inputs.roles.group,
    )


def _profile(setup: Setup, problem: Problem, fitted: Fitted, held_out_shares: np.ndarray) -> Profile:
    data, rows = problem.data, setup.final_rows
    weights = problem.row_weights
    values = {Column(name): side for name, side in problem.side.values.items()}
    values |= dict(zip(data.columns, data.X.T, strict=True))
    for column, feature in days_to_the_decision(fitted.features, data.columns).items():
        values[column] = feature(data.X, data.columns)[:, 0]
    columns = {
        column.name: ColumnProfile.of(cells[rows], column, weights[rows], len(values))
        for column, cells in values.items()
    }
    # The saved model may act more or less often than the folds' models did, so both count as normal.
    sample = np.random.default_rng(0).permutation(rows)[:_SAMPLE]
    (decisions,) = fitted.decide(data.X[sample], setup.inputs.costs.for_rows(sample))
    training_shares = np.bincount(decisions, weights[sample], len(held_out_shares)) / weights[sample].sum()
    most_blanks = np.quantile(np.isnan(data.X).sum(axis=1)[rows], 1 - _RARELY, method="higher")
    action_shares = np.sort([held_out_shares, training_shares], axis=0)
    return Profile(columns, action_shares, effective_rows(weights[rows]), float(most_blanks))
