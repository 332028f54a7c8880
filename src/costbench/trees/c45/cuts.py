"""Finding a numeric attribute's best cut, by scoring one cut after another.

info(d) is n log n less the sum of d_c log d_c, for class weights d that total n.

This is where a fit spends most of its time, so each kind of node has a loop of its own. All take the first
cut of the least info, where each must beat the last by a margin. `blocks.py` spares large nodes most cuts.
"""

import math
from typing import NamedTuple

import numpy as np

from costbench.trees.c45.presort import MIN_GAP, ROW_BITS, ROW_MASK, Presorted
from costbench.trees.compiled import TOLERANCE, helper, inlined_helper, never_inline
from costbench.trees.memory import take

INVALID = -1.0
N_KINDS = 256

STALE = -np.inf
# The best cut's info, its position among the keys or else 0, the weight to its left, and the number of cuts.
Cut = tuple[float, int, float, int]

_UNLESS_CUT = 1e300  # added to the info between ties
_SPARE_BITS = 0.1  # Far more than rounding can take from a bound on the info that a cut saves.


class Scratch(NamedTuple):
    """Classes are renumbered at each node, so that those it lacks cost nothing."""

    renumbered: np.ndarray  # [class]
    labels: np.ndarray  # [row of the node]
    totals: np.ndarray  # [present class]
    sides: np.ndarray  # [present class, (left, right of the cut)]
    whole_sides: np.ndarray  # [present class, (left of the cut, in all)]: integers add and index faster
    whole_weights: np.ndarray  # [row of the node]: bytes, to stay in the processor's cache
    kinds: np.ndarray  # [row of the node]: its class and weight in one byte
    packed_kinds: np.ndarray  # [kind]: the weight, in the class's bits
    lefts: np.ndarray  # by block and then present class: the weight to the left of the block
    bounds: np.ndarray  # [block]: no cut in it has less info
    terms: np.ndarray  # [present class]: its x log x on both sides of the cut
    table: np.ndarray  # [present class, slot]: weight
    slot_weights: np.ndarray  # [slot]
    gain: np.ndarray  # [attribute], or INVALID
    split_info: np.ndarray  # [attribute]
    cut_at: np.ndarray  # [attribute]: the first sorted row to the right of the best cut


@helper
def new_scratch(memory: np.ndarray, data: Presorted, labels: np.ndarray, n_classes: int) -> Scratch:
    """Working arrays that are large enough for any node."""
    n_attributes, n_rows = data.codes.shape
    n_slots = data.first_slot[len(data.first_slot) - 1]
    return Scratch(
        take(memory, n_classes, np.uint32),
        take(memory, n_rows, labels),
        take(memory, n_classes, np.float64),
        take(memory, (n_classes, 2), np.float64),
        take(memory, (n_classes, 2), np.int64),
        take(memory, n_rows, np.uint8),
        take(memory, n_rows, np.uint8),
        take(memory, N_KINDS, np.int64),
        take(memory, n_rows + 2 * n_classes, np.int64),  # A block has more rows than there are classes.
        take(memory, n_rows, np.float64),
        take(memory, n_classes, np.float64),
        take(memory, (n_classes, n_slots), np.float64),
        take(memory, n_slots, np.float64),
        take(memory, n_attributes, np.float64),
        take(memory, n_attributes, np.float64),
        take(memory, n_attributes, np.int64),
    )


@inlined_helper
def exact_xlogx(x: float) -> float:
    """x log2 x."""
    return x * math.log2(x) if x > TOLERANCE else 0.0


@inlined_helper
def xlogx(x: float, table: np.ndarray, whole: bool) -> float:
    """The same, from a table while weights are whole numbers."""
    return table[np.int64(x)] if whole else exact_xlogx(x)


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
    rank, next_rank = key >> ROW_BITS, next_key >> ROW_BITS
    if next_rank - rank > search.close_ranks:
        return False
    return next_rank == rank or search.values[next_rank] <= search.values[rank] + MIN_GAP


@inlined_helper
def has_cut(search: Search, key: int, next_key: int) -> bool:
    """Not `are_too_close`. As a rule it needs no branch, which the processor would often guess wrong."""
    if search.close_ranks:
        return not are_too_close(search, key, next_key)
    return key >> ROW_BITS != next_key >> ROW_BITS


@helper
def cut_two_classes(
    search: Search, repeats: np.ndarray, sides: np.ndarray, start: int, stop: int, least: float
) -> Cut:
    """`cut_whole` for two classes, whose counts stay in registers."""
    never_inline()
    keys, table = search.keys, search.xlogx
    total, min_side = np.int64(search.weight), math.ceil(search.min_side)
    to_beat, best_at, best_left, n_cuts = least - search.margin, 0, 0, 0
    left, left_second, n_second = sides[0, 0] + sides[1, 0], sides[1, 0], sides[1, 1]
    for at in range(start, stop):
        i = keys[at - 1] & ROW_MASK
        left += repeats[i]
        left_second += repeats[i] * np.int64(search.labels[i])
        if are_too_close(search, keys[at - 1], keys[at]) or left < min_side:
            continue
        right, right_second = total - left, n_second - left_second
        if right < min_side:
            break
        n_cuts += 1
        left_info = table[left] - table[left_second] - table[left - left_second]
        right_info = table[right] - table[right_second] - table[right - right_second]
        if left_info + right_info < to_beat:
            to_beat, best_at, best_left = left_info + right_info - search.margin, at, left
    return to_beat + search.margin, best_at, float(best_left), n_cuts


@helper
def cut_many_classes(
    search: Search,
    repeats: np.ndarray,
    sides: np.ndarray,
    terms: np.ndarray,
    start: int,
    stop: int,
    least: float,
) -> Cut:
    """`cut_whole` for any classes. Each row changes only its own class's term."""
    never_inline()
    keys, table = search.keys, search.xlogx
    total, min_side = np.int64(search.weight), math.ceil(search.min_side)
    to_beat, best_at, best_left, n_cuts = least - search.margin, 0, 0, 0
    left, class_terms = 0, 0.0
    for present in range(len(sides)):
        terms[present] = table[sides[present, 0]] + table[sides[present, 1] - sides[present, 0]]
        left += sides[present, 0]
        class_terms += terms[present]
    for at in range(start, stop):
        i = keys[at - 1] & ROW_MASK
        c, weight = search.labels[i], repeats[i]
        on_left = sides[c, 0] + weight
        term = table[on_left] + table[sides[c, 1] - on_left]
        class_terms += term - terms[c]
        sides[c, 0], terms[c] = on_left, term
        left += weight
        if left < min_side:
            continue
        if total - left < min_side:
            break
        is_cut = has_cut(search, keys[at - 1], keys[at])
        n_cuts += is_cut
        info = table[left] + table[total - left] - class_terms + _UNLESS_CUT * (1 - is_cut)
        if info < to_beat:
            to_beat, best_at, best_left = info - search.margin, at, left
    return to_beat + search.margin, best_at, float(best_left), n_cuts


@helper
def cut_few_values(
    search: Search, repeats: np.ndarray, sides: np.ndarray, start: int, stop: int, least: float
) -> Cut:
    """`cut_whole` where most rows are ties. The classes' terms wait for a cut."""
    never_inline()
    keys, table = search.keys, search.xlogx
    total, min_side = np.int64(search.weight), math.ceil(search.min_side)
    to_beat, best_at, best_left, n_cuts = least - search.margin, 0, 0, 0
    for at in range(start, stop):
        i = keys[at - 1] & ROW_MASK
        sides[search.labels[i], 0] += repeats[i]
        if are_too_close(search, keys[at - 1], keys[at]):
            continue
        left, class_terms = 0, 0.0
        for c in range(len(sides)):
            left += sides[c, 0]
            class_terms += table[sides[c, 0]] + table[sides[c, 1] - sides[c, 0]]
        if left >= min_side and total - left >= min_side:
            n_cuts += 1
            info = table[left] + table[total - left] - class_terms
            if info < to_beat:
                to_beat, best_at, best_left = info - search.margin, at, left
    return to_beat + search.margin, best_at, float(best_left), n_cuts


@inlined_helper
def cut_whole(
    search: Search,
    repeats: np.ndarray,
    sides: np.ndarray,
    terms: np.ndarray,
    start: int,
    stop: int,
    least: float,
) -> Cut:
    """For whole weights: the best cut from `start` to before `stop`, if it beats the info `least`.

    `sides` has each class's weight to the left of the position before `start`, and its whole weight.
    """
    if len(sides) == 2:
        return cut_two_classes(search, repeats, sides, start, stop, least)
    most_cuts = (search.keys[stop - 1] >> ROW_BITS) - (search.keys[start - 1] >> ROW_BITS)
    if most_cuts * len(sides) < 2 * (stop - start):
        return cut_few_values(search, repeats, sides, start, stop, least)
    return cut_many_classes(search, repeats, sides, terms, start, stop, least)


@helper
def is_hopeless(search: Search, weights: np.ndarray, sides: np.ndarray) -> bool:
    """Whether it is sure that no cut saves the log2(n_cuts) bits that a valid one must.

    A cut saves at most Pearson's chi-squared over ln 2, and that takes no logarithm to work out.
    """
    never_inline()
    keys, total = search.keys, search.weight
    most_cuts = min(len(keys), (keys[len(keys) - 1] >> ROW_BITS) - (keys[0] >> ROW_BITS))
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
    never_inline()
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
