"""Finding the best cut in one pass over a node's sorted rows.

This is where a fit spends most of its time, so each kind of node has a loop of its own, here or in
`packed_cuts.py`. All take the first cut of the least info, where each must beat the last by a margin.
"""

from typing import NamedTuple

import numpy as np

from costbench.tree.compiled import helper, inlined_helper, never_inline
from costbench.tree.presort import ROW_BITS, ROW_MASK
from costbench.tree.scale import MIN_GAP
from costbench.tree.scratch import exact_xlogx

STALE = -np.inf
# The best cut's info, its position among the keys or else 0, the weight to its left, and the number of cuts.
Cut = tuple[float, int, float, int]


class Search(NamedTuple):
    """One attribute's known rows in one node, and what a cut among them must satisfy."""

    keys: np.ndarray
    labels: np.ndarray  # [row of the node]
    values: np.ndarray  # [rank]
    close_ranks: int
    xlogx: np.ndarray
    weight: float
    info: float  # without a cut
    min_side: float
    margin: float


@inlined_helper
def are_too_close(search: Search, key: int, next_key: int) -> bool:
    """Whether no cut may lie between two neighbours."""
    rank, next_rank = np.uint32(key >> ROW_BITS), np.uint32(next_key >> ROW_BITS)
    if np.int64(next_rank) - np.int64(rank) > search.close_ranks:
        return False
    return next_rank == rank or search.values[next_rank] <= search.values[rank] + MIN_GAP


@helper
def cut_two_classes(search: Search, repeats: np.ndarray, n_second: int) -> Cut:
    """For whole weights and two classes, whose counts stay in registers."""
    never_inline()
    keys, table = search.keys, search.xlogx
    total, min_side = int(search.weight), int(np.ceil(search.min_side))
    to_beat, best_at, best_left, n_cuts = search.info - search.margin, 0, 0, 0
    left, left_second = 0, 0
    for at in range(1, len(keys)):
        i = keys[at - 1] & ROW_MASK
        left += repeats[i]
        left_second += repeats[i] * np.int64(search.labels[i])
        if are_too_close(search, keys[at - 1], keys[at]) or left < min_side:
            continue
        right, right_second = total - left, n_second - left_second
        if right < min_side:
            break
        n_cuts += 1
        left_info = (
            table[np.uint32(left)] - table[np.uint32(left_second)] - table[np.uint32(left - left_second)]
        )
        right_info = (
            table[np.uint32(right)] - table[np.uint32(right_second)] - table[np.uint32(right - right_second)]
        )
        if left_info + right_info < to_beat:
            to_beat, best_at, best_left = left_info + right_info - search.margin, at, left
    return to_beat + search.margin, best_at, float(best_left), n_cuts


@helper
def cut_whole(search: Search, repeats: np.ndarray, sides: np.ndarray, terms: np.ndarray) -> Cut:
    """For whole weights and any classes. Each row changes only its own class's term."""
    never_inline()
    keys, table = search.keys, search.xlogx
    total, min_side = int(search.weight), int(np.ceil(search.min_side))
    to_beat, best_at, best_left, n_cuts = search.info - search.margin, 0, 0, 0
    left, class_terms = 0, table[np.uint32(total)] - search.info
    for at in range(1, len(keys)):
        i = keys[at - 1] & ROW_MASK
        c, weight = search.labels[i], repeats[i]
        on_left, on_right = sides[c, 0] + weight, sides[c, 1] - weight
        term = table[np.uint32(on_left)] + table[np.uint32(on_right)]
        class_terms += term - terms[c]
        sides[c, 0], sides[c, 1], terms[c] = on_left, on_right, term
        left += weight
        if are_too_close(search, keys[at - 1], keys[at]) or left < min_side:
            continue
        if total - left < min_side:
            break
        n_cuts += 1
        info = table[np.uint32(left)] + table[np.uint32(total - left)] - class_terms
        if info < to_beat:
            to_beat, best_at, best_left = info - search.margin, at, left
    return to_beat + search.margin, best_at, float(best_left), n_cuts


@helper
def cut_fractional(search: Search, weights: np.ndarray, sides: np.ndarray, terms: np.ndarray) -> Cut:
    """For any weights. Logarithms are slow, so these wait for a cut."""
    keys = search.keys
    to_beat, best_at, best_left, n_cuts = search.info - search.margin, 0, 0.0, 0
    left = 0.0
    for at in range(1, len(keys)):
        i = keys[at - 1] & ROW_MASK
        c, weight = search.labels[i], weights[i]
        sides[c, 0], sides[c, 1], terms[c] = sides[c, 0] + weight, sides[c, 1] - weight, STALE
        left += weight
        if are_too_close(search, keys[at - 1], keys[at]) or left < search.min_side:
            continue
        if search.weight - left < search.min_side:
            break
        n_cuts += 1
        info = exact_xlogx(left) + exact_xlogx(search.weight - left)
        for j in range(len(terms)):
            if terms[j] == STALE:
                terms[j] = exact_xlogx(sides[j, 0]) + exact_xlogx(sides[j, 1])
            info -= terms[j]
        if info < to_beat:
            to_beat, best_at, best_left = info - search.margin, at, left
    return to_beat + search.margin, best_at, best_left, n_cuts
