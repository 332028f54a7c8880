"""Choosing a node's test by gain ratio. info(d) is n log n less the sum of d_c log d_c."""

import math
from typing import NamedTuple

import numpy as np

from costbench.tree.compiled import TOLERANCE, allocating_helper, helper, inlined_helper, zero
from costbench.tree.presort import MIN_GAP, ROW_BITS, ROW_MASK, UNKNOWN_RANK, Presorted

INVALID = -1.0
STALE = -np.inf


class Scratch(NamedTuple):
    """Classes are renumbered at each node, so that those it lacks cost nothing."""

    renumbered: np.ndarray  # [class]
    labels: np.ndarray  # [row of the node]
    totals: np.ndarray  # [present class]
    sides: np.ndarray  # [(known, left of the cut), present class]
    whole_sides: np.ndarray  # the same in integers, which add and index faster
    whole_weights: np.ndarray  # [row of the node]: bytes, to stay in the processor's cache
    terms: np.ndarray  # [present class]: its x log x on both sides of the cut
    table: np.ndarray  # [slot * present classes + class]
    gain: np.ndarray  # [attribute], or INVALID
    split_info: np.ndarray  # [attribute]
    counted: np.ndarray  # the positions of the nominal attributes that are worth counting
    cut_at: np.ndarray  # [attribute]: the first sorted row to the right of the best cut


@allocating_helper
def new_scratch(data: Presorted, y: np.ndarray, n_classes: int) -> Scratch:
    """Working arrays that are large enough for any node."""
    n_attributes, n_rows = data.codes.shape
    return Scratch(
        np.empty(n_classes, np.uint32),
        np.empty(n_rows, y.dtype),
        np.empty(n_classes, np.float64),
        np.empty((2, n_classes), np.float64),
        np.empty((2, n_classes), np.int64),
        np.empty(n_rows, np.uint8),
        np.empty(n_classes, np.float64),
        np.empty(data.first_slot[-1] * n_classes, np.float64),
        np.empty(n_attributes, np.float64),
        np.empty(n_attributes, np.float64),
        np.empty(n_attributes, np.uint32),
        np.empty(n_attributes, np.int64),
    )


@inlined_helper
def xlogx(x: float, table: np.ndarray, whole: bool) -> float:
    """x log2 x, from a table while weights are whole numbers."""
    if whole:
        return table[np.uint32(x)]
    return x * math.log2(x) if x > TOLERANCE else 0.0


@inlined_helper
def score_numeric(
    data: Presorted,
    attribute: int,
    keys: np.ndarray,
    weights: np.ndarray,
    sides: np.ndarray,
    total: float,
    n_present: int,
    whole: bool,
    min_leaf: float,
    scratch: Scratch,
) -> None:
    """Find a numeric attribute's best cut, and leave its scores in `scratch`."""
    table, labels, known, left, terms = data.xlogx, scratch.labels, sides[0], sides[1], scratch.terms
    for c in range(n_present):
        known[c], left[c] = scratch.totals[c], 0.0
    n_known, known_weight = len(keys), total
    while keys[n_known - 1] >> ROW_BITS == UNKNOWN_RANK:
        n_known -= 1
        i = keys[n_known] & ROW_MASK
        known[labels[i]] -= weights[i]
        known_weight -= weights[i]
    class_terms = 0.0
    for c in range(n_present):
        terms[c] = xlogx(known[c], table, whole)
        class_terms += terms[c]
    known_info = xlogx(known_weight, table, whole) - class_terms

    min_side = max(min(0.1 * known_weight / len(known), 25.0), min_leaf) - TOLERANCE
    values = data.values[data.first_value[data.position[attribute]] :]
    close_ranks = data.close_ranks[data.position[attribute]]
    margin = TOLERANCE * total
    to_beat, best_at, best_left, n_cuts, left_weight = known_info - margin, 0, 0, 0, 0
    for at in range(n_known - 1):
        i = keys[at] & ROW_MASK
        c = labels[i]
        left[c] += weights[i]
        left_weight += weights[i]
        if whole:
            term = table[np.uint32(left[c])] + table[np.uint32(known[c] - left[c])]
            class_terms += term - terms[c]
            terms[c] = term
        else:
            terms[c] = STALE
        rank, next_rank = keys[at] >> ROW_BITS, keys[at + 1] >> ROW_BITS
        if next_rank == rank or left_weight < min_side:
            continue
        if known_weight - left_weight < min_side:
            break
        if next_rank - rank <= close_ranks and values[next_rank] <= values[rank] + MIN_GAP:
            continue
        n_cuts += 1
        if not whole:  # Logarithms are slow, so these wait for a cut.
            class_terms = 0.0
            for j in range(n_present):
                if terms[j] == STALE:
                    terms[j] = xlogx(left[j], table, whole) + xlogx(known[j] - left[j], table, whole)
                class_terms += terms[j]
        info = (
            xlogx(left_weight, table, whole) + xlogx(known_weight - left_weight, table, whole) - class_terms
        )
        if info < to_beat:
            to_beat, best_at, best_left = info - margin, at + 1, left_weight
    if best_at == 0:
        return
    gain = (known_info - to_beat - margin - table[n_cuts] / n_cuts) / total  # less log2(n_cuts)
    if gain > TOLERANCE:
        parts = xlogx(best_left, table, whole) + xlogx(known_weight - best_left, table, whole)
        parts += xlogx(total - known_weight, table, whole)
        scratch.gain[attribute], scratch.cut_at[attribute] = gain, best_at
        scratch.split_info[attribute] = (xlogx(total, table, whole) - parts) / total


@inlined_helper
def count_levels(
    data: Presorted, rows: np.ndarray, weights: np.ndarray, n_present: int, n_counted: int, scratch: Scratch
) -> None:
    """Fill `scratch.table` with the weight of each class at each level of the nominal attributes."""
    width, counted, table = np.uint64(n_present), scratch.counted, scratch.table
    for cell in range(data.first_slot[-1] * n_present):
        table[cell] = 0.0
    for i in range(len(rows)):
        slots, label, weight = data.slots[rows[i]], np.uint64(scratch.labels[i]), weights[i]
        for j in range(n_counted):
            table[slots[counted[j]] * width + label] += weight


@inlined_helper
def score_nominal(
    data: Presorted,
    attribute: int,
    total: float,
    n_present: int,
    whole: bool,
    min_leaf: float,
    scratch: Scratch,
) -> None:
    """Score a test with a branch for each level, and leave the scores in `scratch`."""
    table, levels = data.xlogx, data.levels[attribute]
    counts = scratch.table[data.first_slot[data.position[attribute]] * n_present :]
    large_branches, known_weight = 0, 0.0
    for level in range(levels):
        weight = 0.0
        for c in range(n_present):
            weight += counts[np.uint64(level * n_present + c)]
        large_branches += weight >= min_leaf - TOLERANCE
        known_weight += weight
    if large_branches < 2:
        return
    branch_terms, cell_terms = 0.0, 0.0
    for level in range(levels):
        weight = 0.0
        for c in range(n_present):
            count = counts[np.uint64(level * n_present + c)]
            weight += count
            cell_terms += xlogx(count, table, whole)
        branch_terms += xlogx(weight, table, whole)
    known_info = xlogx(known_weight, table, whole)
    for c in range(n_present):
        known_info -= xlogx(scratch.totals[c] - counts[levels * n_present + c], table, whole)
    saved = known_info - (branch_terms - cell_terms)
    scratch.gain[attribute] = saved / total if saved > TOLERANCE else 0.0
    parts = branch_terms + xlogx(total - known_weight, table, whole)
    scratch.split_info[attribute] = (xlogx(total, table, whole) - parts) / total


@inlined_helper
def best_attribute(data: Presorted, many_levels: float, scratch: Scratch) -> int:
    """The first attribute of highest gain ratio among those of at least average gain, or -1."""
    gains, n_gains = 0.0, 0
    for attribute in range(len(data.levels)):
        if scratch.gain[attribute] != INVALID and data.levels[attribute] < many_levels:
            gains += scratch.gain[attribute]
            n_gains += 1
    best, best_ratio = -1, 0.0
    if n_gains:
        for attribute in range(len(data.levels)):
            gain = scratch.gain[attribute]
            if gain >= gains / n_gains - 1e-3 and scratch.split_info[attribute] > 0:
                ratio = gain / scratch.split_info[attribute]
                if ratio > best_ratio + TOLERANCE:
                    best, best_ratio = attribute, ratio
    return best


@helper
def score_attributes(
    data: Presorted,
    y: np.ndarray,
    counts: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    keys: np.ndarray,
    usable: np.ndarray,
    min_leaf: float,
    scratch: Scratch,
) -> None:
    """Fill `scratch.gain` and `scratch.split_info` for one node, whose sorted rows begin `keys`.

    An attribute without two large enough branches here has none below either, and is struck from `usable`.
    """
    n_present = n_counted = zero()
    total, size = 0.0, len(rows)
    for c in range(len(counts)):
        scratch.renumbered[c], scratch.totals[n_present] = n_present, counts[c]
        n_present += counts[c] > 0
        total += counts[c]
    whole = total < len(data.xlogx)
    for i in range(size):
        scratch.labels[i] = scratch.renumbered[y[rows[i]]]
        if whole:
            scratch.whole_weights[i] = min(weights[i], 255.0)
            whole = weights[i] == scratch.whole_weights[i]
    for attribute in range(len(data.levels)):
        scratch.gain[attribute], scratch.counted[n_counted] = INVALID, data.position[attribute]
        n_counted += usable[attribute] & (data.levels[attribute] > 0)
    if n_counted:
        count_levels(data, rows, weights, n_present, n_counted, scratch)
    for attribute in range(len(data.levels)):
        if not usable[attribute]:
            continue
        if data.levels[attribute]:
            score_nominal(data, attribute, total, n_present, whole, min_leaf, scratch)
            usable[attribute] = scratch.gain[attribute] != INVALID
        else:
            first = data.position[attribute] * size
            column = keys[first : first + size]
            usable[attribute] = column[0] >> ROW_BITS != column[-1] >> ROW_BITS
            if usable[attribute] and whole:
                repeats, sides = scratch.whole_weights, scratch.whole_sides
                score_numeric(
                    data, attribute, column, repeats, sides, int(total), n_present, True, min_leaf, scratch
                )
            elif usable[attribute]:
                score_numeric(
                    data,
                    attribute,
                    column,
                    weights,
                    scratch.sides,
                    total,
                    n_present,
                    False,
                    min_leaf,
                    scratch,
                )
