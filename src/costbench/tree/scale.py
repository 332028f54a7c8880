"""Columns of tiny numbers, for which J48's fixed gap and tolerance are too coarse."""

import numpy as np

MIN_GAP = 1e-5  # In an ordinary column, a cut lies only between values that differ by more than this.
_TINY_RANGE = 100 * MIN_GAP
_TINY_STEP = 1.5 * MIN_GAP  # Steps of just MIN_GAP are rounded to either side of it.
_NEARLY_ALL = 0.9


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


def close_ranks(distinct: np.ndarray) -> int:
    """The most ranks that can lie between two values that are within MIN_GAP of each other."""
    if (distinct[1:] > distinct[:-1] + MIN_GAP).all():
        return 0
    last_close = np.searchsorted(distinct, distinct + MIN_GAP, side="right") - 1
    return int((last_close - np.arange(len(distinct))).max())
