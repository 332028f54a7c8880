"""The base learners of the synthetic domains, each light enough to fit thousands of times.

With so few columns, Newton's method fits a logistic regression exactly in a few steps. The pool's regression
cannot use it: on a wide table with many classes, the Hessian would not fit in memory.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from costbench.learners.models import Learner
from costbench.trees.c45.fit import TreeLearner, TreeSettings

PENALTY = 0.1  # on each squared slope and offset, which keeps them finite for separable rows
_CELLS_AT_A_TIME = 40_000  # so that a batch stays in the processor's cache
_HIGHEST_SCORE = 600.0  # Its exponential is still finite.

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


@dataclass(frozen=True)
class Linear:
    """A fitted logistic regression, in which the first class scores 0."""

    coefficients: np.ndarray  # [other class, (slopes, offset)]

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.total_votes([self], X, False, None)

    @staticmethod
    def total_votes(
        members: Sequence["Linear"], X: np.ndarray, hard: bool, abstains: np.ndarray | None
    ) -> np.ndarray:
        coefficients = np.array([member.coefficients for member in members])
        columns = _columns(X)
        votes = np.zeros((coefficients.shape[1] + 1, len(X)))
        at_a_time = 1 + _CELLS_AT_A_TIME // votes.size
        for first in range(0, len(members), at_a_time):
            batch = slice(first, first + at_a_time)
            scores = coefficients[batch] @ columns
            if hard:
                others = scores >= scores.max(axis=1, keepdims=True)
                others &= scores > 0
                reference = ~others.any(axis=1, keepdims=True)
            else:
                others, reference = _probabilities(scores)
            voting = True if abstains is None else ~abstains[batch, None]
            votes[:1] += (reference * voting).sum(axis=0)
            votes[1:] += (others * voting).sum(axis=0)
        return votes.T


@dataclass(frozen=True)
class LinearLearner:
    """Newton's method on the penalised likelihood."""

    X: np.ndarray
    n_classes: int

    def with_labels(self, labels: Sequence[Any]) -> "LinearLearner":
        return replace(self, n_classes=len(labels))

    @property
    def batch_size(self) -> int:
        return 1 + _CELLS_AT_A_TIME // (len(self.X) * (self.n_classes - 1))

    def fit(self, y: np.ndarray, weights: np.ndarray | None = None, seed: int | None = None) -> Linear:
        return self.fit_batch(y[None], None if weights is None else weights[None])[0]

    def fit_batch(self, labels: np.ndarray, weights: np.ndarray | None = None) -> list[Linear]:
        labels, weights = np.broadcast_arrays(labels, 1.0 if weights is None else weights)
        weights = weights[:, None].astype(float)  # [model, 1, row]
        is_class = labels[:, None] == np.arange(1, self.n_classes)[:, None]
        observed = ((is_class * weights) @ self._columns.T).reshape(len(labels), -1)
        close_enough = 1e-7 * np.count_nonzero(weights, axis=(1, 2))

        theta = np.zeros_like(observed)  # [model, coefficient]
        p, loss = self._evaluate(theta, weights, observed)
        is_done = np.zeros(len(theta), bool)
        while True:
            gradient, hessian = self._derivatives(p, weights)
            gradient += theta @ self._penalty - observed
            step = np.linalg.solve(hessian + self._penalty, gradient[..., None])[..., 0]
            step[is_done] = 0  # A model's result does not depend on the others in its batch.
            is_done |= (gradient * step).sum(axis=1) < close_enough
            if is_done.all():
                return [Linear(row.reshape(self.n_classes - 1, -1)) for row in theta - step]
            while True:
                p, new_loss = self._evaluate(theta - step, weights, observed)
                overshot = (new_loss > loss) & ~is_done
                if not overshot.any():
                    break
                step[overshot] /= 2
            theta, loss = theta - step, new_loss

    def _evaluate(
        self, theta: np.ndarray, weights: np.ndarray, observed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The other classes' probabilities, and each model's loss."""
        p, reference = _probabilities(theta.reshape(len(theta), self.n_classes - 1, -1) @ self._columns)
        normalisers = -np.vecdot(weights, np.log(reference))[:, 0]
        return p, normalisers + ((theta @ self._penalty / 2 - observed) * theta).sum(axis=1)

    def _derivatives(self, p: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and the Hessian of the part of the loss that depends on the probabilities."""
        n_models, n_others, _ = p.shape
        width = len(self._columns)
        weighted = p * weights
        hessian = np.empty((n_models, n_others, width, n_others, width))
        for c, d in combinations_with_replacement(range(n_others), 2):
            block = (weighted[:, c] * ((c == d) - p[:, d])) @ self._products.T
            hessian[:, c, :, d] = hessian[:, d, :, c] = block.reshape(n_models, width, width)
        gradient = (weighted @ self._columns.T).reshape(n_models, -1)
        return gradient, hessian.reshape(n_models, n_others * width, -1)

    @cached_property
    def _columns(self) -> np.ndarray:
        return _columns(self.X)

    @cached_property
    def _products(self) -> np.ndarray:
        """[pair of columns, row]"""
        return (self._columns[:, None] * self._columns).reshape(-1, len(self.X))

    @cached_property
    def _penalty(self) -> np.ndarray:
        """Its matrix. An offset is penalised for its distance from the mean of all classes' offsets."""
        is_offset = np.tile(np.arange(len(self._columns)) == self.X.shape[1], self.n_classes - 1)
        return PENALTY * (np.eye(len(is_offset)) - np.outer(is_offset, is_offset) / self.n_classes)


def _columns(X: np.ndarray) -> np.ndarray:
    """[column, row], with a last column of ones for the offset."""
    return np.vstack([np.ascontiguousarray(X.T), np.ones(len(X))])


def _probabilities(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those of the other classes and of the first, from scores [model, other class, row]."""
    odds = np.exp(np.minimum(scores, _HIGHEST_SCORE))
    reference = 1 / (1 + odds.sum(axis=1, keepdims=True))
    return odds * reference, reference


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
