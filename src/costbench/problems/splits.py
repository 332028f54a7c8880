"""Splitters: the ways to divide a problem's rows into training and test rows, for outer and inner folds."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from costbench.common.errors import InputError
from costbench.common.plain import Plain
from costbench.problems.problem import NEVER_TESTED, Problem

_EVENLY_TESTED = 0.9  # of the rows, at least, have the same chance to be tested when groups span periods


@dataclass(frozen=True)
class Split:
    """One division into training rows and test rows."""

    train: np.ndarray  # [row]: a mask
    test: np.ndarray
    tested_before: int = 0  # the number of rows that earlier splits of this repeat tested
    repeat: int = 0
    number: int = 0  # among the splits of all repeats


@dataclass(frozen=True)
class Splitter(Plain, ABC):
    """A way to split a problem's rows."""

    count_is_known: ClassVar[bool] = True  # before the data is read. If not, `n_splits` is a guess.

    @property
    def n_splits(self) -> int:
        """The number of splits in one repeat."""
        return 1

    @abstractmethod
    def split(self, problem: Problem, seed: int) -> list[Split]:
        """The splits of one repeat. No row is tested twice."""


@dataclass(frozen=True)
class KFold(Splitter):
    """Stratified folds, each tested once. A class may have a single row, and a group is never divided."""

    n_folds: int

    @property
    def n_splits(self) -> int:
        return self.n_folds

    def split(self, problem: Problem, seed: int) -> list[Split]:
        folds = assign_folds(problem.strata, self.n_folds, seed, problem.groups)
        return _as_splits((folds != fold, folds == fold) for fold in range(self.n_folds))


@dataclass(frozen=True)
class HoldOut(Splitter):
    """One stratified split, which trains on a share of the rows and tests on the rest."""

    train_share: float

    def split(self, problem: Problem, seed: int) -> list[Split]:
        # Many equal folds, of which evenly spaced ones train, so that every class gets its share.
        n_folds = min(100, count_units(problem))
        folds = assign_folds(problem.strata, n_folds, seed, problem.groups)
        n_training = min(max(round(self.train_share * n_folds), 1), n_folds - 1)
        train = folds * n_training % n_folds < n_training
        if train.all() or not train.any():
            raise InputError("one group cannot be split into training and test rows.")
        return [Split(train, ~train)]


@dataclass(frozen=True)
class FixedSplit(Splitter):
    """The one split that the data comes with."""

    def split(self, problem: Problem, seed: int) -> list[Split]:
        return _given_splits(problem)


@dataclass(frozen=True)
class GivenFolds(Splitter):
    """The folds that the data comes with, each tested once. They may turn out to be one fixed split."""

    count_is_known = False
    guess: int

    @property
    def n_splits(self) -> int:
        return self.guess

    def split(self, problem: Problem, seed: int) -> list[Split]:
        return _given_splits(problem)


@dataclass(frozen=True)
class ForwardFolds(Splitter):
    """Consecutive blocks of time. Each but the first is tested, after training on all earlier rows.

    A group is tested in one block at most, and the model for that block learns from none of its rows. A
    block that is left with nothing to test, or nothing to learn from, gives no split.
    """

    n_folds: int

    @property
    def n_splits(self) -> int:
        return self.n_folds

    def split(self, problem: Problem, seed: int) -> list[Split]:
        blocks = _assign_blocks(problem, [1.0] * (self.n_folds + 1))
        tested_in = blocks if problem.groups is None else _draw_test_blocks(problem.groups, blocks, seed)
        masks = [
            ((blocks < block) & (tested_in != block), (blocks == block) & (tested_in == block))
            for block in range(1, self.n_folds + 1)
        ]
        return _as_splits((train, test) for train, test in masks if train.any() and test.any())


@dataclass(frozen=True)
class ForwardHoldOut(Splitter):
    """One split, which trains on the earliest share of the rows and tests on the rest."""

    train_share: float

    def split(self, problem: Problem, seed: int) -> list[Split]:
        train = _assign_blocks(problem, [self.train_share, 1 - self.train_share]) == 0
        return [Split(train, ~train)]


def trained_on_outcomes(splits: Iterable[Split], problem: Problem) -> list[Split]:
    """The same splits, without the training rows that have no outcome. Such rows are still tested."""
    return [replace(split, train=split.train & problem.has_outcome) for split in splits]


def rows_tested(splits: Iterable[Split]) -> np.ndarray:
    """The positions of all splits' test rows, concatenated."""
    return np.concatenate([np.flatnonzero(split.test) for split in splits])


def repeated(splitter: Splitter, problem: Problem, seeds: Sequence[int]) -> list[Split]:
    """The splits of one repeat for each seed."""
    splits = [(repeat, split) for repeat, seed in enumerate(seeds) for split in splitter.split(problem, seed)]
    return [replace(split, repeat=repeat, number=number) for number, (repeat, split) in enumerate(splits)]


def count_units(problem: Problem) -> int:
    """The number of things that a splitter assigns to folds: groups if there are any, or else rows."""
    return len(problem.data.y) if problem.groups is None else int(problem.groups.max()) + 1


def assign_folds(y: np.ndarray, n_folds: int, seed: int, groups: np.ndarray | None = None) -> np.ndarray:
    """Each row's fold. With `groups`, which are numbered from 0, a group's rows share one."""
    units = len(y) if groups is None else int(groups.max()) + 1
    if units < n_folds:
        raise InputError(f"{units} {'rows' if groups is None else 'groups'} are too few for {n_folds} folds.")
    shuffled = np.random.default_rng(seed).permutation(units)
    folds = np.empty(units, np.int64)
    if groups is None:
        # Dealt like cards, class after class: sizes differ by at most one, per class and in all.
        by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
        folds[by_class] = np.arange(units) % n_folds
        return folds

    counts = np.zeros((units, y.max() + 1))
    np.add.at(counts, (groups, y), 1)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    in_fold = np.zeros((n_folds, counts.shape[1]))
    largest_first = shuffled[np.argsort(-shares[shuffled].sum(axis=1), kind="stable")]
    for group in largest_first:
        # To the fold that has least of its classes, and among those the smallest.
        folds[group] = np.lexsort((in_fold.sum(axis=1), in_fold @ shares[group]))[0]
        in_fold[folds[group]] += shares[group]
    return folds[groups]


def _as_splits(masks: Iterable[tuple[np.ndarray, np.ndarray]]) -> list[Split]:
    """One repeat's splits, from each one's training rows and test rows."""
    splits = []
    tested = 0
    for number, (train, test) in enumerate(masks):
        splits.append(Split(train, test, tested_before=tested, number=number))
        tested += int(test.sum())
    return splits


def _given_splits(problem: Problem) -> list[Split]:
    folds = problem.folds
    if folds is None or folds.min() == folds.max():
        raise InputError("the rows do not come with both a training part and a test part.")
    return _as_splits((folds != fold, folds == fold) for fold in np.unique(folds) if fold != NEVER_TESTED)


def _assign_blocks(problem: Problem, sizes: Sequence[float]) -> np.ndarray:
    """Each row's block of time, or NaN. Blocks are as near to these relative sizes as equal times allow."""
    if problem.times is None:
        raise InputError("the rows have no times to split them by.")
    has_time = ~np.isnan(problem.times)
    times, counts = np.unique(problem.times[has_time], return_counts=True)
    if len(counts) < len(sizes):
        raise InputError(
            f"{len(counts)} distinct time(s) are too few for {len(sizes) - 1} forward split(s), which "
            f"need {len(sizes)}. Rows of equal time are never parted."
        )
    starts = [0]  # each block's first time
    for block in range(len(sizes) - 1):
        left = counts[starts[-1] :]
        wanted = left.sum() * sizes[block] / sum(sizes[block:])
        n_later = len(sizes) - 1 - block  # Each later block needs a time of its own.
        possible = np.cumsum(left[:-n_later])
        starts.append(starts[-1] + 1 + int(np.abs(possible - wanted).argmin()))
    blocks = np.searchsorted(times[starts], problem.times, side="right") - 1
    return np.where(has_time, blocks, np.nan)


def _draw_test_blocks(groups: np.ndarray, blocks: np.ndarray, seed: int) -> np.ndarray:
    """For each row, the one block in which its group is tested, or -1.

    If each group drew among its own blocks only, a customer who soon left would be tested on a larger
    share of their rows than one who stayed. So nearly all groups draw from equally many lots, some blank.
    """
    n_groups = int(groups.max()) + 1
    is_testable = blocks > 0
    is_present = np.zeros((n_groups, int(np.nanmax(blocks)) + 1), bool)
    is_present[groups[is_testable], blocks[is_testable].astype(int)] = True
    n_blocks = is_present.sum(axis=1)
    n_lots = np.quantile(n_blocks[groups[is_testable]], _EVENLY_TESTED, method="higher")
    if n_lots == 1 and (n_blocks[groups[blocks == 0]] > 0).mean() > 0.5:
        n_lots = 2  # Testing all the groups would leave too few to learn from.
    draws = np.random.default_rng(seed).integers(np.maximum(n_blocks, n_lots))
    is_drawn = is_present & (is_present.cumsum(axis=1) == draws[:, None] + 1)
    return np.where(is_drawn.any(axis=1), is_drawn.argmax(axis=1), -1)[groups]
