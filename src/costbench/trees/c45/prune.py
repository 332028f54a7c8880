"""Collapsing a node, and error-based pruning with subtree raising."""

import math

import numpy as np

from costbench.trees.c45.draft import (
    BRANCHES,
    END,
    FIRST_CHILD,
    FREE,
    NO_ROOM,
    NODE,
    START,
    Draft,
    push,
    push_children,
)
from costbench.trees.c45.presort import Presorted
from costbench.trees.c45.routing import move_rows, weight_and_errors
from costbench.trees.compiled import TOLERANCE, helper, inlined_helper, zero
from costbench.trees.memory import copy

SLACK = 0.1 + TOLERANCE  # The simpler tree wins when its estimate is within this of the other's.
SETTLED, RAISED = range(2)  # What became of a pruned node.


@helper
def extra_errors(n: float, errors: float, z: float) -> float:
    """How far the upper confidence limit on a leaf's errors lies above those that were seen."""
    if errors + 0.5 >= n:
        return max(n - errors, 0.0)
    rate = (errors + 0.5) / n
    spread = z * math.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
    return n * (rate + z * z / (2 * n) + spread) / (1 + z * z / n) - errors


@helper
def leaf_estimate(counts: np.ndarray, confidence: float, z: float) -> float:
    """The pessimistic estimate of a leaf's errors."""
    n, errors = weight_and_errors(counts)
    if n < TOLERANCE:
        return 0.0
    if errors >= 1:
        return errors + extra_errors(n, errors, z)
    at_zero = n * (1 - confidence ** (1 / n))
    return errors + at_zero + errors * (extra_errors(n, 1.0, z) - at_zero)


@inlined_helper
def collapse(draft: Draft, node: int) -> None:
    """Make a leaf of a newly grown subtree that makes no fewer training errors than a leaf would."""
    test, as_tree = draft.nodes[node], 0.0
    for b in range(test[BRANCHES]):
        as_tree += draft.errors[test[FIRST_CHILD] + b]
    if as_tree >= draft.errors[node] - 1e-3:
        test[BRANCHES] = 0
    draft.errors[node] = as_tree


@inlined_helper
def raised_estimate(
    data: Presorted,
    y: np.ndarray,
    confidence: float,
    z: float,
    draft: Draft,
    entry: int,
    branch: int,
    enough: float,
) -> float:
    """The estimated errors of `branch` with all of its parent's rows, or NO_ROOM.

    More rows never lower an estimate, so it stops counting once that is above `enough`.
    """
    stack, rows, weights = draft.stack, draft.rows, draft.weights
    start, end, free = stack[entry, START], stack[entry, END], stack[entry, FREE]
    if free + end - start > len(rows):
        return NO_ROOM
    # With no unknown values the branch's own rows stay where they are, and only the others need sending.
    adding = data.complete
    own_start, own_end = (draft.stretch[branch, 0], draft.stretch[branch, 1]) if adding else (end, end)
    move_rows(rows, weights, start, free, own_start - start)
    move_rows(rows, weights, own_end, free + own_start - start, end - own_end)
    top = free + (end - start) - (own_end - own_start)

    estimate = draft.estimates[branch] if adding else 0.0
    no_run = draft.routes.spare_run[:0]
    height = push(stack, entry + 1, branch, free, top, top)
    while height > entry + 1 and estimate <= enough:
        height -= 1
        node, start, end = stack[height, NODE], stack[height, START], stack[height, END]
        if start == end:
            continue
        if draft.nodes[node, BRANCHES]:
            height = push_children(draft, data.codes, no_run, y, draft.arriving, height, height)
            if height == NO_ROOM:
                return NO_ROOM
            continue
        arriving = draft.arriving[node]
        if adding:
            estimate -= draft.estimates[node]
            for c in range(len(arriving)):
                arriving[c] += draft.counts[node, c]
        estimate += leaf_estimate(arriving, confidence, z)
    return estimate


@inlined_helper
def prune(data: Presorted, y: np.ndarray, confidence: float, z: float, draft: Draft, entry: int) -> int:
    """Replace a stack entry's node by a leaf, or by its largest branch, if that is estimated to err no more.

    Its children are pruned already. Returns SETTLED, RAISED or NO_ROOM.
    """
    nodes, node = draft.nodes, draft.stack[entry, NODE]
    draft.stretch[node, 0], draft.stretch[node, 1] = draft.stack[entry, START], draft.stack[entry, END]
    as_leaf = leaf_estimate(draft.counts[node], confidence, z)
    draft.estimates[node] = as_leaf
    if not nodes[node, BRANCHES]:
        return SETTLED
    as_tree, heaviest, most = 0.0, zero(), 0.0
    for child in range(nodes[node, FIRST_CHILD], nodes[node, FIRST_CHILD] + nodes[node, BRANCHES]):
        as_tree += draft.estimates[child]
        weight = weight_and_errors(draft.counts[child])[0]
        if weight >= most - TOLERANCE:
            heaviest, most = child, weight
    as_branch = as_leaf
    if nodes[heaviest, BRANCHES]:
        as_branch = raised_estimate(data, y, confidence, z, draft, entry, heaviest, as_tree + SLACK)
        if as_branch == NO_ROOM:
            return NO_ROOM
    if as_leaf <= min(as_tree, as_branch) + SLACK:
        nodes[node, BRANCHES] = 0
    elif as_branch <= as_tree + SLACK:
        copy(nodes[heaviest], nodes[node])
        return RAISED
    else:
        draft.estimates[node] = as_tree
    return SETTLED
