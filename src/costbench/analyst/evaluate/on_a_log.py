"""A saved model on a new log, in which each row shows the outcome of only the action that it got."""

from dataclasses import replace

import numpy as np

from costbench.analyst.current_policy import CurrentDecisions
from costbench.analyst.evaluate.outcomes import HOLD_OUT, IF_IN_USE, NewOutcomes
from costbench.analyst.logs.checking import LogChecker
from costbench.analyst.logs.dropped_columns import with_columns
from costbench.analyst.logs.reading import ESTIMATE, LoggedActions
from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.drift import differs, shifted_share
from costbench.columns.column_reader import ColumnReader
from costbench.columns.new_rows import NewRows
from costbench.common.errors import InputError, counted
from costbench.common.threads import one_blas_thread
from costbench.costs.arrays import Costs
from costbench.evaluation.cross_validation import Task, cross_predict
from costbench.evaluation.evaluator import MethodResult
from costbench.evaluation.logs.doubly_robust import DoublyRobust, outcome_method
from costbench.evaluation.logs.evaluator import LogEvaluator
from costbench.evaluation.logs.propensities import action_shares
from costbench.learners.derived.features import NO_FEATURES, Features
from costbench.learners.training import TrainingSettings
from costbench.problems.problem import Column
from costbench.problems.splits import KFold, count_units, trained_on_outcomes

_FOLDS = 3
_FEW_UNJUDGED = 0.1  # of the rows on which the model's saving is made
_FEW_CHANGES = 0.1  # of those that an overlay made when it was tested


def log_evaluator(model: CostModel, new: NewOutcomes, logged: LoggedActions) -> LogEvaluator:
    """The evaluator of a new log.

    The scores start from models of the new rows, so that the saved model does not mark its own work.
    """
    source, costs, settings = new.sheet.source, new.costs, TrainingSettings()
    X, columns = _predictors(model, new.rows)
    data = replace(new.problem.data, X=X[new.known], columns=columns)
    if model.is_overlay and logged.columns.propensity == ESTIMATE:  # It is for a fixed rule, as before.
        logged = replace(logged, own_chances=np.ones(len(new.known)))
    elif model.log and logged.columns.propensity == ESTIMATE:
        names = [new.sheet.find(name, "column behind the past decisions") for name in model.log.trusted]
        data = with_columns(data, ColumnReader(new.sheet, new.options.decimal), names)
    problem = replace(new.problem, data=data, actions=logged.actions)
    log = LogChecker(logged, costs, source, new.group, settings, seed=0).log_of(problem)
    folds = trained_on_outcomes(KFold(min(_FOLDS, count_units(problem))).split(problem, 0), problem)
    if not all(fold.train.any() for fold in folds):
        raise InputError(f"{source}: too few cases have an outcome in {model.target!r}.")
    costs = replace(costs, choices=log.choices)
    task = Task("", replace(costs, limits={}), [outcome_method(len(costs.actions))])
    with one_blas_thread():
        scores = DoublyRobust.from_records(log, cross_predict(problem, folds, [task].copy, settings, [0]))
    return LogEvaluator(problem, new.splits, costs, scores, is_fixed_model=True)


def _predictors(model: CostModel, rows: NewRows) -> tuple[np.ndarray, tuple[Column, ...]]:
    """The numbers and levels that the model has of all the rows, or a column of zeros if it has none."""
    features = model.features if isinstance(model.features, Features) else NO_FEATURES
    X, columns = model.predictors_of(rows, range(len(rows)))
    described = features.describe(columns, model.costs.classes)
    return (features(X, columns), described) if described else (np.zeros((len(rows), 1)), (Column("none"),))


def unjudged_warnings(
    model: CostModel,
    evaluator: LogEvaluator,
    own: MethodResult,
    own_costs: Costs,
    current: CurrentDecisions,
    source: str,
) -> list[str]:
    """A warning if the log cannot tell what a few of the model's decisions saved, or an error for many.

    `own_costs` has the model's choices.
    """
    choices = evaluator.costs.choices
    if choices is None:
        return []
    other = current.actions
    if model.log and model.promise and not model.is_overlay and current.is_logged:
        # Its promise is over the best single action. If it is that action, it is over those that it replaced.
        action = np.asarray(model.fallback.costs)[:, 0].argmin()
        if model.method == "constant":
            action = np.argmax(model.log.action_shares * (np.arange(len(own_costs.actions)) != action))
        other = own_costs.allowed(np.full(len(other), action))
    differ = own.decisions != other
    n_unjudged = int((differ & ~(choices.allows(own.decisions) & choices.allows(other))).sum())
    cause = (
        f"cannot show what the model saved on {counted(n_unjudged, 'row')}, which had no real chance of "
        "either its action or the one that it is compared with"
    )
    if n_unjudged > _FEW_UNJUDGED * differ.sum():
        raise InputError(f"{source}: the log {cause}. {HOLD_OUT}")
    return [f"The log {cause}. No saving is counted for those."] if n_unjudged else []


def todays_result(
    model: CostModel, evaluator: LogEvaluator, own: MethodResult, logged: MethodResult, source: str
) -> MethodResult | None:
    """The way that the actions were given before the model, or None if the new log does not show it.

    `logged` is the result of the new log's own actions.
    """
    if model.log is None or model.promise is None:
        return logged
    if model.promise.baseline != model.log.action:  # It was compared with other decisions than the log's.
        return None
    before, n_rows, n_before = model.log.action_shares, len(evaluator.rows), model.promise.n_rows
    if model.is_overlay:
        changed_then = np.abs(model.promise.action_shares - before).sum() / 2
        changed_now = np.mean(own.decisions != logged.decisions)
        # A fixed rule that has only grown stricter still leaves the model something to change.
        most = changed_then * (_FEW_CHANGES if evaluator.scores.log.propensities.is_fixed_rule else 1)
        if changed_now < most and differs(changed_now, n_rows, changed_then, n_before):
            raise InputError(
                f"{source}: the actions in {model.log.action!r} already follow the model. {IF_IN_USE}"
            )
        return logged
    now = action_shares(evaluator.scores.log.problem, len(before))
    if model.log.is_lottery:
        is_same = np.ptp(evaluator.scores.log.propensities.chances, axis=0).max() < 0.01
        return logged if is_same and np.allclose(now, before, atol=0.02) else evaluator.lottery_result(before)
    return logged if shifted_share(now, n_rows, before, n_before) is None else None
