"""The compiled trees of the forests and of boosting, against scikit-learn and cases worked by hand."""

from itertools import islice

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from costbench.trees.histogram import model as leaves_module
from costbench.trees.histogram.bins import MAX_BINS, MISSING, Binner
from costbench.trees.histogram.boosting import Booster, mean_model
from costbench.trees.histogram.growing import Growth, Targets, grow
from costbench.trees.histogram.model import LeafSums


def one_tree(X, targets, weights=None, nominal=(), depth=3, seed=0, **growth):
    """The function from rows to their leaves, and the columns' gains."""
    binner = Binner.fit(X, np.isin(np.arange(X.shape[1]), nominal))
    weights = np.ones(len(X)) if weights is None else weights
    settings = Growth(X.shape[1], depth, **{"min_weight": 1e-9} | growth)
    trees, gains = grow(
        binner(X), binner.is_nominal, targets, weights[None], settings, np.random.default_rng(seed)
    )
    assert trees.is_well_formed(X.shape[1])
    return lambda rows: trees.leaves(binner(np.array(rows, float)))[0], gains


def together(leaves):
    return leaves[:, None] == leaves


@pytest.mark.parametrize("seed", range(6))
def test_a_regression_tree_is_scikit_learns_with_weights_gaps_and_several_outputs(seed):
    rng = np.random.default_rng(seed)
    X, values = rng.integers(40, size=(400, 4)).astype(float), rng.normal(size=(400, 1 + seed % 3))
    values += np.sin(X[:, :1] / 5) * (X[:, 1:2] > 20)
    X[rng.random(X.shape) < 0.1 * (seed % 2)] = np.nan
    weights = rng.uniform(0.1, 2, 400)
    leaves, gains = one_tree(X, Targets.of_values(values[None]), weights)
    peer = DecisionTreeRegressor(max_depth=3).fit(X, values, weights)
    assert (together(leaves(X)) == together(peer.apply(X))).all()
    assert gains / gains.sum() == pytest.approx(peer.feature_importances_, abs=0.01)


@pytest.mark.parametrize("n_classes", [2, 3, 7])
def test_classes_are_split_by_the_gini_index(n_classes):
    rng = np.random.default_rng(n_classes)
    X, weights = rng.integers(100, size=(500, 3)).astype(float), rng.uniform(0.1, 2, 500)
    y = (X[:, 0] + X[:, 1] + rng.integers(60, size=500)).astype(int) // 37 % n_classes
    leaves, _ = one_tree(X, Targets.of_classes(y, n_classes), weights)
    peer = DecisionTreeClassifier(max_depth=3).fit(X, y, weights)
    assert (together(leaves(X)) == together(peer.apply(X))).all()


def test_a_level_is_set_against_the_rest_and_an_unseen_one_goes_with_the_rest():
    X = np.array([[0], [1], [2]] * 5, float)
    leaves, _ = one_tree(X, Targets.of_classes((X[:, 0] == 1).astype(int), 2), nominal=[0], depth=1)
    first, middle, *others = leaves([[0], [1], [2], [0.5], [9], [np.nan]])
    assert middle != first and others == [first] * 4


@pytest.mark.parametrize(("cut", "like"), [(2, 9), (7, 0)])
def test_a_cut_is_midway_and_a_new_gap_goes_with_most_rows(cut, like):
    X = np.arange(10.0)[:, None]
    leaves, _ = one_tree(X, Targets.of_classes((X[:, 0] > cut).astype(int), 2), depth=1)
    assert leaves([[cut + 0.49], [cut + 0.51], [np.nan]]).tolist() == leaves([[0], [9], [like]]).tolist()
    assert len(set(leaves(X))) == 2


def test_drawn_cuts_fall_anywhere_and_still_end_in_pure_leaves():
    X, y = np.arange(12.0)[:, None], np.arange(12) // 4 % 2
    stumps = (
        one_tree(X, Targets.of_classes(y, 2), depth=1, seed=s, random_cuts=True)[0](X) for s in range(99)
    )
    assert {(leaves == leaves[0]).sum() for leaves in stumps} == set(range(1, 12))
    leaves = one_tree(X, Targets.of_classes(y, 2), depth=20, random_cuts=True)[0](X)
    assert not (together(leaves) & ~together(y)).any()


def test_no_leaf_is_lighter_than_asked():
    rng = np.random.default_rng(0)
    X = rng.integers(9, size=(300, 4)).astype(float)
    targets = Targets.of_classes(rng.integers(3, size=300), 3)
    leaves, _ = one_tree(X, targets, nominal=[0, 1], depth=30, min_weight=7)
    assert np.unique(leaves(X), return_counts=True)[1].min() == 7


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_bins_keep_the_order_and_are_not_wasted_on_one_common_value(scale):
    values = np.r_[np.zeros(9_000), np.random.default_rng(0).lognormal(size=1_000) * scale, np.nan]
    (bins,) = Binner.fit(values[:, None], np.array([False]))(np.sort(values)[:, None])
    assert bins[-1] == MISSING and bins[0] != MISSING
    assert (np.diff(bins[:-1].astype(int)) >= 0).all()
    assert len(set(bins)) > 100 and bins.max() < MAX_BINS


def test_boosting_on_squared_errors_is_scikit_learns(monkeypatch):
    monkeypatch.setattr(leaves_module, "CELLS_AT_ONCE", 100)
    rng = np.random.default_rng(0)
    X = rng.integers(30, size=(300, 3)).astype(float)
    y = np.sin(X[:, 0] / 4) * X[:, 1] + rng.normal(size=300)
    binner = Binner.fit(X, np.zeros(3, bool))
    masks = np.array([np.arange(300) < 250, np.ones(300, bool)])
    scores = np.zeros((1, 2, 300))
    booster = Booster(Growth(3, 2, 1, ridge=1e-9), learning_rate=0.3, subsample=1)
    boosting = booster.rounds(
        binner(X), binner.is_nominal, masks, scores, lambda s: (y - s, np.ones(s.shape)), rng
    )
    rounds = list(islice(boosting, 8))
    for own, mask in zip(scores[0], masks, strict=True):
        peer = GradientBoostingRegressor(n_estimators=8, learning_rate=0.3, max_depth=2, init="zero")
        assert own[mask] == pytest.approx(peer.fit(X[mask], y[mask]).predict(X[mask]), abs=1e-4)
    assert mean_model(rounds).for_rows(binner(X))[:, 0] == pytest.approx(scores[0].mean(axis=0))
    assert mean_model(rounds, first_model=-1).for_rows(binner(X))[:, 0] == pytest.approx(scores[0, 1])


def test_leaves_add_up_as_dense_values_would():
    rng = np.random.default_rng(0)
    bins = rng.integers(20, size=(4, 90), dtype=np.uint8)
    targets = Targets.of_classes(rng.integers(5, size=90), 5)
    trees, _ = grow(bins, np.zeros(4, np.uint8), targets, rng.poisson(size=(6, 90)), Growth(2, 9, 1), rng)
    values = rng.normal(size=(len(trees.nodes), 5)) * (rng.random((len(trees.nodes), 5)) < 0.4)
    assert LeafSums.of(trees, values).for_rows(bins) == pytest.approx(values[trees.leaves(bins)].sum(axis=0))
