"""Finding a large node's best cut without scoring most cuts. Its weights must be whole.

An attribute's sorted rows are taken in blocks. Adding up a block's class weights is quick, and those bound
the info of every cut within it. Only a block that may beat the best cut so far is searched.
"""

import math

import numpy as np

from costbench.trees.c45.cuts import N_KINDS, Cut, Scratch, Search, are_too_close, cut_whole
from costbench.trees.c45.presort import ROW_BITS, ROW_MASK
from costbench.trees.compiled import helper, inlined_helper, never_inline, unrolled_helper, zero
from costbench.trees.memory import clear

_FEW_BLOCKS = 24  # With fewer, bounding them takes longer than scoring every cut.
_STEP = 8  # A block's length is a multiple of this.
# Near ties are settled in order, so cuts within this many margins of the best must all be seen.
_NEAR = 200
_ROW_GAIN = 0.1  # bits. A margin that is wider spans several cuts, and near ties then take longer to settle.


@inlined_helper
def plan_blocks(size: int, n_classes: int, heaviest: int, scratch: Scratch) -> tuple[int, int]:
    """For a node: the length of its blocks, or else 0, and the bits for each class in `packed_kinds`, or 0.

    Where a block's class weights fit side by side in one integer, one addition counts a row.
    """
    # A bound is tight if a block is small beside the root of the size, by which chance moves the weights.
    length = _STEP * (1 + math.floor(math.sqrt(size) / 24) + n_classes // 8)
    if size < _FEW_BLOCKS * length:
        return 0, 0
    width, n_weights = 63 // n_classes, heaviest + 1
    if (length * heaviest) >> width or n_classes * n_weights > N_KINDS:
        return length, 0
    for c in range(n_classes):
        for weight in range(n_weights):
            scratch.packed_kinds[c * n_weights + weight] = weight << c * width
    kinds, labels, repeats = scratch.kinds, scratch.labels, scratch.whole_weights
    for i in range(size):
        kinds[i] = labels[i] * n_weights + repeats[i]
    return length, width


@helper
def add_up_blocks(search: Search, length: int, width: int, n_classes: int, scratch: Scratch) -> None:
    """Fill `scratch.lefts` with the class weights before each block, and then with those of all rows."""
    never_inline()
    kinds, packed_kinds, repeats = scratch.kinds, scratch.packed_kinds, scratch.whole_weights
    clear(scratch.lefts[:n_classes])
    for block in range((len(search.keys) + length - 1) // length):
        keys = search.keys[block * length : (block + 1) * length]
        before, after = scratch.lefts[block * n_classes :], scratch.lefts[(block + 1) * n_classes :]
        packed = 0
        if width:
            for at in range(len(keys)):
                packed += packed_kinds[kinds[keys[at] & ROW_MASK]]
        for c in range(n_classes):
            after[c] = before[c] + ((packed >> c * width) & ((1 << width) - 1))
        if not width:
            for at in range(len(keys)):
                i = keys[at] & ROW_MASK
                after[search.labels[i]] += repeats[i]


@inlined_helper
def bound_block(
    before: np.ndarray, after: np.ndarray, totals: np.ndarray, total: int, table: np.ndarray
) -> tuple[float, float]:
    """From the class weights to the left of a block's two ends: a bound on its info, and the info at its end.

    A cut's info is a convex term in the weight to its left, less such a term for each class. With a tangent
    in place of the first, each class adds a concave term of its own, which is least at one of its two ends.
    """
    low, high = 0, 0
    for c in range(len(totals)):
        low += before[c]
        high += after[c]
    middle = (low + high) >> 1
    at_middle = table[middle] + table[total - middle]
    slope = table[middle + 1] + table[total - middle - 1] - at_middle
    bound, at_end = at_middle + slope * (low - middle), table[high] + table[total - high]
    for c in range(len(totals)):
        first = table[before[c]] + table[totals[c] - before[c]]
        last = table[after[c]] + table[totals[c] - after[c]]
        bound += min(-first, slope * (after[c] - before[c]) - last)
        at_end -= last
    return bound, at_end


@inlined_helper
def allowed_cuts(search: Search, repeats: np.ndarray) -> tuple[int, int]:
    """The first and the last position at which a cut leaves enough weight on both sides."""
    keys, first, last, left, right = search.keys, 0, len(search.keys), 0, 0
    while first < last and (left == 0 or left < search.min_side):
        left += repeats[keys[first] & ROW_MASK]
        first += 1
    while first <= last and (right == 0 or right < search.min_side):
        last -= 1
        right += repeats[keys[last] & ROW_MASK]
    return first, last


@unrolled_helper
def count_steps(keys: np.ndarray, n_ranks: int) -> int:
    """How many neighbours are more than so many ranks apart."""
    never_inline()
    n_steps = 0
    for at in range(1, len(keys)):
        n_steps += (keys[at] | ROW_MASK) - (keys[at - 1] | ROW_MASK) > n_ranks << ROW_BITS
    return n_steps


@helper
def count_cuts(keys: np.ndarray, close_ranks: int, reach: np.ndarray) -> int:
    """How many neighbours have a cut between them. The processor would often guess a branch wrong."""
    never_inline()
    n_cuts = 0
    for at in range(1, len(keys)):
        rank = keys[at - 1] >> ROW_BITS
        step = (keys[at] >> ROW_BITS) - rank
        # A long step is beyond every reach, so the first stands in, which is in the processor's cache.
        n_cuts += step > reach[rank * (step <= close_ranks)]
    return n_cuts


@helper
def cut_in_blocks(
    search: Search, reach: np.ndarray, length: int, width: int, n_classes: int, scratch: Scratch
) -> Cut:
    """What `cut_whole` would find among all cuts, unless none gains enough to be valid."""
    never_inline()
    keys, table, lefts, bounds = search.keys, search.xlogx, scratch.lefts, scratch.bounds
    least, best_at, best_left = search.info, zero(), 0.0
    first, last = allowed_cuts(search, scratch.whole_weights)
    if first > last:
        return least, best_at, best_left, 0
    n_cuts = count_steps(keys[first - 1 : last + 1], search.close_ranks)  # There may be more.
    valid_below = search.info - table[n_cuts] / max(n_cuts, 1)  # A valid cut gains log2(n_cuts).

    add_up_blocks(search, length, width, n_classes, scratch)
    totals = lefts[(len(keys) + length - 1) // length * n_classes :][:n_classes]
    first_block, end_block = (first - 1) // length, (last - 1) // length + 1
    known_to_reach = valid_below
    for block in range(first_block, end_block):
        end = min((block + 1) * length, last)
        if keys[block * length] >> ROW_BITS == keys[end] >> ROW_BITS:
            bounds[block] = np.inf
            continue
        before, after = lefts[block * n_classes :], lefts[(block + 1) * n_classes :]
        bounds[block], at_end = bound_block(before, after, totals, int(search.weight), table)
        if at_end < known_to_reach and end < last and not are_too_close(search, keys[end - 1], keys[end]):
            known_to_reach = at_end

    least = min(least, known_to_reach + _NEAR * search.margin * max(search.margin / _ROW_GAIN, 1.0))
    sides = scratch.whole_sides[:n_classes]
    for block in range(first_block, end_block):
        if bounds[block] >= least - search.margin:
            continue
        for c in range(n_classes):
            sides[c, 0] = lefts[block * n_classes + c]
        start, stop = block * length + 1, min((block + 1) * length, last) + 1
        info, at, left, _ = cut_whole(search, scratch.whole_weights, sides, scratch.terms, start, stop, least)
        if at:
            least, best_at, best_left = info, at, left
    if least >= valid_below:
        return search.info, 0, 0.0, 0
    if search.close_ranks:
        n_cuts = count_cuts(keys[first - 1 : last + 1], search.close_ranks, reach)
    return least, best_at, best_left, n_cuts
