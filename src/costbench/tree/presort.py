"""Training rows, sorted once for every tree that is fitted to them."""

from typing import NamedTuple

import numpy as np

from costbench.tree import scale
from costbench.tree.compiled import TOLERANCE

UNKNOWN = -1
UNKNOWN_RANK = 2**31 - 1
ROW_BITS = 32
ROW_MASK = 2**ROW_BITS - 1


class Presorted(NamedTuple):
    """Everything about the training rows that depends on neither labels nor weights."""

    codes: np.ndarray  # [attribute, row]: the value's rank or level, or UNKNOWN
    levels: np.ndarray  # [attribute]: 0 when numeric
    position: np.ndarray  # [attribute]: its index among the numeric, or among the nominal, attributes
    keys: np.ndarray  # [numeric, sorted row]: rank << ROW_BITS | row, unknown values last
    values: np.ndarray  # each numeric attribute's distinct values, end to end
    first_value: np.ndarray  # [numeric]
    close_ranks: np.ndarray  # [numeric]: values more than this many ranks apart may have a cut between
    tolerances: np.ndarray  # [attribute]: how far rounding may have moved a value
    slots: np.ndarray  # [row, nominal]: the level's line in one table of counts for all attributes
    first_slot: np.ndarray  # [nominal + 1]; an attribute's last slot is for its unknown values
    xlogx: np.ndarray  # n log2 n for whole n
    complete: bool  # no value is unknown


def _ranked(column: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct values, the rows in order with the unknown ones last, and each known one's rank."""
    order = np.argsort(column)
    known = column[order[: len(column) - np.count_nonzero(np.isnan(column))]]
    is_new = np.ones(len(known), bool)
    is_new[1:] = known[1:] != known[:-1]
    return known[is_new], order, np.cumsum(is_new, dtype=np.int64) - 1


def presort(X: np.ndarray, levels: np.ndarray) -> Presorted:
    """Prepare `X`, in which nominal columns hold level numbers and NaN is unknown."""
    n_rows, n_attributes = X.shape
    numeric, nominal = np.flatnonzero(levels == 0), np.flatnonzero(levels)
    codes = np.full((n_attributes, n_rows), UNKNOWN, np.int32)
    position = np.empty(n_attributes, np.int64)
    position[numeric], position[nominal] = np.arange(len(numeric)), np.arange(len(nominal))

    keys = np.empty((len(numeric), n_rows), np.int64)
    close_ranks = np.zeros(len(numeric), np.int64)
    tolerances = np.full(n_attributes, TOLERANCE)
    values = []
    for i, attribute in enumerate(numeric):
        distinct, order, ranks = _ranked(X[:, attribute])
        n_known = len(ranks)
        codes[attribute, order[:n_known]] = ranks
        keys[i, :n_known] = ranks << ROW_BITS | order[:n_known]
        keys[i, n_known:] = UNKNOWN_RANK << ROW_BITS | order[n_known:]
        if len(distinct) < n_rows:  # Ties go by row, whichever way this numpy sorts them.
            keys[i].sort()
        if scale.is_tiny(distinct):
            tolerances[attribute] *= scale.smallest_step(distinct)
        else:
            close_ranks[i] = scale.close_ranks(distinct)
        values.append(distinct)

    first_slot = np.cumsum([0, *(levels[nominal] + 1)])
    nominal_codes = np.fmax(X[:, nominal], UNKNOWN).astype(np.int32)
    codes[nominal] = nominal_codes.T
    slots = first_slot[:-1] + np.where(nominal_codes == UNKNOWN, levels[nominal], nominal_codes)

    whole = np.arange(n_rows + 1.0)
    return Presorted(
        codes=codes,
        levels=levels.astype(np.int64),
        position=position,
        keys=keys,
        values=np.concatenate([*values, np.empty(0)]),
        first_value=np.cumsum([0, *map(len, values)]),
        close_ranks=close_ranks,
        tolerances=tolerances,
        slots=np.ascontiguousarray(slots, np.uint32),
        first_slot=first_slot,
        xlogx=whole * np.log2(np.maximum(whole, 1)),
        complete=bool((codes != UNKNOWN).all()),
    )
