"""Trees whose values keep the order of some columns."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from costbench.trees.histogram.growing import Growth
from costbench.trees.histogram.monotone import grow_monotone


def fitted(bins, targets, signs, depth, is_nominal=None, seed=0, **growth):
    """One tree, as a function from [column, row] of bins to values. Bin 0 is a missing value."""
    bins = np.array(bins, np.uint8, order="C")
    is_nominal = np.array(is_nominal or [0] * len(bins), np.uint8)
    targets = np.array([targets], float)
    settings = Growth(len(bins), depth, min_weight=1, **growth)
    rng = np.random.default_rng(seed)
    trees, values = grow_monotone(
        bins, is_nominal, targets, np.ones(targets.shape), np.array([signs]), settings, rng
    )
    assert trees.is_well_formed(len(bins))
    return lambda new: values[trees.leaves(np.array(new, np.uint8, order="C"))[0]]


@pytest.mark.parametrize(
    ("sign", "expected"), [(1, [2, 2, 6]), (-1, [4, 3, 3]), (0, [4, 0, 6])], ids=["rising", "falling", "free"]
)
def test_neighbours_in_the_wrong_order_share_their_mean(sign, expected):
    tree = fitted([[1, 2, 3]], [4, 0, 6], [sign], depth=3)
    assert tree([[1, 2, 3]]).tolist() == expected


def test_missing_values_may_lie_between_the_known_ones_or_beyond_them():
    for missing in (-5, 1.5, 9):
        tree = fitted([[0, 1, 2]], [missing, 1, 2], [1], depth=3)
        assert tree([[0, 1, 2]]).tolist() == [missing, 1, 2]


def test_it_is_scikit_learns_monotone_tree():
    rng = np.random.default_rng(0)
    bins = rng.integers(1, 9, (3, 500))
    targets = bins[0] * np.sin(bins[2]) + bins[0] - np.abs(bins[1] - 3) + rng.normal(size=500)
    # Deeper down they part, since scikit-learn gives up a cut whose value would need clipping.
    peer = DecisionTreeRegressor(max_depth=2, monotonic_cst=[1, -1, 0]).fit(bins.T, targets)
    assert fitted(bins, targets, [1, -1, 0], depth=2)(bins) == pytest.approx(peer.predict(bins.T))


@pytest.mark.parametrize("random_cuts", [False, True])
def test_a_deep_tree_on_noise_keeps_the_order_for_every_possible_row(random_cuts):
    grid = np.indices((9, 9, 9, 9))
    for seed in range(10):
        rng = np.random.default_rng(seed)
        bins, noise = rng.integers(9, size=(4, 300)), rng.normal(size=300)
        tree = fitted(bins, noise, [1, -1, 0, 0], 8, [0, 0, 0, 1], seed, random_cuts=random_cuts, ridge=0.5)
        values = tree(grid.reshape(4, -1)).reshape(grid.shape[1:])
        assert np.diff(values[1:], axis=0).min() == 0 < np.diff(values[1:], axis=0).max()
        assert np.diff(values[:, 1:], axis=1).min() < 0 == np.diff(values[:, 1:], axis=1).max()
