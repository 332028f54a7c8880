"""A tree in the making, and the stack of nodes that growing and pruning work through.

A tree is a table of nodes, in which a node's children are neighbours and come after it. A node on the
stack has its rows in a stretch of two arrays, `rows` and `weights`.
"""

from typing import NamedTuple

import numpy as np

from costbench.trees.c45.presort import Presorted
from costbench.trees.c45.routing import (
    Routes,
    deal_rows,
    look_up,
    move_rows,
    new_routes,
    plan_routes,
    split_in_two,
)
from costbench.trees.compiled import helper, inlined_helper, never_inline
from costbench.trees.memory import copy, take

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
    grown_nodes: np.ndarray  # `nodes` as they would be without pruning, if that is asked for
    grown_counts: np.ndarray


@helper
def new_draft(
    memory: np.ndarray, data: Presorted, n_classes: int, n_nodes: int, n_rows: int, n_grown: int
) -> Draft:
    """With room for so many nodes, so many rows on the stack, and so many nodes as they were grown."""
    return Draft(
        take(memory, (n_nodes, 4), np.int64),
        take(memory, (n_nodes, n_classes), np.float64),
        take(memory, n_nodes, np.float64),
        take(memory, n_nodes, np.float64),
        take(memory, (n_nodes, 2), np.int64),
        take(memory, (n_nodes + 1, 5), np.int64),
        take(memory, n_rows, np.uint32),
        take(memory, n_rows, np.float64),
        take(memory, (n_nodes, n_classes), np.float64),
        new_routes(memory, data),
        take(memory, (n_grown, 4), np.int64),
        take(memory, (n_grown, n_classes), np.float64),
    )


@inlined_helper
def push(stack: np.ndarray, height: int, node: int, start: int, end: int, free: int) -> int:
    """Put a node and its stretch of rows on the stack. Returns the new height."""
    entry = stack[height]
    entry[NODE], entry[START], entry[END], entry[FREE], entry[STAGE] = node, start, end, free, WAITING
    return height + 1


@helper
def keep_as_grown(draft: Draft, node: int) -> None:
    """Copy a node that is about to be pruned for the first time."""
    copy(draft.nodes[node], draft.grown_nodes[node])
    copy(draft.counts[node], draft.grown_counts[node])


@helper
def push_children(
    draft: Draft,
    codes: np.ndarray,
    run: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    entry: int,
    height: int,
) -> int:
    """Deal out the rows of a stack entry, push its children, and fill their lines of `counts`.

    `run` is as for `look_up`. Returns the new height, or NO_ROOM.
    """
    never_inline()
    stack, routes, test = draft.stack, draft.routes, draft.nodes[draft.stack[entry, NODE]]
    start, end, free = stack[entry, START], stack[entry, END], stack[entry, FREE]
    rows, weights = draft.rows[start:end], draft.weights[start:end]
    by_branch = counts[test[FIRST_CHILD] : test[FIRST_CHILD] + test[BRANCHES]]
    spare_rows, spare_weights = draft.rows[free:], draft.weights[free:]
    is_known = look_up(codes[test[ATTRIBUTE]], run, y, rows, routes)
    if is_known and test[BRANCHES] == 2 and len(rows) <= len(spare_rows):
        split_in_two(test[CUT], rows, weights, spare_rows, spare_weights, by_branch, routes)
    else:
        n_unknown = plan_routes(test[CUT], weights, by_branch, routes)
        dealt = routes.bounds[test[BRANCHES]]
        if dealt > len(spare_rows):
            return NO_ROOM
        deal_rows(y, rows, weights, spare_rows, spare_weights, by_branch, n_unknown, routes)
        if dealt == end - start:  # No row was divided, so the children can share their parent's stretch.
            move_rows(draft.rows, draft.weights, free, start, dealt)
        else:
            start, free = free, free + dealt
    for b in range(test[BRANCHES]):
        low, high = start + routes.bounds[b], start + routes.bounds[b + 1]
        height = push(stack, height, test[FIRST_CHILD] + b, low, high, free)
    return height
