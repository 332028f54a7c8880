"""Choosing a node's test by gain ratio."""

import numpy as np

from costbench.tree.compiled import TOLERANCE, helper, inlined_helper, zero
from costbench.tree.nominal import count_levels, score_nominal
from costbench.tree.numeric import score_numeric
from costbench.tree.packed_cuts import lay_out_fields
from costbench.tree.presort import ROW_BITS, Presorted
from costbench.tree.scratch import INVALID, Scratch, xlogx

_MANY_ROWS = 100  # Below this, listing the cuts takes longer than scoring them all.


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
    n_present = zero()
    total, size = 0.0, len(rows)
    for c in range(len(counts)):
        scratch.renumbered[c], scratch.totals[n_present] = n_present, counts[c]
        n_present += counts[c] > 0
        total += counts[c]
    whole = total < len(data.xlogx)
    for i in range(size):
        weight = weights[i]
        in_a_byte = np.uint8(min(weight, 255.0))
        scratch.labels[i], scratch.whole_weights[i] = scratch.renumbered[y[rows[i]]], in_a_byte
        whole &= weight == in_a_byte
    packed = (
        whole
        and n_present > 2
        and size >= _MANY_ROWS
        and lay_out_fields(scratch.totals[:n_present], scratch.fields)
    )
    if packed:
        for i in range(size):
            scratch.packed_rows[i] = (
                np.uint64(scratch.whole_weights[i]) << scratch.fields[scratch.labels[i], 0]
            )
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
            first = data.position[attribute] * size
            column = keys[first : first + size]
            usable[attribute] = column[0] >> ROW_BITS != column[-1] >> ROW_BITS
            if usable[attribute]:
                score_numeric(
                    data, attribute, column, weights, total, n_present, whole, packed, min_leaf, scratch
                )
