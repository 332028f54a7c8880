"""Columns as small whole numbers. Only the order of a column's values counts, and not their scale."""

from dataclasses import dataclass

import numpy as np

from costbench.common.parts import part

MISSING = 0  # the bin of a missing value, and of a level that has no bin of its own
MAX_BINS = 128


@part("binner", "edges", "is_nominal")
@dataclass(frozen=True)
class Binner:
    """Turns rows into [column, row] of bins."""

    edges: np.ndarray  # [column, bin after MISSING]: its largest number or its level; infinite to fill up
    is_nominal: np.ndarray  # [column]: 0 or 1

    @classmethod
    def fit(cls, X: np.ndarray, is_nominal: np.ndarray) -> "Binner":
        edges = np.full((X.shape[1], MAX_BINS - 1), np.inf)
        for column, values in enumerate(X.T):
            distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
            own = distinct[: MAX_BINS - 2] if is_nominal[column] else _cuts(distinct, counts)
            edges[column, : len(own)] = own
        return cls(edges, is_nominal.astype(np.uint8))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        bins = np.empty(X.shape[::-1], np.uint8)
        for column, (values, edges) in enumerate(zip(X.T, self.edges, strict=True)):
            positions = np.searchsorted(edges, values)
            if self.is_nominal[column]:
                is_known = edges.take(positions, mode="clip") == values
            else:
                is_known = ~np.isnan(values)
            bins[column] = np.where(is_known, positions + 1, MISSING)
        return bins


def _cuts(distinct: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Midpoints between neighbouring values: all of them, or as many as there are bins for."""
    last_below = np.arange(len(distinct) - 1)
    if len(distinct) >= MAX_BINS:
        # A value that fills many bins would waste them.
        sizes = np.minimum(counts, counts.sum() // MAX_BINS)
        # Rare classes live in the tails, so the bins are finer there.
        even = np.arange(1, MAX_BINS - 1) / (MAX_BINS - 1)
        shares = even * even * (3 - 2 * even)
        last_below = np.unique(np.searchsorted(np.cumsum(sizes)[:-2], shares * sizes.sum()))
    below, above = distinct[last_below], distinct[last_below + 1]
    middle = below / 2 + above / 2
    return np.where(middle < above, middle, below)
