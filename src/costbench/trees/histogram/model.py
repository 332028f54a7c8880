"""Fitted trees, and the values in their leaves, which add up to a forest or a boosted model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costbench.common.parts import part
from costbench.common.spans import spans
from costbench.trees.uncompiled import as_arguments, skips_kernels

COLUMN, LOW, HIGH, STEP = range(4)  # the node table's columns
LAST_BIN = 255

CELLS_AT_ONCE = 2**20  # trees times rows. It bounds the memory, and the wait for Ctrl-C.


@part("binned_trees", "roots", "nodes")
@dataclass(frozen=True)
class Trees:
    """Binary trees, end to end.

    A row whose bin in a node's COLUMN is from LOW to HIGH goes STEP nodes on, and any other one further.
    That one test covers a cut, a single level, and either way for missing values. A leaf takes all bins,
    with no step.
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
        if skips_kernels(bins.shape[1]):
            return self._leaves_by_numpy(bins)
        from costbench.trees.histogram.leaves import route

        leaves = np.empty((len(self.roots), bins.shape[1]), np.uint32)
        roots, nodes, bins = as_arguments(self.roots, self.nodes, bins)
        route(roots, nodes, bins, leaves)
        return leaves

    def _leaves_by_numpy(self, bins: np.ndarray) -> np.ndarray:
        rows = np.arange(bins.shape[1])
        at = self.roots[:, None].repeat(len(rows), axis=1)
        while True:
            column, low, high, step = np.moveaxis(self.nodes[at], -1, 0)
            if not step.any():
                return at.astype(np.uint32)
            own = bins[column, rows]
            at += step + ((own < low) | (own > high))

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


@part("leaf_sums", "trees", "sizes", "outputs", "values", "n_outputs")
@dataclass(frozen=True)
class LeafSums:
    """Trees and their leaves' values. Only those other than 0 are kept, since a leaf holds few classes."""

    trees: Trees
    sizes: np.ndarray  # [node]: how many entries it has
    outputs: np.ndarray  # [entry]
    values: np.ndarray  # [entry]
    n_outputs: int

    @classmethod
    def of(cls, trees: Trees, values: np.ndarray) -> "LeafSums":
        """From the values as [node, output]."""
        nodes, outputs = np.nonzero(values)
        sizes = np.bincount(nodes, minlength=len(values)).astype(np.uint32)
        return cls(trees, sizes, outputs.astype(np.uint32), values[nodes, outputs], values.shape[1])

    @classmethod
    def join(cls, parts: Sequence["LeafSums"]) -> "LeafSums":
        entries = zip(*((part.sizes, part.outputs, part.values) for part in parts), strict=True)
        sizes, outputs, values = map(np.concatenate, entries)
        return cls(Trees.join([part.trees for part in parts]), sizes, outputs, values, parts[0].n_outputs)

    def for_rows(self, bins: np.ndarray) -> np.ndarray:
        """[row, output]: the sum of the leaves that each row reaches."""
        if skips_kernels(bins.shape[1]):
            return self._for_rows_by_numpy(bins)
        from costbench.trees.histogram.leaves import add_values

        total = np.zeros((bins.shape[1], self.n_outputs))
        sizes, outputs, values = as_arguments(self.sizes, self.outputs, self.values)
        ends = np.cumsum(sizes, dtype=np.uint32)
        n_rows = max(CELLS_AT_ONCE // len(self.trees.roots), 1)
        for first in range(0, len(total), n_rows):
            rows = slice(first, first + n_rows)
            add_values(self.trees.leaves(bins[:, rows]), ends, sizes, outputs, values, total[rows])
        return total

    def _for_rows_by_numpy(self, bins: np.ndarray) -> np.ndarray:
        total = np.zeros((bins.shape[1], self.n_outputs))
        starts = np.cumsum(self.sizes, dtype=np.uint32) - self.sizes
        leaves = self.trees.leaves(bins).T.ravel()  # row by row
        reached, entries = spans(starts[leaves], self.sizes[leaves])
        np.add.at(total, (reached // len(self.trees.roots), self.outputs[entries]), self.values[entries])
        return total

    def is_well_formed(self, n_columns: int) -> bool:
        """Whether using it is safe. Compiled code checks no bounds, so loaded trees must pass this."""
        return bool(
            self.trees.is_well_formed(n_columns)
            and self.sizes.dtype == self.outputs.dtype == np.uint32
            and self.values.dtype in (np.float32, np.float64)
            and self.sizes.shape == (len(self.trees.nodes),)
            and self.outputs.shape == self.values.shape == (self.sizes.sum(),)
            and (self.outputs < self.n_outputs).all()
        )
