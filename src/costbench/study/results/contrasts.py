"""Comparisons across data sets. Each set counts once, and an interval says how far other sets could move it.

Costs on different sets have different scales, so they are compared as ratios, and averaged as logarithms.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from costbench.evaluation.intervals import Interval
from costbench.evaluation.uncertainty import mean_of_independent

SMALLEST_COST = 0.001  # times the constant's. A smaller cost counts as this, or one 0 would decide a mean.


def log_costs(costs: pd.Series) -> pd.Series:
    """The logarithms of costs that are given as multiples of the constant's."""
    return pd.Series(np.log(np.maximum(costs.to_numpy(float), SMALLEST_COST)), costs.index, name=costs.name)


def geometric_mean(costs: pd.Series) -> Interval:
    """The mean of relative costs over data sets."""
    return Contrast(log_costs(costs)).ratio


@dataclass(frozen=True)
class Contrast:
    """One cost over another, on each of some data sets."""

    log_ratios: pd.Series  # by data set; NaN where it is not defined

    @classmethod
    def of(cls, first: pd.Series, second: pd.Series) -> "Contrast":
        """From two methods' costs by data set."""
        return cls(log_costs(first) - log_costs(second))

    def over(self, other: "Contrast") -> "Contrast":
        """This ratio over another, on the sets that both have."""
        return Contrast(self.log_ratios - other.log_ratios)

    def on(self, datasets: list[str]) -> "Contrast":
        """The same, on some of the sets."""
        return Contrast(self.log_ratios[self.log_ratios.index.isin(datasets)])

    @property
    def datasets(self) -> list[str]:
        return self.log_ratios.index[pd.notna(self.log_ratios.to_numpy())].tolist()

    @property
    def ratios(self) -> pd.Series:
        """By data set."""
        return np.exp(self.log_ratios)

    @cached_property
    def ratio(self) -> Interval:
        """The geometric mean, with Student's 95% interval."""
        values = self.log_ratios.to_numpy(float)
        defined = values[~np.isnan(values)]
        return Interval(*np.exp(mean_of_independent(defined)).tolist())

    @property
    def median(self) -> float:
        """The ratio on the middle data set."""
        return float(np.exp(self.log_ratios.median()))

    @property
    def direction(self) -> int:
        """-1 if the first is clearly cheaper, 1 if it clearly costs more, and 0 for a tie."""
        _, low, high = self.ratio
        return int(low > 1) - int(high < 1)

    @cached_property
    def without_each(self) -> dict[str, "Contrast"]:
        """By data set: the contrast on all the others."""
        names = self.log_ratios.index.to_numpy()
        return {dataset: Contrast(self.log_ratios[names != dataset]) for dataset in self.datasets}

    @property
    def most_influential(self) -> str:
        """The data set without which the ratio moves furthest."""
        rest = self.without_each
        return max(rest, key=lambda name: abs(rest[name].ratio.estimate - self.ratio.estimate))

    @property
    def deciding_sets(self) -> list[str]:
        """The data sets without which the verdict is another."""
        return [name for name, rest in self.without_each.items() if rest.direction != self.direction]
