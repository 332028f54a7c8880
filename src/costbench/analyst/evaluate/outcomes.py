"""Reading new rows with their outcomes, and deciding them as `predict` would."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from costbench.analyst.checks.missing_outcomes import UNFAIR_LOG, needs_an_outcome, selection_evidence
from costbench.analyst.checks.table import Values, none_as_false, sample_of, values_of
from costbench.analyst.inputs import check_limits_and_weights
from costbench.analyst.logs.reading import LogColumns, LoggedActions
from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.predictions import DecidedRows, Predictions
from costbench.analyst.options import Options
from costbench.columns.choices import read_choices
from costbench.columns.column_reader import ColumnReader
from costbench.columns.groups import read_groups
from costbench.columns.new_rows import NewRows
from costbench.columns.weights import read_shares, read_weights, with_shares
from costbench.common.errors import InputError, counted
from costbench.common.faults import Faults
from costbench.common.names import positions
from costbench.costs.arrays import Costs
from costbench.problems.problem import Dataset, Problem
from costbench.problems.splits import Split
from costbench.readers.missing import is_missing_label
from costbench.readers.recoding import as_named
from costbench.readers.sheet import Sheet

HOLD_OUT = (
    "To check a model that is in use, give a small random share of the cases another action than the "
    "model's, and record each case's chance of the action that it got. Draw them from the cases of each of "
    "its decisions. Keep any declined cases in the table."
)
IF_IN_USE = (
    "If the model has been deciding, keep the old rule's decisions in their column, and give the final ones "
    f"in another, as --action. {HOLD_OUT}"
)


@dataclass(frozen=True)
class NewOutcomes:
    """A model's decisions on all of the rows, and the rows that count: those with an outcome, or a log's."""

    options: Options  # with the model's own where the user gave none
    rows: NewRows
    decided: DecidedRows
    known: np.ndarray  # the positions of the rows that count. The fields below have only those.
    sheet: Sheet
    problem: Problem  # without predictors
    costs: Costs
    logged: LoggedActions | None
    warnings: list[str]

    @property
    def group(self) -> str | None:
        return self.options.group if isinstance(self.options.group, str) else None

    @property
    def splits(self) -> list[Split]:
        """One split, which tests every row."""
        return [Split(np.zeros(len(self.known), bool), np.ones(len(self.known), bool))]


def read_outcomes(model: CostModel, data: Any, options: Options) -> NewOutcomes:
    """Read and decide a table. It is refused if its outcomes are missing for a reason."""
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
    known, problem = _known_rows(model, sheet, y, options)
    known_sheet, costs = sheet.keep(known), decided.costs.for_rows(known)
    logged, is_due = None, np.ones(len(y), bool)
    if log_columns := LogColumns.find(sheet, options):
        logged = log_columns.read(known_sheet, costs.actions, options.decimal)
        is_due[known] = needs_an_outcome(logged.actions, problem.has_outcome, costs)
    _refuse_selected_outcomes(model, rows, y, is_due, decided, options)

    weights = np.bincount(known, problem.weights, len(rows))
    warnings = predictions.warnings((decided.decisions, weights) if is_weighted else None)
    if not logged and (n_unknown := int((y < 0).sum())):
        first = sheet.line_of(int(y.argmin()))
        warnings.append(f"Left out {counted(n_unknown, 'row')} without a label; the first is {first}.")
    return NewOutcomes(options, rows, decided, known, known_sheet, problem, costs, logged, warnings)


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
        advice = IF_IN_USE if model.is_overlay and options.action == model.columns[-1].name else UNFAIR_LOG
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
