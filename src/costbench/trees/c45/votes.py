"""Sending rows through fitted trees, and adding up what the trees answer."""

from typing import NamedTuple

import numpy as np

from costbench.trees.c45.uncompiled_votes import ATTRIBUTE, BRANCHES, FIRST_CHILD, TIE
from costbench.trees.compiled import helper, inlined_helper, kernel, never_inline

STUCK = -1
_BLOCK = 256  # rows that go down a tree together


class Nodes(NamedTuple):
    """One tree, ready to answer."""

    tests: np.ndarray
    limits: np.ndarray  # [node]: values up to it go left; NaN unless the test is numeric
    totals: np.ndarray  # [node]: training weight
    answers: np.ndarray  # [node, class]


@helper
def tree_size(tests: np.ndarray) -> int:
    """The number of nodes in the first of some trees that lie end to end."""
    node, size = 0, 1
    while node < size:
        size += tests[node, BRANCHES]
        node += 1
    return size


@helper
def fill_answers(nodes: Nodes, counts: np.ndarray, added: np.ndarray) -> None:
    """Work out each node's weight, and its class shares with `added` more rows of each class."""
    tests, _, totals, answers = nodes
    total_added = 0.0
    for c in range(len(added)):
        total_added += added[c]
    for node in range(len(tests)):
        total = 0.0
        for c in range(len(added)):
            total += counts[node, c]
        totals[node] = total
        for c in range(len(added)):
            answers[node, c] = (counts[node, c] + added[c]) / (total + total_added)
    for node in range(len(tests)):
        for child in range(tests[node, FIRST_CHILD], tests[node, FIRST_CHILD] + tests[node, BRANCHES]):
            if totals[child] == 0:  # An empty leaf answers as its parent.
                for c in range(len(added)):
                    answers[child, c] = answers[node, c]


@inlined_helper
def next_node(nodes: Nodes, node: np.uint32, X: np.ndarray, row: np.uint32) -> int:
    """The child that a row goes to. It is STUCK at a leaf, and where its value is unknown."""
    value, limit = X[row, np.uint32(nodes.tests[node, ATTRIBUTE])], nodes.limits[node]
    branch = value if np.isnan(limit + value) else np.float64(value > limit)
    is_known = (branch >= 0) & (branch < nodes.tests[node, BRANCHES])
    return nodes.tests[node, FIRST_CHILD] + int(branch) if is_known else STUCK


@helper
def descend(nodes: Nodes, X: np.ndarray, rows: np.ndarray, reached: np.ndarray, work: np.ndarray) -> None:
    """Fill `reached` with the node at which each of `rows` gets stuck.

    All take one step before any takes the next, so the processor can overlap their look-ups.
    """
    never_inline()
    moving, goes_on = work[0], work[1]
    n_moving = np.uint64(len(rows))
    for i in range(n_moving):
        reached[i], moving[i] = 0, i
    while n_moving:
        for at in range(n_moving):
            i = moving[at]
            child = next_node(nodes, reached[i], X, rows[i])
            if child == STUCK:
                goes_on[at] = False
            else:
                reached[i], goes_on[at] = child, nodes.tests[np.uint32(child), BRANCHES] > 0
        n_left = np.uint64(0)
        for at in range(n_moving):
            moving[n_left] = moving[at]
            n_left += goes_on[at]
        n_moving = n_left


@helper
def average_branches(
    nodes: Nodes,
    top: np.uint32,
    X: np.ndarray,
    row: np.uint32,
    waiting: np.ndarray,
    shares: np.ndarray,
    answer: np.ndarray,
) -> None:
    """Fill `answer` for a row with unknown values, which takes each branch by its training weight."""
    tests, _, totals, answers = nodes
    for c in range(len(answer)):
        answer[c] = 0.0
    waiting[0], shares[0], at, end = top, 1.0, 0, 1
    while at < end:  # Breadth first, so that the sum rounds as in uncompiled_votes.py.
        node, share = waiting[at], shares[at]
        at += 1
        first, branches = tests[node, FIRST_CHILD], tests[node, BRANCHES]
        taken = next_node(nodes, node, X, row)
        if taken != STUCK:
            waiting[end], shares[end] = taken, share
            end += 1
        elif branches:
            for child in range(first, first + branches):
                if totals[child] > 0:
                    waiting[end], shares[end] = child, share * totals[child] / totals[node]
                    end += 1
        else:
            for c in range(len(answer)):
                answer[c] += share * answers[node, c]


@inlined_helper
def harden(answer: np.ndarray) -> None:
    """Give the whole vote to the likeliest class, the first on a tie."""
    highest = 0.0
    for c in range(len(answer)):
        highest = max(highest, answer[c])
    left_to_give = 1.0
    for c in range(len(answer)):
        answer[c] = left_to_give if answer[c] >= highest * (1 - TIE) else 0.0
        left_to_give -= answer[c]


@kernel
def add_votes(
    tests: np.ndarray,
    limits: np.ndarray,
    counts: np.ndarray,
    added: np.ndarray,
    X: np.ndarray,
    hard: bool,
    abstains: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Add to `votes`, [row, class], the answers of trees whose arrays lie end to end.

    `added` is [tree, class]. `abstains` is [tree, row], or is empty if all trees vote on every row.
    """
    n_nodes, n_classes = counts.shape
    totals, shares = np.empty(n_nodes, np.float64), np.empty(n_nodes, np.float64)
    answers, answer = np.empty((n_nodes, n_classes), np.float64), np.empty(n_classes, np.float64)
    waiting, rows = np.empty(n_nodes, np.uint32), np.empty(_BLOCK, np.uint32)
    reached, work = np.empty(_BLOCK, np.uint32), np.empty((2, _BLOCK), np.uint32)
    end = 0
    for tree in range(len(added)):
        start, end = end, end + tree_size(tests[end:])
        nodes = Nodes(tests[start:end], limits[start:end], totals, answers)
        fill_answers(nodes, counts[start:end], added[tree])
        for first in range(0, len(X), _BLOCK):
            n_rows = 0
            for row in range(first, min(first + _BLOCK, len(X))):
                rows[n_rows] = row
                n_rows += len(abstains) == 0 or not abstains[tree, row]
            descend(nodes, X, rows[:n_rows], reached, work)
            for i in range(n_rows):
                if nodes.tests[reached[i], BRANCHES]:
                    average_branches(nodes, reached[i], X, rows[i], waiting, shares, answer)
                else:
                    for c in range(n_classes):
                        answer[c] = answers[reached[i], c]
                if hard:
                    harden(answer)
                for c in range(n_classes):
                    votes[rows[i], c] += answer[c]
