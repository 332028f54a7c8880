"""Finding the best cut of a large node, without scoring most cuts.

With whole weights and few classes, all class weights on one side of a cut fit in one integer, in which
each class has a field of bits. Listing those is quick, and then any cut can be scored out of turn.
"""

import numpy as np

from costbench.tree.compiled import helper, inlined_helper, never_inline
from costbench.tree.cuts import Cut, Search
from costbench.tree.presort import ROW_BITS, ROW_MASK
from costbench.tree.scale import MIN_GAP

_ONE = np.uint64(1)
_BLOCK = 8  # cuts that are ruled out together
_STRIDE = 32  # between the cuts that are tried first
# Near ties are settled in order, so cuts within this many margins of the best must all be seen.
_NEAR = 200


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
