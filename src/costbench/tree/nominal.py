"""Scoring nominal attributes, from one table of the class weights at all of their levels."""

import numpy as np

from costbench.tree.compiled import TOLERANCE, inlined_helper
from costbench.tree.presort import Presorted
from costbench.tree.scratch import Scratch, xlogx


@inlined_helper
def count_levels(
    data: Presorted, rows: np.ndarray, weights: np.ndarray, n_present: int, scratch: Scratch
) -> None:
    """Fill `scratch.table` and `scratch.slot_weights` for a node's rows."""
    table, slot_weights = scratch.table, scratch.slot_weights
    n_slots = table.shape[1]
    for c in range(n_present):
        for slot in range(n_slots):
            table[c, slot] = 0.0
    for i in range(len(rows)):
        slots, of_class, weight = data.slots[rows[i]], table[scratch.labels[i]], weights[i]
        for j in range(len(slots)):
            of_class[slots[j]] += weight
    for slot in range(n_slots):
        slot_weights[slot] = 0.0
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
    first = np.uint64(data.first_slot[np.uint64(data.position[attribute])])
    unknown = first + np.uint64(data.levels[attribute])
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
