"""Testing a log's propensities against its rows.

Weight each row by one over its chance of the action that it got. If the chances are right, the rows of any
action then add up to all the rows that could have got it, and so do those of any kind. A kind of row that
breaks this either bore on the action, or is told apart by a column that was measured after it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from costbench.evaluation.logs.propensities import Propensities
from costbench.learners.models import one_hot
from costbench.problems.problem import Problem

CHANCE = 5e-4  # that one test refuses a log whose propensities are right
_CUTS = np.array([0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95])
_MOST_LEVELS = 30
_CLEAR = 6  # standard errors. With few groups, a sum of squares has a long tail.
_UNLIKELY = 0.4637  # No round chance lies near it, so rounding cannot part rows that had the same chances.
_ROUNDING = 0.025  # of the rows that are expected. A chance of one in six may be written as 0.17.


class Imbalance(NamedTuple):
    """Some rows that got an action more or less often than their chances allow."""

    action: int
    rows: np.ndarray  # a mask of those that had a choice
    condition: str  # such as "at most 3"
    standard_errors: float


class Balance:
    """The tests of one log. They look only at the rows that could have got another action."""

    def __init__(self, problem: Problem, propensities: Propensities) -> None:
        self._groups = problem.groups
        is_tested = propensities.is_possible & (propensities.chances > 0) & ~propensities.is_fixed[:, None]
        inverse = np.divide(1, propensities.chances, out=np.zeros(is_tested.shape), where=is_tested)
        got = one_hot(problem.logged_actions, is_tested.shape[1])
        weights = problem.row_weights[:, None] * is_tested
        self._chances = propensities.chances
        self._is_tested = is_tested
        self._residuals = (got * inverse - 1) * weights  # [row, action], with a mean of 0
        self._weights = weights
        # Among three actions, where one was possible is partly a model's guess. A shortfall may be its fault.
        is_left_out = ~is_tested & is_tested.any(axis=1, keepdims=True)
        self._may_fall_short = is_left_out.any(axis=0) & is_tested.any(axis=0)
        self._variances = (inverse - 1) * weights**2

    def overall(self) -> Imbalance | None:
        """The action that the rows got too often or too seldom, whatever their columns, if there is one."""
        slices = {"all": np.ones(len(self._residuals), bool)}
        taken = np.flatnonzero(self._is_tested.any(axis=0))
        if len(taken) == 2:  # Only then does a row's own chance give that of the other action too.
            slices |= {str(action): self._chances[:, action] < _UNLIKELY for action in taken}
        return self._worst(slices, len(slices))

    def within(self, values: np.ndarray, levels: Sequence[Any] | None, n_columns: int) -> Imbalance | None:
        """The worst imbalance in a level or a range of one column, among so many that are tested."""
        known = values[~np.isnan(values)]
        slices = {"blank": np.isnan(values)}
        if levels is not None:
            commonest = np.argsort(-np.bincount(known.astype(int)), kind="stable")[:_MOST_LEVELS]
            slices |= {repr(levels[code]): values == code for code in commonest}
        elif len(known):
            cuts = np.unique([known.min(), *np.quantile(known, _CUTS, method="lower")])
            slices |= {f"at most {cut:g}": values <= cut for cut in cuts}
            slices |= {f"above {cut:g}": values > cut for cut in cuts}
        return self._worst(slices, n_columns * len(slices))

    def is_told_by(self, chances: np.ndarray) -> bool:
        """Whether a model's held-out chances, [row, action], go with the actions beyond the propensities."""
        scores = (self._residuals * (chances - chances.mean(axis=0))).sum(axis=1)
        # Each row trains the models that judge the others, which can double the variance.
        variance = 2 * (self._by_unit(scores) ** 2).sum()
        return bool(scores.sum() > -ndtri(CHANCE) * np.sqrt(variance))

    def correlation_within_groups(self) -> float:
        """How far one group's rows get the same action, beyond their propensities. 0 if it may be chance."""
        largest = 0.0
        for residuals in self._residuals.T:
            sums, squares = self._by_unit(residuals), self._by_unit(residuals**2)
            products = (sums**2 - squares).sum()  # over the pairs of rows within a group
            variance = 2 * (squares**2 - self._by_unit(residuals**4)).sum()
            if products > _CLEAR * np.sqrt(max(variance, 0)):
                sizes = self._by_unit((residuals != 0).astype(float))
                largest = max(largest, products / (squares * (sizes - 1)).sum())
        return largest

    def _worst(self, slices: dict[str, np.ndarray], n_tests: int) -> Imbalance | None:
        n_actions = self._residuals.shape[1]
        worst, most = None, -ndtri(CHANCE / (2 * n_tests * n_actions))
        for condition, is_inside in slices.items():
            residuals = self._residuals * is_inside[:, None]
            seen = [(self._by_unit(own) ** 2).sum() for own in residuals.T]
            # Either variance alone is too small when a rare action comes a few times, or not at all.
            variances = np.maximum(seen, is_inside @ self._variances)
            totals = residuals.sum(axis=0)
            excess = np.where(self._may_fall_short, np.maximum(totals, 0), np.abs(totals))
            errors = excess / np.sqrt(np.maximum(variances, 1e-300))
            errors[excess <= _ROUNDING * (is_inside @ self._weights)] = 0
            if errors.max() > most:
                action, most = int(errors.argmax()), float(errors.max())
                worst = Imbalance(action, is_inside & self._is_tested[:, action], condition, most)
        return worst

    def _by_unit(self, values: np.ndarray) -> np.ndarray:
        """A group's rows may have got their action together, so they are summed."""
        return values if self._groups is None else np.bincount(self._groups, values)
