"""Whether a column's numbers cast doubt on its three decimals: 1.255 beside 510 may be 1255."""

from typing import NamedTuple

import numpy as np

from costbench.readers.numbers import LARGEST_EXACT

SENTINELS = (-99, -999, -9_999, -99_999, 9_999, 99_999, 999_999)  # Not 999, which is a price beside 1.299.
_ONE_DIGIT = 9
_NEAR = 3  # times the largest number with decimals
_HIGHEST_CAP = 100  # Among thousands there are nearly always larger whole numbers, if there are any.


class Sizes(NamedTuple):
    """A column's largest whole number, and its largest number with three decimals that is not round."""

    whole: float
    with_decimals: float

    @classmethod
    def of(cls, values: np.ndarray, is_ambiguous: np.ndarray) -> "Sizes":
        """From values in which each ambiguous number was read as having decimals."""
        sizes = np.abs(np.nan_to_num(values)).clip(max=LARGEST_EXACT).round(3)  # Rounding may overflow.
        is_whole = ~is_ambiguous & (sizes == np.floor(sizes)) & ~np.isin(values, SENTINELS)
        is_round = sizes == sizes.round(1)  # 25.000 and 2.500 are just what thousands look like.
        return cls(sizes[is_whole].max(initial=0), sizes[is_ambiguous & ~is_round].max(initial=0))

    @property
    def are_round(self) -> bool:
        """Whether all numbers with three decimals end in 00."""
        return not self.with_decimals

    @property
    def may_be_thousands(self) -> bool:
        """A whole number that is small or near the others, as 10 is beside 4.375, casts no doubt."""
        return bool(self.whole > max(_ONE_DIGIT, min(_NEAR * self.with_decimals, _HIGHEST_CAP)))
