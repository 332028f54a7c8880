"""Naive Bayes: each column, cut into a few ranges, gives its evidence as if the others were not there.

That is crude, but few rows are enough for it. It is stored as one small tree for each column.
"""

import numpy as np

from costbench.learners.pool.features import TreeModel, binned
from costbench.learners.pool.pooling import MAX_SMOOTH_ROWS, Member, inner_folds
from costbench.learners.training import Training
from costbench.trees.histogram.bins import MISSING
from costbench.trees.histogram.model import LAST_BIN, LeafSums, Trees

N_RANGES = 5  # of a numeric column, with about as many rows in each
MADE_UP_ROWS = 3.0  # are added to each class, spread over a column's ranges as all rows are
MAX_COLUMNS = 500
_LEAF = (0, 0, LAST_BIN, 0)


def naive_bayes(training: Training) -> Member | None:
    """Naive Bayes as a pool member, or None if the table is too large."""
    y, n_classes = training.data.y, len(training.data.classes)
    if len(y) > MAX_SMOOTH_ROWS or not 0 < len(training.data.columns) <= MAX_COLUMNS:
        return None
    binner, bins = training.once(binned)
    trees = Trees.join([_ranges(*own) for own in zip(range(len(bins)), bins, binner.is_nominal, strict=True)])
    cells = trees.leaves(bins).astype(np.intp) * n_classes + y

    def fit(rows: np.ndarray) -> TreeModel:
        weights = training.row_weights * rows
        counts = np.bincount(cells.ravel(), np.tile(weights, len(bins)), len(trees.nodes) * n_classes)
        sizes = np.bincount(y, weights, n_classes)
        evidence = _evidence(counts.reshape(-1, n_classes), sizes)
        return TreeModel(binner, LeafSums.of(trees, evidence), np.log(sizes + 0.5))

    return Member(fit(np.ones(len(y), bool)), training.cross_fitted(fit, inner_folds(training)))


def _ranges(column: int, bins: np.ndarray, is_nominal: bool) -> Trees:
    """A tree with a leaf for missing values, and one for each level or range of a column."""
    known = np.sort(bins[bins != MISSING])
    if len(np.unique(known)) > N_RANGES and not is_nominal:
        known = known[(len(known) - 1) * np.arange(1, N_RANGES + 1) // N_RANGES]
    last_bins = [MISSING, *np.unique(known)[:-1]]
    nodes = [node for last in last_bins for node in ((column, 0, last, 1), _LEAF)]
    return Trees(np.zeros(1, np.int64), np.array([*nodes, _LEAF], np.int32))


def _evidence(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """[node, class]: the log of how much likelier a class's rows are to end there than any row, or else 0."""
    totals = counts.sum(axis=1, keepdims=True)
    overall = (totals + 1) / (sizes.sum() + 1)
    within_class = (counts + MADE_UP_ROWS * overall) / (sizes + MADE_UP_ROWS)
    return np.where(totals > 0, np.log(within_class / overall), 0)
