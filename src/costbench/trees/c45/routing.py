"""Sending a node's rows down its branches, and keeping each numeric attribute's rows in order.

A node's rows are a stretch of two arrays, `rows` and `weights`.

Each numeric attribute has a line of keys. In it a node has one sorted run, which refers to rows by their
index within the node. The runs of the nodes still to be split form a stack: the node in hand has the last
one, and its children's take its place.
"""

from typing import NamedTuple

import numpy as np

from costbench.trees.c45.presort import ROW_BITS, ROW_MASK, UNKNOWN, UNKNOWN_RANK, Presorted
from costbench.trees.compiled import TOLERANCE, helper, inlined_helper, never_inline, unrolled_helper, zero
from costbench.trees.memory import clear, copy, prefetch, take

NO_CUT = -1  # of a nominal test
_CACHED_ROWS = 30_000  # In a larger node, a look-up by row is likely to miss the processor's cache.
_AHEAD = 24  # keys between asking for such a look-up and needing it


class Routes(NamedTuple):
    """Working arrays for dealing a node's rows out to its branches."""

    branch: np.ndarray  # [row of the node], or UNKNOWN
    place: np.ndarray  # [row of the node]: its index within its branch
    share: np.ndarray  # [branch]: the part of an unknown row that it gets, if there are any
    bounds: np.ndarray  # [branch + 1]: where its rows start, counted from the first branch's
    cursor: np.ndarray  # [branch]
    spare_run: np.ndarray  # [row of the node, and one more]


@helper
def new_routes(memory: np.ndarray, data: Presorted) -> Routes:
    """Routes that are large enough for any node."""
    n_rows, widest = data.codes.shape[1], 2
    for attribute in range(len(data.levels)):
        widest = max(widest, data.levels[attribute])
    return Routes(
        take(memory, n_rows, np.int32),
        take(memory, n_rows, np.int32),
        take(memory, widest, np.float64),
        take(memory, widest + 1, np.int64),
        take(memory, widest, np.int64),
        take(memory, n_rows + 1, np.int64),
    )


@inlined_helper
def gather_rows(
    y: np.ndarray, row_weights: np.ndarray, rows: np.ndarray, weights: np.ndarray, counts: np.ndarray
) -> int:
    """Lay out the root's rows, leaving out those of weight 0, and count its classes. Returns its size."""
    clear(counts)
    size = 0
    for row in range(len(row_weights)):
        weight = row_weights[row]
        rows[size], weights[size] = row, weight
        counts[y[row]] += weight
        size += weight > 0
    return size


@inlined_helper
def look_up(codes: np.ndarray, run: np.ndarray, y: np.ndarray, rows: np.ndarray, routes: Routes) -> bool:
    """Put the rows' `codes` in `routes.branch`, and their labels in `routes.place`. Says if all are known.

    `run` is empty, or has the rows' sorted keys for the attribute, which are quicker to read than `codes`.
    """
    own_codes, labels, any_bits = routes.branch, routes.place, 0
    for at in range(len(run)):
        rank = run[at] >> ROW_BITS
        own_codes[run[at] & ROW_MASK] = UNKNOWN if rank == UNKNOWN_RANK else rank
    for i in range(len(rows)):  # In a loop of their own, these look-ups wait for memory all at once.
        code = own_codes[i] if len(run) else codes[rows[i]]
        own_codes[i], labels[i] = code, y[rows[i]]
        any_bits |= code
    return any_bits >= 0  # UNKNOWN has the sign's.


@inlined_helper
def split_in_two(
    cut: int,
    rows: np.ndarray,
    weights: np.ndarray,
    spare_rows: np.ndarray,
    spare_weights: np.ndarray,
    counts: np.ndarray,
    routes: Routes,
) -> None:
    """`plan_routes` and `deal_rows` in one pass and in place, for two branches and no unknown rows."""
    branch_of, place, n_left, n_right = routes.branch, routes.place, 0, 0
    last_left = 0 if cut == NO_CUT else cut
    clear(counts)
    for i in range(len(rows)):
        row, weight, branch = rows[i], weights[i], int(branch_of[i] > last_left)
        counts[branch, place[i]] += weight
        branch_of[i], place[i] = branch, n_left + branch * (n_right - n_left)
        rows[n_left], weights[n_left], spare_rows[n_right], spare_weights[n_right] = row, weight, row, weight
        n_left += 1 - branch
        n_right += branch
    copy(spare_rows[:n_right], rows[n_left:])
    copy(spare_weights[:n_right], weights[n_left:])
    routes.bounds[0], routes.bounds[1], routes.bounds[2] = 0, n_left, len(rows)


@inlined_helper
def plan_routes(cut: int, weights: np.ndarray, counts: np.ndarray, routes: Routes) -> int:
    """After `look_up`: fill `routes` for a test, and `counts`, [branch, class], with the rows that are known.

    Returns how many rows are unknown.
    """
    branch_of, place, share, bounds = routes.branch, routes.place, routes.share, routes.bounds
    sizes, branches = routes.cursor, len(counts)
    clear(sizes[:branches])
    clear(counts)
    unknown = 0
    for i in range(len(weights)):
        code, label = branch_of[i], place[i]
        if code == UNKNOWN:
            branch_of[i], place[i] = UNKNOWN, unknown
            unknown += 1
        else:
            branch = code if cut == NO_CUT else np.int32(code > cut)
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
        for i in range(len(weights)):  # Unknown rows come first, to have the same place in every branch.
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
    branch_of, place, share, bounds = routes.branch, routes.place, routes.share, routes.bounds
    if not n_unknown:
        for i in range(len(rows)):
            at = bounds[branch_of[i]] + place[i]
            to_rows[at], to_weights[at] = rows[i], weights[i]
        return
    for i in range(len(rows)):
        row, weight = rows[i], weights[i]
        if branch_of[i] != UNKNOWN:
            at = bounds[branch_of[i]] + place[i]
            to_rows[at], to_weights[at] = row, weight
        else:
            for b in range(len(counts)):
                if share[b] > 0:
                    at = bounds[b] + place[i]
                    to_rows[at], to_weights[at] = row, weight * share[b]
                    counts[b, y[row]] += weight * share[b]


@helper
def move_rows(rows: np.ndarray, weights: np.ndarray, source: int, target: int, size: int) -> None:
    """Move rows towards the front of the arrays."""
    copy(rows[source : source + size], rows[target:])
    copy(weights[source : source + size], weights[target:])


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
    """Lay out the root's sorted runs. Each line of `keys` needs one spare entry."""
    if len(rows) == len(place):
        for j in range(len(keys)):
            copy(data.keys[j], keys[j])
        return
    for row in range(len(place)):
        place[row] = -1
    for i in range(len(rows)):
        place[rows[i]] = i
    n_prefetching = len(place) - _AHEAD if len(place) > _CACHED_ROWS else 0
    for j in range(len(keys)):
        of_all, run, size = data.keys[j], keys[j], 0
        for at in range(len(of_all)):
            if at < n_prefetching:
                prefetch(place, of_all[at + _AHEAD] & ROW_MASK)
            i = place[of_all[at] & ROW_MASK]
            run[size] = (of_all[at] & ~ROW_MASK) | i
            size += i >= 0


@inlined_helper
def deal_key(
    key: int, codes: np.ndarray, left: np.ndarray, right: np.ndarray, n_left: int, n_right: int
) -> tuple[int, int]:
    """Write a key to both sides, and return their new sizes. That is faster than choosing a side."""
    code = codes[key & ROW_MASK]
    left[n_left] = right[n_right] = key ^ (code >> 2)
    return n_left + (code & 1), n_right + ((code >> 1) & 1)


@unrolled_helper
def deal_in_two(line: np.ndarray, size: int, codes: np.ndarray, spare: np.ndarray) -> None:
    """Partition the run that begins `line`.

    A row's code has the bits in which its index changes, and then a bit for each side that it goes to.
    """
    never_inline()
    n_left, n_right = zero(), zero()
    n_prefetching = size - _AHEAD if size > _CACHED_ROWS else 0
    for at in range(n_prefetching):
        prefetch(codes, line[at + _AHEAD] & ROW_MASK)
        n_left, n_right = deal_key(line[at], codes, line, spare, n_left, n_right)
    for at in range(n_prefetching, size):
        n_left, n_right = deal_key(line[at], codes, line, spare, n_left, n_right)
    copy(spare[:n_right], line[n_left:])


@inlined_helper
def deal_in_many(line: np.ndarray, size: int, branches: int, routes: Routes) -> None:
    """Partition the run that begins `line` among any number of branches."""
    branch_of, place, share = routes.branch, routes.place, routes.share
    cursor, run = routes.cursor, routes.spare_run
    copy(line[:size], run)
    copy(routes.bounds[:branches], cursor)
    for at in range(size):
        i = run[at] & ROW_MASK
        key, branch = (run[at] & ~ROW_MASK) | place[i], branch_of[i]
        if branch != UNKNOWN:
            to = cursor[branch]
            line[to], cursor[branch] = key, to + 1
        else:
            for b in range(branches):
                if share[b] > 0:
                    line[cursor[b]] = key
                    cursor[b] += 1


@inlined_helper
def deal_keys(
    data: Presorted,
    usable: np.ndarray,
    keys: np.ndarray,
    first: int,
    size: int,
    branches: int,
    routes: Routes,
) -> None:
    """Partition each usable sorted run among the branches, keeping its order. This uses `routes` up."""
    branch_of, place = routes.branch, routes.place
    if branches == 2:  # One look-up per key, since in a large node each misses the processor's cache.
        for i in range(size):
            place[i] = (place[i] ^ i) << 2 | (branch_of[i] != 0) << 1 | (branch_of[i] != 1)
    for attribute in range(len(usable)):
        if data.levels[attribute] or not usable[attribute]:
            continue
        line = keys[data.position[attribute]][first:]
        if branches == 2:
            deal_in_two(line, size, place, routes.spare_run)
        else:
            deal_in_many(line, size, branches, routes)
