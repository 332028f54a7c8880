"""The exact median of more numbers than are in memory at once."""

from collections.abc import Sequence

import numpy as np

_DIGIT_BITS = 16
_SIGN = np.uint64(1 << 63)


def median_of(parts: Sequence[np.ndarray]) -> float:
    """As `np.median` of all the parts, which are floats without NaN."""
    n_values = sum(map(len, parts))
    middle = {(n_values - 1) // 2, n_values // 2}
    return float(np.mean([_of_rank(parts, rank) for rank in middle]))


def _of_rank(parts: Sequence[np.ndarray], rank: int) -> float:
    """The value that sorting would put at `rank`. Each pass over the parts finds one more of its digits."""
    found = 0
    for shift in range(64 - _DIGIT_BITS, -1, -_DIGIT_BITS):
        counts = np.zeros(2**_DIGIT_BITS, np.int64)
        for values in parts:
            leading = _sort_keys(values) >> np.uint64(shift)
            alike = leading[leading >> np.uint64(_DIGIT_BITS) == found]
            counts += np.bincount(alike.astype(np.uint16), minlength=len(counts))
        digit = int(counts.cumsum().searchsorted(rank, side="right"))
        rank -= int(counts[:digit].sum())
        found = found << _DIGIT_BITS | digit
    key = np.uint64(found)
    return float((key ^ _SIGN if key & _SIGN else ~key).view(np.float64))


def _sort_keys(values: np.ndarray) -> np.ndarray:
    """Whole numbers that sort as the floats do."""
    bits = values.view(np.uint64)
    return np.where(bits & _SIGN, ~bits, bits | _SIGN)
