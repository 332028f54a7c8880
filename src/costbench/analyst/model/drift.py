"""Warnings that new rows, or their decisions, are distributed otherwise than in training.

A difference has to be both large and beyond chance, so that a normal file of any size passes in silence.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from costbench.analyst.model.profile import ColumnProfile, Profile, effective_rows
from costbench.analyst.report.money import percent, plain_number
from costbench.common.errors import counted
from costbench.problems.problem import Column

LARGE_INDEX = 0.2
LARGE_CHANGE = 0.15  # of the rows, for an action or for blanks; or else a factor of three
STANDARD_ERRORS = 4.0
_CHANCE = 1e-4  # that one column of a normal file is said to have shifted
_N_BINS = 10
_LEAST_SHARE = 0.02  # Smaller levels share a bin.


def column_warnings(
    trained: ColumnProfile, column: Column, values: np.ndarray, weights: np.ndarray, n_missing: int
) -> Iterator[str]:
    """Warnings about one column's new `values`. `n_missing` counts the whole file's blank cells."""
    name = f"Column {column.name!r}"
    is_known = ~np.isnan(values)
    if n_missing and not trained.missing:
        yield f"{name}: {counted(n_missing, 'missing cell')}, where training had none."
    elif n_missing:
        missing = float(np.average(~is_known, weights=weights))
        n_rows = effective_rows(weights)
        if missing > trained.missing and differs(missing, n_rows, trained.missing, trained.n_rows):
            yield (
                f"{name}: {counted(n_missing, 'missing cell')}, which is {percent(missing)} "
                f"against {percent(trained.missing)} in training."
            )
    if not (is_known.any() and len(trained.values)):
        return
    if change := _change(trained, column, values, weights):
        yield f"{name} is unlike the training rows: {change}"


def stability_index(expected: np.ndarray, actual: np.ndarray) -> float:
    """The population stability index (PSI) of two samples' counts by bin. An empty bin gets half a row."""
    before, after = (np.maximum(counts, 0.5) / counts.sum() for counts in (expected, actual))
    return float(((after - before) * np.log(after / before)).sum())


def binned_counts(
    trained: ColumnProfile, column: Column, values: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """[(training, new), bin]: the effective rows in each bin that has any. Blanks have the last bin."""
    is_known = ~np.isnan(values)
    shares, known_bins = _bins(trained, column, values[is_known])
    bins = np.full(len(values), len(shares))
    bins[is_known] = known_bins
    before = np.append(shares * (1 - trained.missing), trained.missing)
    after = np.bincount(bins, weights, len(before)) / weights.sum()
    return np.array([before * trained.n_rows, after * effective_rows(weights)])[:, before + after > 0]


def _change(trained: ColumnProfile, column: Column, values: np.ndarray, weights: np.ndarray) -> str | None:
    """How the distribution of a column's known values has changed, in words, or None."""
    index = stability_index(*binned_counts(trained, column, values, weights))
    known, weights = values[~np.isnan(values)], weights[~np.isnan(values)]
    # More blanks have a warning of their own.
    filled = replace(trained, missing=0.0, n_rows=max(trained.n_rows * (1 - trained.missing), 1))
    counts = binned_counts(filled, column, known, weights)
    is_constant = not np.ptp(known) and len(trained.values) > 1
    if (stability_index(*counts) < LARGE_INDEX and not is_constant) or not is_beyond_chance(counts):
        return None

    if column.levels is not None:
        shares = np.bincount(known.astype(int), weights, len(column.levels)) / weights.sum()
        shares = shares[trained.values.astype(int)]
        at = (shares - trained.shares).argmax()
        level = column.levels[int(trained.values[at])]
        detail = f"{level!r} is {percent(shares[at])} of it, against {percent(trained.shares[at])}"
    elif is_constant:
        detail = f"every value is {plain_number(known[0])}"
    else:
        new = map(plain_number, (known.min(), known.max(), np.median(known)))
        old = map(plain_number, (trained.values[0], trained.values[-1], trained.median))
        detail = "it runs from {} to {} with a median of {}, against {} to {} with a median of {}".format(
            *new, *old
        )
    opening = "it has become constant, and its" if is_constant else "its"
    return f"{opening} population stability index (PSI) is {index:.2f}; {detail}."


def _bins(trained: ColumnProfile, column: Column, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each bin's share in training, and each new value's bin. The bins are deciles, or levels."""
    if column.levels is not None:
        is_common = trained.shares >= min(_LEAST_SHARE, trained.shares.max())
        bin_of = np.zeros(len(column.levels), int)
        bin_of[trained.values[is_common].astype(int)] = 1 + np.arange(is_common.sum())
        shares = np.append(trained.shares[~is_common].sum(), trained.shares[is_common])
        return shares, bin_of[known.astype(int)]
    steps = np.unique(trained.steps_at(np.arange(1, _N_BINS) / _N_BINS))
    if len(trained.values) <= _N_BINS:
        steps = np.arange(max(len(trained.values) - 1, 1))
    shares = np.diff(np.minimum(trained.shares[steps], 1), prepend=0, append=1)
    return shares, np.searchsorted(trained.values[steps], known)


def is_beyond_chance(counts: np.ndarray) -> bool:
    """Whether two samples differ, by the likelihood ratio test on their counts by [sample, bin]."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    has_rows = counts > 0
    statistic = 2 * counts[has_rows] @ np.log(counts[has_rows] / expected[has_rows])
    return counts.shape[1] > 1 and chi_squared_tail(statistic, counts.shape[1] - 1) < _CHANCE


def chi_squared_tail(statistic: float, degrees: int) -> float:
    """The chance of a larger statistic. With whole degrees it is a finite sum, and needs no slow scipy."""
    half = statistic / 2
    if half <= 0:
        return 1.0
    powers = np.arange(degrees % 2 / 2, degrees / 2).tolist()
    total = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return total + (math.erfc(math.sqrt(half)) if degrees % 2 else 0)


def decision_warnings(
    profile: Profile, counts: np.ndarray, n_rows: float, actions: Sequence[Any]
) -> Iterator[str]:
    """A warning if an action is much more or less common than in training. `counts` is by action."""
    shares = counts / (counts.sum() or 1)
    usual = np.clip(shares, *profile.action_shares)
    if n_rows and (action := shifted_share(shares, n_rows, usual, profile.n_rows)) is not None:
        yield (
            f"The decisions are unlike those in training: {actions[action]} is {percent(shares[action])} "
            f"of them, against {percent(usual[action])}. Check the file before you act on them."
        )


def shifted_share(shares: np.ndarray, n_rows: float, usual: np.ndarray, n_usual: float) -> int | None:
    """Of the shares that differ from the usual ones, the position of the one that has grown most."""
    by_growth = np.argsort(usual - shares, kind="stable")
    return next((at for at in by_growth if differs(shares[at], n_rows, usual[at], n_usual)), None)


def differs(share: float, n_rows: float, usual: float, n_usual: float) -> bool:
    """Whether two shares differ by much, and by more than chance. The arcsine evens out their variance."""
    smaller, larger = sorted([share, usual])
    is_large = larger - smaller >= LARGE_CHANGE or (larger >= 3 * smaller and larger - smaller >= 0.02)
    distance = 2 * (np.arcsin(np.sqrt(min(larger, 1))) - np.arcsin(np.sqrt(min(smaller, 1))))
    # A few rows can all agree by luck, which the arcsine overrates.
    return bool(is_large and distance > STANDARD_ERRORS * np.sqrt(1 / n_rows + 1 / n_usual) + 2 / n_rows)
