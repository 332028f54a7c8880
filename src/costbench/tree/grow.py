"""Growing a tree, depth first and without recursion.

The nodes still to be split form a stack, and so do their rows: the node in hand always has the last
stretch of `rows`, `weights` and `keys`, and its children take its place. In `keys` a node has one sorted
run per numeric attribute, which refers to rows by their index within the node.
"""

import numpy as np

from costbench.tree.compiled import TOLERANCE, allocating_helper, enlarged, helper
from costbench.tree.presort import ROW_BITS, ROW_MASK, UNKNOWN, Presorted
from costbench.tree.routing import (
    ATTRIBUTE,
    BRANCHES,
    CUT,
    FIRST_CHILD,
    NO_CUT,
    Routes,
    count_classes,
    deal_rows,
    gather_rows,
    move_rows,
    plan_routes,
    weight_and_errors,
)
from costbench.tree.splits import best_attribute, new_scratch, score_attributes


@helper
def gather_keys(data: Presorted, rows: np.ndarray, place: np.ndarray, keys: np.ndarray) -> None:
    """Lay out the root's sorted runs. `keys` needs one spare entry."""
    for row in range(len(place)):
        place[row] = -1
    for i in range(len(rows)):
        place[rows[i]] = i
    at = np.uint64(0)
    for j in range(len(data.keys)):
        for key in data.keys[j]:
            i = place[key & ROW_MASK]
            keys[at] = (key & ~ROW_MASK) | i
            at += np.uint64(i >= 0)


@helper
def deal_keys(
    source: np.ndarray, target: np.ndarray, size: int, n_numeric: int, branches: int, routes: Routes
) -> None:
    """Partition each sorted run among the branches, keeping its order. This uses `routes` up."""
    bounds, cursor, place = routes.bounds, routes.cursor, routes.place
    usual = branches == 2 and bounds[2] == size
    if usual:  # One look-up per key, since in a large node each misses the processor's cache.
        for i in range(size):
            place[i] = 2 * place[i] + routes.branch[i]
    for j in range(n_numeric):
        for b in range(branches):
            cursor[b] = bounds[b] * n_numeric + j * (bounds[b + 1] - bounds[b])
        run = source[j * size : (j + 1) * size]
        if usual:  # Both cursors stay in registers.
            left, right = np.uint64(cursor[0]), np.uint64(cursor[1])
            for at in range(size):
                route = place[run[at] & ROW_MASK]
                side = np.uint64(route & 1)
                target[right if side else left] = (run[at] & ~ROW_MASK) | (route >> 1)
                left, right = left + (np.uint64(1) - side), right + side
            continue
        for at in range(size):
            i = run[at] & ROW_MASK
            key, branch = (run[at] & ~ROW_MASK) | place[i], routes.branch[i]
            if branch != UNKNOWN:
                target[np.uint64(cursor[np.uint32(branch)])] = key
                cursor[np.uint32(branch)] += 1
            else:
                for b in range(branches):
                    if routes.share[b] > 0:
                        target[cursor[b]] = key
                        cursor[b] += 1


@helper
def copy_keys(source: np.ndarray, target: np.ndarray, size: int) -> None:
    """Copy the first `size` entries."""
    for i in range(size):
        target[i] = source[i]


@helper
def threshold_rank(data: Presorted, j: int, below: int, above: int, row_weights: np.ndarray) -> int:
    """The rank of the training set's largest value that does not exceed the midpoint of two ranks."""
    values, keys = data.values[data.first_value[j] :], data.keys[j]
    midpoint = values[below] / 2 + values[above] / 2
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        rank = keys[middle] >> ROW_BITS
        if rank < above and values[rank] <= midpoint + TOLERANCE:
            low = middle + 1
        else:
            high = middle
    while row_weights[keys[low - 1] & ROW_MASK] == 0:
        low -= 1
    return keys[low - 1] >> ROW_BITS


@helper
def can_split(counts: np.ndarray, min_leaf: float) -> bool:
    """Whether a node has more than one class, and weight enough for two branches."""
    weight, errors = weight_and_errors(counts)
    return errors > TOLERANCE and weight >= 2 * min_leaf - TOLERANCE


@helper
def many_levels_limit(data: Presorted, counts: np.ndarray) -> float:
    """Attributes with this many levels stay out of the average gain, unless all have."""
    limit = max(0.3 * weight_and_errors(counts)[0] - TOLERANCE, 1.0)
    for levels in data.levels:
        if levels < limit:
            return limit
    return np.inf


@allocating_helper
def grow(
    data: Presorted,
    y: np.ndarray,
    row_weights: np.ndarray,
    n_classes: int,
    min_leaf: float,
    max_depth: int,
    routes: Routes,
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the node table and each node's class weights."""
    n_rows, n_numeric = len(y), len(data.keys)
    rows, weights = np.empty(3 * n_rows, np.uint32), np.empty(3 * n_rows, np.float64)
    keys, spare_keys = np.empty(n_rows * n_numeric + 1, np.int64), np.empty(n_rows * n_numeric, np.int64)
    nodes, counts = np.empty((256, 4), np.int64), np.empty((256, n_classes), np.float64)
    stack = np.empty((32, 4), np.int64)
    usable = np.ones((32, len(data.levels)), np.bool_)  # [stack entry, attribute]
    scratch = new_scratch(data, y, n_classes)

    size = gather_rows(row_weights, rows, weights)
    gather_keys(data, rows[:size], routes.place, keys)
    count_classes(y, rows[:size], weights[:size], counts[0])
    many_levels = many_levels_limit(data, counts[0])
    nodes[0, BRANCHES], n_nodes = 0, 1
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = 0, 0, size, 0
    pending = int(can_split(counts[0], min_leaf))

    while pending:
        pending -= 1
        node, start, end, depth = stack[pending, 0], stack[pending, 1], stack[pending, 2], stack[pending, 3]
        size, first_key = end - start, start * n_numeric
        node_rows, node_weights = rows[start:end], weights[start:end]
        score_attributes(
            data,
            y,
            counts[node],
            node_rows,
            node_weights,
            keys[first_key:],
            usable[pending],
            min_leaf,
            scratch,
        )
        attribute = best_attribute(data, many_levels, scratch)
        if attribute < 0:
            continue
        branches, cut = data.levels[attribute], NO_CUT
        if branches == 0:
            j = data.position[attribute]
            at = first_key + j * size + scratch.cut_at[attribute]
            branches = 2
            cut = threshold_rank(data, j, keys[at - 1] >> ROW_BITS, keys[at] >> ROW_BITS, row_weights)
        nodes[node, ATTRIBUTE], nodes[node, CUT] = attribute, cut
        nodes[node, FIRST_CHILD], nodes[node, BRANCHES] = n_nodes, branches

        dealt = plan_routes(data.codes[attribute], cut, branches, node_rows, node_weights, routes)
        if end + dealt > len(rows):
            rows, weights = enlarged(rows, end + dealt), enlarged(weights, end + dealt)
        if n_nodes + branches > len(nodes):
            nodes, counts = enlarged(nodes, n_nodes + branches), enlarged(counts, n_nodes + branches)
        if pending + branches > len(stack):
            stack, usable = enlarged(stack, pending + branches), enlarged(usable, pending + branches)
        deal_rows(rows, weights, start, end, end, branches, routes)
        move_rows(rows, weights, end, start, dealt)

        waiting = pending
        for b in range(branches):
            low, high = start + routes.bounds[b], start + routes.bounds[b + 1]
            nodes[n_nodes, BRANCHES] = 0
            count_classes(y, rows[low:high], weights[low:high], counts[n_nodes])
            if depth + 1 < max_depth and can_split(counts[n_nodes], min_leaf):
                stack[pending, 0], stack[pending, 1] = n_nodes, low
                stack[pending, 2], stack[pending, 3] = high, depth + 1
                for other in range(len(data.levels)):
                    usable[pending, other] = usable[waiting, other]
                pending += 1
            n_nodes += 1
        if pending > waiting and n_numeric:
            if first_key + dealt * n_numeric > len(keys):
                keys = enlarged(keys, first_key + dealt * n_numeric)
            copy_keys(keys[first_key:], spare_keys, size * n_numeric)
            deal_keys(spare_keys, keys[first_key:], size, n_numeric, branches, routes)
    return nodes[:n_nodes], counts[:n_nodes]
