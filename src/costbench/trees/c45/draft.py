"""A tree in the making, and the stack of nodes that growing and pruning work through.

A tree is a table of nodes, in which a node's children are neighbours and come after it. A node on the
stack has its rows in a stretch of two arrays, `rows` and `weights`.
"""

from typing import NamedTuple

import numpy as np

from costbench.trees.c45.presort import Presorted
from costbench.trees.c45.routing import Routes, deal_rows, move_rows, new_routes, plan_routes
from costbench.trees.compiled import allocating_helper, helper, inlined_helper

ATTRIBUTE, CUT, FIRST_CHILD, BRANCHES = range(4)  # The node table's columns. A leaf has no branches.
NODE, START, END, FREE, STAGE = range(5)  # The stack's columns. Rows from FREE on may be overwritten.
# The stages: a node's children are yet to be pushed; they are newly grown; or it had them before.
WAITING, GROWN, REVISITED = range(3)
NO_ROOM = -1


class Draft(NamedTuple):
    """The arrays in which one tree after another is made."""

    nodes: np.ndarray
    counts: np.ndarray  # [node, class]: training weight
    errors: np.ndarray  # [node]: the training errors of its subtree, as that was grown
    estimates: np.ndarray  # [node]: the estimated errors of its pruned subtree
    stretch: np.ndarray  # [node, (start, end)]: where its rows were left when it was pruned
    stack: np.ndarray
    rows: np.ndarray
    weights: np.ndarray
    arriving: np.ndarray  # [node, class]: the weight that would reach it in a raised branch
    routes: Routes


@allocating_helper
def new_draft(data: Presorted, n_classes: int, n_nodes: int, n_rows: int) -> Draft:
    """With room for so many nodes, and for so many rows on the stack."""
    return Draft(
        np.empty((n_nodes, 4), np.int64),
        np.empty((n_nodes, n_classes), np.float64),
        np.empty(n_nodes, np.float64),
        np.empty(n_nodes, np.float64),
        np.empty((n_nodes, 2), np.int64),
        np.empty((n_nodes + 1, 5), np.int64),
        np.empty(n_rows, np.uint32),
        np.empty(n_rows, np.float64),
        np.empty((n_nodes, n_classes), np.float64),
        new_routes(data),
    )


@inlined_helper
def push(stack: np.ndarray, height: int, node: int, start: int, end: int, free: int) -> int:
    """Put a node and its stretch of rows on the stack. Returns the new height."""
    entry = stack[height]
    entry[NODE], entry[START], entry[END], entry[FREE], entry[STAGE] = node, start, end, free, WAITING
    return height + 1


@helper
def push_children(
    draft: Draft, codes: np.ndarray, y: np.ndarray, counts: np.ndarray, entry: int, height: int
) -> int:
    """Deal out the rows of a stack entry, push its children, and fill their lines of `counts`.

    Returns the new height, or NO_ROOM.
    """
    stack, routes, test = draft.stack, draft.routes, draft.nodes[draft.stack[entry, NODE]]
    start, end, free = stack[entry, START], stack[entry, END], stack[entry, FREE]
    rows, weights = draft.rows[start:end], draft.weights[start:end]
    by_branch = counts[test[FIRST_CHILD] : test[FIRST_CHILD] + test[BRANCHES]]
    n_unknown = plan_routes(codes[test[ATTRIBUTE]], test[CUT], y, rows, weights, by_branch, routes)
    dealt = routes.bounds[test[BRANCHES]]
    if free + dealt > len(draft.rows):
        return NO_ROOM
    deal_rows(y, rows, weights, draft.rows[free:], draft.weights[free:], by_branch, n_unknown, routes)
    if dealt == end - start:  # No row was divided, so the children can share their parent's stretch.
        move_rows(draft.rows, draft.weights, free, start, dealt)
    else:
        start, free = free, free + dealt
    for b in range(test[BRANCHES]):
        low, high = start + routes.bounds[b], start + routes.bounds[b + 1]
        height = push(stack, height, test[FIRST_CHILD] + b, low, high, free)
    return height
