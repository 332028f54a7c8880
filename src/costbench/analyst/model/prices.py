"""Keeping a limit when the cases come a few at a time.

"At most 200 calls" was set for a table of some size, and a single row cannot be ranked against that table.
But there the limit acted as a *price*: only rows that a call would save more than some amount got one.
Charging that price gives about as many calls however the rows arrive.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from costbench.costs.arrays import Costs, regrets
from costbench.costs.limits import Limit

LEAST_CAPACITY = 10  # rows. A share that comes to fewer in a file cannot be kept by ranking its rows.
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_TIE_WIDTH = 1e-7  # of a typical mistake's cost


@dataclass(frozen=True)
class Prices:
    """The shadow price of each of a model's limits."""

    n_rows: int  # that the limits were set for
    by_action: dict[str, float]  # Empty once the model has other costs, in whose units they are unknown.
    # A row's tie-breaker, times this, is added to the price. So only some of those that tie pass.
    tie_width: float = 0.0
    rows_repeat: bool = False  # Whether the predictors alone are too few to tell the rows apart.

    def is_needed(self, limit: Limit, n_rows: int) -> bool:
        """Whether a file of `n_rows` is too small to keep the limit by ranking its own rows."""
        capacity = limit.share(n_rows) * n_rows
        return n_rows < self.n_rows and (not limit.is_share or 0 < capacity < LEAST_CAPACITY)

    def cap(self, action: str, limit: Limit, n_rows: int) -> Fraction:
        """The largest share of such a small file that may get the action."""
        if action not in self.by_action:
            return limit.share(self.n_rows)
        return Fraction(1) if limit.is_share else limit.share(n_rows)

    def describe(self, limits: Mapping[str, str]) -> list[str]:
        """A sentence for each limit on a number of rows, which a smaller file does not get in full."""
        return [
            f"The limit of {limit} on {action} is for {self.n_rows:,} rows, and fewer rows get their part of "
            f"it. For the best {limit} of any file, give --limit {action}={limit}."
            for action, limit in limits.items()
            if not Limit(limit).is_share
        ]


def tie_width(costs: Costs) -> float:
    """An amount that settles ties, and is too small to matter otherwise."""
    return _TIE_WIDTH * float(regrets(costs.values).mean()) if costs.values.size else 0.0


def surcharges(
    costs: Costs, tie_breakers: np.ndarray, width: float, prices: Mapping[str, float]
) -> np.ndarray:
    """[row, action]: what a limited action costs beyond its own cost."""
    extra = np.zeros((len(tie_breakers), len(costs.actions)))
    for turn, action in enumerate(costs.limits, start=1):
        extra[:, action] = prices.get(str(costs.actions[action]), 0) + width * (tie_breakers * turn % 1)
    return extra


def tie_breakers_of(row_hashes: np.ndarray) -> np.ndarray:
    """A number from 0 to 1 for each row, which depends on its content and not on its position."""
    import pandas as pd

    repeats = pd.Series(row_hashes).groupby(row_hashes).cumcount().to_numpy()
    # Steps of the golden ratio spread equal rows evenly, however many there are.
    return (pd.util.hash_array(row_hashes) / 2.0**64 + repeats * _GOLDEN_RATIO) % 1
