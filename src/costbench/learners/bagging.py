"""Bootstrap ensembles and their votes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from costbench.common.parts import part
from costbench.common.seeds import derive_seed
from costbench.common.threads import map_in_threads
from costbench.learners.models import BatchLearner, Learner, Model, count_rows, labels_from, one_hot

Fitted = TypeVar("Fitted")

_FEW_ROWS = 5_000


@part("bag", "members", "hard")
@dataclass(frozen=True)
class Bag:
    """Models that vote: each with its probabilities, or if `hard`, for its one label."""

    members: Sequence[Model]
    hard: bool = False

    def probabilities(self, X: Any) -> np.ndarray:
        return total_votes(self.members, X, self.hard) / len(self.members)

    def out_of_bag(self, X: Any, seed: int, weights: np.ndarray | None = None) -> np.ndarray:
        """Votes for the training rows from the members that did not see them, or from all if none."""
        n_rows = count_rows(X)
        saw = np.array(
            [bootstrap_counts(n_rows, seed, member, weights) > 0 for member in range(len(self.members))]
        )
        saw[:, saw.all(axis=0)] = False
        votes = total_votes(self.members, X, self.hard, abstains=saw)
        return votes / votes.sum(axis=1, keepdims=True)


def fit_members(
    learner: Learner,
    y: np.ndarray,
    n_members: int,
    seed: int,
    threads: int = 1,
    weights: np.ndarray | None = None,
) -> list[Model]:
    """One model for each bootstrap sample of the rows."""
    if isinstance(learner, BatchLearner):
        fit = partial(learner.fit_batch, y[None])
        return map_bootstrap_batches(fit, learner.batch_size, len(y), n_members, seed, threads, weights)
    counts = partial(bootstrap_counts, len(y), seed, weights=weights)
    return map_in_threads(
        lambda i: learner.fit(y, counts(i), derive_seed(seed, i)), range(n_members), threads
    )


def map_bootstrap_batches(
    fit: Callable[[np.ndarray], Sequence[Fitted]],
    batch_size: int,
    n_rows: int,
    n_members: int,
    seed: int,
    threads: int,
    weights: np.ndarray | None,
) -> list[Fitted]:
    """What `fit` makes of each member's sample. It is given a batch of counts as [member, row]."""

    def fit_batch(members: np.ndarray) -> Sequence[Fitted]:
        return fit(np.array([bootstrap_counts(n_rows, seed, i, weights) for i in members.tolist()]))

    per_thread = math.ceil(n_members / (batch_size * threads))
    batches = np.array_split(np.arange(n_members), min(per_thread * threads, n_members))
    return [fitted for batch in map_in_threads(fit_batch, batches, threads) for fitted in batch]


def total_votes(
    members: Sequence[Model], X: Any, hard: bool, abstains: np.ndarray | None = None
) -> np.ndarray:
    """[row, class]: the sum of the members' votes. `abstains` masks the [member, row] votes to leave out."""
    kind = type(members[0])
    if hasattr(kind, "total_votes") and all(type(member) is kind for member in members):
        return kind.total_votes(members, X, hard, abstains)
    total = np.zeros(())
    for position, member in enumerate(members):
        vote = member.probabilities(X)
        if hard:
            vote = one_hot(labels_from(member, X), vote.shape[1])
        total = total + (vote if abstains is None else vote * ~abstains[position, :, None])
    return total


def bootstrap_counts(n_rows: int, seed: int, member: int, weights: np.ndarray | None = None) -> np.ndarray:
    """How often each row is in a member's bag. A larger ensemble starts with a smaller one's bags.

    Rows are drawn in proportion to their `weights`, and a bag has as many rows as have any weight.
    """
    if weights is None or np.ptp(weights) == 0:  # Equal weights give the very bags of no weights.
        draw = _cached_counts if n_rows <= _FEW_ROWS else _unweighted_counts
        return draw(n_rows, seed, member).astype(int)
    rng = np.random.default_rng([seed, member])
    drawn = rng.choice(n_rows, size=np.count_nonzero(weights), p=weights / weights.sum())
    return np.bincount(drawn, minlength=n_rows)


def _unweighted_counts(n_rows: int, seed: int, member: int) -> np.ndarray:
    """The counts as bytes: the chance that one row is drawn 256 times is below 1e-500."""
    drawn = np.random.default_rng([seed, member]).integers(n_rows, size=n_rows)
    return np.bincount(drawn, minlength=n_rows).astype(np.uint8)


# Several learners use the same bags, and so do out-of-bag votes. A small bag costs as much to draw as to fit.
_cached_counts = lru_cache(maxsize=2048)(_unweighted_counts)
