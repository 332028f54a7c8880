"""One training set, and the work on it that methods and matrices share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from costbench.data.dataset import Dataset, level_counts
from costbench.learning.bagging import Bag, fit_members
from costbench.learning.encoding import Encoder
from costbench.learning.metacost import Relabeller
from costbench.learning.models import Learner, Model
from costbench.tree.fit import TreeLearner, TreeSettings


@dataclass(frozen=True)
class Foreign:
    """A scikit-learn classifier, and whether it gets a DataFrame or encoded numbers."""

    estimator: Any
    takes_frame: bool = False


class Training:
    def __init__(
        self,
        data: Dataset,
        seed: int,
        n_bags: int = 50,
        base: TreeSettings | Foreign | None = None,
        groups: np.ndarray | None = None,
    ) -> None:
        self.data, self.seed, self.n_bags, self.groups = data, seed, n_bags, groups
        self._base = base or TreeSettings()
        self._relabellers: dict[tuple[bool, bool, int], Relabeller] = {}

    @cached_property
    def learner(self) -> Learner:
        """The base learner."""
        if isinstance(self._base, Foreign):
            return self.wrap(self._base)
        return replace(self.trees, settings=self._base)

    @cached_property
    def laplace_learner(self) -> Learner:
        base = self._base if isinstance(self._base, TreeSettings) else TreeSettings()
        return replace(self.trees, settings=replace(base, prune=False, laplace=True))

    @cached_property
    def members(self) -> list[Model]:
        return fit_members(self.learner, self.data.y, self.n_bags, self.seed)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder.fit(self.data.X, self.data.columns)

    def relabeller(self, hard: bool, out_of_bag: bool, n_bags: int) -> Relabeller:
        key = hard, out_of_bag, n_bags
        if key not in self._relabellers:
            bag, X = Bag(self.members[:n_bags], hard), self.data.X
            votes = bag.out_of_bag(X, self.seed) if out_of_bag else bag.probabilities(X)
            self._relabellers[key] = Relabeller(self.learner, votes, self.seed)
        return self._relabellers[key]

    def transform_for(self, foreign: Foreign) -> Callable[[np.ndarray], Any]:
        if not foreign.takes_frame:
            return self.encoder
        from costbench.data.frames import decode_frame

        return lambda X: decode_frame(X, self.data.columns)

    def wrap(self, foreign: Foreign) -> Learner:
        from costbench.learning.wrapped import WrappedLearner

        transform = self.transform_for(foreign)
        return WrappedLearner(
            foreign.estimator, transform(self.data.X), np.array(self.data.classes), transform
        )

    @cached_property
    def trees(self) -> TreeLearner:
        """Default C4.5, on rows that are sorted once."""
        data = self.data
        return TreeLearner.on(data.X, level_counts(data.columns), len(data.classes), TreeSettings())
