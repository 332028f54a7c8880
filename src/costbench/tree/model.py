"""A fitted tree and its predictions."""

from dataclasses import dataclass

import numpy as np

from costbench.parts import part
from costbench.tree.compiled import TOLERANCE, kernel


@part("tree", "tests", "thresholds", "counts", "laplace")
@dataclass(frozen=True)
class Tree:
    """A C4.5 tree in flat arrays, with its nodes breadth first."""

    tests: np.ndarray  # [node, (attribute, first child, branches)]; a leaf has no branches
    thresholds: np.ndarray  # [node]: NaN unless the test is numeric
    counts: np.ndarray  # [node, class]: training weight
    laplace: bool

    @property
    def n_leaves(self) -> int:
        return int((self.tests[:, 2] == 0).sum())

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.smoothed_probabilities(X, np.full(self.counts.shape[1], float(self.laplace)))

    def smoothed_probabilities(self, X: np.ndarray, added: np.ndarray) -> np.ndarray:
        """The leaves' class shares, as if each leaf held `added` more rows of each class."""
        rows = np.require(X, np.float64, ["C", "W"])
        by_class = np.asarray(added, float).reshape(self.counts.shape[1])  # Compiled code checks no bounds.
        return _probabilities(self.tests, self.thresholds, self.counts, by_class, rows)

    def is_well_formed(self, n_attributes: int, n_classes: int) -> bool:
        """Whether predicting is safe. Compiled code checks no bounds, so a loaded tree must pass this."""
        n_nodes = len(self.tests)
        shapes = (self.tests.shape, self.thresholds.shape, self.counts.shape)
        if not n_nodes or shapes != ((n_nodes, 3), (n_nodes,), (n_nodes, n_classes)):
            return False
        attribute, first_child, branches = self.tests.T.astype(np.int64)
        return bool(
            ((attribute >= 0) & (attribute < n_attributes) & (branches >= 0)).all()
            and (first_child == 1 + np.cumsum(branches) - branches).all()
            and (first_child > np.arange(n_nodes)).all()
            and branches.sum() == n_nodes - 1
        )


@kernel
def _probabilities(
    tests: np.ndarray, thresholds: np.ndarray, counts: np.ndarray, added: np.ndarray, X: np.ndarray
) -> np.ndarray:
    n_nodes, n_classes = counts.shape
    total_added = 0.0
    for c in range(n_classes):
        total_added += added[c]
    totals = np.zeros(n_nodes)
    for node in range(n_nodes):
        for c in range(n_classes):
            totals[node] += counts[node, c]
    result = np.zeros((len(X), n_classes))
    waiting, shares = np.empty(n_nodes, np.int64), np.empty(n_nodes, np.float64)
    for row in range(len(X)):
        waiting[0], shares[0], height = 0, 1.0, 1
        while height:
            height -= 1
            node, share = waiting[height], shares[height]
            while tests[node, 2]:
                value, first, branches = X[row, tests[node, 0]], tests[node, 1], tests[node, 2]
                if not np.isnan(thresholds[node] + value):
                    value = 1.0 if value > thresholds[node] + TOLERANCE else 0.0
                if not 0 <= value < branches:  # Unknown: average the branches by their training weight.
                    for child in range(first, first + branches):
                        if totals[child] > 0:
                            waiting[height], shares[height] = child, share * totals[child] / totals[node]
                            height += 1
                    share = 0.0
                    break
                if totals[first + int(value)] == 0:  # An empty leaf answers as its parent.
                    break
                node = first + int(value)
            if share:
                for c in range(n_classes):
                    result[row, c] += share * ((counts[node, c] + added[c]) / (totals[node] + total_added))
    return result
