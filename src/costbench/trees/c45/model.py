"""A fitted tree, its predictions, and its form as readable text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from costbench.common.parts import part
from costbench.problems.problem import Column
from costbench.trees.c45 import uncompiled_votes
from costbench.trees.c45.uncompiled_votes import ATTRIBUTE, BRANCHES
from costbench.trees.uncompiled import TOLERANCE, as_arguments, skips_kernels

_CELLS_PER_CALL = 1_000_000  # Bounds a compiled call's memory, and how long Ctrl-C must wait for it.
_NOBODY = np.empty((0, 0), bool)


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
        return int((self.tests[:, BRANCHES] == 0).sum())

    @property
    def tolerance(self) -> float | np.ndarray:
        """How far above a threshold a value may be rounded, and still go left."""
        return TOLERANCE

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self._votes(X, hard=False)

    def labels(self, X: np.ndarray) -> np.ndarray:
        return self._votes(X, hard=True).argmax(axis=1)

    def _votes(self, X: np.ndarray, hard: bool) -> np.ndarray:
        n_classes = self.counts.shape[1]
        added = np.ones((1, n_classes)) if self.laplace else np.zeros((1, n_classes))
        votes = np.zeros((len(X), n_classes))
        limits = self.thresholds + self.tolerance
        add_votes = _vote_adder(len(X))
        add_votes(self.tests, limits, self.counts, added, as_rows(X), hard, _NOBODY, votes)
        return votes

    @staticmethod
    def total_votes(
        trees: Sequence["Tree"], X: np.ndarray, hard: bool, abstains: np.ndarray | None
    ) -> np.ndarray:
        """The votes of a whole bag, in few compiled calls."""
        added = np.array([[tree.laplace] for tree in trees])
        return smoothed_total(trees, X, added, hard, abstains)

    def is_well_formed(self, n_attributes: int, n_classes: int) -> bool:
        """Whether predicting is safe. Compiled code checks no bounds, so a loaded tree must pass this."""
        n_nodes = len(self.tests)
        shapes = (self.tests.shape, self.thresholds.shape, self.counts.shape)
        if not n_nodes or shapes != ((n_nodes, 3), (n_nodes,), (n_nodes, n_classes)):
            return False
        if (self.tests.dtype, self.thresholds.dtype, self.counts.dtype) != (np.int32, np.float64, np.float64):
            return False
        attribute, first_child, branches = self.tests.T.astype(np.int64)
        return bool(
            ((attribute >= 0) & (attribute < n_attributes) & (branches >= 0)).all()
            and (first_child == 1 + np.cumsum(branches) - branches).all()
            and (first_child > np.arange(n_nodes)).all()
            and branches.sum() == n_nodes - 1
        )


@part("fine_tree", "tests", "thresholds", "counts", "laplace", "tolerances")
@dataclass(frozen=True)
class FineTree(Tree):
    """A tree of rows with a column of tiny numbers, which the usual tolerance would swallow."""

    tolerances: np.ndarray  # [attribute]

    @property
    def tolerance(self) -> np.ndarray:
        """[node]"""
        return self.tolerances[self.tests[:, ATTRIBUTE]]

    def is_well_formed(self, n_attributes: int, n_classes: int) -> bool:
        return super().is_well_formed(n_attributes, n_classes) and self.tolerances.shape == (n_attributes,)


def smoothed_total(
    trees: Sequence[Tree],
    X: np.ndarray,
    added: np.ndarray,
    hard: bool = False,
    abstains: np.ndarray | None = None,
) -> np.ndarray:
    """[row, class]: the sum of the trees' answers, as if each leaf held `added` more rows of each class.

    `added` is broadcast to [tree, class], and `abstains` is [tree, row].
    """
    rows = as_rows(X)
    votes = np.zeros((len(rows), trees[0].counts.shape[1]))
    by_tree = np.zeros((len(trees), votes.shape[1])) + added
    largest = max(tree.counts.size for tree in trees)
    per_call = max(_CELLS_PER_CALL // (votes.size + largest), 1)
    add_votes = _vote_adder(len(rows))
    for first in range(0, len(trees), per_call):
        batch = slice(first, first + per_call)
        tests = np.concatenate([tree.tests for tree in trees[batch]])
        limits = np.concatenate([tree.thresholds + tree.tolerance for tree in trees[batch]])
        counts = np.concatenate([tree.counts for tree in trees[batch]])
        abstaining = _NOBODY if abstains is None else abstains[batch]
        add_votes(tests, limits, counts, by_tree[batch], rows, hard, abstaining, votes)
    return votes


def _vote_adder(n_rows: int) -> Callable[..., None]:
    return uncompiled_votes.add_votes if skips_kernels(n_rows) else _kernel()


@cache  # A study calls it for each of very many small trees.
def _kernel() -> Callable[..., None]:
    from costbench.trees.c45.votes import add_votes

    return add_votes


def as_rows(X: np.ndarray) -> np.ndarray:
    """Of the one type that the kernel is compiled for."""
    (rows,) = as_arguments(np.asarray(X, np.float64))
    return rows


def tree_as_text(tree: Tree, columns: Sequence[Column], classes: Sequence[object]) -> str:
    """One line per branch. A leaf shows its class, and its training weight / errors."""

    def leaf(node: int, parent: int) -> str:
        counts = tree.counts[node]
        label = int((counts if counts.any() else tree.counts[parent]).argmax())
        return f"{classes[label]} {weights_as_text(counts, label)}"

    def branches(node: int, depth: int) -> list[tuple[int, int, int]]:
        return [(node, branch, depth) for branch in reversed(range(tree.tests[node, 2]))]

    tolerances = np.broadcast_to(tree.tolerance, len(tree.tests))
    lines, stack = [], branches(0, 0)
    while stack:
        node, branch, depth = stack.pop()
        column, child = columns[tree.tests[node, 0]], tree.tests[node, 1] + branch
        if column.levels is None:
            threshold = threshold_as_text(tree.thresholds[node], tolerances[node])
            test = f"{column.name} {'>' if branch else '<='} {threshold}"
        else:
            test = f"{column.name} = {column.levels[branch]}"
        lines.append("|   " * depth + test + ("" if tree.tests[child, 2] else f": {leaf(child, node)}"))
        stack += branches(child, depth + 1)
    return "\n".join(lines) or leaf(0, 0)


def weights_as_text(counts: np.ndarray, label: int) -> str:
    """In brackets, the weight of some rows, and that of any among them that are not of the class `label`."""
    errors = round(counts.sum() - counts[label], 2)
    return f"({round(counts.sum(), 2):.10g}" + (f"/{errors:.10g})" if errors else ")")


def threshold_as_text(threshold: float, tolerance: float) -> str:
    """Without the last digits, which are rounding noise unless the column's values differ only there."""
    rounded = f"{threshold:.15g}"
    return rounded if abs(float(rounded) - threshold) <= tolerance else repr(float(threshold))
