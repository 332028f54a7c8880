"""Collapsing, then error-based pruning with subtree raising, without recursion."""

import math
from typing import NamedTuple

import numpy as np

from costbench.tree.compiled import TOLERANCE, allocating_helper, enlarged, helper, zero
from costbench.tree.presort import Presorted
from costbench.tree.routing import (
    ATTRIBUTE,
    BRANCHES,
    CUT,
    FIRST_CHILD,
    Routes,
    count_classes,
    deal_rows,
    gather_rows,
    move_rows,
    plan_routes,
    weight_and_errors,
)

SLACK = 0.1 + TOLERANCE  # The simpler tree wins when its estimate is within this of the other's.
NODE, START, END, FREE, EXPANDED = range(5)  # The stack's columns. Rows from FREE on may be overwritten.
NO_ROOM = -1


class Pruning(NamedTuple):
    """The tree that is being pruned, with the settings and the working arrays."""

    codes: np.ndarray
    complete: bool
    y: np.ndarray
    nodes: np.ndarray
    counts: np.ndarray
    confidence: float
    z: float  # the normal quantile at 1 - confidence
    estimates: np.ndarray  # [node]: the estimated errors of its pruned subtree
    stretch: np.ndarray  # [node, (start, end)]: its rows, while its parent is on the stack
    stack: np.ndarray
    routes: Routes
    arriving: np.ndarray  # [class]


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


@helper
def push(stack: np.ndarray, height: int, node: int, start: int, end: int, free: int) -> int:
    """Put a node and its stretch of rows on the stack. Returns the new height."""
    entry = stack[height]
    entry[NODE], entry[START], entry[END], entry[FREE], entry[EXPANDED] = node, start, end, free, 0
    return height + 1


@helper
def push_children(state: Pruning, rows: np.ndarray, weights: np.ndarray, entry: int, height: int) -> int:
    """Deal out the rows of a stack entry and push its children. Returns the new height, or NO_ROOM."""
    stack, bounds = state.stack, state.routes.bounds
    node = state.nodes[stack[entry, NODE]]
    start, end, free = stack[entry, START], stack[entry, END], stack[entry, FREE]
    dealt = plan_routes(
        state.codes[node[ATTRIBUTE]],
        node[CUT],
        node[BRANCHES],
        rows[start:end],
        weights[start:end],
        state.routes,
    )
    if free + dealt > len(rows):
        return NO_ROOM
    deal_rows(rows, weights, start, end, free, node[BRANCHES], state.routes)
    if dealt == end - start:  # No row was divided, so the children can share their parent's stretch.
        move_rows(rows, weights, free, start, dealt)
    else:
        start, free = free, free + dealt
    for b in range(node[BRANCHES]):
        height = push(stack, height, node[FIRST_CHILD] + b, start + bounds[b], start + bounds[b + 1], free)
    return height


@helper
def raised_estimate(state: Pruning, rows: np.ndarray, weights: np.ndarray, entry: int, branch: int) -> float:
    """The estimated errors of `branch` with all of its parent's rows, or NO_ROOM."""
    stack, arriving = state.stack, state.arriving
    start, end, free = stack[entry, START], stack[entry, END], stack[entry, FREE]
    if free + end - start > len(rows):
        return NO_ROOM
    # With no unknown values the branch's own rows stay where they are, and only the others need sending.
    adding = state.complete
    own_start, own_end = (state.stretch[branch, 0], state.stretch[branch, 1]) if adding else (end, end)
    move_rows(rows, weights, start, free, own_start - start)
    move_rows(rows, weights, own_end, free + own_start - start, end - own_end)
    top = free + (end - start) - (own_end - own_start)

    estimate = state.estimates[branch] if adding else 0.0
    height = push(stack, entry + 1, branch, free, top, top)
    while height > entry + 1:
        height -= 1
        node, start, end = stack[height, NODE], stack[height, START], stack[height, END]
        if start == end:
            continue
        if state.nodes[node, BRANCHES]:
            height = push_children(state, rows, weights, height, height)
            if height == NO_ROOM:
                return NO_ROOM
            continue
        count_classes(state.y, rows[start:end], weights[start:end], arriving)
        if adding:
            estimate -= state.estimates[node]
            for c in range(len(arriving)):
                arriving[c] += state.counts[node, c]
        estimate += leaf_estimate(arriving, state.confidence, state.z)
    return estimate


@helper
def prune_stack(state: Pruning, rows: np.ndarray, weights: np.ndarray, height: int) -> int:
    """Work the stack off. Returns 0, or the height at which the rows ran out of room."""
    nodes, counts, stack = state.nodes, state.counts, state.stack
    while height:
        entry = height - 1
        node, start, end = stack[entry, NODE], stack[entry, START], stack[entry, END]
        if not stack[entry, EXPANDED]:
            count_classes(state.y, rows[start:end], weights[start:end], counts[node])
            state.stretch[node, 0], state.stretch[node, 1] = start, end
            if nodes[node, BRANCHES]:
                height = push_children(state, rows, weights, entry, height)
                if height == NO_ROOM:
                    return entry + 1
                stack[entry, EXPANDED] = 1
                continue
        as_leaf = leaf_estimate(counts[node], state.confidence, state.z)
        as_tree, heaviest, most = 0.0, zero() - 1, 0.0
        for child in range(nodes[node, FIRST_CHILD], nodes[node, FIRST_CHILD] + nodes[node, BRANCHES]):
            as_tree += state.estimates[child]
            weight = weight_and_errors(counts[child])[0]
            if weight >= most - TOLERANCE:
                heaviest, most = child, weight
        if heaviest < 0:
            as_tree = as_leaf
        as_branch = as_leaf
        if heaviest >= 0 and nodes[heaviest, BRANCHES]:
            as_branch = raised_estimate(state, rows, weights, entry, heaviest)
            if as_branch == NO_ROOM:
                return height
        if as_leaf <= min(as_tree, as_branch) + SLACK:
            nodes[node, BRANCHES], state.estimates[node] = 0, as_leaf
        elif as_branch <= as_tree + SLACK:
            for column in range(nodes.shape[1]):
                nodes[node, column] = nodes[heaviest, column]
            stack[entry, EXPANDED] = 0
            continue
        else:
            state.estimates[node] = as_tree
        height -= 1
    return 0


@allocating_helper
def collapse(nodes: np.ndarray, counts: np.ndarray) -> None:
    """Make a leaf of every subtree that makes no fewer training errors than a leaf would."""
    errors = np.empty(len(nodes), np.float64)
    for node in range(len(nodes) - 1, -1, -1):
        as_leaf = weight_and_errors(counts[node])[1]
        errors[node] = 0.0 if nodes[node, BRANCHES] else as_leaf
        for b in range(nodes[node, BRANCHES]):
            errors[node] += errors[nodes[node, FIRST_CHILD] + b]
        if errors[node] >= as_leaf - 1e-3:
            nodes[node, BRANCHES] = 0


@allocating_helper
def prune(
    data: Presorted,
    y: np.ndarray,
    row_weights: np.ndarray,
    nodes: np.ndarray,
    counts: np.ndarray,
    confidence: float,
    z: float,
    routes: Routes,
) -> None:
    """Prune `nodes` in place, wherever a leaf or the largest branch is estimated to err no more."""
    n_nodes = len(nodes)
    state = Pruning(
        data.codes,
        data.complete,
        y,
        nodes,
        counts,
        confidence,
        z,
        np.empty(n_nodes, np.float64),
        np.empty((n_nodes, 2), np.int64),
        np.empty((n_nodes + 1, 5), np.int64),
        routes,
        np.empty(counts.shape[1], np.float64),
    )
    rows, weights = np.empty(4 * len(y), np.uint32), np.empty(4 * len(y), np.float64)
    size = gather_rows(row_weights, rows, weights)
    height = push(state.stack, zero(), zero(), zero(), size, size)
    while height:
        height = prune_stack(state, rows, weights, height)
        if height:
            rows, weights = enlarged(rows, len(rows)), enlarged(weights, len(weights))
