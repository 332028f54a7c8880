"""Learning from a sample whose rows stand for different numbers of cases.

A row's weight is split in two. The part that its whole class shares is applied afterwards, to the
probabilities or to the costs, which is exact and lets every rare row take part in training. Only the rest
goes to the learners.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from costbench.common.parts import part
from costbench.costs.arrays import Costs
from costbench.learners.models import Model


class SplitWeights(NamedTuple):
    """Row weights, factored into a part by class and a part by row. A part that is all ones is None."""

    by_class: np.ndarray | None = None  # [class]: the mean weight of its rows
    by_row: np.ndarray | None = None  # [row]: the rest, with a mean of 1 in each class

    @classmethod
    def of(cls, weights: np.ndarray | None, y: np.ndarray, n_classes: int) -> "SplitWeights":
        if weights is None:
            return cls()
        counts = np.bincount(y, minlength=n_classes)
        totals = np.bincount(y, weights / weights.mean(), n_classes)
        by_class = np.divide(totals, counts, out=np.ones(n_classes), where=counts > 0)
        by_row = weights / weights.mean() / by_class[y]
        return cls(_unless_equal(by_class), _unless_equal(by_row))

    def applied_to(self, costs: Costs) -> Costs:
        """Costs under which the unweighted rows pay what the weighted ones would."""
        values = costs.values
        if self.by_class is not None:
            values = values * self.by_class
        if self.by_row is not None:
            values = values * self.by_row[:, None, None]
        return replace(costs, values=values)


def typical_costs(costs: Costs, y: np.ndarray, weights: np.ndarray) -> Costs:
    """One matrix, in which each class's column is the weighted mean over the rows of that class."""
    within_classes = SplitWeights(by_row=SplitWeights.of(weights, y, len(costs.classes)).by_row)
    return within_classes.applied_to(costs).class_means(y)


def _unless_equal(weights: np.ndarray) -> np.ndarray | None:
    return None if np.allclose(weights, 1, rtol=0, atol=1e-9) else weights


@part("shifted", "model", "factors")
@dataclass(frozen=True)
class Shifted:
    """A model corrected for prior shift: each class is `factors` times as common as it was in training."""

    model: Model
    factors: np.ndarray

    def probabilities(self, X: Any) -> np.ndarray:
        scaled = self.model.probabilities(X) * self.factors
        return scaled / scaled.sum(axis=-1, keepdims=True)
