"""Which actions a model that learnt from a log may give to a new row: those that the log could judge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from costbench.common.parts import part
from costbench.costs.arrays import Choices
from costbench.learners.derived.features import NO_FEATURES
from costbench.learners.models import Constant, Model, one_hot
from costbench.learners.training import Training, TrainingSettings
from costbench.problems.problem import Column, Dataset, Problem

if TYPE_CHECKING:
    from costbench.evaluation.logs.overlap import Log

SURE = 0.9  # Near the edge of what was tried, a row keeps today's action.


@part("as_given", "n_actions")
@dataclass(frozen=True)
class AsGiven:
    """The model that changes nothing. Its one column is today's decision, and that is its answer."""

    n_actions: int

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return one_hot(X[:, 0], self.n_actions)


@part("overlap", "model", "is_open", "usual")
@dataclass(frozen=True)
class Overlap:
    """The kinds of row in a log, each with its open actions, and a model that tells a new row's kind.

    Where the log followed a fixed rule, it is an *overlay*: a row's kind is the decision that it gets today.
    """

    model: Model  # of the numbers and levels among the columns, or for an overlay of the last column
    is_open: np.ndarray  # [kind, action]: 1 or 0
    usual: np.ndarray  # [kind]: today's action

    @property
    def is_overlay(self) -> bool:
        return isinstance(self.model, AsGiven)

    def choices(self, X: np.ndarray, columns: Sequence[Column]) -> Choices:
        """The choices of some rows, which have these columns."""
        kinds = self.model.probabilities(X[:, -1:] if self.is_overlay else NO_FEATURES(X, columns))
        likeliest = Choices(self.is_open > 0, self.usual).for_rows(kinds.argmax(axis=1))
        return likeliest.narrowed(kinds @ self.is_open >= SURE)


def fit_overlap(log: "Log", data: Dataset, settings: TrainingSettings, seed: int) -> Overlap | None:
    """The overlap of a log whose predictors are `data`, or None if any row may get any action."""
    from costbench.methods.for_logs import HELPER

    if log.propensities.is_fixed_rule:
        return _overlay(log)
    if log.choices is None:
        return None
    kinds, labels = np.unique(np.column_stack(log.choices), axis=0, return_inverse=True)
    columns = NO_FEATURES.describe(data.columns, ())
    rows = replace(data, X=NO_FEATURES(data.X, data.columns), y=labels.ravel(), columns=columns)
    rows = replace(rows, classes=tuple(map(str, range(len(kinds)))))
    model: Model = Constant(rows.frequencies)
    if columns:
        model = HELPER.estimate(Training(Problem(rows, log.problem.groups), seed, settings))
    return Overlap(model, kinds[:, :-1].copy(), kinds[:, -1].copy())


def _overlay(log: "Log") -> Overlap:
    n_actions = len(log.needs_outcome)
    todays = log.propensities.is_possible.argmax(axis=1)
    is_open = np.eye(n_actions, dtype=np.int64)  # A decision that the log never had is kept.
    for action in np.unique(todays):
        is_open[action] = 1 if log.choices is None else log.choices.is_open[todays == action].all(axis=0)
    return Overlap(AsGiven(n_actions), is_open, np.arange(n_actions))
