"""BagCost and MetaCost, composed here alone: for the estimators, the study and its synthetic domains."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from costbench.costs.arrays import Costs
from costbench.learning.bagging import Bag, fit_members
from costbench.learning.calibration import Calibrated, calibrate
from costbench.learning.metacost import Relabeller
from costbench.learning.models import Learner, Model


@dataclass(frozen=True)
class Voting:
    """Who votes on a row, and how."""

    hard: bool = False  # each member for its one label, in place of its probabilities
    out_of_bag: bool = False  # on a training row, only the members that did not see it
    size: int | None = None  # only the first so many members


@dataclass
class Ensemble:
    """A base learner, bagged once on its training rows, and all that is made from those members."""

    learner: Learner
    X: Any  # the training rows, as the learner's models take them
    y: np.ndarray
    n_members: int
    seed: int
    threads: int = 1
    weights: np.ndarray | None = None  # Bags draw rows in proportion, and MetaCost's final model gets them.
    _votes: dict[Voting, np.ndarray] = field(default_factory=dict)
    _relabellers: dict[tuple[Voting, tuple[Any, ...]], Relabeller] = field(default_factory=dict)

    @cached_property
    def members(self) -> list[Model]:
        return fit_members(self.learner, self.y, self.n_members, self.seed, self.threads, self.weights)

    def bag(self, voting: Voting) -> Bag:
        """BagCost's model: its votes for a new row go to the policy."""
        return Bag(self.members[: voting.size], voting.hard)

    def training_votes(self, voting: Voting) -> np.ndarray:
        """[training row, class]"""
        if voting not in self._votes:
            bag = self.bag(voting)
            if voting.out_of_bag:
                self._votes[voting] = bag.out_of_bag(self.X, self.seed, self.weights)
            else:
                self._votes[voting] = bag.probabilities(self.X)
        return self._votes[voting]

    def calibrated(self) -> Calibrated:
        """The soft votes, calibrated on out-of-bag rows."""
        held_out = self.training_votes(Voting(out_of_bag=True))
        return calibrate([self.bag(Voting())], [held_out], self.y, self.weights)

    def metacost(self, costs: Costs, voting: Voting) -> Model:
        """MetaCost's model for one scenario of the training rows' costs. Its labels are the actions."""
        (model,) = self.metacosts(costs, voting)
        return model

    def metacosts(self, costs: Costs, voting: Voting) -> Iterator[Model]:
        """The same for each of many scenarios."""
        key = voting, costs.actions
        if key not in self._relabellers:
            learner = self.learner.with_labels(costs.actions)
            self._relabellers[key] = Relabeller(learner, self.training_votes(voting), self.seed, self.weights)
        return self._relabellers[key].fit(costs)
