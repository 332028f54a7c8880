"""The kernels that send rows to their leaves, and add up the values there."""

import numpy as np

from costbench.trees.compiled import filling_kernel
from costbench.trees.histogram.model import COLUMN, HIGH, LOW, STEP

_ROWS_AT_ONCE = 32


@filling_kernel
def route(roots: np.ndarray, nodes: np.ndarray, bins: np.ndarray, leaves: np.ndarray) -> None:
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


@filling_kernel
def add_values(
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
