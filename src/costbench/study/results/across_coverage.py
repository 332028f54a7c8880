"""How often an interval across data sets holds the truth, and a wider interval for when it does not.

A pair of methods' log ratios on the study's data sets stand for a population, whose mean is known. Studies
of several sizes are drawn from it with replacement, and each gets its interval.
"""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from costbench.common.seeds import derive_seed
from costbench.evaluation.intervals import Interval
from costbench.evaluation.uncertainty import LEVEL, t_quantile
from costbench.study.results.contrasts import Contrast
from costbench.study.results.tables import Row

LEAST_POPULATION = 20  # data sets. Fewer show too little of the tails, which decide the coverage.
SIZES = (4, 13, 26)  # of the studies that are drawn, besides the population's own
DRAWS = 1000
_RESAMPLES_OF_A_DRAW = 499
_RESAMPLES_OF_A_STUDY = 19_999  # so many that chance hardly moves a verdict


def across_coverage_rows(summary: pd.DataFrame, pairs: pd.DataFrame) -> Iterator[Row]:
    """The rows of across_coverage.csv, from summary.csv, for the pairs of methods in pairs.csv."""
    compared = pairs[["first", "second"]].drop_duplicates()
    for cost_model, rows in summary.groupby("cost_model", sort=False):
        costs = rows.pivot(index="dataset", columns="method", values="relative_cost").dropna()
        if len(costs) < LEAST_POPULATION:
            continue
        sizes = [*(size for size in SIZES if size < len(costs)), len(costs)]
        for first, second in compared[compared.isin(list(costs)).all(axis=1)].itertuples(index=False):
            population = Contrast.of(costs[first], costs[second]).log_ratios.to_numpy()
            if np.allclose(population, population[0]):
                continue  # Every draw would be the same.
            names = {"cost_model": cost_model, "first": first, "second": second, "population": len(costs)}
            for size in sizes:
                rng = np.random.default_rng(derive_seed(cost_model, first, second, size))
                yield {**names, "datasets": size, "draws": DRAWS, **measure_coverage(population, size, rng)}


def measure_coverage(population: np.ndarray, size: int, rng: np.random.Generator) -> dict[str, float]:
    """The shares of samples whose intervals hold the population's mean, and that overstate it.

    An interval overstates the mean if it lies wholly on the far side of it, as seen from 0.
    """
    truth = population.mean()
    samples = rng.choice(population, (DRAWS, size))
    misses = samples.mean(axis=1) - truth
    student = t_quantile(size - 1) * _standard_errors(samples)
    widened = _widened_margins(samples, _resamples(size, _RESAMPLES_OF_A_DRAW, rng))
    return {
        "coverage": float(np.mean(np.abs(misses) <= student)),
        "overstated": float(np.mean(misses * np.copysign(1, truth) > student)),
        "widened_coverage": float(np.mean(np.abs(misses) <= widened)),
    }


def widened_log_ratio(contrast: Contrast) -> Interval:
    """A contrast's mean log ratio over two or more data sets, with the widened interval."""
    values = contrast.log_ratios.dropna().to_numpy(float)
    (margin,) = _widened_margins(values[None], _resamples_of_a_study(len(values)))
    return Interval.around(values.mean(), margin)


def _resamples(size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """[value, resample]: the share of the resample that are copies of the value."""
    return rng.multinomial(size, np.full(size, 1 / size), count).T / size


@cache
def _resamples_of_a_study(size: int) -> np.ndarray:
    return _resamples(size, _RESAMPLES_OF_A_STUDY, np.random.default_rng(0))


def _widened_margins(samples: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """[sample]: the margin of the symmetric bootstrap-t interval, or of Student's where that is wider.

    The bootstrap-t takes the quantile of |t| from resamples of the sample, and so allows for its skew.
    """
    size, n_resamples = shares.shape
    centred = samples - samples.mean(axis=1, keepdims=True)
    means = centred @ shares
    variances = centred**2 @ shares - means**2
    # A resample of equal values has no spread, or by rounding less than none. Its t is then enormous.
    squared_t = means**2 * (size - 1) / np.maximum(variances, 1e-100)
    rank = math.ceil(LEVEL * (n_resamples - 1))
    quantiles = np.sqrt(np.partition(squared_t, rank)[:, rank])  # np.quantile is several times slower.
    return np.maximum(quantiles, t_quantile(size - 1)) * _standard_errors(samples)


def _standard_errors(samples: np.ndarray) -> np.ndarray:
    return samples.std(axis=1, ddof=1) / np.sqrt(samples.shape[1])
