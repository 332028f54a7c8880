"""Sending a node's rows down its branches, for growing and pruning alike.

A node's rows are a stretch of two arrays, `rows` and `weights`. A tree is a table of nodes, in which a
node's children are neighbours and come after it.
"""

from typing import NamedTuple

import numpy as np

from costbench.tree.compiled import TOLERANCE, allocating_helper, helper
from costbench.tree.presort import UNKNOWN, Presorted

ATTRIBUTE, CUT, FIRST_CHILD, BRANCHES = range(4)  # The node table's columns. A leaf has no branches.
NO_CUT = -1  # of a nominal test


class Routes(NamedTuple):
    """Working arrays for dealing a node's rows out to its branches."""

    branch: np.ndarray  # [row of the node], or UNKNOWN
    place: np.ndarray  # [row of the node]: its index within its branch
    share: np.ndarray  # [branch]: the part of an unknown row that it gets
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


@helper
def gather_rows(row_weights: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> int:
    """Lay out the root's rows, leaving out those of weight 0. Returns their number."""
    size = 0
    for row in range(len(row_weights)):
        rows[size], weights[size] = row, row_weights[row]
        size += row_weights[row] > 0
    return size


@helper
def plan_routes(
    codes: np.ndarray, cut: int, branches: int, rows: np.ndarray, weights: np.ndarray, routes: Routes
) -> int:
    """Fill `routes` for a test on `codes`. Returns how many rows its branches will hold together."""
    branch_of, place, share, bounds, sizes = routes
    for b in range(branches):
        share[b], sizes[b] = 0.0, 0
    unknown, known_weight = 0, 0.0
    for i in range(len(rows)):
        code = codes[rows[i]]
        if code == UNKNOWN:
            branch_of[i], place[i] = UNKNOWN, unknown
            unknown += 1
        else:
            branch = np.uint32(code if cut == NO_CUT else code > cut)
            branch_of[i], place[i] = branch, sizes[branch]
            sizes[branch] += 1
    if unknown:
        for i in range(len(rows)):
            if branch_of[i] != UNKNOWN:
                place[i] += unknown  # Unknown rows come first, to have the same place in every branch.
                share[np.uint32(branch_of[i])] += weights[i]
                known_weight += weights[i]
    bounds[0] = 0
    for b in range(branches):
        share[b] = share[b] / known_weight if known_weight > TOLERANCE else 1 / branches
        bounds[b + 1] = bounds[b] + (sizes[b] + unknown if share[b] > 0 else 0)
    return bounds[branches]


@helper
def deal_rows(
    rows: np.ndarray, weights: np.ndarray, start: int, end: int, target: int, branches: int, routes: Routes
) -> None:
    """Copy the rows from `start` to `end` into their branches, which begin at `target`."""
    from_rows, from_weights, to_rows, to_weights = (
        rows[start:end],
        weights[start:end],
        rows[target:],
        weights[target:],
    )
    branch_of, place, share, bounds, _ = routes
    for i in range(len(from_rows)):
        if branch_of[i] != UNKNOWN:
            at = np.uint64(bounds[np.uint32(branch_of[i])] + place[i])  # Unsigned, to spare a test for < 0.
            to_rows[at], to_weights[at] = from_rows[i], from_weights[i]
        else:
            for b in range(branches):
                if share[b] > 0:
                    at = np.uint64(bounds[b] + place[i])
                    to_rows[at], to_weights[at] = from_rows[i], from_weights[i] * share[b]


@helper
def move_rows(rows: np.ndarray, weights: np.ndarray, source: int, target: int, size: int) -> None:
    """Move rows towards the front of the arrays."""
    for i in range(np.uint64(size)):
        rows[np.uint64(target) + i] = rows[np.uint64(source) + i]
        weights[np.uint64(target) + i] = weights[np.uint64(source) + i]


@helper
def count_classes(y: np.ndarray, rows: np.ndarray, weights: np.ndarray, counts: np.ndarray) -> None:
    """Fill `counts` with the weight of each class among `rows`."""
    for c in range(len(counts)):
        counts[c] = 0.0
    for i in range(len(rows)):
        counts[y[rows[i]]] += weights[i]


@helper
def weight_and_errors(counts: np.ndarray) -> tuple[float, float]:
    """The total weight, and the weight outside the largest class."""
    total, largest = 0.0, 0.0
    for c in range(len(counts)):
        total += counts[c]
        largest = max(largest, counts[c])
    return total, total - largest
