"""Making one tree, depth first and without recursion.

A node gets its test on the way down, and is collapsed and pruned on the way back up, while its rows are
still in place. That gives the same tree as growing it whole, collapsing it and then pruning it.
"""

from typing import NamedTuple

import numpy as np

from costbench.trees.c45.draft import (
    ATTRIBUTE,
    BRANCHES,
    CUT,
    FIRST_CHILD,
    GROWN,
    NO_ROOM,
    NODE,
    REVISITED,
    STAGE,
    WAITING,
    Draft,
    keep_as_grown,
    push,
    push_children,
)
from costbench.trees.c45.grow import (
    UNDECIDED,
    Growth,
    choose_test,
    many_levels_limit,
    start_children,
    start_node,
    tested_run,
)
from costbench.trees.c45.presort import Presorted
from costbench.trees.c45.prune import RAISED, SETTLED, collapse, prune
from costbench.trees.c45.routing import gather_keys, gather_rows
from costbench.trees.compiled import helper, never_inline, zero
from costbench.trees.memory import copy

NODES, ROWS, SORTED_ROWS, WORDS, DONE = range(5)  # What a tree may lack room for. The words hold the rest.
_NOT_RAISING = 2**62


class Rules(NamedTuple):
    """The settings, as compiled code takes them."""

    min_leaf: float
    max_depth: int
    prunes: bool
    confidence: float
    z: float  # the normal quantile at 1 - confidence
    keeps_unpruned: bool  # Each tree is then followed by itself as it would be without pruning.


@helper
def build(
    data: Presorted, y: np.ndarray, row_weights: np.ndarray, rules: Rules, draft: Draft, growth: Growth
) -> int:
    """Leave a finished tree in `draft`. Returns DONE, or what it had no room for."""
    never_inline()
    nodes, stack, root = draft.nodes, draft.stack, zero()
    size = gather_rows(y, row_weights, draft.rows, draft.weights, draft.counts[root])
    gather_keys(data, draft.rows[:size], draft.routes.place, growth.keys)
    height = push(stack, root, root, zero(), size, size)
    start_node(draft, root, rules.min_leaf)
    growth.first_key[root], growth.depth[root] = 0, 0
    for attribute in range(len(data.levels)):
        growth.usable[root, attribute] = True
    many_levels = many_levels_limit(data, draft.counts[root])
    n_nodes = 1
    raised_at = _NOT_RAISING  # the lowest stack entry whose nodes are being pruned again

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
            run = tested_run(data, draft, growth, entry) if is_new else draft.routes.spare_run[:0]
            height = push_children(draft, data.codes, run, y, draft.counts, entry, height)
            if height == NO_ROOM:
                return ROWS
            if is_new and not start_children(data, rules.min_leaf, rules.max_depth, draft, growth, entry):
                return SORTED_ROWS
            continue

        if stack[entry, STAGE] == GROWN:
            collapse(draft, node)
        if rules.keeps_unpruned and entry < raised_at:
            keep_as_grown(draft, node)
        outcome = prune(data, y, rules.confidence, rules.z, draft, entry) if rules.prunes else SETTLED
        if outcome == NO_ROOM:
            return ROWS
        if outcome == RAISED:  # Its rows go through the branch's tests, which are then pruned again.
            stack[entry, STAGE] = WAITING
            raised_at = min(raised_at, entry)
        else:
            height -= 1
            raised_at = _NOT_RAISING if entry == raised_at else raised_at
    return DONE


@helper
def compact(
    data: Presorted,
    nodes: np.ndarray,
    node_counts: np.ndarray,
    queue: np.ndarray,
    tests: np.ndarray,
    thresholds: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Fill the arrays of a `Tree` with the nodes that can still be reached. Returns their number."""
    queue[0], n_kept, i = 0, 1, 0
    while i < n_kept:
        test = nodes[queue[i]]
        attribute = test[ATTRIBUTE] if test[BRANCHES] else 0
        tests[i, 0], tests[i, 1], tests[i, 2] = attribute, n_kept, test[BRANCHES]
        thresholds[i] = np.nan
        if test[BRANCHES] and data.levels[attribute] == 0:
            thresholds[i] = data.values[data.first_value[data.position[attribute]] + test[CUT]]
        copy(node_counts[queue[i]], counts[i])
        for b in range(test[BRANCHES]):
            queue[n_kept] = test[FIRST_CHILD] + b
            n_kept += 1
        i += 1
    return n_kept
