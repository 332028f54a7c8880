"""Fitted trees, and the leaves that rows reach in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costbench.parts import part
from costbench.tree.compiled import as_arguments, filling_kernel

COLUMN, LOW, HIGH, STEP = range(4)  # the node table's columns
LAST_BIN = 255
_ROWS_AT_ONCE = 32


@part("binned_trees", "roots", "nodes")
@dataclass(frozen=True)
class Trees:
    """Binary trees, end to end.

    A row whose bin in a node's COLUMN is from LOW to HIGH goes STEP nodes on, and any other one further.
    That one test covers a cut, a single level, and either way for gaps. A leaf takes all bins, with no step.
    """

    roots: np.ndarray  # [tree]
    nodes: np.ndarray  # [node, (COLUMN, LOW, HIGH, STEP)]

    @classmethod
    def join(cls, parts: Sequence["Trees"]) -> "Trees":
        starts = np.cumsum([0, *(len(part.nodes) for part in parts[:-1])])
        roots = [part.roots + start for part, start in zip(parts, starts, strict=True)]
        return cls(np.concatenate(roots), np.concatenate([part.nodes for part in parts]))

    def leaves(self, bins: np.ndarray) -> np.ndarray:
        """[tree, row]: the node at which each row ends."""
        leaves = np.empty((len(self.roots), bins.shape[1]), np.uint32)
        roots, nodes, bins = as_arguments(self.roots, self.nodes, bins)
        _route(roots, nodes, bins, leaves)
        return leaves

    def is_well_formed(self, n_columns: int) -> bool:
        """Whether routing is safe. Compiled code checks no bounds, so loaded trees must pass this."""
        n_nodes = len(self.nodes)
        if (self.roots.dtype, self.nodes.dtype) != (np.int64, np.int32) or self.roots.ndim != 1:
            return False
        column, low, high, step = self.nodes.T
        takes_all = (low == 0) & (high == LAST_BIN)
        return bool(
            ((self.roots >= 0) & (self.roots < n_nodes)).all()
            and (self.nodes >= 0).all()
            and (column < n_columns).all()
            and np.where(step == 0, takes_all, step < n_nodes - 1 - np.arange(n_nodes)).all()
        )


@filling_kernel
def _route(roots: np.ndarray, nodes: np.ndarray, bins: np.ndarray, leaves: np.ndarray) -> None:
    """Several rows go down a level together, so that none waits for another's memory or branches."""
    n_rows = bins.shape[1]
    for tree in range(len(roots)):
        at = leaves[tree]
        for first in range(0, n_rows, _ROWS_AT_ONCE):
            rows = range(np.uint64(first), np.uint64(min(first + _ROWS_AT_ONCE, n_rows)))
            for row in rows:
                at[row] = roots[tree]
            moved = 1
            while moved:
                moved = 0
                for row in rows:
                    node = at[row]
                    own = bins[np.uint32(nodes[node, COLUMN]), row]
                    is_outside = (own < nodes[node, LOW]) | (own > nodes[node, HIGH])
                    at[row] = node + nodes[node, STEP] + is_outside
                    moved |= nodes[node, STEP]
