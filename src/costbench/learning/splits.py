"""Splitters: the ways to divide a problem's rows into training and test rows, for outer and inner folds."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from costbench.data.problem import Problem
from costbench.errors import InputError
from costbench.plain import Plain


@dataclass(frozen=True)
class Split:
    """One division of the rows."""

    train: np.ndarray  # [row]: a mask
    test: np.ndarray
    tested_before: int = 0  # by the earlier splits of the same repeat
    repeat: int = 0
    number: int = 0  # counted on through the repeats


@dataclass(frozen=True)
class Splitter(Plain, ABC):
    """A way to split."""

    @property
    def n_splits(self) -> int:
        """In one repeat."""
        return 1

    @abstractmethod
    def split(self, problem: Problem, seed: int) -> list[Split]:
        """The splits of one repeat. No row is tested twice."""


@dataclass(frozen=True)
class KFold(Splitter):
    """Stratified folds, each tested once. They survive one-row classes, and keep groups whole."""

    n_folds: int

    @property
    def n_splits(self) -> int:
        return self.n_folds

    def split(self, problem: Problem, seed: int) -> list[Split]:
        folds = assign_folds(problem.data.y, self.n_folds, seed, problem.groups)
        return [
            Split(folds != fold, folds == fold, tested_before=int((folds < fold).sum()), number=fold)
            for fold in range(self.n_folds)
        ]


@dataclass(frozen=True)
class HoldOut(Splitter):
    """One stratified split, which trains on a share of the rows and tests on the rest."""

    train_share: float

    def split(self, problem: Problem, seed: int) -> list[Split]:
        # Many equal folds, of which evenly spaced ones train, so that every class gets its share.
        n_folds = min(100, count_units(problem))
        folds = assign_folds(problem.data.y, n_folds, seed, problem.groups)
        n_training = min(max(round(self.train_share * n_folds), 1), n_folds - 1)
        train = folds * n_training % n_folds < n_training
        if train.all() or not train.any():
            raise InputError("one group cannot be split into training and test rows.")
        return [Split(train, ~train)]


def repeated(splitter: Splitter, problem: Problem, seeds: Sequence[int]) -> list[Split]:
    """The splits of one repeat for each seed."""
    return [
        replace(split, repeat=repeat, number=repeat * splitter.n_splits + split.number)
        for repeat, seed in enumerate(seeds)
        for split in splitter.split(problem, seed)
    ]


def count_units(problem: Problem) -> int:
    """The things that a splitter deals out: groups if there are any, or else rows."""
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
    held = np.zeros((n_folds, counts.shape[1]))
    largest_first = shuffled[np.argsort(-shares[shuffled].sum(axis=1), kind="stable")]
    for group in largest_first:
        # To the fold that has least of its classes, and among those the smallest.
        folds[group] = np.lexsort((held.sum(axis=1), held @ shares[group]))[0]
        held[folds[group]] += shares[group]
    return folds[groups]
