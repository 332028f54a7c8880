"""Deciders: fitted methods. Each is a model, and the way that its output becomes actions."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from costbench.costs import policy
from costbench.costs.arrays import Costs
from costbench.learning.models import Model, labels_from
from costbench.parts import part


@part("by_expected_cost", "model", "averaged")
@dataclass(frozen=True)
class ByExpectedCost:
    """The model's probabilities go to the policy."""

    model: Model
    averaged: np.ndarray | None = None  # cost values to decide by, in place of the rows' own

    def decide(self, X: Any, costs: Costs) -> np.ndarray:
        """[scenario, row]"""
        return self.decide_from(self.model.probabilities(X), costs)

    def decide_from(self, probabilities: np.ndarray, costs: Costs) -> np.ndarray:
        return policy.decide(probabilities, self.as_seen(costs))

    def as_seen(self, costs: Costs) -> Costs:
        """The costs that it decides by."""
        return costs if self.averaged is None else replace(costs, values=self.averaged)


@part("by_label", "model", "actions")
@dataclass(frozen=True)
class ByLabel:
    """The model's own label settles the action. The costs had their say in training, or have none."""

    model: Model
    actions: np.ndarray  # [scenario, label]

    @classmethod
    def of_actions(cls, model: Model, costs: Costs) -> "ByLabel":
        """For a model whose labels are the actions."""
        return cls(model, np.arange(len(costs.actions))[None])

    def decide(self, X: Any, costs: Costs) -> np.ndarray:
        """[scenario, row]"""
        return self.actions[:, labels_from(self.model, X)]


Decider = ByExpectedCost | ByLabel
