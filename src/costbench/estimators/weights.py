"""Checking `sample_weight`, and readying it for a tree."""

from typing import Any
from warnings import warn

import numpy as np
from sklearn.utils import _safe_indexing, indexable
from sklearn.utils.validation import check_array, check_consistent_length

from costbench.errors import InputError
from costbench.tree.fit import TreeSettings

LARGEST_WEIGHT = 1e100  # Sums and squares of such weights are still finite.
SMALL_WEIGHT = 0.1  # Below this mean, ten rows count as less than one, and pruning takes most of a tree.


def checked_weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    """The weights as floats, or None if there are none."""
    if sample_weight is None:
        return None
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has the shape {weights.shape}, but there are {n_rows} rows.")
    if (weights < 0).any() or not weights.any():
        raise InputError("Sample weights must not be negative, and at least one weight must be non-zero.")
    if weights.max() > LARGEST_WEIGHT:
        raise InputError(f"Sample weights may be at most {LARGEST_WEIGHT:g}. Scale them down.")
    return weights


def without_absent_rows(
    X: Any, labels: np.ndarray, weights: np.ndarray | None
) -> tuple[Any, np.ndarray, np.ndarray | None]:
    """The same three, less the rows of weight 0."""
    if weights is None or weights.all():
        return X, labels, weights
    check_consistent_length(X, labels)
    kept = np.flatnonzero(weights)
    (rows,) = indexable(X)
    return _safe_indexing(rows, kept), labels[kept], weights[kept]


def as_row_counts(weights: np.ndarray | None, settings: TreeSettings) -> np.ndarray | None:
    """The weights for C4.5, which counts each as so many rows. It warns if they are too small for that.

    Boosting gives shares that sum to 1, on which no test could be made. Those are scaled to a mean of 1.
    """
    if weights is None:
        return None
    n_rows = np.count_nonzero(weights)
    total = weights.sum()
    least_to_split = 2 * settings.min_leaf
    if np.isclose(total, 1) and total < least_to_split:
        return weights * (n_rows / total)
    is_pruned_away = settings.prune and total < SMALL_WEIGHT * n_rows
    if is_pruned_away or total < least_to_split <= n_rows:
        warn(
            f"The sample weights are too small for C4.5: it counts a weight as that many rows, so these "
            f"{n_rows:,} rows count as {total:.3g}, and the tree will be small or one leaf. Scale the "
            "weights to a mean of 1.",
            stacklevel=3,
        )
    return weights
