"""Bootstrap ensembles and their votes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from costbench.learning.models import Learner, Model, labels_from, one_hot
from costbench.learning.threads import map_in_threads
from costbench.parts import part
from costbench.seeds import derive_seed


def bootstrap_counts(n_rows: int, seed: int, member: int, weights: np.ndarray | None = None) -> np.ndarray:
    """How often each row is in a member's bag. A larger ensemble starts with a smaller one's bags.

    Rows are drawn in proportion to their `weights`, and a bag has as many rows as have any weight.
    """
    rng = np.random.default_rng([seed, member])
    if weights is None or np.ptp(weights) == 0:  # Equal weights give the very bags of no weights.
        drawn = rng.integers(n_rows, size=n_rows)
    else:
        drawn = rng.choice(n_rows, size=np.count_nonzero(weights), p=weights / weights.sum())
    return np.bincount(drawn, minlength=n_rows)


def fit_members(
    learner: Learner,
    y: np.ndarray,
    n_members: int,
    seed: int,
    threads: int = 1,
    weights: np.ndarray | None = None,
) -> list[Model]:
    """One model for each bootstrap sample of the rows."""

    def fit(member: int) -> Model:
        return learner.fit(y, bootstrap_counts(len(y), seed, member, weights), derive_seed(seed, member))

    return map_in_threads(fit, range(n_members), threads)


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

    def out_of_bag(self, X: Any, seed: int, weights: np.ndarray | None = None) -> np.ndarray:
        """Votes for the training rows from the members that did not see them, or from all if none."""
        everyone = unseen = np.zeros(())
        for position, member in enumerate(self.members):
            vote = self._vote(member, X)
            everyone = everyone + vote
            left_out = bootstrap_counts(len(vote), seed, position, weights) == 0
            unseen = unseen + vote * left_out[:, None]
        votes = np.where(unseen.any(axis=1, keepdims=True), unseen, everyone)
        return votes / votes.sum(axis=1, keepdims=True)

    def _vote(self, member: Model, X: Any) -> np.ndarray:
        votes = member.probabilities(X)
        return one_hot(labels_from(member, X), votes.shape[1]) if self.hard else votes
