"""Doubly robust scores: an estimate of what each action would have cost on each row of a log.

A score is a model's expected cost, plus the model's error on the action that the row got, divided by the
chance of that action. The mean of a policy's scores is its cost, if either the chances or the model are right
(Dudik, Langford and Li, 2011). A score is linear in the costs. So it is the outcomes' probabilities that are
corrected here, and those then serve any costs.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from costbench.costs.arrays import Costs
from costbench.costs.policy import expected_costs
from costbench.evaluation.held_out import HeldOut
from costbench.evaluation.logs.overlap import Log
from costbench.learners.models import one_hot
from costbench.methods.contracts import Method
from costbench.methods.for_logs import HELPER, per_action

OUTCOME_MODEL = "(outcome model)"  # a name that no method of a user has


def outcome_method(n_actions: int) -> Method:
    """The method whose held-out probabilities the scores start from. One serves all that are compared."""
    return replace(per_action(HELPER, n_actions), name=OUTCOME_MODEL)


@dataclass(frozen=True)
class DoublyRobust:
    """The scores of a log. A row on which today's cost is unknown costs 0, whatever is decided."""

    log: Log
    predicted: np.ndarray  # [row, action, class], by models that did not learn from the row

    @classmethod
    def from_records(cls, log: Log, records: Iterable[HeldOut]) -> "DoublyRobust":
        """From the records of `outcome_method`. A row that none of them tested must not be charged."""
        data = log.problem.data
        predicted = np.zeros((len(data.y), len(log.needs_outcome), len(data.classes)))
        for record in records:
            predicted[record.split.test] = record.probabilities
        return cls(log, predicted)

    @cached_property
    def outcomes(self) -> np.ndarray:
        """[row, action, class]: scores whose mean over any kind of row is the chance of each outcome."""
        return self.predicted + self.log.weights[..., None] * self._errors

    def table(self, costs: Costs) -> np.ndarray:
        """[row, action]: the scores. A closed action is charged as today's, so nothing is claimed for it."""
        scores = np.where(costs.needs_outcome, expected_costs(self.outcomes, costs), costs.only[..., 0])
        return costs.with_closed_as_usual(scores) * self.log.has_known_cost[:, None]

    def todays_costs(self, costs: Costs) -> np.ndarray:
        """[row]: scores of the way that the log's actions were given. Most are simply what the row paid."""
        log = self.log
        rows, actions = np.arange(len(self.predicted)), log.problem.logged_actions
        errors = (log.propensities.chances * log.weights * expected_costs(self._errors, costs)).sum(axis=1)
        paid = (expected_costs(self.predicted, costs)[rows, actions] + errors) * log.has_known_cost
        # Without rounding errors, so that a method that changes nothing saves exactly nothing.
        is_sure = log.propensities.chances[rows, actions] == 1
        return np.where(is_sure, self.table(costs)[rows, actions], paid)

    def reach(self, costs: Costs) -> tuple[np.ndarray, np.ndarray]:
        """[row, action]: what a score would be, had the row shown the best outcome, and the worst."""
        expected = expected_costs(self.predicted, costs)
        weights, is_known = self.log.weights_if_seen, self.log.has_known_cost[:, None]
        low = expected + weights * (costs.only.min(axis=2) - expected)
        high = expected + weights * (costs.only.max(axis=2) - expected)
        return costs.with_closed_as_usual(low) * is_known, costs.with_closed_as_usual(high) * is_known

    @property
    def _errors(self) -> np.ndarray:
        """[row, action, class]: the outcome that came, less the probabilities."""
        data = self.log.problem.data
        return one_hot(data.y, len(data.classes))[:, None] - self.predicted
