"""The base learners of the synthetic domains, each light enough to fit thousands of times."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from costbench.learning.models import Learner
from costbench.study.plane_logistic import LinearLearner
from costbench.tree.fit import TreeLearner, TreeSettings

LEARNERS = ("linear", "pruned", "unpruned", "nearest")  # from the most stable to the least
_TREES = {"stump": TreeSettings(max_depth=1), "pruned": TreeSettings(), "unpruned": TreeSettings(prune=False)}
ABSENT = -1  # as the label of a row that is not in a sample
_NEIGHBOURS = 20  # A bootstrap sample lacks all of a point's 20 nearest rows once in 500 million times.


def learner_on(name: str, X: np.ndarray, n_classes: int) -> Learner:
    """One of `LEARNERS` or the stump, bound to training points."""
    if name == "linear":
        return LinearLearner(X, n_classes)
    if name == "nearest":
        return NearestLearner(Neighbours(X), n_classes)
    return TreeLearner.on(X, np.zeros(X.shape[1], int), n_classes, _TREES[name])


def learners_on(names: Sequence[str], X: np.ndarray, n_classes: int) -> dict[str, Learner]:
    """The same for several, by name. The trees sort the points only once."""
    tree = TreeLearner.on(X, np.zeros(X.shape[1], int), n_classes, TreeSettings())
    return {
        name: replace(tree, settings=_TREES[name]) if name in _TREES else learner_on(name, X, n_classes)
        for name in names
    }


class Neighbours:
    """Finds the training rows nearest to some points, once for all members of an ensemble."""

    def __init__(self, X: np.ndarray) -> None:
        self._index = KDTree(X, balanced_tree=False)
        self._found: dict[tuple[int, int], tuple[np.ndarray, np.ndarray]] = {}

    def of(self, points: np.ndarray, count: int) -> np.ndarray:
        """[point, rank]: the rows, nearest first."""
        key = id(points), count
        if key not in self._found:
            _, rows = self._index.query(points, range(1, min(count, self._index.n) + 1))
            self._found[key] = points, rows  # The points are kept, so that no others get their id.
        return self._found[key][1]


@dataclass(frozen=True)
class Nearest:
    """Gives a point the label of the nearest row that is in the model's sample."""

    neighbours: Neighbours
    y: np.ndarray  # [row], or ABSENT
    n_classes: int

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.total_votes([self], X, False, None)

    @staticmethod
    def total_votes(
        members: Sequence["Nearest"], X: np.ndarray, hard: bool, abstains: np.ndarray | None
    ) -> np.ndarray:
        """For members of one learner. Their votes are hard in any case."""
        labels = np.column_stack([member.y for member in members])  # [row, member]
        nearest, *further = members[0].neighbours.of(X, _NEIGHBOURS if (labels == ABSENT).any() else 1).T
        found = labels.take(nearest, axis=0)  # [point, member]
        points, so_far = np.arange(len(X)), found
        for rows in further:
            points = points[so_far.min(axis=1) == ABSENT]
            if not len(points):
                break
            so_far = found.take(points, axis=0)
            so_far += (so_far == ABSENT) * (labels.take(rows[points], axis=0) - so_far)  # np.where is slower.
            found[points] = so_far
        if abstains is not None:
            found[abstains.T] = ABSENT
        ones = np.ones(len(members))
        return np.column_stack([(found == label) @ ones for label in range(members[0].n_classes)])


@dataclass(frozen=True)
class NearestLearner:
    """One nearest neighbour: like a tree that is grown until every leaf is pure, it follows the noise."""

    neighbours: Neighbours
    n_classes: int

    def with_labels(self, labels: Sequence[Any]) -> "NearestLearner":
        return replace(self, n_classes=len(labels))

    def fit(self, y: np.ndarray, weights: np.ndarray | None = None, seed: int | None = None) -> Nearest:
        labels = y.astype(np.int8)
        if weights is not None:
            labels = np.where(weights > 0, labels, ABSENT)
        return Nearest(self.neighbours, labels, self.n_classes)
