from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import TimeSeriesSplit
from support import as_dataset, mixed_frame

from costbench.common.errors import InputError
from costbench.costs.arrays import Costs
from costbench.learners.calibration import calibrate
from costbench.learners.models import Constant
from costbench.learners.pool.bagged_c45 import bagged_trees
from costbench.learners.pool.forest import random_forest
from costbench.learners.pool.kernels import gaussian_kernel, relevance_kernel
from costbench.learners.pool.logistic import logistic_regression
from costbench.learners.training import Training
from costbench.methods.built_in import METHODS
from costbench.problems.problem import Column, Dataset, Problem
from costbench.problems.splits import (
    ForwardFolds,
    ForwardHoldOut,
    HoldOut,
    KFold,
    Splitter,
    assign_folds,
    repeated,
)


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


def timed(times):
    return replace(problem(np.arange(len(times)) % 2), times=np.asarray(times))


def test_forward_folds_are_scikit_learns_when_no_times_are_equal():
    times = np.random.default_rng(0).permutation(60)
    splits = ForwardFolds(4).split(timed(times), 0)
    for split, (train, test) in zip(splits, TimeSeriesSplit(4).split(times), strict=True):
        assert (sorted(times[split.train]), sorted(times[split.test])) == (list(train), list(test))
    assert [split.tested_before for split in splits] == [0, 12, 24, 36]


@given(st.lists(st.integers(1, 300), min_size=1, max_size=12), st.integers(1, 8))
def test_forward_folds_are_as_many_as_asked_for_and_never_part_a_time(counts, n_folds):
    times = np.random.default_rng(0).permutation(np.repeat(np.arange(len(counts)), counts))
    if len(counts) <= n_folds:
        with pytest.raises(InputError, match="too few"):
            ForwardFolds(n_folds).split(timed(times), 0)
        return
    splits = ForwardFolds(n_folds).split(timed(times), 0)
    assert len(splits) == n_folds
    for split in splits:
        assert split.train.any()
        assert (split.train == (times < times[split.test].min())).all()
    assert (splits[0].train + np.sum([split.test for split in splits], axis=0) == 1).all()


@pytest.mark.parametrize(("share", "n_training"), [(0.01, 10), (0.34, 30), (0.67, 70), (0.99, 90)])
def test_a_forward_hold_out_cuts_at_the_nearest_change_of_time(share, n_training):
    (split,) = ForwardHoldOut(share).split(timed(np.arange(100) // 10), 0)
    assert split.train.tolist() == (~split.test).tolist() == [row < n_training for row in range(100)]


@pytest.mark.parametrize(("n_times", "n_splits"), [(40, 5), (3, 2), (2, 1)])
def test_inner_folds_go_forward(n_times, n_splits):
    rows = np.arange(160) >= 40
    times = np.arange(160) % n_times
    splits = Training(timed(times).for_training(rows), 0).inner_splits(5)
    assert len(splits) == n_splits
    assert all(times[rows][split.train].max() < times[rows][split.test].min() for split in splits)


def test_rows_of_one_time_get_ordinary_inner_folds():
    splits = Training(timed([7] * 20), 0).inner_splits(5)
    assert [split.test.sum() for split in splits] == [4] * 5


@pytest.mark.parametrize(
    "learner", [logistic_regression, random_forest, gaussian_kernel, relevance_kernel, bagged_trees]
)
def test_held_out_scores_do_not_depend_on_later_labels(monkeypatch, learner):
    # All folds choose one penalty together, as they choose one number of rounds for boosting.
    monkeypatch.setattr("costbench.learners.pool.logistic.STRONGER", ())
    monkeypatch.setattr("costbench.learners.pool.logistic.WEAKER", ())
    data = as_dataset(*mixed_frame(120))
    times = np.random.default_rng(0).permutation(120) // 30
    flipped = replace(data, y=np.where(times >= 2, 1 - data.y, data.y))
    first, second = (learner(Training(Problem(d, times=times), 0)).held_out for d in (data, flipped))
    assert (np.isnan(first).any(axis=1) == (times == 0)).all()
    precision = 0.005 if learner is logistic_regression else 0  # It stops searching for all folds at once.
    np.testing.assert_allclose(first[times <= 2], second[times <= 2], rtol=0, atol=precision)
    assert not np.allclose(first[times == 3], second[times == 3], atol=0.1)


def test_calibration_passes_over_rows_without_scores():
    rng = np.random.default_rng(0)
    scores, y = rng.dirichlet([1, 1], 90), rng.integers(2, size=90)
    models = [Constant(np.array([0.5, 0.5]))]
    expected = calibrate(models, [scores[30:]], y[30:])
    scores[:30] = np.nan
    found = calibrate(models, [scores], y)
    assert [*found.slopes, *found.offsets] == pytest.approx([*expected.slopes, *expected.offsets])


def test_the_recommended_pool_learns_with_times():
    data = as_dataset(*mixed_frame(300))
    past = Problem(data, times=np.arange(300) // 50).for_training(np.arange(300) < 150)
    pool = METHODS["recommended"].estimate(Training(past, 0))
    assert (pool.probabilities(data.X[150:]).argmax(axis=1) == data.y[150:]).mean() > 0.7
