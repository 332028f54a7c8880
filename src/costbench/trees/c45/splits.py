"""Choosing a node's test by gain ratio, among the nominal and the numeric attributes."""

import numpy as np

from costbench.trees.c45.blocks import cut_in_blocks, plan_blocks
from costbench.trees.c45.cuts import INVALID, Scratch, Search, cut_fractional, cut_whole, is_hopeless, xlogx
from costbench.trees.c45.presort import MOST_REACH, ROW_BITS, ROW_MASK, UNKNOWN_RANK, Presorted
from costbench.trees.compiled import TOLERANCE, helper, inlined_helper, never_inline, unrolled_helper, zero
from costbench.trees.memory import clear

_MANY_ROWS = 100  # Below this, ruling out all cuts takes about as long as scoring them.
_SMALL_PART = 0.5  # A node's rows weigh less than this on average if most came down every branch.


@unrolled_helper
def count_levels(
    data: Presorted, rows: np.ndarray, weights: np.ndarray, n_present: int, scratch: Scratch
) -> None:
    """Fill `scratch.table` and `scratch.slot_weights` for a node's rows."""
    never_inline()
    table, slot_weights, all_slots, labels = scratch.table, scratch.slot_weights, data.slots, scratch.labels
    n_slots = table.shape[1]
    clear(table[:n_present])
    for i in range(len(rows)):
        slots, of_class, weight = all_slots[rows[i]], table[labels[i]], weights[i]
        for j in range(len(slots)):
            of_class[slots[j]] += weight
    clear(slot_weights)
    for c in range(n_present):
        for slot in range(n_slots):
            slot_weights[slot] += table[c, slot]


@inlined_helper
def score_nominal(
    data: Presorted,
    attribute: int,
    total: float,
    node_info: float,
    n_present: int,
    whole: bool,
    min_leaf: float,
    scratch: Scratch,
) -> None:
    """Score a test with a branch for each level, and leave the scores in `scratch`."""
    table, slot_weights = data.xlogx, scratch.slot_weights
    first = data.first_slot[data.position[attribute]]
    unknown = first + data.levels[attribute]
    large_branches = 0
    for slot in range(first, unknown):
        large_branches += slot_weights[slot] >= min_leaf - TOLERANCE
    if large_branches < 2:
        return
    known_weight, branch_terms, cell_terms = 0.0, 0.0, 0.0
    for slot in range(first, unknown):
        known_weight += slot_weights[slot]
        branch_terms += xlogx(slot_weights[slot], table, whole)
        for c in range(n_present):
            cell_terms += xlogx(scratch.table[c, slot], table, whole)
    known_info = node_info
    if slot_weights[unknown] > 0:
        known_info = xlogx(known_weight, table, whole)
        for c in range(n_present):
            known_info -= xlogx(scratch.totals[c] - scratch.table[c, unknown], table, whole)
    saved = known_info - (branch_terms - cell_terms)
    scratch.gain[attribute] = saved / total if saved > TOLERANCE else 0.0
    parts = branch_terms + xlogx(slot_weights[unknown], table, whole)
    scratch.split_info[attribute] = (xlogx(total, table, whole) - parts) / total


@inlined_helper
def score_numeric(
    data: Presorted,
    attribute: int,
    keys: np.ndarray,
    weights: np.ndarray,
    total: float,
    n_present: int,
    whole: bool,
    blocks: tuple[int, int],
    min_leaf: float,
    scratch: Scratch,
) -> None:
    """Find a numeric attribute's best cut, and leave its scores in `scratch`."""
    table, labels, sides, terms = data.xlogx, scratch.labels, scratch.sides, scratch.terms[:n_present]
    for c in range(n_present):
        sides[c, 0], sides[c, 1] = 0.0, scratch.totals[c]
    n_known, known_weight = len(keys), total
    while keys[n_known - 1] >> ROW_BITS == UNKNOWN_RANK:
        n_known -= 1
        i = keys[n_known] & ROW_MASK
        sides[labels[i], 1] -= weights[i]
        known_weight -= weights[i]
    known_info = xlogx(known_weight, table, whole)
    for c in range(n_present):
        scratch.whole_sides[c, 0], scratch.whole_sides[c, 1] = 0, sides[c, 1]
        terms[c] = xlogx(sides[c, 1], table, whole)
        known_info -= terms[c]

    j = data.position[attribute]
    search = Search(
        keys=keys[:n_known],
        labels=labels,
        values=data.values[data.first_value[j] :],
        close_ranks=data.close_ranks[j],
        xlogx=table,
        weight=known_weight,
        info=known_info,
        min_side=max(min(0.1 * known_weight / len(sides), 25.0), min_leaf) - TOLERANCE,
        margin=TOLERANCE * total,
    )
    if not whole:
        # Such a node has many cuts and little weight, so few attributes have a valid one.
        if (
            n_known >= _MANY_ROWS
            and known_weight < _SMALL_PART * n_known
            and is_hopeless(search, weights, sides)
        ):
            return
        found = cut_fractional(search, weights, sides, terms)
    elif blocks[0] and search.close_ranks <= MOST_REACH:
        found = cut_in_blocks(search, data.reach[j], blocks[0], blocks[1], n_present, scratch)
    else:
        whole_sides = scratch.whole_sides[:n_present]
        found = cut_whole(search, scratch.whole_weights, whole_sides, terms, zero() + 1, n_known, known_info)
    info, at, left_weight, n_cuts = found
    if at == 0:
        return
    gain = (known_info - info - table[n_cuts] / n_cuts) / total  # less log2(n_cuts)
    if gain > TOLERANCE:
        parts = xlogx(left_weight, table, whole) + xlogx(known_weight - left_weight, table, whole)
        parts += xlogx(total - known_weight, table, whole)
        scratch.gain[attribute], scratch.cut_at[attribute] = gain, at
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
    first_key: int,
    usable: np.ndarray,
    min_leaf: float,
    scratch: Scratch,
) -> None:
    """Fill `scratch.gain` and `scratch.split_info` for one node, whose sorted runs start at `first_key`.

    An attribute without two large enough branches here has none below either, and is struck from `usable`.
    """
    never_inline()
    n_present = zero()
    total, size = 0.0, len(rows)
    for c in range(len(counts)):
        scratch.renumbered[c], scratch.totals[n_present] = n_present, counts[c]
        n_present += counts[c] > 0
        total += counts[c]
    whole, heaviest = total < len(data.xlogx), zero()
    labels, repeats, renumbered = scratch.labels, scratch.whole_weights, scratch.renumbered
    for i in range(size):
        weight = weights[i]
        in_a_byte = np.uint8(min(weight, 255.0))
        labels[i], repeats[i] = renumbered[y[rows[i]]], in_a_byte
        whole &= weight == in_a_byte
        heaviest = max(heaviest, repeats[i])
    blocks = plan_blocks(size, n_present, heaviest, scratch) if whole and len(data.keys) else (0, 0)
    node_info = xlogx(total, data.xlogx, whole)
    for c in range(n_present):
        node_info -= xlogx(scratch.totals[c], data.xlogx, whole)
    is_counted = False
    for attribute in range(len(data.levels)):
        scratch.gain[attribute] = INVALID
        if not usable[attribute]:
            continue
        if data.levels[attribute]:
            if not is_counted:
                count_levels(data, rows, weights, n_present, scratch)
                is_counted = True
            score_nominal(data, attribute, total, node_info, n_present, whole, min_leaf, scratch)
            usable[attribute] = scratch.gain[attribute] != INVALID
        else:
            column = keys[data.position[attribute]][first_key : first_key + size]
            usable[attribute] = column[0] >> ROW_BITS != column[size - 1] >> ROW_BITS
            if usable[attribute]:
                score_numeric(
                    data, attribute, column, weights, total, n_present, whole, blocks, min_leaf, scratch
                )
