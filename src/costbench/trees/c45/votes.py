"""Sending rows through fitted trees, and adding up what the trees answer."""

import math
from typing import Any, NamedTuple

import numpy as np

from costbench.trees.c45.uncompiled_votes import ATTRIBUTE, BRANCHES, FIRST_CHILD, TIE
from costbench.trees.compiled import as_arguments, helper, inlined_helper, large_kernel, never_inline
from costbench.trees.memory import clear, take, views

STUCK = -1
_BLOCK = 256  # rows that go down a tree together
_QUICK_STEPS = 3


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
    value, limit = X[row, nodes.tests[node, ATTRIBUTE]], nodes.limits[node]
    branch = value if math.isnan(limit + value) else np.float64(value > limit)
    is_known = (branch >= 0) & (branch < nodes.tests[node, BRANCHES])
    child = nodes.tests[node, FIRST_CHILD] + np.int64(branch if is_known else 0.0)
    return child if is_known else STUCK


@helper
def count_quick_steps(nodes: Nodes) -> int:
    """How many steps of `pass_cuts` pay between those of `next_node`. It also makes those safe to take."""
    n_tests, n_cuts = 0, 0
    for node in range(len(nodes.tests)):
        if nodes.tests[node, BRANCHES] != 2:  # A limit here, in a damaged tree, would lead out of it.
            nodes.limits[node] = np.nan
        n_tests += nodes.tests[node, BRANCHES] > 0
        n_cuts += not math.isnan(nodes.limits[node])
    return _QUICK_STEPS if n_cuts > 0.75 * n_tests + _QUICK_STEPS else 0


@inlined_helper
def pass_cuts(nodes: Nodes, X: np.ndarray, rows: np.ndarray, at_node: np.ndarray) -> None:
    """Move each row one step down if it is at a numeric test, and its value is known."""
    for i in range(len(rows)):
        node = at_node[i]
        value, limit = X[rows[i], nodes.tests[node, ATTRIBUTE]], nodes.limits[node]
        child = nodes.tests[node, FIRST_CHILD] + (value > limit)
        at_node[i] = node + (child - node) * ((value > limit) | (value <= limit))


@helper
def descend(
    nodes: Nodes, n_quick_steps: int, X: np.ndarray, rows: np.ndarray, reached: np.ndarray, work: np.ndarray
) -> None:
    """Fill `reached`, [row of X], with the node at which each of `rows` gets stuck.

    All take one step before any takes the next, so the processor can overlap their look-ups.
    """
    never_inline()
    moving, at_node, goes_on = work[0], work[1], work[2]
    n_moving = len(rows)
    for i in range(n_moving):
        moving[i], at_node[i] = rows[i], 0
    while n_moving:
        for _ in range(n_quick_steps):
            pass_cuts(nodes, X, moving[:n_moving], at_node)
        for i in range(n_moving):
            child = next_node(nodes, at_node[i], X, moving[i])
            at_node[i] = max(child, at_node[i])  # A child comes after its parent.
            goes_on[i] = (child != STUCK) & (nodes.tests[at_node[i], BRANCHES] > 0)
        n_left = 0
        for i in range(n_moving):
            row, node, is_left = moving[i], at_node[i], goes_on[i]
            reached[row], moving[n_left], at_node[n_left] = node, row, node
            n_left += is_left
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
    clear(answer)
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
    memory = np.empty((n_nodes + 8) * (n_classes + 3) + 3 * _BLOCK + 64, np.int64)
    _add_votes((*as_arguments(tests, limits, counts, added, X, abstains), votes, memory), hard)
    assert memory[0] < len(memory)


@large_kernel
def _add_votes(arrays: tuple[Any, ...], hard: bool) -> None:
    tests, limits, counts, added, X, abstains, votes, memory = views(arrays)
    n_nodes, n_classes = counts.shape
    memory[0] = 0
    totals, shares = take(memory, n_nodes, np.float64), take(memory, n_nodes, np.float64)
    answers, answer = take(memory, (n_nodes, n_classes), np.float64), take(memory, n_classes, np.float64)
    waiting, rows = take(memory, n_nodes, np.uint32), take(memory, _BLOCK, np.uint32)
    reached, work = take(memory, _BLOCK, np.uint32), take(memory, (3, _BLOCK), np.uint32)
    if memory[0] >= len(memory):
        return
    end = 0
    for tree in range(len(added)):
        start, end = end, end + tree_size(tests[end:])
        nodes = Nodes(tests[start:end], limits[start:end], totals, answers)
        fill_answers(nodes, counts[start:end], added[tree])
        n_quick_steps = count_quick_steps(nodes)
        for first in range(0, len(X), _BLOCK):
            block, n_rows = X[first : first + _BLOCK], 0
            for row in range(len(block)):
                rows[n_rows] = row
                n_rows += len(abstains) == 0 or not abstains[tree, first + row]
            descend(nodes, n_quick_steps, block, rows[:n_rows], reached, work)
            for i in range(n_rows):
                row, node = rows[i], reached[rows[i]]
                if nodes.tests[node, BRANCHES]:
                    average_branches(nodes, node, block, row, waiting, shares, answer)
                else:
                    for c in range(n_classes):
                        answer[c] = answers[node, c]
                if hard:
                    harden(answer)
                for c in range(n_classes):
                    votes[first + row, c] += answer[c]
