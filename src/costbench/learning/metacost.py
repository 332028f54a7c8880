"""MetaCost's second half: relabel the training rows, and fit one cost-blind model to the new labels."""

from collections.abc import Iterator, Sequence

import numpy as np

from costbench.costs.arrays import Costs
from costbench.costs.policy import decide
from costbench.learning.models import BatchLearner, Constant, Learner, Model
from costbench.seeds import derive_seed

_CACHED_LABELS = 2_000_000  # Bounds the cache's memory, however many scenarios there are.
_DECIDED_CELLS = 100_000  # Scenarios are decided as many at a time as stay in the processor's cache.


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
        self._models: dict[bytes, Model] = {}  # by relabelling, the least recently used first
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
        """From [scenario, row]."""
        keys = [labels.tobytes() for labels in relabellings]
        new = {key: position for position, key in enumerate(keys) if key not in self._models}
        self._models.update(zip(new, self._fit_each(relabellings[list(new.values())]), strict=True))
        for key in keys:
            self._models[key] = self._models.pop(key)
        models = [self._models[key] for key in keys]
        while len(self._models) > self._most_models:
            del self._models[next(iter(self._models))]
        return models

    def _fit_each(self, relabellings: np.ndarray) -> list[Model]:
        is_mixed = (relabellings != relabellings[:, :1]).any(axis=1)
        fitted = iter(self._fit_mixed(relabellings[is_mixed]) if is_mixed.any() else ())
        return [
            next(fitted) if mixed else Constant(np.eye(self._learner.n_classes)[labels[0]])
            for labels, mixed in zip(relabellings, is_mixed, strict=True)
        ]

    def _fit_mixed(self, relabellings: np.ndarray) -> Sequence[Model]:
        learner, weights = self._learner, self._weights
        if isinstance(learner, BatchLearner):
            return learner.fit_batch(relabellings, None if weights is None else weights[None])
        return [learner.fit(labels, weights, self._seed) for labels in relabellings]
