"""What the scoring of numeric and of nominal attributes share.

info(d) is n log n less the sum of d_c log d_c, for class weights d that total n.
"""

import math
from typing import NamedTuple

import numpy as np

from costbench.tree.compiled import TOLERANCE, allocating_helper, inlined_helper
from costbench.tree.presort import Presorted

INVALID = -1.0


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
