"""Keeping each numeric attribute's rows in order, from the root to the leaves.

A node has one sorted run of keys per numeric attribute, which refers to rows by their index within the
node. The runs of the nodes still to be split form a stack: the node in hand has the last stretch, and its
children take its place. Even and odd depths have an array each, so that nothing need be copied back.
"""

import numpy as np

from costbench.tree.compiled import helper, inlined_helper, never_inline
from costbench.tree.presort import ROW_MASK, UNKNOWN, Presorted
from costbench.tree.routing import Routes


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
