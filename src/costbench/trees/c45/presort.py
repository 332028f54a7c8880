"""Training rows, sorted once for every tree that is fitted to them."""

from typing import NamedTuple

import numpy as np

from costbench.trees.c45 import presort as scale
from costbench.trees.compiled import TOLERANCE

MIN_GAP = 1e-5  # In an ordinary column, a cut lies only between values that differ by more than this.
_TINY_RANGE = 100 * MIN_GAP
_TINY_STEP = 1.5 * MIN_GAP  # Steps of just MIN_GAP are rounded to either side of it.
_NEARLY_ALL = 0.9
MOST_REACH = 255

UNKNOWN = -1
UNKNOWN_RANK = 2**31 - 1
ROW_BITS = 32
ROW_MASK = 2**ROW_BITS - 1


def is_tiny(distinct: np.ndarray) -> bool:
    """Whether half of a column's sorted distinct values lie in a tiny range, or nearly all in tiny steps.

    Neither an offset nor outliers hide that. It takes nearly all steps, since rounding noise gives many
    values of an ordinary column a close neighbour, and the gap is there to ignore it.
    """
    if len(distinct) < 2:
        return False
    half = max((len(distinct) - 1) // 2, 1)
    if (distinct[half:] <= distinct[:-half] + _TINY_RANGE).any():
        return True
    is_tiny_step = distinct[1:] <= distinct[:-1] + _TINY_STEP
    return bool(np.count_nonzero(is_tiny_step) >= _NEARLY_ALL * len(is_tiny_step))


def smallest_step(distinct: np.ndarray) -> float:
    """The unit in which a tiny column is measured."""
    with np.errstate(over="ignore"):
        return float(np.diff(distinct).min())


def reaches(distinct: np.ndarray) -> np.ndarray:
    """[rank]: how many of the next values are within MIN_GAP of it. It is empty if none ever is."""
    if (distinct[1:] > distinct[:-1] + MIN_GAP).all():
        return np.empty(0, int)
    last_close = np.searchsorted(distinct, distinct + MIN_GAP, side="right") - 1
    return last_close - np.arange(len(distinct))


class Presorted(NamedTuple):
    """Everything about the training rows that depends on neither labels nor weights."""

    codes: np.ndarray  # [attribute, row]: the value's rank or level, or UNKNOWN
    levels: np.ndarray  # [attribute]: 0 when numeric
    position: np.ndarray  # [attribute]: its index among the numeric, or among the nominal, attributes
    keys: np.ndarray  # [numeric, sorted row]: rank << ROW_BITS | row, unknown values last
    values: np.ndarray  # each numeric attribute's distinct values, end to end
    first_value: np.ndarray  # [numeric]
    close_ranks: np.ndarray  # [numeric]: values more than this many ranks apart may have a cut between
    reach: np.ndarray  # [numeric, rank]: `reaches` in bytes, up to MOST_REACH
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
    reach = np.zeros((len(numeric), n_rows), np.uint8)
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
        elif len(own_reach := scale.reaches(distinct)):
            close_ranks[i], reach[i, : len(distinct)] = own_reach.max(), np.minimum(own_reach, MOST_REACH)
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
        reach=reach,
        tolerances=tolerances,
        slots=np.ascontiguousarray(slots, np.uint32),
        first_slot=first_slot,
        xlogx=whole * np.log2(np.maximum(whole, 1)),
        complete=bool((codes != UNKNOWN).all()),
    )
