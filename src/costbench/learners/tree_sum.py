"""Binary trees in flat arrays, whose leaves add up: what a saved forest or boosted model is made of."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costbench.parts import part
from costbench.tree.compiled import kernel


@part("tree_sum", "roots", "splits", "thresholds", "values")
@dataclass(frozen=True)
class TreeSum:
    """Trees end to end. Calling it gives [row, output]: the sum of the leaves that each row reaches."""

    roots: np.ndarray  # [tree]
    splits: np.ndarray  # [node, (column, steps to the left child, steps to the right child)]; 0 in a leaf
    thresholds: np.ndarray  # [node]: values up to it go left
    values: np.ndarray  # [node, output]; 0 but in a leaf

    @classmethod
    def of(
        cls, is_leaf: np.ndarray, splits: np.ndarray, thresholds: np.ndarray, values: np.ndarray
    ) -> "TreeSum":
        """One tree, whose `splits` give the children's positions."""
        steps = splits - np.outer(np.arange(len(splits)), [0, 1, 1])
        leaves = is_leaf[:, None]
        return cls(np.zeros(1, int), np.where(leaves, 0, steps).astype(np.int32), thresholds, values * leaves)

    @classmethod
    def join(cls, trees: Sequence["TreeSum"]) -> "TreeSum":
        roots = np.cumsum([0, *(len(tree.splits) for tree in trees[:-1])])
        parts = zip(*((tree.splits, tree.thresholds, tree.values) for tree in trees), strict=True)
        return cls(roots, *map(np.concatenate, parts))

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
