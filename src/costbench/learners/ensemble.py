"""BagCost and MetaCost. The estimators, the study and the synthetic domains all use this one version."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from costbench.common.seeds import derive_seed
from costbench.costs.arrays import Costs
from costbench.costs.policy import decide
from costbench.learners.bagging import Bag, fit_members
from costbench.learners.calibration import Calibrated, calibrate
from costbench.learners.models import BatchLearner, Constant, Learner, Model

_CACHED_LABELS = 2_000_000  # Bounds the cache's memory, however many scenarios there are.
_DECIDED_CELLS = 100_000  # Scenarios are decided as many at a time as stay in the processor's cache.


@dataclass(frozen=True)
class Voting:
    """Which members of an ensemble vote on a row, and how."""

    hard: bool = False  # each member for its one label, in place of its probabilities
    out_of_bag: bool = False  # on a training row, only the members that did not see it
    size: int | None = None  # only the first so many members


@dataclass
class Ensemble:
    """A bagged base learner, from whose members BagCost's and MetaCost's models are made."""

    learner: Learner
    X: Any  # the training rows, as the learner's models take them
    y: np.ndarray
    n_members: int
    seed: int
    threads: int = 1
    weights: np.ndarray | None = None  # Bags draw rows in proportion, and MetaCost's final model gets them.
    _votes: dict[Voting, np.ndarray] = field(default_factory=dict)
    _relabellers: dict[tuple[Voting, tuple[Any, ...]], "Relabeller"] = field(default_factory=dict)

    @cached_property
    def members(self) -> list[Model]:
        return fit_members(self.learner, self.y, self.n_members, self.seed, self.threads, self.weights)

    def bag(self, voting: Voting) -> Bag:
        """BagCost's model: its votes for a new row go to the policy."""
        return Bag(self.members[: voting.size], voting.hard)

    def training_votes(self, voting: Voting) -> np.ndarray:
        """[training row, class]: the members' votes on the rows that they were bagged from."""
        voting = self._simplest(voting)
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
        key = self._simplest(voting), costs.actions
        if key not in self._relabellers:
            learner = self.learner.with_labels(costs.actions)
            self._relabellers[key] = Relabeller(learner, self.training_votes(voting), self.seed, self.weights)
        return self._relabellers[key].fit(costs)

    def _simplest(self, voting: Voting) -> Voting:
        """The same voting without a size that all members fit in, so that its work is done only once."""
        return replace(voting, size=None) if voting.size and voting.size >= self.n_members else voting


class Relabeller:
    """Gives each training row the action that its votes make cheapest, and fits a model of the actions.

    It fits once for each distinct relabelling, and not at all when one action is left.
    """

    def __init__(
        self, learner: Learner, votes: np.ndarray, seed: int, weights: np.ndarray | None = None
    ) -> None:
        """`learner` has the actions as its labels, and `votes` is [training row, class]."""
        self._learner = learner
        self._votes = votes
        self._seed = derive_seed(seed, "relabelled")
        self._weights = weights
        self._models: OrderedDict[bytes, Model] = OrderedDict()  # by relabelling, least recently used first
        self._most_models = min(1 + _CACHED_LABELS // len(votes), 500)

    def fit(self, costs: Costs) -> Iterator[Model]:
        """A model for each scenario of the training rows' costs."""
        at_a_time = 1
        if isinstance(self._learner, BatchLearner):
            cells = len(self._votes) * len(costs.actions)
            at_a_time = min(self._learner.batch_size, 1 + _DECIDED_CELLS // cells)
        for first in range(0, len(costs), at_a_time):
            yield from self._models_for(decide(self._votes, costs.scenarios(first, at_a_time)))

    def _models_for(self, relabellings: np.ndarray) -> list[Model]:
        """A model for each line of [scenario, row], from the cache where possible."""
        keys = [labels.tobytes() for labels in relabellings]
        to_fit = {}
        for key, labels in zip(keys, relabellings, strict=True):
            if key in self._models:
                self._models.move_to_end(key)
            elif (labels == labels[0]).all():
                self._models[key] = Constant(np.eye(self._learner.n_classes)[labels[0]])
            else:
                to_fit[key] = labels
        if to_fit:
            self._models.update(zip(to_fit, self._fit_each(np.array(list(to_fit.values()))), strict=True))
        models = [self._models[key] for key in keys]
        while len(self._models) > self._most_models:
            self._models.popitem(last=False)
        return models

    def _fit_each(self, relabellings: np.ndarray) -> Sequence[Model]:
        learner, weights = self._learner, self._weights
        if isinstance(learner, BatchLearner):
            return learner.fit_batch(relabellings, None if weights is None else weights[None])
        return [learner.fit(labels, weights, self._seed) for labels in relabellings]
