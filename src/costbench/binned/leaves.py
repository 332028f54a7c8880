"""Trees with values in their leaves, which add up: what a forest and a boosted model are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costbench.binned.trees import Trees
from costbench.parts import part
from costbench.tree.compiled import as_arguments, filling_kernel

CELLS_AT_ONCE = 2**20  # trees times rows. It bounds the memory, and the wait for Ctrl-C.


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
        total = np.zeros((bins.shape[1], self.n_outputs))
        sizes, outputs, values = as_arguments(self.sizes, self.outputs, self.values)
        ends = np.cumsum(sizes, dtype=np.uint32)
        n_rows = max(CELLS_AT_ONCE // len(self.trees.roots), 1)
        for first in range(0, len(total), n_rows):
            rows = slice(first, first + n_rows)
            _add(self.trees.leaves(bins[:, rows]), ends, sizes, outputs, values, total[rows])
        return total

    def is_well_formed(self, n_columns: int) -> bool:
        """Whether using it is safe. Compiled code checks no bounds, so loaded trees must pass this."""
        return bool(
            self.trees.is_well_formed(n_columns)
            and self.sizes.dtype == self.outputs.dtype == np.uint32
            and self.sizes.shape == (len(self.trees.nodes),)
            and self.outputs.shape == self.values.shape == (self.sizes.sum(),)
            and (self.outputs < self.n_outputs).all()
        )


@filling_kernel
def _add(
    leaves: np.ndarray,
    ends: np.ndarray,
    sizes: np.ndarray,
    outputs: np.ndarray,
    values: np.ndarray,
    total: np.ndarray,
) -> None:
    for tree in range(len(leaves)):
        for row in range(len(total)):
            leaf = leaves[tree, row]
            entry = ends[leaf] - sizes[leaf]
            while entry < ends[leaf]:
                total[row, outputs[entry]] += values[entry]
                entry += np.uint64(1)
