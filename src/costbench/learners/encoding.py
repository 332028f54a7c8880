"""Rows for learners that take only numbers: one-hot levels, no missing values, one scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costbench.common.parts import part
from costbench.problems.problem import Column

MAX_INDICATORS = 50  # per column; rarer levels get none
FARTHEST = 1e30  # spreads from the centre, since scikit-learn's trees use float32


@part("encoder", "numeric", "medians", "means", "scales", "indicated", "codes")
@dataclass(frozen=True)
class Encoder:
    """Turns rows into standardised numbers, followed by 0/1 indicators of levels and of missing values."""

    numeric: np.ndarray  # column positions
    medians: np.ndarray
    means: np.ndarray
    scales: np.ndarray
    indicated: np.ndarray  # for each indicator, its column
    codes: np.ndarray  # and its level, or NaN for "is missing"

    @classmethod
    def fit(cls, X: np.ndarray, columns: Sequence[Column], skipped: Sequence[int] = ()) -> "Encoder":
        """An encoder of all columns but those at the `skipped` positions."""
        numeric, summaries, indicators = [], [], []
        for j, column in enumerate(columns):
            if j in skipped:
                continue
            known = X[~np.isnan(X[:, j]), j]
            if len(known) < len(X):
                indicators.append((j, np.nan))
            if column.levels is not None:
                levels, counts = np.unique(known, return_counts=True)
                commonest = np.argsort(-counts, kind="stable")[:MAX_INDICATORS]
                indicators += [(j, level) for level in np.sort(levels[commonest])]
            elif len(known):
                numeric.append(j)
                summaries.append(_summary(known))
        indicated, codes = np.reshape(indicators, (-1, 2)).T
        medians, means, scales = np.reshape(summaries, (-1, 3)).T
        return cls(np.array(numeric, int), medians, means, scales, indicated.astype(int), codes)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        numbers = X[:, self.numeric]
        numbers = np.where(np.isnan(numbers), self.medians, numbers)
        with np.errstate(over="ignore"):  # It is clipped below.
            numbers = (numbers - self.means) / self.scales
        levels = X[:, self.indicated]
        indicators = (levels == self.codes) | (np.isnan(levels) & np.isnan(self.codes))
        return np.hstack([np.clip(numbers, -FARTHEST, FARTHEST), indicators])


def _summary(values: np.ndarray) -> tuple[float, float, float]:
    """The median, the mean, and the standard deviation or 1 if there is none.

    They hold where a sum would overflow or a square vanish. Dividing by a power of two changes no digit.
    """
    unit = 2.0 ** (np.frexp(np.abs(values).max())[1] - 1)
    deviation = (values / unit).std() * unit if values.min() < values.max() else 1.0
    return float(np.median(values / 2) * 2), (values / unit).mean() * unit, deviation or 1.0
