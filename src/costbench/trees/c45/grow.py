"""Growing a tree by one node: choosing its test, and preparing its children."""

from typing import NamedTuple

import numpy as np

from costbench.trees.c45.cuts import Scratch, new_scratch
from costbench.trees.c45.draft import ATTRIBUTE, BRANCHES, CUT, END, NODE, START, Draft
from costbench.trees.c45.presort import ROW_BITS, ROW_MASK, Presorted
from costbench.trees.c45.routing import NO_CUT, deal_keys, weight_and_errors
from costbench.trees.c45.splits import best_attribute, score_attributes
from costbench.trees.compiled import TOLERANCE, helper, inlined_helper
from costbench.trees.memory import copy, take

UNDECIDED = -1  # as the branches of a node whose test is yet to be chosen
_EPSILON = float(np.finfo(float).eps)


class Growth(NamedTuple):
    """What growing needs beyond the draft."""

    keys: np.ndarray  # [numeric attribute, key]
    first_key: np.ndarray  # [stack entry]
    depth: np.ndarray  # [stack entry]
    usable: np.ndarray  # [stack entry, attribute]
    scratch: Scratch


@helper
def new_growth(
    memory: np.ndarray, data: Presorted, labels: np.ndarray, n_classes: int, n_nodes: int, n_sorted: int
) -> Growth:
    """With room for so many nodes, and for the keys of so many rows."""
    return Growth(
        take(memory, (len(data.keys), n_sorted + 1), np.int64),
        take(memory, n_nodes, np.int64),
        take(memory, n_nodes, np.int64),
        take(memory, (n_nodes, len(data.levels)), np.uint8),
        new_scratch(memory, data, labels, n_classes),
    )


@helper
def threshold_rank(data: Presorted, attribute: int, below: int, above: int, row_weights: np.ndarray) -> int:
    """The rank of the training set's largest value that does not exceed the midpoint of two ranks."""
    if above == below + 1:
        return below
    j = data.position[attribute]
    values, keys = data.values[data.first_value[j] : data.first_value[j + 1]], data.keys[j]
    midpoint = values[below] / 2 + values[above] / 2
    rounding = _EPSILON * max(abs(values[below]), abs(values[above]))
    limit = midpoint + max(data.tolerances[attribute], rounding)
    # A rank's position is at least the rank, and beyond it by no more than there are ties.
    low, high = below, above + len(keys) - len(values)
    while low < high:
        middle = (low + high) >> 1
        rank = keys[middle] >> ROW_BITS
        if rank <= below or (rank < above and values[rank] <= limit):
            low = middle + 1
        else:
            high = middle
    while row_weights[keys[low - 1] & ROW_MASK] == 0:
        low -= 1
    return keys[low - 1] >> ROW_BITS


@inlined_helper
def start_node(draft: Draft, node: int, min_leaf: float) -> None:
    """Leave a new node UNDECIDED if it has more than one class and weight enough for two branches."""
    weight, errors = weight_and_errors(draft.counts[node])
    can_split = errors > TOLERANCE and weight >= 2 * min_leaf - TOLERANCE
    draft.nodes[node, BRANCHES] = UNDECIDED if can_split else 0
    draft.errors[node] = errors


@helper
def many_levels_limit(data: Presorted, counts: np.ndarray) -> float:
    """Attributes with this many levels stay out of the average gain, unless all have."""
    limit = max(0.3 * weight_and_errors(counts)[0] - TOLERANCE, 1.0)
    for attribute in range(len(data.levels)):
        if data.levels[attribute] < limit:
            return limit
    return np.inf


@inlined_helper
def choose_test(
    data: Presorted,
    y: np.ndarray,
    row_weights: np.ndarray,
    min_leaf: float,
    many_levels: float,
    draft: Draft,
    growth: Growth,
    entry: int,
) -> None:
    """Give a stack entry's node its best test, or make it a leaf."""
    node, start, end = draft.stack[entry, NODE], draft.stack[entry, START], draft.stack[entry, END]
    rows, weights, scratch = draft.rows[start:end], draft.weights[start:end], growth.scratch
    keys, first = growth.keys, growth.first_key[entry]
    score_attributes(
        data, y, draft.counts[node], rows, weights, keys, first, growth.usable[entry], min_leaf, scratch
    )
    attribute = best_attribute(data, many_levels, scratch)
    test = draft.nodes[node]
    if attribute < 0:
        test[BRANCHES] = 0
    elif data.levels[attribute]:
        test[ATTRIBUTE], test[CUT], test[BRANCHES] = attribute, NO_CUT, data.levels[attribute]
    else:
        line, at = keys[data.position[attribute]], first + scratch.cut_at[attribute]
        cut = threshold_rank(data, attribute, line[at - 1] >> ROW_BITS, line[at] >> ROW_BITS, row_weights)
        test[ATTRIBUTE], test[CUT], test[BRANCHES] = attribute, cut, 2


@inlined_helper
def tested_run(data: Presorted, draft: Draft, growth: Growth, entry: int) -> np.ndarray:
    """A new node's sorted run for the attribute that it tests. It is empty if that is nominal."""
    attribute, first = draft.nodes[draft.stack[entry, NODE], ATTRIBUTE], growth.first_key[entry]
    if data.levels[attribute]:
        return draft.routes.spare_run[:0]
    return growth.keys[data.position[attribute]][
        first : first + draft.stack[entry, END] - draft.stack[entry, START]
    ]


@inlined_helper
def start_children(
    data: Presorted, min_leaf: float, max_depth: int, draft: Draft, growth: Growth, entry: int
) -> bool:
    """Ready the children that were just pushed above an entry. Returns whether their keys had room."""
    stack, routes, n_numeric = draft.stack, draft.routes, len(data.keys)
    branches = draft.nodes[stack[entry, NODE], BRANCHES]
    first_key, depth = growth.first_key[entry], growth.depth[entry]
    grows_on = False
    for b in range(branches):
        above = entry + 1 + b
        child = stack[above, NODE]
        start_node(draft, child, min_leaf if depth + 1 < max_depth else np.inf)
        if draft.nodes[child, BRANCHES] == UNDECIDED:
            grows_on = True
            growth.first_key[above] = first_key + routes.bounds[b]
            growth.depth[above] = depth + 1
            copy(growth.usable[entry], growth.usable[above])
        else:
            routes.share[b] = 0.0  # A leaf needs no keys, so the unknown rows' are not copied to it.
    if grows_on and n_numeric:
        if first_key + routes.bounds[branches] > growth.keys.shape[1]:
            return False
        size = stack[entry, END] - stack[entry, START]
        deal_keys(data, growth.usable[entry], growth.keys, first_key, size, branches, routes)
    return True
