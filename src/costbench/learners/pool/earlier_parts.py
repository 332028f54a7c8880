"""Model parts that only files from earlier releases hold. They can predict, but nothing fits them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costbench.common.parts import part
from costbench.learners.calibration import softmax
from costbench.learners.encoding import Encoder
from costbench.learners.pool.features import Step, from_logits, in_batches
from costbench.learners.pool.kernels import squared_distances
from costbench.trees.compiled import kernel

_BATCH = 1_000  # rows; a kernel takes memory for each row and support vector


@part("portable", "encoder", "scorer", "positions", "n_classes")
@dataclass(frozen=True)
class Encoded:
    """A model that encodes its rows as numbers, and hands them to a scorer of the labels that it saw."""

    encoder: Encoder
    scorer: Step
    positions: np.ndarray  # of the scorer's labels, among all
    n_classes: int

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        result = np.zeros((len(X), self.n_classes))
        if len(X):
            result[:, self.positions] = self.scorer(self.encoder(X))
        return result


@part("tree_sum", "roots", "splits", "thresholds", "values")
@dataclass(frozen=True)
class TreeSum:
    """Trees end to end. Calling it gives [row, output]: the sum of the leaves that each row reaches."""

    roots: np.ndarray  # [tree]
    splits: np.ndarray  # [node, (column, steps to the left child, steps to the right child)]; 0 in a leaf
    thresholds: np.ndarray  # [node]: values up to it go left
    values: np.ndarray  # [node, output]; 0 but in a leaf

    def __call__(self, X: np.ndarray) -> np.ndarray:
        if not self._is_well_formed(X.shape[1]):  # Compiled code checks no bounds.
            raise ValueError("a tree's nodes do not fit together")
        return _add_leaves(
            self.roots, self.splits, self.thresholds, self.values, np.ascontiguousarray(X, float)
        )

    def _is_well_formed(self, n_columns: int) -> bool:
        n_nodes = len(self.values)
        if (self.splits.shape, self.thresholds.shape) != ((n_nodes, 3), (n_nodes,)):
            return False
        kinds = [array.dtype.kind for array in (self.roots, self.splits)]
        are_floats = {self.thresholds.dtype.name, self.values.dtype.name} <= {"float32", "float64"}
        if kinds != ["i", "i"] or not are_floats or (self.roots.ndim, self.values.ndim) != (1, 2):
            return False
        column, left, right = self.splits.T
        return bool(
            ((self.roots >= 0) & (self.roots < n_nodes)).all()
            and (self.splits >= 0).all()
            and ((column < n_columns) & ((left == 0) == (right == 0))).all()
            and (np.maximum(left, right) < n_nodes - np.arange(n_nodes)).all()
        )


@kernel
def _add_leaves(
    roots: np.ndarray, splits: np.ndarray, thresholds: np.ndarray, values: np.ndarray, X: np.ndarray
) -> np.ndarray:
    total = np.zeros((len(X), values.shape[1]))
    for root in roots:
        for row in range(len(X)):
            node = root
            while splits[node, 1]:
                node += splits[node, 1 if X[row, splits[node, 0]] <= thresholds[node] else 2]
            for output in range(values.shape[1]):
                total[row, output] += values[node, output]
    return total


@part("forest", "trees")
@dataclass(frozen=True)
class Forest:
    """A scikit-learn forest."""

    trees: TreeSum

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.trees(X.astype(np.float32)) / len(self.trees.roots)  # It was grown in float32.


@part("boosted", "trees", "baseline")
@dataclass(frozen=True)
class Boosted:
    """Boosted trees, with trees of its own for each logit."""

    trees: Sequence[TreeSum]  # [logit]
    baseline: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return from_logits(np.hstack([trees(X) for trees in self.trees]) + self.baseline)


@part("action_scores", "trees")
@dataclass(frozen=True)
class ActionScores:
    """Boosted trees with an output for each action."""

    trees: TreeSum

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.trees(X).T).T


@part("kernel_machine", "vectors", "weights", "intercepts", "gamma")
@dataclass(frozen=True)
class KernelMachine:
    """A support vector machine with a Gaussian kernel."""

    vectors: Sequence[np.ndarray]  # [class][support vector, column]
    weights: Sequence[np.ndarray]  # [class][support vector, each other class]
    intercepts: np.ndarray  # [pair of classes]
    gamma: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return in_batches(self._score, X, _BATCH)

    def _score(self, X: np.ndarray) -> np.ndarray:
        kernels = (np.exp(-self.gamma * squared_distances(X, vectors)) for vectors in self.vectors)
        by_class = np.array([own @ weights for own, weights in zip(kernels, self.weights, strict=True)])
        first, second = np.triu_indices(len(by_class), 1)
        margins = by_class[first, :, second - 1] + by_class[second, :, first]
        return _coupled(margins.T + self.intercepts, len(by_class))


def _coupled(margins: np.ndarray, n_classes: int) -> np.ndarray:
    """One-against-one margins as scores, by the rule of Price et al. (1994)."""
    odds = np.exp(2 * np.clip(-margins if n_classes == 2 else margins, -50, 50))
    first, second = np.triu_indices(n_classes, 1)
    scores = 1 / (1 + (1 / odds) @ np.eye(n_classes)[first] + odds @ np.eye(n_classes)[second])
    return scores / scores.sum(axis=1, keepdims=True)
