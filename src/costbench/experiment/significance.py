"""Comparing methods across data sets, each of which counts once. Lower is better."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

MIN_DATASETS = 6  # With five, even a clean sweep has p = 0.0625.


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def mean_ranks(scores: pd.DataFrame) -> pd.Series:
    """`scores` has a row per data set and a column per method."""
    return scores.round(10).rank(axis=1).mean()


def friedman(scores: pd.DataFrame) -> tuple[float, float]:
    """The statistic and its p-value, or NaN with too few data sets or methods."""
    scores = scores.round(10)
    if len(scores) < MIN_DATASETS or scores.shape[1] < 3:
        return np.nan, np.nan
    if (scores.nunique(axis=1) == 1).all():
        return 0.0, 1.0
    result = stats.friedmanchisquare(*scores.to_numpy().T)
    return float(result.statistic), float(result.pvalue)


def wilcoxon_holm(scores: pd.DataFrame) -> Iterator[tuple[str, str, int, int, float, float]]:
    """For every pair: the data sets on which each is cheaper, the p-value, and Holm's over all pairs."""
    pairs = list(combinations(scores.columns, 2))
    differences = [(scores[first] - scores[second]).round(10).to_numpy() for first, second in pairs]
    p_values = np.array([_signed_rank(difference) for difference in differences])
    for (first, second), difference, p, adjusted in zip(
        pairs, differences, p_values, holm(p_values), strict=True
    ):
        yield (
            first,
            second,
            int((difference < 0).sum()),
            int((difference > 0).sum()),
            float(p),
            float(adjusted),
        )


def _signed_rank(differences: np.ndarray) -> float:
    if len(differences) < MIN_DATASETS:
        return np.nan
    return float(stats.wilcoxon(differences[differences != 0]).pvalue) if differences.any() else 1.0
