"""Finding a numeric attribute's best cut: in one pass, or for a large node without scoring most cuts.

info(d) is n log n less the sum of d_c log d_c, for class weights d that total n.

This is where a fit spends most of its time, so each kind of node has a loop of its own, here or in
`packed_cuts.py`. All take the first cut of the least info, where each must beat the last by a margin.

With whole weights and few classes, all class weights on one side of a cut fit in one integer, in which
each class has a field of bits. Listing those is quick, and then any cut can be scored out of turn.
"""

import math
from typing import NamedTuple

import numpy as np

from costbench.trees.c45.presort import MIN_GAP, ROW_BITS, ROW_MASK, Presorted
from costbench.trees.compiled import TOLERANCE, allocating_helper, helper, inlined_helper, never_inline

INVALID = -1.0

STALE = -np.inf
# The best cut's info, its position among the keys or else 0, the weight to its left, and the number of cuts.
Cut = tuple[float, int, float, int]

_ONE = np.uint64(1)
_BLOCK = 8  # cuts that are ruled out together
_STRIDE = 32  # between the cuts that are tried first
# Near ties are settled in order, so cuts within this many margins of the best must all be seen.
_NEAR = 200
_SPARE_BITS = 0.1  # Far more than rounding can take from a bound on the info that a cut saves.


class Scratch(NamedTuple):
    """Classes are renumbered at each node, so that those it lacks cost nothing."""

    renumbered: np.ndarray  # [class]
    labels: np.ndarray  # [row of the node]
    totals: np.ndarray  # [present class]
    sides: np.ndarray  # [present class, (left, right of the cut)]
    whole_sides: np.ndarray  # the same in integers, which add and index faster
    whole_weights: np.ndarray  # [row of the node]: bytes, to stay in the processor's cache
    fields: np.ndarray  # [present class, (shift, mask)]: its bits in a side's packed weights
    packed_rows: np.ndarray  # [row of the node]: its weight, in its class's bits
    lefts: np.ndarray  # [cut]: the packed weights to its left
    places: np.ndarray  # [cut]: the first sorted row to its right
    terms: np.ndarray  # [present class]: its x log x on both sides of the cut
    table: np.ndarray  # [present class, slot]: weight
    slot_weights: np.ndarray  # [slot]
    gain: np.ndarray  # [attribute], or INVALID
    split_info: np.ndarray  # [attribute]
    cut_at: np.ndarray  # [attribute]: the first sorted row to the right of the best cut


@allocating_helper
def new_scratch(data: Presorted, labels: np.ndarray, n_classes: int) -> Scratch:
    """Working arrays that are large enough for any node."""
    n_attributes, n_rows = data.codes.shape
    n_slots = data.first_slot[-1]
    return Scratch(
        np.empty(n_classes, np.uint32),
        np.empty(n_rows, labels.dtype),
        np.empty(n_classes, np.float64),
        np.empty((n_classes, 2), np.float64),
        np.empty((n_classes, 2), np.int64),
        np.empty(n_rows, np.uint8),
        np.empty((n_classes, 2), np.uint64),
        np.empty(n_rows, np.uint64),
        np.empty(n_rows, np.uint64),
        np.empty(n_rows, np.uint32),
        np.empty(n_classes, np.float64),
        np.empty((n_classes, n_slots), np.float64),
        np.empty(n_slots, np.float64),
        np.empty(n_attributes, np.float64),
        np.empty(n_attributes, np.float64),
        np.empty(n_attributes, np.int64),
    )


@inlined_helper
def exact_xlogx(x: float) -> float:
    """x log2 x."""
    return x * math.log2(x) if x > TOLERANCE else 0.0


@inlined_helper
def xlogx(x: float, table: np.ndarray, whole: bool) -> float:
    """The same, from a table while weights are whole numbers."""
    return table[np.uint32(x)] if whole else exact_xlogx(x)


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
def is_hopeless(search: Search, weights: np.ndarray, sides: np.ndarray) -> bool:
    """Whether it is sure that no cut saves the log2(n_cuts) bits that a valid one must.

    A cut saves at most Pearson's chi-squared over ln 2, and that takes no logarithm to work out.
    """
    never_inline()
    keys, total = search.keys, search.weight
    most_cuts = min(len(keys), (keys[-1] >> ROW_BITS) - (keys[0] >> ROW_BITS))
    surely_enough = math.log(most_cuts + 1)
    left, squares, largest, n_cuts = 0.0, 0.0, 0.0, 0
    for at in range(1, len(keys)):
        i = keys[at - 1] & ROW_MASK
        c, weight = search.labels[i], weights[i]
        # The sum over classes of the weight on the left, squared, over the whole weight.
        squares += weight * (2 * sides[c, 0] + weight) / max(sides[c, 1], TOLERANCE)
        sides[c, 0] += weight
        left += weight
        if are_too_close(search, keys[at - 1], keys[at]) or left < search.min_side:
            continue
        if total - left < search.min_side or largest > surely_enough:
            break
        n_cuts += 1
        largest = max(largest, (total * squares - left * left) * (total / (left * (total - left))))
    for c in range(len(sides)):
        sides[c, 0] = 0.0
    return n_cuts == 0 or largest / math.log(2) + _SPARE_BITS < math.log2(n_cuts)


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


@inlined_helper
def lay_out_fields(totals: np.ndarray, fields: np.ndarray) -> bool:
    """Fill `fields`, [class, (shift, mask)], for these class weights. Returns whether they fit."""
    shift = np.uint64(0)
    for c in range(len(totals)):
        width = _ONE
        while np.uint64(totals[c]) >> width:
            width += _ONE
        fields[c, 0], fields[c, 1] = shift, (_ONE << width) - _ONE
        shift += width
    return bool(shift <= 64)


@inlined_helper
def weight_and_info(side: np.uint64, fields: np.ndarray, table: np.ndarray) -> tuple[float, float]:
    """Of one side's packed class weights."""
    weight, class_terms = np.uint64(0), 0.0
    for c in range(len(fields)):
        count = (side >> fields[c, 0]) & fields[c, 1]
        weight += count
        class_terms += table[count]
    return float(np.int64(weight)), table[weight] - class_terms


@helper
def list_cuts(
    search: Search, packed_rows: np.ndarray, lefts: np.ndarray, places: np.ndarray
) -> tuple[int, np.uint64]:
    """Fill in each cut's left side and its place among the keys. Returns their number, and all rows' weights.

    No branch depends on the data: the processor would guess ties wrong too often.
    """
    never_inline()
    keys, n_cuts, left = search.keys, np.uint64(0), np.uint64(0)
    last_rank = keys[0] >> ROW_BITS
    for at in range(len(keys)):
        i, rank = keys[at] & ROW_MASK, keys[at] >> ROW_BITS
        lefts[n_cuts], places[n_cuts] = left, at
        n_cuts += np.uint64(rank != last_rank)
        left += packed_rows[i]
        last_rank = rank
    if search.close_ranks:
        n_listed, n_cuts = n_cuts, np.uint64(0)
        for cut in range(n_listed):
            at = places[cut]
            below, above = keys[np.uint32(at - 1)] >> ROW_BITS, keys[at] >> ROW_BITS
            is_near = above - below <= search.close_ranks  # If not, the first value stands in: it is cached.
            gap_end = search.values[np.uint32(below * is_near)] + MIN_GAP
            too_close = is_near & (search.values[np.uint32(above * is_near)] <= gap_end)
            lefts[n_cuts], places[n_cuts] = lefts[cut], at
            n_cuts += np.uint64(not too_close)
    return int(np.uint32(n_cuts)), left


@inlined_helper
def cut_packed(
    search: Search, packed_rows: np.ndarray, fields: np.ndarray, lefts: np.ndarray, places: np.ndarray
) -> Cut:
    """What `cut_whole` would find, unless no cut gains enough to be valid."""
    table = search.xlogx
    end, everyone = list_cuts(search, packed_rows, lefts, places)
    first = 0
    while first < end and weight_and_info(lefts[first], fields, table)[0] < search.min_side:
        first += 1
    while first < end and weight_and_info(everyone - lefts[end - 1], fields, table)[0] < search.min_side:
        end -= 1
    n_cuts = end - first

    known_to_reach = search.info - table[n_cuts] / max(n_cuts, 1)  # A valid cut gains log2(n_cuts).
    for cut in range(first + _STRIDE // 2, end, _STRIDE):
        left = lefts[np.uint64(cut)]
        info = weight_and_info(left, fields, table)[1] + weight_and_info(everyone - left, fields, table)[1]
        known_to_reach = min(known_to_reach, info)

    to_beat = min(search.info - search.margin, known_to_reach + _NEAR * search.margin)
    best_at, best_left = 0, 0.0
    for start in range(first, end, _BLOCK):
        block = lefts[start : min(start + _BLOCK, end)]
        # More rows never lower a side's info, so no cut of the block beats its smallest sides.
        least = (
            weight_and_info(block[0], fields, table)[1]
            + weight_and_info(everyone - block[-1], fields, table)[1]
        )
        if least >= to_beat:
            continue
        for cut in range(len(block)):
            weight, info = weight_and_info(block[cut], fields, table)
            info += weight_and_info(everyone - block[cut], fields, table)[1]
            if info < to_beat:
                to_beat, best_at, best_left = info - search.margin, places[start + cut], weight
    return to_beat + search.margin, best_at, best_left, n_cuts
