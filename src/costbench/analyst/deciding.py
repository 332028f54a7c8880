"""A saved model's decisions on new rows, a range of rows at a time, and its warnings on all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from costbench.costs.arrays import Costs
from costbench.costs.limits import read_limits
from costbench.data.dataset import Column
from costbench.data.new_rows import NewRows
from costbench.errors import InputError, counted
from costbench.methods.deciders import ByLabel

if TYPE_CHECKING:
    from costbench.analyst.model import CostModel


class Part(NamedTuple):
    """A model's answer for a range of rows."""

    costs: Costs
    decisions: np.ndarray  # positions among the actions
    probabilities: np.ndarray | None


class Deciding:
    """One pass over the rows, which yields `Part`s. There is a single one with `at_once`, or under a limit.

    `limits` add to the model's own, or replace them.
    """

    def __init__(self, model: "CostModel", rows: NewRows, limits: Any, at_once: bool = False) -> None:
        self._model = model
        self._rows = rows
        self._limits = read_limits(model.limits, model.costs.actions) | read_limits(
            limits, model.costs.actions
        )
        if self._limits and isinstance(model.decider, ByLabel):
            raise InputError(f"{model.method} cannot honour a limit on an action: it does not rank the rows.")
        # Under a limit, each row competes with all the others.
        self._groups = [rows.ranges()] if at_once or self._limits else [[own] for own in rows.ranges()]
        self._is_by_row = len(self._groups) > 1 and self._costs_differ()
        self.actions = tuple(model.costs.sorted_actions)
        self._counts = np.zeros(len(self.actions), np.int64)
        self._limit_warnings: list[str] = []

    def __iter__(self) -> Iterator[Part]:
        for ranges in self._groups:
            part = self._decide(ranges)
            self._counts += np.bincount(part.decisions, minlength=len(self.actions))
            self._limit_warnings += _limit_warnings(part.costs, len(part.decisions))
            yield part

    def warnings(self) -> list[str]:
        """Once all the parts have been taken."""
        warnings = input_warnings(self._model, self._rows, self._model.costs.columns) + self._limit_warnings
        profile = self._model.profile
        # Under a limit or other costs, the shares of the actions are meant to change.
        if profile and profile.action_shares.size and not self._limits:
            warnings += profile.decision_warnings(self._counts, self.actions)
        return warnings

    def _decide(self, ranges: list[range]) -> Part:
        n_rows = sum(map(len, ranges))
        costs = self._costs(ranges)
        if self._is_by_row and not costs.by_row:
            # One matrix for all rows is multiplied in another way, which may round otherwise.
            costs = replace(costs, values=costs.values.repeat(n_rows, axis=1))
        decider = self._model.decider
        if isinstance(decider, ByLabel):
            by_range = [decider.decide(self._rows.predictors(rows), costs)[0] for rows in ranges]
            return Part(costs, np.concatenate(by_range), None)
        probabilities = probabilities_of(self._model, self._rows, ranges)
        (decisions,) = decider.decide_from(probabilities, costs)
        return Part(costs, decisions, probabilities if self._model.has_probabilities else None)

    def _costs(self, ranges: list[range]) -> Costs:
        rows = range(ranges[0].start, ranges[-1].stop)
        side = self._rows.side_columns(self._model.costs.columns, rows)
        return self._model.costs.for_rows(side, len(rows), self._limits)

    def _costs_differ(self) -> bool:
        """Whether any two rows have different costs."""
        first = self._costs(self._groups[0])
        others = map(self._costs, self._groups[1:])
        return first.by_row or any(not np.array_equal(other.values, first.values) for other in others)


def probabilities_of(model: "CostModel", rows: NewRows, ranges: Sequence[range]) -> np.ndarray:
    """[row, class]. The model sees one range at a time, which bounds the arrays that it makes."""
    return np.concatenate([model.decider.model.probabilities(rows.predictors(own)) for own in ranges])


def input_warnings(model: "CostModel", rows: NewRows, side_names: Sequence[str]) -> list[str]:
    """On how the rows are written, and on predictors and side columns that are unlike training's."""
    if model.profile is None:
        gaps = [(name, counted(n, "missing cell")) for name, n in rows.n_missing.items() if n]
        return rows.warnings + [f"Column {name!r}: {cells}." for name, cells in gaps]
    values = {column: rows.values(column) for column in [*map(Column, side_names), *model.columns]}
    return [*rows.warnings, *model.profile.input_warnings(values, rows.n_missing)]


def _limit_warnings(costs: Costs, n_rows: int) -> Iterator[str]:
    for action, capacity in costs.capacities(n_rows).items():
        if n_rows and costs.limits[action] and not capacity:
            yield f"Of only {counted(n_rows, 'row')}, the limit lets none get {costs.actions[action]}."
