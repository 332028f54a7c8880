"""Scoring a numeric attribute by its best cut."""

import numpy as np

from costbench.tree.compiled import TOLERANCE, inlined_helper
from costbench.tree.cuts import Search, cut_fractional, cut_two_classes, cut_whole
from costbench.tree.packed_cuts import cut_packed
from costbench.tree.presort import ROW_BITS, ROW_MASK, UNKNOWN_RANK, Presorted
from costbench.tree.scratch import Scratch, xlogx


@inlined_helper
def score_numeric(
    data: Presorted,
    attribute: int,
    keys: np.ndarray,
    weights: np.ndarray,
    total: float,
    n_present: int,
    whole: bool,
    packed: bool,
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
        found = cut_fractional(search, weights, sides, terms)
    elif n_present == 2:
        found = cut_two_classes(search, scratch.whole_weights, scratch.whole_sides[1, 1])
    elif packed:
        found = cut_packed(
            search, scratch.packed_rows, scratch.fields[:n_present], scratch.lefts, scratch.places
        )
    else:
        found = cut_whole(search, scratch.whole_weights, scratch.whole_sides, terms)
    info, at, left_weight, n_cuts = found
    if at == 0:
        return
    gain = (known_info - info - table[n_cuts] / n_cuts) / total  # less log2(n_cuts)
    if gain > TOLERANCE:
        parts = xlogx(left_weight, table, whole) + xlogx(known_weight - left_weight, table, whole)
        parts += xlogx(total - known_weight, table, whole)
        scratch.gain[attribute], scratch.cut_at[attribute] = gain, at
        scratch.split_info[attribute] = (xlogx(total, table, whole) - parts) / total
