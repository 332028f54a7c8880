"""What a user does today: a column of decisions, or columns of scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from costbench.analyst.logs.reading import read_actions
from costbench.columns.column_reader import ColumnReader, NumberForm
from costbench.common.errors import InputError, counted, listing, unknown
from costbench.common.names import named_values, positions
from costbench.costs.arrays import Costs
from costbench.evaluation.evaluator import BASELINE, Evaluator, MethodResult, records_of
from costbench.evaluation.logs.evaluator import LogEvaluator
from costbench.problems.problem import Column, Dataset
from costbench.problems.splits import Split
from costbench.readers.sheet import Sheet

_SCORES_EXAMPLE = "write COLUMN:CLASS, as in risk:bad for a column 'risk' that scores the class 'bad'"


@dataclass(frozen=True)
class CurrentDecisions:
    """The action that each row gets today."""

    column: str
    actions: np.ndarray
    is_logged: bool = False  # Whether they are the very actions of a log.

    @classmethod
    def read(cls, sheet: Sheet, name: str, costs: Costs) -> "CurrentDecisions":
        column = sheet.find(name, "baseline column")
        return cls(column, read_actions(sheet, column, costs.actions))

    def result(self, evaluator: Evaluator, splits: Sequence[Split]) -> MethodResult:
        """What they cost on the splits' test rows."""
        if self.is_logged:
            assert isinstance(evaluator, LogEvaluator)
            return evaluator.todays_result()
        return evaluator.result(records_of(BASELINE, self.actions, splits))

    def exceeded_limits(self, costs: Costs, rows: np.ndarray) -> list[tuple[Any, int, int]]:
        """For each limit that the decisions on `rows` exceed: the action, its count and its capacity."""
        taken = np.bincount(self.actions[rows], minlength=len(costs.actions))
        return [
            (costs.actions[action], int(taken[action]), capacity)
            for action, capacity in costs.capacities(len(rows)).items()
            if taken[action] > 1.05 * capacity + 1
        ]

    def warnings(self, costs: Costs, rows: np.ndarray) -> list[str]:
        """Warnings if the decisions on `rows` exceed a limit, or take an action that a log cannot judge."""
        warnings = [
            f"Column {self.column!r} has {action} {count:,} times, where the limit "
            f"allows the methods {capacity:,}. So they are not compared on equal terms."
            for action, count, capacity in self.exceeded_limits(costs, rows)
        ]
        n_closed = int((costs.allowed(self.actions) != self.actions)[rows].sum())
        if n_closed and not self.is_logged:
            warnings.append(
                f"The log cannot judge the decision in {self.column!r} for {counted(n_closed, 'row')}, which "
                "are charged for their usual action in its place."
            )
        return warnings


@dataclass(frozen=True)
class Scores:
    """Columns that each score one class."""

    data: Dataset  # with those columns as its only predictors
    labels: list[int]  # each column's class
    forms: dict[str, NumberForm]

    @classmethod
    def read(cls, reader: ColumnReader, named: Mapping[str, str], data: Dataset) -> "Scores":
        """Read the score columns. `named` has each one's class, and `data` has the sheet's rows."""
        labels = positions(named.values(), data.classes)
        for name, label in zip(named.values(), labels, strict=True):
            if label < 0:
                raise unknown("class", name, data.classes, "scores")
        if len(set(labels)) < len(labels):
            raise InputError("scores: give a class only one column.")
        if len(labels) < len(data.classes) - 1:
            raise InputError(f"scores: give a column for all of {listing(data.classes)}, or all but one.")
        columns = [reader.sheet.find(name, "score column") for name in named]
        numbers = {name: reader.numbers(name, "It is a column of scores.") for name in columns}
        X = np.column_stack([column.values for column in numbers.values()])
        if np.isnan(X).any(axis=1).all():
            raise InputError(f"{reader.sheet.source}: no row has a score in {listing(columns)}.")
        forms = {name: column.form for name, column in numbers.items()}
        return cls(replace(data, X=X, columns=tuple(map(Column, numbers))), labels, forms)

    def warnings(self) -> list[str]:
        X = self.data.X
        names = listing(column.name for column in self.data.columns)
        warnings = []
        if n_missing := int(np.isnan(X).any(axis=1).sum()):
            rows = counted(n_missing, "row")
            warnings.append(f"No score in {names} for {rows}, for which the class shares stand in.")
        if np.nanmin(X) < 0 or np.nanmax(X) > 1:
            warnings.append(
                f"The scores in {names} run from {np.nanmin(X):.6g} to {np.nanmax(X):.6g}, so they are no "
                "probabilities. They are judged only after recalibration."
            )
        return warnings


def score_columns(given: Mapping[Any, Any] | Sequence[str] | str | None) -> dict[str, str]:
    """Each column's class, from ``{"risk": "bad"}`` or ``"risk:bad"``."""
    pairs = named_values(given, ":", f"scores: {_SCORES_EXAMPLE}")
    named = {str(column): str(name) for column, name in pairs}
    if len(named) < len(pairs):
        raise InputError("scores: a column can score only one class.")
    return named
