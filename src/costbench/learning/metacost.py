"""MetaCost's second half: relabel the training rows, and fit one cost-blind model to the new labels."""

from functools import lru_cache

import numpy as np

from costbench.costs.decision import cheapest
from costbench.learning.models import Constant, Learner, Model
from costbench.seeds import derive_seed

_CACHED_LABELS = 2_000_000  # Bounds the cache's memory, however many matrices there are.


class Relabeller:
    """Fits once per distinct relabelling, and not at all when one label is left."""

    def __init__(self, learner: Learner, votes: np.ndarray, seed: int) -> None:
        self._votes = votes
        dtype, seed = np.min_scalar_type(learner.n_classes), derive_seed(seed, "relabelled")

        @lru_cache(maxsize=min(1 + _CACHED_LABELS // len(votes), 500))
        def fit(relabelling: bytes) -> Model:
            labels = np.frombuffer(relabelling, dtype)
            if (labels == labels[0]).all():
                return Constant(np.eye(learner.n_classes)[labels[0]])
            return learner.fit(labels, None, seed)

        self._fit = fit

    def fit(self, costs: np.ndarray) -> Model:
        return self._fit(cheapest(self._votes, costs).tobytes())
