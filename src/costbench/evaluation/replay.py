"""Deciding under new costs from what a method once estimated, with no training."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from costbench.costs.arrays import Costs
from costbench.evaluation.held_out import HeldOut
from costbench.methods.contracts import CostFreeMethod

ESTIMATES = "estimates"  # the task in which all errors cost the same, so that a decision is a label


@dataclass(frozen=True)
class _Recorded:
    """A record in place of the model that made it, on the same test rows."""

    record: HeldOut

    def probabilities(self, X: Any) -> np.ndarray:
        assert self.record.probabilities is not None
        return self.record.probabilities

    def labels(self, X: Any) -> np.ndarray:
        return self.record.decisions[0]


def replay(estimates: HeldOut, method: CostFreeMethod, costs: Costs, y: np.ndarray) -> HeldOut:
    """What `cross_predict` would record under `costs`. These, and `y`, are for all of the problem's rows."""
    split = estimates.split
    decider = method.decider(_Recorded(estimates), y[split.train], costs.for_rows(split.train))
    decisions = decider.decide(None, costs.for_rows(split.test, split.tested_before))
    return replace(estimates, method=method.name, decisions=decisions)
