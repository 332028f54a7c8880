"""A saved model on newly labelled rows: what it cost there, against what it promised."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from costbench.analyst.drift import differs
from costbench.analyst.inputs import check_limits_and_weights
from costbench.analyst.model import CostModel
from costbench.analyst.money import percent
from costbench.analyst.outcomes import Ledger, Outcome, records_of
from costbench.analyst.practice import BASELINE, CurrentDecisions
from costbench.analyst.promise import Promise
from costbench.data.choices import read_choices
from costbench.data.columns import ColumnReader
from costbench.data.dataset import Dataset
from costbench.data.labelled import read_groups
from costbench.data.new_rows import NewRows
from costbench.data.problem import Problem
from costbench.data.weights import read_shares, read_weights, with_shares
from costbench.errors import InputError, counted
from costbench.evaluation.claims import Saving
from costbench.evaluation.intervals import Interval
from costbench.evaluation.uncertainty import Uncertainty
from costbench.learning.splits import Split


@dataclass(frozen=True)
class Checking:
    """How to read the new rows, and what to hold the model against. These are `evaluate`'s options."""

    limit: Any = None
    baseline: str | None = None
    weight: str | None = None
    shares: Any = None
    group: str | None = None
    decimal: str | None = None
    header: Sequence[str] = ()
    missing: Sequence[str] = ()


@dataclass(frozen=True)
class FollowUp:
    """The results of a model on new rows."""

    model: CostModel
    source: str
    ledger: Ledger
    outcomes: list[Outcome]  # cheapest first
    own: Outcome
    baseline: Outcome
    saving: Saving
    warnings: list[str]

    @property
    def promise(self) -> Promise | None:
        """The model's, unless a limit allows another share of these rows than when it was tested."""
        promise = self.model.promise
        holds = promise and np.allclose(self.ledger.costs.limit_shares, promise.limit_shares, rtol=0.1)
        return promise if holds else None

    @property
    def above_promise(self) -> Interval | None:
        """The cost paid less the cost promised. Each has its own rows, so their margins add in squares."""
        if self.promise is None:
            return None
        paid, promised = self.own.cost, self.promise.cost
        above = paid.estimate - promised.estimate
        below_margin = np.hypot(paid.estimate - paid.low, promised.high - promised.estimate)
        above_margin = np.hypot(paid.high - paid.estimate, promised.estimate - promised.low)
        return Interval(above, float(above - below_margin), float(above + above_margin))


def follow_up(model: CostModel, data: Any, checking: Checking) -> FollowUp:
    """Decide all of the rows, as `predict` would, and charge those whose outcome is known."""
    is_weighted = checking.weight is not None or checking.shares is not None
    check_limits_and_weights(bool(checking.limit or model.limits), is_weighted)
    rows = model.read_rows(data, checking.decimal, checking.header, checking.missing)
    decided = model.decide_rows(rows, checking.limit)
    warnings = list(decided.warnings)
    known, problem = _known_rows(model, rows, checking, warnings)
    costs = decided.costs.for_rows(known)
    splits = [Split(np.zeros(len(known), bool), np.ones(len(known), bool))]
    uncertainty = Uncertainty(
        problem, splits, is_fixed_model=True, has_known_shares=checking.shares is not None
    )
    ledger = Ledger(problem, splits, costs, uncertainty)

    (record,) = records_of(model.method, decided.decisions[known], splits)
    has_probabilities = decided.probabilities is not None
    if decided.probabilities is not None:
        record = replace(record, probabilities=decided.probabilities[known])
    own = ledger.outcome([record], has_probabilities)
    others = []
    if model.method != "constant":
        others.append(ledger.best_constant("constant"))
    if checking.baseline is not None:
        current = CurrentDecisions.read(rows.sheets[0].keep(known), checking.baseline, costs)
        warnings += current.warnings(costs, ledger.rows)
        others.append(ledger.outcome(records_of(BASELINE, current.actions, splits)))
    baseline = others[-1] if others else own

    saving = ledger.savings([own], baseline)[own.method]
    outcomes = sorted([*others, own], key=lambda outcome: outcome.cost.estimate)
    warnings += _class_warnings(model, ledger)
    return FollowUp(model, Path(rows.heading.source).name, ledger, outcomes, own, baseline, saving, warnings)


def _known_rows(
    model: CostModel, rows: NewRows, checking: Checking, warnings: list[str]
) -> tuple[np.ndarray, Problem]:
    """The positions of the rows that have an outcome and any weight, and those rows without predictors."""
    sheet, classes = rows.sheets[0], tuple(model.costs.classes)
    y = read_choices(sheet, sheet.find(model.target, "target column"), classes, "model's classes")
    known = np.flatnonzero(y >= 0)
    if n_unknown := len(y) - len(known):
        first = sheet.line_of(int(y.argmin()))
        warnings.append(f"Left out {counted(n_unknown, 'row')} without a label; the first is {first}.")
    weights = None
    if checking.weight is not None:
        weights = read_weights(ColumnReader(sheet.keep(known), checking.decimal), sheet.find(checking.weight))
        known, weights = known[weights > 0], weights[weights > 0]
    if len(known) < 2:
        raise InputError(f"{sheet.source}: at least two rows need an outcome in {model.target!r}.")
    groups = None
    if checking.group is not None:
        groups = read_groups(ColumnReader(sheet.keep(known)), sheet.find(checking.group, "group column"))
    problem = Problem(Dataset(np.empty((len(known), 0)), y[known], (), classes), groups, weights=weights)
    if checking.shares is not None:
        problem = with_shares(problem, read_shares(checking.shares, classes))
    return known, problem


def _class_warnings(model: CostModel, ledger: Ledger) -> list[str]:
    if model.promise is None:
        return []
    now, before = ledger.class_shares, model.promise.class_shares
    return [
        f"The class {model.costs.classes[label]!r} is {percent(now[label])} of these cases, against "
        f"{percent(before[label])} when it was tested. If these rows are a sample, give the true shares."
        for label in np.argsort(before - now, kind="stable")
        if differs(now[label], len(ledger.rows), before[label], model.promise.n_rows)
    ][:1]
