"""MetaCost's second half: relabel the training rows, and fit one cost-blind model to the new labels."""

from functools import lru_cache

import numpy as np

from costbench.costs.arrays import Costs
from costbench.costs.policy import decide
from costbench.learning.models import Constant, Learner, Model
from costbench.seeds import derive_seed

_CACHED_LABELS = 2_000_000  # Bounds the cache's memory, however many scenarios there are.


class Relabeller:
    """Gives each training row the action that its votes make cheapest, and fits a model of the actions.

    It fits once for each distinct relabelling, and not at all when one action is left.
    """

    def __init__(
        self, learner: Learner, votes: np.ndarray, seed: int, weights: np.ndarray | None = None
    ) -> None:
        """`learner` has the actions as its labels, and `votes` is [training row, class]."""
        self._votes = votes
        label_type = np.min_scalar_type(learner.n_classes)
        final_seed = derive_seed(seed, "relabelled")

        @lru_cache(maxsize=min(1 + _CACHED_LABELS // len(votes), 500))
        def fit(relabelling: bytes) -> Model:
            labels = np.frombuffer(relabelling, label_type)
            if (labels == labels[0]).all():
                return Constant(np.eye(learner.n_classes)[labels[0]])
            return learner.fit(labels, weights, final_seed)

        self._fit = fit

    def fit(self, costs: Costs) -> Model:
        """The model for one scenario of the training rows' costs."""
        return self._fit(decide(self._votes, costs).tobytes())
