"""Random forests, and extremely randomised trees."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from costbench.common.threads import checkpoint
from costbench.learners.pool.features import TreeModel, binned, half_of_the_columns
from costbench.learners.pool.pooling import FEW_ROWS, Member, inner_folds
from costbench.learners.training import Training
from costbench.trees.histogram.growing import Growth, Targets, grow
from costbench.trees.histogram.model import CELLS_AT_ONCE, LeafSums

MAX_DEPTH = 60
ROWS_PER_LEAF_ROW = 12_000  # Leaves grow with the data, which bounds a tree's size.


class Forest(NamedTuple):
    """A fitted forest."""

    model: TreeModel
    out_of_bag: np.ndarray  # [training row, class]
    gains: np.ndarray  # [column]: what its splits took off the Gini index


def random_forest(training: Training) -> Member:
    """A random forest, fitted for a pool."""
    return _forest_member(training, round(sqrt(len(training.data.columns))), random_cuts=False)


def extra_trees(training: Training) -> Member:
    """Extremely randomised trees: a forest whose cuts are drawn, which smooths its boundaries."""
    return _forest_member(training, half_of_the_columns(training), random_cuts=True)


def _forest_member(training: Training, n_tried: int, random_cuts: bool) -> Member:
    """A forest as a pool member, with fewer trees for more rows."""
    n_rows = len(training.data.y)
    n_trees = 150 if n_rows <= FEW_ROWS else 100
    whole = fit_forest(training, np.ones(n_rows, bool), n_trees, n_tried, random_cuts)
    if training.problem.has_independent_rows:
        return Member(whole.model, whole.out_of_bag)

    def fit(rows: np.ndarray) -> TreeModel:
        return fit_forest(training, rows, n_trees // 3, n_tried, random_cuts).model

    # Out-of-bag trees have seen a row's group, and later rows. A third is about as many as vote out of bag.
    return Member(whole.model, training.cross_fitted(fit, inner_folds(training)))


def fit_forest(training: Training, rows: np.ndarray, n_trees: int, n_tried: int, random_cuts: bool) -> Forest:
    """A forest on a mask of the training rows, which tries `n_tried` columns at each node."""
    growth = Growth(n_tried, MAX_DEPTH, max(len(rows) // ROWS_PER_LEAF_ROW, 1), random_cuts=random_cuts)
    binner, bins = training.once(binned)
    bins = np.ascontiguousarray(bins[:, rows])
    y, n_classes = training.data.y[rows], len(training.data.classes)
    targets = Targets.of_classes(y, n_classes)
    rng = np.random.default_rng([training.seed, random_cuts])

    parts, gains = [], np.zeros(len(bins))
    votes = np.zeros((len(y), n_classes))
    at_once = max(CELLS_AT_ONCE // (len(y) * n_classes), 1)
    for first in range(0, n_trees, at_once):
        checkpoint()
        counts = _bootstrap_counts(min(at_once, n_trees - first), len(y), rng)
        weights = counts * training.row_weights[rows]
        trees, own_gains = grow(bins, binner.is_nominal, targets, weights, growth, rng)
        leaves = trees.leaves(bins).astype(np.intp)
        cells = (leaves * n_classes + y).ravel()
        totals = np.bincount(cells, weights.ravel(), len(trees.nodes) * n_classes).reshape(-1, n_classes)
        shares = totals / (np.maximum(totals @ np.ones((n_classes, 1)), 1e-300) * n_trees)
        votes += np.einsum("tr,trc->rc", counts == 0, shares.take(leaves, axis=0))
        parts.append(LeafSums.of(trees, shares))
        gains += own_gains
    votes += 1e-12  # for a row that was in every bag
    model = TreeModel(binner, LeafSums.join(parts))
    return Forest(model, votes / votes.sum(axis=1, keepdims=True), gains)


def _bootstrap_counts(n_trees: int, n_rows: int, rng: np.random.Generator) -> np.ndarray:
    """[tree, row]: how often each row is in each tree's bootstrap sample."""
    drawn = rng.integers(n_rows, size=(n_trees, n_rows)) + n_rows * np.arange(n_trees)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
