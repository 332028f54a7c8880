"""Costs as the core sees them: numbers for known rows, in a known order of actions and classes.

Decisions are made with `Costs`, before the class is known. They are evaluated with `ActionCosts`.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np


class CostFeature(Enum):
    """What costs can have beyond a square matrix. Not every method can honour each."""

    BY_ROW = "costs that differ by row"
    ACTIONS = "actions that are not the classes"
    EXTRA_ACTIONS = "actions that do not pair off with the classes"
    LIMITS = "a limit on an action"


def cost_features(
    actions: Sequence[Any], classes: Sequence[Any], *, by_row: bool, limited: bool
) -> list[CostFeature]:
    """The features that such costs have. Two actions for two classes count as one for each class."""
    renamed = set(actions) != set(classes)
    present = {
        CostFeature.LIMITS: limited,
        CostFeature.BY_ROW: by_row,
        CostFeature.EXTRA_ACTIONS: renamed and not len(actions) == len(classes) == 2,
        CostFeature.ACTIONS: renamed,
    }
    return [feature for feature, is_present in present.items() if is_present]


def regrets(values: np.ndarray) -> np.ndarray:
    """Each cost less that of the best action for its class. This shift changes no decision."""
    return values - values.min(axis=-2, keepdims=True)


class Choices(NamedTuple):
    """Which actions each row may get. One is closed to a row if nothing is known of what it costs there."""

    is_open: np.ndarray  # [row, action]
    usual: np.ndarray  # [row]: today's action, which is open, and takes the place of a closed one

    @property
    def has_choice(self) -> np.ndarray:
        """[row]: whether more than one action is open to it."""
        return self.is_open.sum(axis=1) > 1

    @property
    def lacks_overlap(self) -> np.ndarray:
        """[row]: whether any action is closed to it."""
        return self.is_open.sum(axis=1) < self.is_open.shape[1]

    def for_rows(self, rows: np.ndarray) -> "Choices":
        return Choices(self.is_open[rows], self.usual[rows])

    def narrowed(self, is_open: np.ndarray) -> "Choices":
        """The same, without the actions that another mask closes. The usual ones stay."""
        is_usual = self.usual[:, None] == np.arange(is_open.shape[1])
        return Choices((self.is_open & is_open) | is_usual, self.usual)

    def allows(self, decisions: np.ndarray) -> np.ndarray:
        """Whether each decision is open. The last axis of `decisions` is the row."""
        return self.is_open[np.arange(len(self.usual)), decisions]


@dataclass(frozen=True)
class Costs:
    """What each action costs on some rows, under one or more scenarios.

    A scenario is one complete set of costs, such as one of a study's random matrices. Costs that are
    the same for every row have a row axis of length 1.
    """

    values: np.ndarray  # [scenario, row or 1, action, class]
    actions: tuple[Any, ...]  # A tie goes to the first.
    classes: tuple[Any, ...]
    limits: Mapping[int, Fraction] = field(default_factory=dict)  # by action, the largest share of the rows
    rows_before: int = 0  # Rows that were decided earlier under the same limits.
    choices: Choices | None = None  # None if every row may get any action

    @classmethod
    def of_matrices(cls, matrices: Any, classes: Sequence[Any] | None = None) -> "Costs":
        """One scenario for each square matrix, with the classes as the actions."""
        values = np.asarray(matrices, float)
        names = tuple(range(values.shape[-1]) if classes is None else classes)
        return cls(values[:, None], names, names)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def by_row(self) -> bool:
        return self.values.shape[1] != 1

    @property
    def features(self) -> list[CostFeature]:
        return cost_features(self.actions, self.classes, by_row=self.by_row, limited=bool(self.limits))

    @property
    def needs_outcome(self) -> np.ndarray:
        """[action]: whether its cost depends on the outcome, in any row."""
        return np.ptp(self.values, axis=3).any(axis=(0, 1))

    @property
    def only(self) -> np.ndarray:
        """[row or 1, action, class], for costs of a single scenario."""
        (values,) = self.values
        return values

    def scenario(self, index: int) -> "Costs":
        return self.scenarios(index, 1)

    def scenarios(self, first: int, count: int) -> "Costs":
        return replace(self, values=self.values[first : first + count])

    def for_rows(self, rows: np.ndarray, rows_before: int = 0) -> "Costs":
        """The costs of a subset of the rows. Limits are shares, so they apply to it in proportion."""
        values = self.values[:, rows] if self.by_row else self.values
        choices = self.choices and self.choices.for_rows(rows)
        return replace(self, values=values, rows_before=rows_before, choices=choices)

    def allowed(self, decisions: np.ndarray) -> np.ndarray:
        """Decisions, with today's action in place of each that is closed. The last axis is the row."""
        if self.choices is None:
            return decisions
        return np.where(self.choices.allows(decisions), decisions, self.choices.usual)

    def with_closed_as_usual(self, table: np.ndarray) -> np.ndarray:
        """Costs by [row, action], in which a closed action costs what today's does in its place."""
        if self.choices is None:
            return table
        usual = np.take_along_axis(table, self.choices.usual[:, None], axis=1)
        return np.where(self.choices.is_open, table, usual)

    @property
    def limit_shares(self) -> np.ndarray:
        """[action]: the largest share of the rows that may get it, which is 1 without a limit."""
        return np.array([float(min(self.limits.get(action, 1), 1)) for action in range(len(self.actions))])

    def capacities(self, n_rows: int) -> dict[int, int]:
        """The most rows for each limited action. Rounding carries over, so folds add up to the limit."""
        return {
            action: math.floor(share * (self.rows_before + n_rows)) - math.floor(share * self.rows_before)
            for action, share in self.limits.items()
        }

    def averaged(self) -> "Costs":
        """One matrix for all rows: the mean of theirs."""
        return replace(self, values=self.values.mean(axis=1, keepdims=True))

    def class_means(self, y: np.ndarray) -> "Costs":
        """One matrix, in which each class's column is the mean over the rows of that class.

        Weighted by the class shares, it gives what each action would really have cost on these rows.
        """
        if not self.by_row:
            return self
        means = self.averaged().values  # This stands for a class that no row has.
        for label in np.unique(y):
            means[:, 0, :, label] = self.values[..., label][:, y == label].mean(axis=1)
        return replace(self, values=means)

    def realised(self, y: np.ndarray) -> "ActionCosts":
        """What each action would cost on each row, now that the rows' classes `y` are known."""
        if self.by_row:
            of_own_class = np.take_along_axis(self.values, y[None, :, None, None], axis=3)
            return ActionCosts(of_own_class[..., 0], np.arange(len(y)))
        by_class = self.values[:, 0].transpose(0, 2, 1)
        return ActionCosts(np.ascontiguousarray(by_class), y)

    def natural_actions(self, y: np.ndarray) -> np.ndarray:
        """[scenario, class]: the action to take on predicting a class: its namesake, or else its cheapest."""
        actions = self.class_means(y).values[:, 0].argmin(axis=1)
        for label, name in enumerate(self.classes):
            if name in self.actions:
                actions[:, label] = self.actions.index(name)
        return actions


@dataclass(frozen=True)
class ActionCosts:
    """A table of what each action would have cost on each row, under one or more scenarios.

    It has no classes, so it need not come from labels. Rows with the same costs may share a line of it, as
    the rows of a class do under one matrix. That keeps a study's many matrices small.
    """

    values: np.ndarray  # [scenario, line, action]
    lines: np.ndarray  # [row]: its line in `values`

    @classmethod
    def of_table(cls, table: np.ndarray) -> "ActionCosts":
        """One scenario, from costs by [row, action]."""
        return cls(np.asarray(table, float)[None], np.arange(len(table)))

    @property
    def table(self) -> np.ndarray:
        """[row, action], for costs of a single scenario."""
        (values,) = self.values
        return values[self.lines]

    @property
    def regrets(self) -> np.ndarray:
        """`table`, less the cost of each row's cheapest action."""
        table = self.table
        return table - table.min(axis=1, keepdims=True)

    def for_rows(self, rows: np.ndarray) -> "ActionCosts":
        return ActionCosts(self.values, self.lines[rows])

    def paid(self, decisions: np.ndarray) -> np.ndarray:
        """[scenario, row]: what decisions of that shape cost."""
        n_scenarios, n_lines, n_actions = self.values.shape
        scenario_starts = np.arange(n_scenarios)[:, None] * (n_lines * n_actions)
        line_starts = self.lines.astype(np.intp) * n_actions
        # One flat index is several times faster than an index for each axis.
        return self.values.take(scenario_starts + (line_starts + decisions))

    def best_actions(self) -> np.ndarray:
        """[scenario, row]: each row's cheapest action, whatever the limits."""
        return self.values.argmin(axis=2)[:, self.lines]
