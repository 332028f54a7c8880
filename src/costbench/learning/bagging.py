"""Bootstrap ensembles and their votes."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from costbench.learning.models import Learner, Model, labels_from, one_hot
from costbench.parts import part
from costbench.seeds import derive_seed


def bootstrap_counts(n_rows: int, seed: int, member: int) -> np.ndarray:
    """How often each row is in a member's bag. A larger ensemble starts with a smaller one's bags."""
    return np.bincount(np.random.default_rng([seed, member]).integers(n_rows, size=n_rows), minlength=n_rows)


def fit_members(learner: Learner, y: np.ndarray, n_members: int, seed: int, threads: int = 1) -> list[Model]:
    """One model for each bootstrap sample of the rows."""

    def fit(member: int) -> Model:
        return learner.fit(y, bootstrap_counts(len(y), seed, member), derive_seed(seed, member))

    if threads == 1:
        return [fit(member) for member in range(n_members)]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(fit, range(n_members)))


@part("bag", "members", "hard")
@dataclass(frozen=True)
class Bag:
    """Models that vote: each with its probabilities, or if `hard`, for its one label."""

    members: Sequence[Model]
    hard: bool = False

    def probabilities(self, X: Any) -> np.ndarray:
        total = self._vote(self.members[0], X)
        for member in self.members[1:]:
            total += self._vote(member, X)
        return total / len(self.members)

    def out_of_bag(self, X: Any, seed: int) -> np.ndarray:
        """Votes for the training rows from the members that did not see them, or from all if none."""
        everyone = unseen = np.zeros(())
        for position, member in enumerate(self.members):
            vote = self._vote(member, X)
            everyone = everyone + vote
            left_out = bootstrap_counts(len(vote), seed, position) == 0
            unseen = unseen + vote * left_out[:, None]
        votes = np.where(unseen.any(axis=1, keepdims=True), unseen, everyone)
        return votes / votes.sum(axis=1, keepdims=True)

    def _vote(self, member: Model, X: Any) -> np.ndarray:
        votes = member.probabilities(X)
        return one_hot(labels_from(member, X), votes.shape[1]) if self.hard else votes
