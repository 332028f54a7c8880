"""A saved model on newly labelled rows: what it saved there, against what it promised."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from costbench.analyst.compare.candidates import WITHOUT_A_MODEL
from costbench.analyst.current_policy import CurrentDecisions
from costbench.analyst.evaluate import on_a_log
from costbench.analyst.evaluate.outcomes import read_outcomes
from costbench.analyst.evaluate.promise import Constants, PromiseCheck, check_promise, realised_saving
from costbench.analyst.evaluate.stability import Stability, stabilities
from costbench.analyst.explain.segments import Segment, segments_of
from costbench.analyst.explain.separation import auc
from costbench.analyst.logs.reading import LoggedActions
from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.drift import shifted_share
from costbench.analyst.model.profile import Promise
from costbench.analyst.options import Options
from costbench.analyst.report.money import percent
from costbench.columns.column_reader import ColumnReader
from costbench.columns.segments import read_segmentations
from costbench.costs.arrays import Costs
from costbench.evaluation.evaluator import Evaluator, MethodResult, records_of
from costbench.evaluation.intervals import Interval
from costbench.evaluation.logs.evaluator import LogEvaluator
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
    saving: Interval
    group: str | None
    promise: Promise | None  # the model's, if it applies to these rows
    promise_check: PromiseCheck | None
    warnings: list[str]
    logged: LoggedActions | None  # with `action`
    segments: list[Segment]
    stabilities: list[Stability]
    auc: float | None


def evaluate_model(model: CostModel, data: Any, options: Options) -> ModelEvaluation:
    """Decide all of the rows, as `predict` would, and charge those that count."""
    new = read_outcomes(model, data, options)
    options, costs, logged, source = new.options, new.costs, new.logged, new.sheet.source
    outcomes = [new.sheet.find(model.target), logged.columns.action if logged else None]
    nominal = [column.name for column in model.columns if not column.is_numeric]
    segmentations = read_segmentations(
        ColumnReader(new.sheet, options.decimal), options.segment, outcomes, nominal
    )
    if logged:
        evaluator: Evaluator = on_a_log.log_evaluator(model, new, logged)
    else:
        has_known_shares = options.shares is not None
        evaluator = Evaluator(
            new.problem, new.splits, costs, is_fixed_model=True, has_known_shares=has_known_shares
        )

    own = evaluator.result(records_of(model.method, new.decided.decisions[new.known], new.splits))
    if new.decided.probabilities is not None:
        own = replace(own, probabilities=new.decided.probabilities[new.known])
    current, warnings = None, list(new.warnings)
    if decisions := _current_decisions(new.sheet, options, logged, costs):
        warnings += decisions.warnings(evaluator.costs, evaluator.rows)
        current = decisions.result(evaluator, new.splits)
    if decisions and isinstance(evaluator, LogEvaluator):
        warnings += on_a_log.unjudged_warnings(model, evaluator, own, costs, decisions, source)
        if current and decisions.is_logged:
            current = on_a_log.todays_result(model, evaluator, own, current, source)

    promise = model.promise
    if promise and not np.allclose(costs.limit_shares, promise.limit_shares, rtol=0.1):
        promise = None  # A limit allows another share of these rows than when the model was tested.
    constants = Constants.of(model, promise, evaluator)
    # A single action means the same in every log, and is harder to beat than the log's own actions.
    prefers_constant = bool(decisions and decisions.is_logged and not model.is_overlay)
    check = check_promise(promise, evaluator, own, current, constants, prefers_constant) if promise else None
    baseline = check.over if logged and check else current or constants.promised or own
    by_name = {result.method: result for result in (*constants, current, own) if result}
    return ModelEvaluation(
        model,
        Path(source).name,
        evaluator,
        sorted(by_name.values(), key=lambda result: result.cost.estimate),
        own,
        baseline,
        check.realised if check and check.over is baseline else realised_saving(evaluator, own, baseline),
        new.group,
        promise,
        check,
        warnings + ([] if logged else _class_warnings(model, evaluator)),
        logged,
        segments_of(segmentations, evaluator, own, baseline),
        stabilities(model, new),
        None if model.method in WITHOUT_A_MODEL else auc(evaluator, own),
    )


def _current_decisions(
    sheet: Sheet, options: Options, logged: LoggedActions | None, costs: Costs
) -> CurrentDecisions | None:
    """The decisions in the baseline column, or else a log's own actions."""
    column = options.baseline and sheet.find(options.baseline, "baseline column")
    if logged and column in (None, logged.columns.action):
        return CurrentDecisions(logged.columns.action, logged.actions, is_logged=True)
    return CurrentDecisions.read(sheet, column, costs) if column else None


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
