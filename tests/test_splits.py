from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from costbench.costs.arrays import Costs
from costbench.data.dataset import Column, Dataset
from costbench.data.problem import Problem
from costbench.learning.splits import HoldOut, KFold, Splitter, assign_folds, repeated


def problem(y, groups=None):
    return Problem(Dataset(np.zeros((len(y), 1)), np.asarray(y), (Column("x"),), tuple("abcd")), groups)


def test_folds_are_stratified_with_one_row_classes():
    y = np.repeat([0, 1, 2, 3], [53, 21, 1, 1])
    counts = np.array([np.bincount(y[assign_folds(y, 10, 0) == fold], minlength=4) for fold in range(10)])
    assert np.ptp(counts, axis=0).max() == np.ptp(counts.sum(axis=1)) == 1


def test_a_groups_rows_share_a_fold():
    rng = np.random.default_rng(0)
    groups, y = rng.integers(60, size=900), rng.random(900) < 0.2
    folds = assign_folds(y.astype(int), 5, 0, groups)
    assert all(len(set(folds[groups == group])) == 1 for group in range(60))
    assert np.ptp(np.bincount(folds, y)) <= 4


@given(st.integers(0, 1000), st.integers(100, 3000), st.sampled_from([0.25, 0.4, 0.67]))
def test_a_hold_out_trains_on_its_share_of_every_class(seed, n_rows, share):
    y = np.random.default_rng(seed).choice(3, n_rows, p=[0.9, 0.07, 0.03])
    (split,) = HoldOut(share).split(problem(y), seed)
    assert (split.train != split.test).all()
    assert np.bincount(y, split.train) == pytest.approx(share * np.bincount(y), abs=1)


def test_a_hold_out_keeps_groups_whole():
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.arange(900) % 60)
    (split,) = HoldOut(0.4).split(problem(rng.integers(2, size=900), groups), 0)
    assert not set(groups[split.train]) & set(groups[split.test])
    assert split.train.mean() == pytest.approx(0.4)


@pytest.mark.parametrize("splitter", [KFold(3), HoldOut(0.4)], ids=repr)
def test_repeats_differ_and_are_numbered_on(splitter):
    splits = repeated(Splitter.from_plain(splitter.as_plain()), problem(np.arange(200) % 2), [1, 2])
    assert [split.number for split in splits] == list(range(2 * splitter.n_splits))
    assert len({split.test.tobytes() for split in splits}) == len(splits)


@given(st.integers(20, 200), st.integers(2, 13), st.integers(0, 20))
def test_the_folds_parts_of_a_limit_add_up_to_it(n_rows, n_folds, limit):
    costs = Costs(np.zeros((1, 1, 2, 2)), ("a", "b"), ("a", "b"), {0: Fraction(limit, n_rows)})
    parts = [
        costs.for_rows(split.test, split.tested_before).capacities(split.test.sum())[0]
        for split in KFold(n_folds).split(problem(np.arange(n_rows) % 2), 0)
    ]
    assert sum(parts) == limit
    assert max(parts) - min(parts) <= 2
