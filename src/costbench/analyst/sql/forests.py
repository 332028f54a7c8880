"""Both kinds of tree in one form, in which every test is of a small whole number.

So a threshold is written only once, where a column's values are turned into those numbers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costbench.analyst.sql.expressions import case, count_below
from costbench.analyst.sql.query import MAX_BYTES, Query, too_large
from costbench.trees.c45.model import Tree
from costbench.trees.histogram.bins import MISSING, Binner
from costbench.trees.histogram.model import COLUMN, HIGH, LOW, STEP, LeafSums

_MOST_NODES = MAX_BYTES // 10  # No dialect writes a node in fewer bytes.


@dataclass(frozen=True)
class Forest:
    """Trees whose leaves add up. The arrays are by node, and a node's children follow it, side by side."""

    tested: Sequence[str]  # the values that nodes test
    roots: np.ndarray
    column: np.ndarray  # which of `tested`
    first_child: np.ndarray
    n_children: np.ndarray
    # A row comes to a node if its parent's value is from `low` to `high`, or else if it is not.
    low: np.ndarray
    high: np.ndarray
    is_inside: np.ndarray
    answers: np.ndarray  # [node, output]: 0 but in a leaf
    shares: np.ndarray | None = None  # of a row whose value is NULL. Without them, none is.


def binned_forest(query: Query, binner: Binner, sums: LeafSums, row: Sequence[str]) -> Forest:
    """The trees of a forest or of boosting."""
    nodes, roots = sums.trees.nodes, sums.trees.roots
    levels = [roots]
    while len(inner := levels[-1][nodes[levels[-1], STEP] > 0]):
        levels.append(((inner + nodes[inner, STEP])[:, None] + [0, 1]).ravel())
        _check_size(sum(map(len, levels)))
    order = np.concatenate(levels)
    n_children = 2 * (nodes[order, STEP] > 0)
    parents = np.concatenate([roots, order.repeat(n_children)])
    answers = np.zeros((len(nodes), sums.n_outputs))
    np.add.at(answers, (np.arange(len(nodes)).repeat(sums.sizes), sums.outputs), sums.values)
    return Forest(
        [_bin(query, *own) for own in zip(row, binner.edges, binner.is_nominal, strict=True)],
        np.arange(len(roots)),
        nodes[order, COLUMN],
        len(roots) + n_children.cumsum() - n_children,
        n_children,
        nodes[parents, LOW],
        nodes[parents, HIGH],
        (np.arange(len(order)) - len(roots)) % 2 == 0,
        answers[order] * (n_children == 0)[:, None],
    )


def _bin(query: Query, value: str, edges: np.ndarray, is_nominal: bool) -> str:
    edges = edges[edges < np.inf]
    if is_nominal:
        branches = [(f"{level:.0f}", at) for at, level in enumerate(edges, start=1)]
        return query.let(case(branches, MISSING, of=value), "b")
    return query.let(f"coalesce(1 + {count_below(query, edges, value)}, {MISSING})", "b")


def c45_forest(query: Query, trees: Sequence[Tree], row: Sequence[str]) -> Forest:
    """C4.5 trees, whose answers are their probabilities."""
    sizes = np.array([len(tree.tests) for tree in trees])
    _check_size(sizes.sum())
    roots = sizes.cumsum() - sizes
    column, first_child, n_children = np.concatenate([tree.tests for tree in trees]).T
    first_child = first_child + roots.repeat(sizes)
    limits = np.concatenate([tree.thresholds + tree.tolerance for tree in trees])
    is_cut = ~np.isnan(limits) & (n_children > 0)

    tested, ranks = list(row), np.zeros(len(limits), int)
    for own in np.unique(column[is_cut]):
        cuts = is_cut & (column == own)
        edges, ranks[cuts] = np.unique(limits[cuts], return_inverse=True)
        tested[own] = query.let(count_below(query, edges, row[own]), "b")

    nodes = np.arange(len(limits))
    parents = nodes.copy()  # A root is its own.
    parents[np.delete(nodes, roots)] = nodes.repeat(n_children)
    branch = nodes - first_child[parents]
    is_after_cut = is_cut[parents]
    counts = np.concatenate([tree.counts for tree in trees])
    totals = counts.sum(axis=1)
    smoothed = counts + np.repeat([bool(tree.laplace) for tree in trees], sizes)[:, None]
    smoothed = smoothed[np.where(totals > 0, nodes, parents)]  # An empty leaf answers as its parent.
    answers = smoothed / np.maximum(smoothed.sum(axis=1, keepdims=True), 1e-300)
    return Forest(
        tested,
        roots,
        column,
        first_child,
        n_children,
        np.where(is_after_cut, 0, branch),
        np.where(is_after_cut, ranks[parents], branch),
        ~is_after_cut | (branch == 0),
        answers * (n_children == 0)[:, None],
        totals / np.maximum(totals[parents], 1e-300),
    )


def _check_size(n_nodes: int) -> None:
    if n_nodes > _MOST_NODES:
        raise too_large()
