"""Sending a node's rows down its branches, for growing and pruning alike.

A node's rows are a stretch of two arrays, `rows` and `weights`.
"""

from typing import NamedTuple

import numpy as np

from costbench.tree.compiled import TOLERANCE, allocating_helper, helper, inlined_helper
from costbench.tree.presort import UNKNOWN, Presorted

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
