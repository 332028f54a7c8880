"""A saved model on newly labelled rows: what it saved there, against what it promised."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from costbench.analyst.checks.missing_outcomes import UNFAIR_LOG, needs_an_outcome, selection_evidence
from costbench.analyst.checks.table import Values, none_as_false, sample_of, values_of
from costbench.analyst.current_policy import CurrentDecisions
from costbench.analyst.evaluate import on_a_log
from costbench.analyst.inputs import check_limits_and_weights
from costbench.analyst.logs.reading import LogColumns, LoggedActions
from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.drift import shifted_share
from costbench.analyst.model.predictions import DecidedRows, Predictions
from costbench.analyst.model.profile import Promise
from costbench.analyst.options import Options
from costbench.analyst.report.money import percent
from costbench.columns.choices import read_choices
from costbench.columns.column_reader import ColumnReader
from costbench.columns.groups import read_groups
from costbench.columns.new_rows import NewRows
from costbench.columns.weights import read_shares, read_weights, with_shares
from costbench.common.errors import InputError, counted
from costbench.common.faults import Faults
from costbench.common.names import positions
from costbench.costs.arrays import Costs
from costbench.evaluation.claims import Saving
from costbench.evaluation.evaluator import Evaluator, MethodResult, records_of
from costbench.evaluation.intervals import Interval
from costbench.evaluation.logs.evaluator import LogEvaluator
from costbench.problems.problem import Dataset, Problem
from costbench.problems.splits import Split
from costbench.readers.missing import is_missing_label
from costbench.readers.recoding import as_named
from costbench.readers.sheet import Sheet


@dataclass(frozen=True)
class ModelEvaluation:
    """The results of a model on new rows."""

    model: CostModel
    source: str
    evaluator: Evaluator
    results: list[MethodResult]  # cheapest first
    own: MethodResult
    baseline: MethodResult
    saving: Saving
    group: str | None
    promise: Promise | None  # the model's, if it applies to these rows
    promise_check: "PromiseCheck | None"
    warnings: list[str]
    logged: LoggedActions | None  # with `action`


class PromiseCheck(NamedTuple):
    """A promised saving, and the saving that came over the same way of deciding."""

    promised: Interval
    realised: Saving
    over: MethodResult

    @property
    def status(self) -> str:
        """`broken` if the saving is clearly smaller, `kept` if it is not and is shown, and else `too_few`."""
        promised, realised = self.promised, self.realised.interval
        # Each has its own rows, so their margins add in squares.
        margin = np.hypot(realised.high - realised.estimate, promised.estimate - promised.low)
        if realised.estimate + margin < promised.estimate:
            return "broken"
        return "kept" if self.realised.is_shown else "too_few"


def evaluate_model(model: CostModel, data: Any, options: Options) -> ModelEvaluation:
    """Decide all of the rows, as `predict` would, and charge those whose outcome is known."""
    check = partial(_check_outcomes, model, options)
    rows = model.read_rows(
        data,
        options.decimal,
        options.header,
        options.missing,
        in_blocks=False,
        sheet=options.sheet,
        check=check,
        needs_outcomes=True,
    )
    options = _with_defaults(options, model, rows.heading)
    is_weighted = options.weight is not None or options.shares is not None
    check_limits_and_weights(bool(options.limit or model.limits), is_weighted)
    predictions = Predictions(model, rows, options.limit, options.force, at_once=True)
    (decided,) = predictions
    target = rows.heading.find(model.target, "target column")
    sheet = as_named(rows.sheets[0], target, model.costs.classes)
    y = read_choices(sheet, target, model.costs.classes, "model's classes")
    log_columns = LogColumns.find(sheet, options)
    known, problem = _known_rows(model, sheet, y, options)
    costs = decided.costs.for_rows(known)
    logged = log_columns.read(sheet.keep(known), costs.actions, options.decimal) if log_columns else None
    is_due = np.ones(len(y), bool)
    if logged:
        is_due = np.isin(
            np.arange(len(y)), known[needs_an_outcome(logged.actions, problem.has_outcome, costs)]
        )
    _refuse_selected_outcomes(model, rows, y, is_due, decided, options)
    weights = np.bincount(known, problem.weights, len(rows))
    warnings = predictions.warnings((decided.decisions, weights) if is_weighted else None)
    if not logged and (n_unknown := int((y < 0).sum())):
        first = sheet.line_of(int(y.argmin()))
        warnings.append(f"Left out {counted(n_unknown, 'row')} without a label; the first is {first}.")

    splits = [Split(np.zeros(len(known), bool), np.ones(len(known), bool))]
    group = options.group if isinstance(options.group, str) else None
    if logged:
        evaluator: Evaluator = on_a_log.log_evaluator(
            model, rows, known, problem, logged, costs, splits, group
        )
    else:
        has_known_shares = options.shares is not None
        evaluator = Evaluator(problem, splits, costs, is_fixed_model=True, has_known_shares=has_known_shares)

    own = evaluator.result(records_of(model.method, decided.decisions[known], splits))
    if decided.probabilities is not None:
        own = replace(own, probabilities=decided.probabilities[known])
    constant = None if model.method == "constant" else evaluator.best_constant("constant")
    current = None
    if decisions := _current_decisions(sheet.keep(known), options, logged, costs):
        warnings += decisions.warnings(evaluator.costs, evaluator.rows)
        current = decisions.result(evaluator, splits)
    if decisions and isinstance(evaluator, LogEvaluator):
        warnings += on_a_log.unjudged_warnings(model, evaluator, own, costs, decisions, sheet.source)
        if decisions.is_logged:
            current = on_a_log.todays_result(model, evaluator, own, sheet.source)

    promise = model.promise
    if promise and not np.allclose(costs.limit_shares, promise.limit_shares, rtol=0.1):
        promise = None  # A limit allows another share of these rows than when the model was tested.
    promises = [(promise.over_baseline, current), (promise.over_constant, constant)] if promise else []
    if decisions and decisions.is_logged and not model.is_overlay:
        promises.reverse()  # A single action means the same in every log, and is the harder to beat.
    checks = (
        PromiseCheck(each, evaluator.saving(own, over), over) for each, over in promises if each and over
    )
    promise_check = next(checks, None)
    baseline = promise_check.over if logged and promise_check else current or constant or own
    by_name = {result.method: result for result in (constant, current, own) if result}
    return ModelEvaluation(
        model,
        Path(rows.heading.source).name,
        evaluator,
        sorted(by_name.values(), key=lambda result: result.cost.estimate),
        own,
        baseline,
        evaluator.saving(own, baseline),
        group,
        promise,
        promise_check,
        warnings + ([] if logged else _class_warnings(model, evaluator)),
        logged,
    )


def _current_decisions(
    sheet: Sheet, options: Options, logged: LoggedActions | None, costs: Costs
) -> CurrentDecisions | None:
    """The decisions in the baseline column, or else a log's own actions."""
    column = options.baseline and sheet.find(options.baseline, "baseline column")
    if logged and column in (None, logged.columns.action):
        return CurrentDecisions(logged.columns.action, logged.actions, is_logged=True)
    return CurrentDecisions.read(sheet, column, costs) if column else None


def _check_outcomes(model: CostModel, options: Options, sheet: Sheet, faults: Faults) -> None:
    """Add the faults of the target, the weights and the baseline to those of the predictors."""
    options = faults.attempt(_with_defaults, options, model, sheet) or options
    if target := faults.attempt(sheet.find, model.target, "target column"):
        sheet = as_named(sheet, target, model.costs.classes)
        faults.attempt(read_choices, sheet, target, model.costs.classes, "model's classes")
        labels = sheet.cells[target].mapped(lambda text: "" if is_missing_label(text) else text)
        sheet = sheet.keep(np.flatnonzero(labels.is_filled()))
    if options.weight and (weight := faults.attempt(sheet.find, options.weight)):
        reader = ColumnReader(sheet, options.decimal)
        if (weights := faults.attempt(read_weights, reader, weight)) is not None:
            sheet = sheet.keep(np.flatnonzero(weights > 0))
    if options.baseline and (baseline := faults.attempt(sheet.find, options.baseline, "baseline column")):
        sheet = as_named(sheet, baseline, model.costs.actions)
        faults.attempt(read_choices, sheet, baseline, list(map(str, model.costs.actions)), "costs' actions")


def _with_defaults(options: Options, model: CostModel, sheet: Sheet) -> Options:
    """The options, with the model's own baseline, group and log where the user has given none."""

    def if_present(name: str | None) -> str | None:
        return name if name and positions([name], list(sheet.cells)) != [-1] else None

    promise, group = model.promise, none_as_false(options.group, sheet)
    baseline = promise.baseline if promise and promise.over_baseline else None
    if model.log and options.action is None:  # Its rows cannot be judged as if the action did nothing.
        if not if_present(model.log.action):
            raise InputError(
                f"{sheet.source}: the model learnt from past actions, so it is judged on a log of them. "
                "Name the column of the action that each row got with --action, and give --propensity."
            )
        propensity = options.propensity or model.log.propensity
        options = replace(options, action=model.log.action, propensity=propensity)
    return replace(
        options,
        baseline=options.baseline or if_present(baseline),
        group=if_present(promise.group) if promise and group is None else group,
        weight=options.weight or sheet.weight,
    )


def _refuse_selected_outcomes(
    model: CostModel, rows: NewRows, y: np.ndarray, is_due: np.ndarray, decided: DecidedRows, options: Options
) -> None:
    """Raise an InputError if outcomes are missing for a reason, as for the cases that the model declined."""
    sheet, sample = rows.sheets[0], sample_of(len(rows))
    sample = sample[is_due[sample] & ~decided.is_set_aside[sample]]
    is_blank = y[sample] < 0
    if not is_blank.any():
        return
    actions = list(map(str, decided.costs.actions))
    columns = {"the model's decision": Values(decided.decisions[sample], actions)}
    for column in model.columns:
        columns[column.name] = Values(rows.values(column, range(len(rows)))[sample], column.levels)
    if options.baseline is not None:
        name = sheet.find(options.baseline, "baseline column")
        columns[name] = values_of(ColumnReader(sheet.keep(sample)), name)
    evidence = selection_evidence(is_blank, columns, {})
    if evidence and options.action:
        advice = (
            on_a_log.IF_IN_USE
            if model.is_overlay and options.action == model.columns[-1].name
            else UNFAIR_LOG
        )
        raise InputError(f"{sheet.source}: the outcome {model.target!r} is {evidence}. {advice}")
    if evidence:
        raise InputError(
            f"{sheet.source}: the outcome {model.target!r} is {evidence}. So the rows that have one are no "
            "fair sample, and cannot show what the model saved. Evaluate on cases whose outcome is known "
            "whatever was decided, such as a random share of them that were all approved. If a column has "
            "the action that each row got, give --action and --propensity."
        )


def _known_rows(
    model: CostModel, sheet: Sheet, y: np.ndarray, options: Options
) -> tuple[np.ndarray, Problem]:
    """The positions of the rows that count, and those rows without predictors. A log's need no outcome."""
    classes = tuple(model.costs.classes)
    known = np.flatnonzero((y >= 0) | (options.action is not None))
    weights = None
    if options.weight is not None:
        weights = read_weights(ColumnReader(sheet.keep(known), options.decimal), sheet.find(options.weight))
        known, weights = known[weights > 0], weights[weights > 0]
    if (y[known] >= 0).sum() < 2:
        raise InputError(f"{sheet.source}: at least two rows need an outcome in {model.target!r}.")
    groups = None
    if isinstance(options.group, str):
        groups = read_groups(ColumnReader(sheet.keep(known)), sheet.find(options.group, "group column"))
    problem = Problem(Dataset(np.empty((len(known), 0)), y[known], (), classes), groups, weights=weights)
    if options.shares is not None:
        problem = with_shares(problem, read_shares(options.shares, classes))
    return known, problem


def _class_warnings(model: CostModel, evaluator: Evaluator) -> list[str]:
    """A warning if a class is much more or less common than when the model was tested."""
    if model.promise is None:
        return []
    now, before = evaluator.class_shares, model.promise.class_shares
    label = shifted_share(now, len(evaluator.rows), before, model.promise.n_rows)
    if label is None:
        return []
    return [
        f"The class {model.costs.classes[label]!r} is {percent(now[label])} of these cases, against "
        f"{percent(before[label])} when it was tested. If these rows are a sample, give the true shares."
    ]
