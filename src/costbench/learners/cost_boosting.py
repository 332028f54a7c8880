"""Gradient boosting on the expected cost, which learns the decision and estimates no probabilities.

Trees add up to a score for each action, and a softmax turns the scores into chances of taking each.
The loss is what those chances would cost on the training rows, each with its own costs. A new row gets
the action with the highest score. The number of trees is chosen on inner folds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from costbench.costs.arrays import Costs
from costbench.learners.exporting import Encoded
from costbench.learners.tree_sum import TreeSum
from costbench.learning.models import Model
from costbench.learning.softmax import softmax
from costbench.learning.training import Training
from costbench.parts import part
from costbench.tree.compiled import allocating_helper, kernel

MAX_TREES = 100
LEARNING_RATE = 0.2
DEPTH = 4
N_LEAVES = 2**DEPTH
N_BINS = 64
SUBSAMPLE = 0.5
RIDGE = 5.0  # Shrinks small leaves. The unit is the mean regret of one row.
INNER_FOLDS = 3
GRADIENT_STEP = 2.0**-20


@part("action_scores", "trees")
@dataclass(frozen=True)
class ActionScores:
    """Boosted trees with an output for each action."""

    trees: TreeSum

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.trees(X).T).T


@dataclass(frozen=True)
class _Tree:
    """A full tree on binned columns. Node i has the children 2i + 1 and 2i + 2."""

    columns: np.ndarray  # [inner node]
    cuts: np.ndarray  # [inner node]: the last bin that goes left
    steps: np.ndarray  # [leaf, action]

    def on_values(self, edges: np.ndarray) -> TreeSum:
        """The same tree, for rows that are not binned."""
        nodes = np.arange(2 * N_LEAVES - 1)
        return TreeSum.of(
            is_leaf=nodes >= N_LEAVES - 1,
            splits=np.column_stack([np.pad(self.columns, (0, N_LEAVES)), 2 * nodes + 1, 2 * nodes + 2]),
            thresholds=np.pad(edges[self.columns, self.cuts], (0, N_LEAVES)),
            values=np.pad(self.steps, ((N_LEAVES - 1, 0), (0, 0))),
        )


def fit(training: Training, costs: Costs) -> Model:
    """A model whose labels are the actions, for one scenario of the training rows' costs."""
    bins, edges = _binned(training.encoder(training.data.X))
    regrets = _scaled_regrets(costs.of_each_action(training.data.y))
    paid = np.zeros(MAX_TREES)  # on held-out rows, by the number of trees
    for split in training.inner_splits(INNER_FOLDS):
        held_out = np.flatnonzero(split.test)
        for stage, (_, scores) in enumerate(_boost(bins, regrets, split.train, training.seed)):
            paid[stage] += regrets[held_out, scores[held_out].argmax(axis=1)].sum()
    n_trees = MAX_TREES - int(np.round(paid, 6)[::-1].argmin())  # the most, on a tie

    stages = islice(_boost(bins, regrets, np.ones(len(bins), bool), training.seed), n_trees)
    trees = TreeSum.join([tree.on_values(edges) for tree, _ in stages])
    n_actions = len(costs.actions)
    return Encoded(training.encoder, ActionScores(trees), np.arange(n_actions), n_actions)


def _binned(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's bin, and [column, bin]: each bin's upper edge."""
    edges = np.quantile(X, np.arange(1, N_BINS + 1) / N_BINS, axis=0, method="lower").T
    edges[:, -1] = np.inf
    bins = np.column_stack([np.searchsorted(edges[j], X[:, j]) for j in range(X.shape[1])])
    return np.ascontiguousarray(bins, np.uint8), edges


def _scaled_regrets(paid: np.ndarray) -> np.ndarray:
    """[row, action]. Rounded, so that equivalent costs give the same trees."""
    regrets = paid - paid.min(axis=1, keepdims=True)
    return np.ascontiguousarray(np.round(regrets / (regrets.max(axis=1).mean() or 1), 8))


def _boost(
    bins: np.ndarray, regrets: np.ndarray, train: np.ndarray, seed: int
) -> Iterator[tuple[_Tree, np.ndarray]]:
    """Each tree that is fitted to the `train` rows, with all rows' scores so far."""
    rng = np.random.default_rng(seed)
    scores = np.zeros(regrets.shape)
    for _ in range(MAX_TREES):
        rows = np.flatnonzero(train & (rng.random(len(bins)) < SUBSAMPLE))
        tree = _Tree(*_grow(bins[rows], _gradients(scores, regrets, rows)))
        _add_steps(scores, bins, tree.columns, tree.cuts, tree.steps)
        yield tree, scores


def _gradients(scores: np.ndarray, regrets: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """[row, action]: how each score moves the row's expected regret."""
    # With the action as the first axis, numpy's sums are several times faster.
    chances = softmax(np.ascontiguousarray(scores.take(rows, axis=0).T))
    own = np.ascontiguousarray(regrets.take(rows, axis=0).T)
    gradients = chances * (own - (chances * own).sum(axis=0))
    # Multiples of a power of two add up exactly. Otherwise the last bit of `exp`, which differs between
    # processors, would choose among cuts that are equally good.
    rounded = np.round(gradients / GRADIENT_STEP) * GRADIENT_STEP
    return np.ascontiguousarray(rounded.T)


@kernel
def _grow(bins: np.ndarray, gradients: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The fields of a `_Tree`, level by level.

    The loss is not convex, so the size of the gradient stands in for its curvature. That keeps every
    step below the learning rate.
    """
    columns = np.zeros(N_LEAVES - 1, np.int64)
    cuts = np.zeros(N_LEAVES - 1, np.int64)
    nodes = np.zeros(len(bins), np.int64)
    for level in range(DEPTH):
        first = 2**level - 1
        sums = _histograms(bins, gradients, nodes, first, 2**level)
        for node in range(first, 2 * first + 1):
            columns[node], cuts[node] = _best_cut(sums[node - first])
        for row in range(len(bins)):
            node = nodes[row]
            nodes[row] = 2 * node + 1 + (bins[row, columns[node]] > cuts[node])

    one_bin = np.zeros((len(bins), 1), np.uint8)
    sums = _histograms(one_bin, gradients, nodes, N_LEAVES - 1, N_LEAVES)
    steps = np.empty((N_LEAVES, gradients.shape[1]))
    for leaf in range(N_LEAVES):
        for action in range(gradients.shape[1]):
            total, size = sums[leaf, 0, 0, action, 0], sums[leaf, 0, 0, action, 1]
            steps[leaf, action] = -LEARNING_RATE * total / (size + RIDGE)
    return columns, cuts, steps


@allocating_helper
def _histograms(
    bins: np.ndarray, gradients: np.ndarray, nodes: np.ndarray, first: int, n_nodes: int
) -> np.ndarray:
    """[node from `first` on, column, bin, action, (the gradients' sum, their sizes' sum)]"""
    sums = np.zeros((n_nodes, bins.shape[1], N_BINS, gradients.shape[1], 2))
    for row in range(len(bins)):
        node = nodes[row] - first
        for action in range(gradients.shape[1]):
            gradient = gradients[row, action]
            for column in range(bins.shape[1]):
                sums[node, column, bins[row, column], action, 0] += gradient
                sums[node, column, bins[row, column], action, 1] += abs(gradient)
    return sums


@allocating_helper
def _best_cut(sums: np.ndarray) -> tuple[int, int]:
    """The column and the bin of the largest gain, for one node's histograms, which it makes cumulative."""
    n_columns, n_bins, n_actions, _ = sums.shape
    best_gain, best_column, best_cut = -1.0, 0, 0
    for column in range(n_columns):
        for cut in range(1, n_bins):
            for action in range(n_actions):
                sums[column, cut, action, 0] += sums[column, cut - 1, action, 0]
                sums[column, cut, action, 1] += sums[column, cut - 1, action, 1]
        for cut in range(n_bins):
            gain = 0.0
            for action in range(n_actions):
                left, left_size = sums[column, cut, action, 0], sums[column, cut, action, 1]
                right = sums[column, -1, action, 0] - left
                right_size = sums[column, -1, action, 1] - left_size
                gain += left**2 / (left_size + RIDGE) + right**2 / (right_size + RIDGE)
            if gain > best_gain:
                best_gain, best_column, best_cut = gain, column, cut
    return best_column, best_cut


@kernel
def _add_steps(
    scores: np.ndarray, bins: np.ndarray, columns: np.ndarray, cuts: np.ndarray, steps: np.ndarray
) -> None:
    for row in range(len(bins)):
        node = 0
        for _ in range(DEPTH):
            node = 2 * node + 1 + (bins[row, columns[node]] > cuts[node])
        for action in range(scores.shape[1]):
            scores[row, action] += steps[node - (N_LEAVES - 1), action]
