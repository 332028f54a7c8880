"""The base learners of the synthetic domains, each light enough to fit thousands of times."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from costbench.learning.models import Learner, one_hot
from costbench.learning.softmax import fit_softmax, softmax
from costbench.tree.fit import TreeLearner, TreeSettings

LEARNERS = ("linear", "pruned", "unpruned", "nearest")  # from the most stable to the least
_TREES = {"stump": TreeSettings(max_depth=1), "pruned": TreeSettings(), "unpruned": TreeSettings(prune=False)}
_NEIGHBOURS = 20  # A bootstrap sample lacks all of a point's 20 nearest rows once in 500 million times.


def learner_on(name: str, X: np.ndarray, n_classes: int) -> Learner:
    """One of `LEARNERS` or the stump, bound to training points."""
    if name == "linear":
        return LinearLearner(X, n_classes)
    if name == "nearest":
        return NearestLearner(Neighbours(X), n_classes)
    return TreeLearner.on(X, np.zeros(X.shape[1], int), n_classes, _TREES[name])


@dataclass(frozen=True)
class Linear:
    """A fitted logistic regression."""

    slopes: np.ndarray  # [class, attribute]
    offsets: np.ndarray

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.slopes @ X.T + self.offsets[:, None]).T


@dataclass(frozen=True)
class LinearLearner:
    """Logistic regression with the first class as reference."""

    X: np.ndarray
    n_classes: int

    def with_labels(self, labels: Sequence[Any]) -> "LinearLearner":
        return replace(self, n_classes=len(labels))

    def fit(self, y: np.ndarray, weights: np.ndarray | None = None, seed: int | None = None) -> Linear:
        weights = np.ones(len(y)) if weights is None else weights
        rows = np.flatnonzero(weights)
        k = self.n_classes
        # One feature for each attribute and class but the first: the attribute, in that class's score alone.
        features = np.einsum("ic,na->iacn", np.eye(k)[1:], self.X[rows]).reshape(-1, k, len(rows))
        size = len(features) + k
        theta, _ = fit_softmax(features, y[rows], weights[rows], np.zeros(size), np.full(size, 0.1))
        slopes = np.vstack([np.zeros(self.X.shape[1]), theta[:-k].reshape(k - 1, -1)])
        return Linear(slopes, theta[-k:])


class Neighbours:
    """Finds the training rows nearest to some points, once for all members of an ensemble."""

    def __init__(self, X: np.ndarray) -> None:
        self._index = KDTree(X)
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
    y: np.ndarray
    n_classes: int
    in_sample: np.ndarray  # [row]

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        rows = self.neighbours.of(X, 1 if self.in_sample.all() else _NEIGHBOURS)
        first_in_sample = self.in_sample[rows].argmax(axis=1)
        return one_hot(self.y[rows[np.arange(len(X)), first_in_sample]], self.n_classes)


@dataclass(frozen=True)
class NearestLearner:
    """One nearest neighbour: like a tree that is grown until every leaf is pure, it follows the noise."""

    neighbours: Neighbours
    n_classes: int

    def with_labels(self, labels: Sequence[Any]) -> "NearestLearner":
        return replace(self, n_classes=len(labels))

    def fit(self, y: np.ndarray, weights: np.ndarray | None = None, seed: int | None = None) -> Nearest:
        in_sample = np.ones(len(y), bool) if weights is None else weights > 0
        return Nearest(self.neighbours, y, self.n_classes, in_sample)
