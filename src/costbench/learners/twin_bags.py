"""Bagged C4.5 trees that are kept both pruned and unpruned, for the price of growing them once."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from costbench.learners.bagging import map_bootstrap_batches
from costbench.learners.ensemble import Ensemble
from costbench.learners.models import Model

if TYPE_CHECKING:
    from costbench.trees.c45.fit import TreeLearner
    from costbench.trees.c45.model import Tree


@dataclass
class TwinEnsemble(Ensemble):
    """An ensemble whose learner is a `TreeLearner`."""

    @cached_property
    def members(self) -> list[Model]:
        return [pruned for pruned, _ in self._twins]

    @property
    def laplace_members(self) -> list[Model]:
        """The members without pruning, and with smoothed leaves."""
        return [replace(unpruned, laplace=True) for _, unpruned in self._twins]

    @cached_property
    def _twins(self) -> list[tuple["Tree", "Tree"]]:
        learner = cast("TreeLearner", self.learner)

        def fit(counts: np.ndarray) -> list[tuple["Tree", "Tree"]]:
            return learner.fit_with_unpruned(self.y[None], counts)

        return map_bootstrap_batches(
            fit, learner.batch_size, len(self.y), self.n_members, self.seed, self.threads, self.weights
        )
