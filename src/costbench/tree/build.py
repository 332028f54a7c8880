"""Making one tree, depth first and without recursion.

A node gets its test on the way down, and is collapsed and pruned on the way back up, while its rows are
still in place. That gives the same tree as growing it whole, collapsing it and then pruning it.
"""

from typing import NamedTuple

import numpy as np

from costbench.tree.compiled import helper, zero
from costbench.tree.draft import (
    BRANCHES,
    FIRST_CHILD,
    GROWN,
    NO_ROOM,
    NODE,
    REVISITED,
    STAGE,
    WAITING,
    Draft,
    push,
    push_children,
)
from costbench.tree.grow import UNDECIDED, Growth, choose_test, many_levels_limit, start_children, start_node
from costbench.tree.keys import gather_keys
from costbench.tree.presort import Presorted
from costbench.tree.prune import RAISED, SETTLED, collapse, prune
from costbench.tree.routing import gather_rows

NODES, ROWS, SORTED_ROWS, DONE = range(4)  # What a tree may lack room for.


class Rules(NamedTuple):
    """The settings, as compiled code takes them."""

    min_leaf: float
    max_depth: int
    prunes: bool
    confidence: float
    z: float  # the normal quantile at 1 - confidence


def first_room(data: Presorted) -> np.ndarray:
    """Enough for nearly any tree of these rows. Room that is never used costs no memory."""
    n_rows = data.codes.shape[1]
    room = np.empty(3, np.int64)
    room[NODES] = n_rows // 2 + 256
    room[ROWS] = (3 if data.complete else 16) * n_rows  # A row with an unknown value is in many nodes.
    room[SORTED_ROWS] = (1 if data.complete else 2) * n_rows
    return room


@helper
def build(
    data: Presorted, y: np.ndarray, row_weights: np.ndarray, rules: Rules, draft: Draft, growth: Growth
) -> int:
    """Leave a finished tree in `draft`. Returns DONE, or what it had no room for."""
    nodes, stack, root = draft.nodes, draft.stack, zero()
    size = gather_rows(y, row_weights, draft.rows, draft.weights, draft.counts[root])
    gather_keys(data, draft.rows[:size], draft.routes.place, growth.keys[0])
    height = push(stack, root, root, zero(), size, size)
    start_node(draft, root, rules.min_leaf)
    growth.first_key[root], growth.depth[root] = 0, 0
    for attribute in range(len(data.levels)):
        growth.usable[root, attribute] = True
    many_levels = many_levels_limit(data, draft.counts[root])
    n_nodes = 1

    while height:
        entry = height - 1
        node = stack[entry, NODE]
        is_new = nodes[node, BRANCHES] == UNDECIDED
        if is_new:
            choose_test(data, y, row_weights, rules.min_leaf, many_levels, draft, growth, entry)
            nodes[node, FIRST_CHILD] = n_nodes
            n_nodes += nodes[node, BRANCHES]
            if n_nodes > len(nodes):
                return NODES

        if stack[entry, STAGE] == WAITING and nodes[node, BRANCHES]:
            stack[entry, STAGE] = GROWN if is_new else REVISITED
            height = push_children(draft, data.codes, y, draft.counts, entry, height)
            if height == NO_ROOM:
                return ROWS
            if is_new and not start_children(data, rules.min_leaf, rules.max_depth, draft, growth, entry):
                return SORTED_ROWS
            continue

        if stack[entry, STAGE] == GROWN:
            collapse(draft, node)
        outcome = prune(data, y, rules.confidence, rules.z, draft, entry) if rules.prunes else SETTLED
        if outcome == NO_ROOM:
            return ROWS
        if outcome == RAISED:  # Its rows go through the branch's tests, which are then pruned again.
            stack[entry, STAGE] = WAITING
        else:
            height -= 1
    return DONE
