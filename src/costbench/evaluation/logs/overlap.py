"""Overlap: which actions a log can judge on which rows.

An action's cost is known for a row if rows like it had a chance of that action, or if the cost is the same
whatever the outcome. An action that *hides* the outcome, as a decline does, is charged with the outcome that
the row has under the other actions. So its cost is known wherever one of those was possible.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from costbench.costs.arrays import Choices
from costbench.evaluation.logs.propensities import Propensities
from costbench.problems.problem import Problem

FEWEST_OUTCOMES = 0.1  # of an action's rows. With fewer it hides the outcome, and those are exceptions.


def outcome_rates(actions: np.ndarray, has_outcome: np.ndarray, n_actions: int) -> np.ndarray:
    """[action]: the share of its rows that have an outcome. It is NaN for one that no row got."""
    counts = np.bincount(actions, minlength=n_actions)
    with_outcome = np.bincount(actions, has_outcome, n_actions)
    return np.divide(with_outcome, counts, out=np.full(n_actions, np.nan), where=counts > 0)


def hides_outcome(actions: np.ndarray, has_outcome: np.ndarray, n_actions: int) -> np.ndarray:
    """[action]: whether rows got it, and hardly any of them has an outcome."""
    return outcome_rates(actions, has_outcome, n_actions) < FEWEST_OUTCOMES


@dataclass(frozen=True)
class Log:
    """A problem with actions, and what its rows can tell of each action's cost."""

    problem: Problem
    propensities: Propensities
    needs_outcome: np.ndarray  # [action]: whether its cost depends on the outcome

    @cached_property
    def rates(self) -> np.ndarray:
        """[action]: the share of its rows that have an outcome."""
        return outcome_rates(self.problem.logged_actions, self.problem.has_outcome, len(self.needs_outcome))

    @property
    def shows(self) -> np.ndarray:
        """[action]: whether its rows show the outcome."""
        return self.rates >= FEWEST_OUTCOMES

    @property
    def hides(self) -> np.ndarray:
        """[action]: whether its rows hide the outcome. One that no row got does neither."""
        return self.rates < FEWEST_OUTCOMES

    @cached_property
    def has_known_cost(self) -> np.ndarray:
        """[row]: whether what today's way of deciding costs on it can be known."""
        return ~(self.propensities.is_possible & ~self._is_knowable).any(axis=1)

    @property
    def n_without_cost(self) -> int:
        return int((~self.has_known_cost).sum())

    @cached_property
    def choices(self) -> Choices | None:
        """The actions that can be judged on each row, or None if all can."""
        is_possible = self.propensities.is_possible
        # Where several were possible, the usual one must not be the row's own, which goes with its outcome.
        counts = np.bincount(self.problem.logged_actions, minlength=is_possible.shape[1])
        usual = (is_possible * (counts + 1)).argmax(axis=1)
        # No change can be judged against a cost that is unknown.
        is_open = self._is_knowable & self.has_known_cost[:, None]
        is_always_declined = self.propensities.is_fixed & self.hides[usual]
        is_open[is_always_declined] = False
        is_open[np.arange(len(usual)), usual] = True
        return None if is_open.all() else Choices(is_open, usual)

    @cached_property
    def weights(self) -> np.ndarray:
        """[row, action]: for how many rows this one's outcome stands, in the action's cost. Most are 0."""
        actions = self.problem.logged_actions
        rows = np.arange(len(actions))
        is_used = self.problem.has_outcome & self.may_show[rows, actions]
        own = np.where(is_used, self.weights_if_seen[rows, actions], 0)
        weights = np.zeros(self.may_show.shape)
        weights[rows, actions] = own
        weights[:, self.hides] = (own / np.maximum(self.may_show.sum(axis=1), 1))[:, None]
        return weights

    @cached_property
    def weights_if_seen(self) -> np.ndarray:
        """[row, action]: the weight that the row would have, had it got the action and shown its outcome.

        An outcome that is blank by chance is made up for by the action's other rows.
        """
        chances = self.propensities.chances * self.rates
        weights = np.divide(1, chances, out=np.zeros(chances.shape), where=self.may_show)
        weights[:, self.hides] = weights.max(axis=1, keepdims=True)
        return weights

    @cached_property
    def may_show(self) -> np.ndarray:
        """[row, action]: whether the row could have got the action, and shown its outcome."""
        return self.propensities.is_possible & (self.propensities.chances > 0) & self.shows

    @cached_property
    def _is_knowable(self) -> np.ndarray:
        through_another = self.hides & self.may_show.any(axis=1, keepdims=True)
        return self.may_show | through_another | ~self.needs_outcome
