"""Sending a node's rows down its branches, and keeping each numeric attribute's rows in order.

A node's rows are a stretch of two arrays, `rows` and `weights`.

A node has one sorted run of keys per numeric attribute, which refers to rows by their index within the
node. The runs of the nodes still to be split form a stack: the node in hand has the last stretch, and its
children take its place. Even and odd depths have an array each, so that nothing need be copied back.
"""

from typing import NamedTuple

import numpy as np

from costbench.trees.c45.presort import ROW_MASK, UNKNOWN, Presorted
from costbench.trees.compiled import TOLERANCE, allocating_helper, helper, inlined_helper, never_inline

NO_CUT = -1  # of a nominal test


class Routes(NamedTuple):
    """Working arrays for dealing a node's rows out to its branches."""

    branch: np.ndarray  # [row of the node], or UNKNOWN
    place: np.ndarray  # [row of the node]: its index within its branch
    share: np.ndarray  # [branch]: the part of an unknown row that it gets, if there are any
    bounds: np.ndarray  # [branch + 1]: where its rows start, counted from the first branch's
    cursor: np.ndarray  # [branch]


@allocating_helper
def new_routes(data: Presorted) -> Routes:
    """Routes that are large enough for any node."""
    n_rows, widest = data.codes.shape[1], 2
    for levels in data.levels:
        widest = max(widest, levels)
    return Routes(
        np.empty(n_rows, np.int32),
        np.empty(n_rows, np.int32),
        np.empty(widest, np.float64),
        np.empty(widest + 1, np.int64),
        np.empty(widest, np.int64),
    )


@inlined_helper
def gather_rows(
    y: np.ndarray, row_weights: np.ndarray, rows: np.ndarray, weights: np.ndarray, counts: np.ndarray
) -> int:
    """Lay out the root's rows, leaving out those of weight 0, and count its classes. Returns its size."""
    for c in range(len(counts)):
        counts[c] = 0.0
    size = 0
    for row in range(len(row_weights)):
        weight = row_weights[row]
        rows[size], weights[size] = row, weight
        counts[y[row]] += weight
        size += weight > 0
    return size


@inlined_helper
def plan_routes(
    codes: np.ndarray,
    cut: int,
    y: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
    routes: Routes,
) -> int:
    """Fill `routes` for a test on `codes`, and `counts`, [branch, class], with the rows that are known.

    Returns how many rows are unknown.
    """
    branch_of, place, share, bounds, sizes = routes
    branches, n_classes = counts.shape
    for b in range(branches):
        sizes[b] = 0
        for c in range(n_classes):
            counts[b, c] = 0.0
    for i in range(len(rows)):  # In a loop of their own, these look-ups wait for memory all at once.
        branch_of[i], place[i] = codes[rows[i]], y[rows[i]]
    unknown = 0
    for i in range(len(rows)):
        code, label = branch_of[i], np.uint32(place[i])
        if code == UNKNOWN:
            branch_of[i], place[i] = UNKNOWN, unknown
            unknown += 1
        else:
            branch = np.uint32(code if cut == NO_CUT else code > cut)
            size = sizes[branch]
            counts[branch, label] += weights[i]
            branch_of[i], place[i], sizes[branch] = branch, size, size + 1
    if unknown:
        known_weight = 0.0
        for b in range(branches):
            share[b] = weight_and_errors(counts[b])[0]
            known_weight += share[b]
        for b in range(branches):
            share[b] = share[b] / known_weight if known_weight > TOLERANCE else 1 / branches
            sizes[b] += unknown if share[b] > 0 else 0
        for i in range(len(rows)):  # Unknown rows come first, to have the same place in every branch.
            place[i] += unknown if branch_of[i] != UNKNOWN else 0
    bounds[0] = 0
    for b in range(branches):
        bounds[b + 1] = bounds[b] + sizes[b]
    return unknown


@inlined_helper
def deal_rows(
    y: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    to_rows: np.ndarray,
    to_weights: np.ndarray,
    counts: np.ndarray,
    n_unknown: int,
    routes: Routes,
) -> None:
    """Copy rows into their branches, and add the parts of the unknown ones to `counts`."""
    branch_of, place, share, bounds, _ = routes
    if not n_unknown:
        for i in range(len(rows)):
            at = np.uint64(bounds[np.uint32(branch_of[i])] + place[i])  # Unsigned, to spare a test for < 0.
            to_rows[at], to_weights[at] = rows[i], weights[i]
        return
    for i in range(len(rows)):
        row, weight = rows[i], weights[i]
        if branch_of[i] != UNKNOWN:
            at = np.uint64(bounds[np.uint32(branch_of[i])] + place[i])
            to_rows[at], to_weights[at] = row, weight
        else:
            for b in range(len(counts)):
                if share[b] > 0:
                    at = np.uint64(bounds[b] + place[i])
                    to_rows[at], to_weights[at] = row, weight * share[b]
                    counts[b, y[row]] += weight * share[b]


@helper
def move_rows(rows: np.ndarray, weights: np.ndarray, source: int, target: int, size: int) -> None:
    """Move rows towards the front of the arrays."""
    for i in range(np.uint64(size)):
        rows[np.uint64(target) + i] = rows[np.uint64(source) + i]
        weights[np.uint64(target) + i] = weights[np.uint64(source) + i]


@helper
def weight_and_errors(counts: np.ndarray) -> tuple[float, float]:
    """The total weight, and the weight outside the largest class."""
    total, largest = 0.0, 0.0
    for c in range(len(counts)):
        total += counts[c]
        largest = max(largest, counts[c])
    return total, total - largest


@helper
def gather_keys(data: Presorted, rows: np.ndarray, place: np.ndarray, keys: np.ndarray) -> None:
    """Lay out the root's sorted runs. `keys` needs one spare entry."""
    if len(rows) == len(place):
        for j in range(len(data.keys)):
            run = keys[j * len(rows) :]
            for i in range(len(rows)):
                run[i] = data.keys[j, i]
        return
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


@inlined_helper
def first_key_of(branch: int, n_numeric: int, routes: Routes) -> int:
    """Where a branch's runs start, counted from the first branch's. A spare key follows each branch."""
    return routes.bounds[branch] * n_numeric + branch


@helper
def deal_in_two(run: np.ndarray, codes: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    """Partition a run by its rows' `codes`: a row's place, and then a bit for each side that it goes to.

    Every key is written to both sides, and overwritten where it does not belong. That is faster than
    choosing, but spoils the entry after each side.
    """
    never_inline()
    n_left, n_right = np.uint64(0), np.uint64(0)
    for at in range(len(run)):
        code = codes[run[at] & ROW_MASK]
        key = (run[at] & ~ROW_MASK) | (code >> 2)
        left[n_left], right[n_right] = key, key
        n_left += np.uint64(code & 1)
        n_right += np.uint64((code >> 1) & 1)


@inlined_helper
def deal_in_many(run: np.ndarray, target: np.ndarray, branches: int, routes: Routes) -> None:
    """Partition a run among branches that start at `routes.cursor`."""
    branch_of, place, share, _, cursor = routes
    for at in range(len(run)):
        i = run[at] & ROW_MASK
        key, branch = (run[at] & ~ROW_MASK) | place[i], branch_of[i]
        if branch != UNKNOWN:
            to = cursor[np.uint32(branch)]
            target[np.uint64(to)], cursor[np.uint32(branch)] = key, to + 1
        else:
            for b in range(branches):
                if share[b] > 0:
                    target[cursor[b]] = key
                    cursor[b] += 1


@inlined_helper
def deal_keys(
    data: Presorted,
    usable: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
    size: int,
    branches: int,
    routes: Routes,
) -> None:
    """Partition each usable sorted run among the branches, keeping its order. This uses `routes` up."""
    branch_of, place, _, bounds, cursor = routes
    if branches == 2:  # One look-up per key, since in a large node each misses the processor's cache.
        for i in range(size):
            place[i] = place[i] << 2 | (branch_of[i] != 0) << 1 | (branch_of[i] != 1)
    for attribute in range(len(usable)):
        if data.levels[attribute] or not usable[attribute]:
            continue
        j = data.position[attribute]
        for b in range(branches):
            cursor[b] = first_key_of(b, len(data.keys), routes) + j * (bounds[b + 1] - bounds[b])
        run = source[j * size : (j + 1) * size]
        if branches == 2:
            deal_in_two(run, place, target[cursor[0] :], target[cursor[1] :])
        else:
            deal_in_many(run, target, branches, routes)
