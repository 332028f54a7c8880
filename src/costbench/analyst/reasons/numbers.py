"""A numeric column's training values, rebuilt from the quantiles that a saved model keeps."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from costbench.analyst.model.profile import N_QUANTILES, Bounds, ColumnProfile

_STEPS_PER_SPREAD = 30  # at least, unless the training values were rounder
_MOST_DECIMALS = 22  # Beyond it, a power of ten is not exact.
_TAILS = np.array([0, 0.002, 0.005, 0.01, 0.025])
_EVEN_SHARES = (np.arange(1000) + 0.5) / 1000


@dataclass(frozen=True)
class RoundNumbers:
    """The values that a column may be changed to: multiples of a power of ten, in the training range."""

    decimals: int  # negative for tens, hundreds and so on
    low: float
    high: float
    bounds: Bounds

    def steps_to(self, values: np.ndarray) -> np.ndarray:
        """How many steps each value is from 0, with a fraction if it is not round."""
        return np.round(values * 10.0**self.decimals, 6)

    def at(self, steps: np.ndarray) -> np.ndarray:
        """The values so many steps from 0. Each is exactly what its printed digits are read as."""
        return (steps / 10.0**self.decimals if self.decimals > 0 else steps * 10.0**-self.decimals) + 0.0

    def nearest(self, values: np.ndarray) -> np.ndarray:
        first, last = self.steps_to(np.array([self.low, self.high]))
        return self.at(np.clip(np.round(self.steps_to(values)), math.ceil(first), math.floor(last)))

    def allows(self, values: np.ndarray) -> np.ndarray:
        """Whether each is in the range, and not so near to 0 that `predict` would set its row aside."""
        return (values >= self.low) & (values <= self.high) & ~self.bounds.excludes(values)


class Distribution:
    """How the known values of a numeric column were spread. It must have had two or more."""

    def __init__(self, trained: ColumnProfile) -> None:
        self._trained = trained
        self._decimals = _decimals_of(trained.values)
        sample = self.quantiles(_EVEN_SHARES)
        self.deviation = float(sample.std() or np.ptp(trained.values))
        # A long tail inflates the deviation, and would make the steps too coarse for most rows.
        quartile_range = np.ptp(self.quantiles(np.array([0.25, 0.75])))
        spread = min(self.deviation, quartile_range or np.inf)
        decimals = min(math.ceil(-math.log10(spread / _STEPS_PER_SPREAD)), self._decimals)
        self.round_numbers = RoundNumbers(decimals, trained.values[0], trained.values[-1], trained.bounds)

    def quantiles(self, shares: np.ndarray) -> np.ndarray:
        """The values below which these shares of the rows lay."""
        values, up_to = self._trained.values, self._trained.shares
        before = np.append(0, up_to[:-1])
        # A stored value fills the shares from the step that it was stored for. Others lay in the gap below.
        starts = np.minimum((np.floor(before * N_QUANTILES + 1e-9) + 1) / N_QUANTILES, up_to)
        has_no_gap = np.append(True, np.diff(values) < 1.5 * 10.0**-self._decimals)
        starts[has_no_gap] = before[has_no_gap]
        knots = np.column_stack([starts, up_to]).ravel()
        # On the scale of log odds, a straight line is an exponential tail.
        edge = 0.5 / max(self._trained.n_rows, 2)
        wanted, known = (logit(np.clip(each, edge, 1 - edge)) for each in (shares, knots))
        between = np.interp(wanted, known, values.repeat(2))
        return np.where(shares <= 0, values[0], between)

    def grid(self, n_steps: int) -> tuple[np.ndarray, np.ndarray]:
        """Round values from the least to the greatest, and the share of the rows that is nearest to each."""
        shares = np.concatenate([_TAILS, np.arange(1, n_steps) / n_steps, 1 - _TAILS])
        values = np.unique(self.round_numbers.nearest(self.quantiles(shares)))
        is_allowed = self.round_numbers.allows(values)
        values = values[is_allowed] if is_allowed.any() else values
        nearest = np.searchsorted(values[:-1] + np.diff(values) / 2, self.quantiles(_EVEN_SHARES))
        return values, np.bincount(nearest, minlength=len(values)) / len(nearest)


def _decimals_of(values: np.ndarray) -> int:
    """The fewest decimals that write all of the values."""
    exact = (n for n in range(_MOST_DECIMALS) if np.allclose(values.round(n), values, rtol=1e-12, atol=0))
    return next(exact, _MOST_DECIMALS)
