import os
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import mixed_frame, write

from costbench import C45Classifier, InputError
from costbench.common.parts import as_plain, from_plain
from costbench.learners.bagging import Bag, bootstrap_counts, fit_members
from costbench.trees.c45.build import NODES, ROWS, SORTED_ROWS
from costbench.trees.c45.fit import TreeLearner, TreeSettings

WEATHER = pd.DataFrame(
    {
        "outlook": [{"s": "sunny", "o": "overcast", "r": "rainy"}[day] for day in "ssorrrossrsoor"],
        "temperature": [85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71],
        "humidity": [85, 90, 86, 96, 80, 70, 65, 95, 70, 80, 70, 90, 75, 91],
        "windy": [bool(int(flag)) for flag in "01000110001101"],
    }
)
PLAY = ["yes" if flag == "1" else "no" for flag in "00111010111110"]


def test_quinlans_weather_tree():
    tree = C45Classifier().fit(WEATHER, PLAY)
    assert tree.get_n_leaves() == 5
    assert tree.to_text().splitlines() == [
        "outlook = overcast: yes (4)",
        "outlook = rainy",
        "|   windy = False: yes (3)",
        "|   windy = True: no (2)",
        "outlook = sunny",
        "|   humidity <= 75: yes (2)",  # 75 is in the training set, though not under this node.
        "|   humidity > 75: no (3)",
    ]


@pytest.mark.parametrize("outlook", [None, "foggy"])
def test_an_unknown_level_averages_the_branches(outlook):
    row = pd.DataFrame({"outlook": [outlook], "temperature": 70, "humidity": 90, "windy": False})
    assert C45Classifier().fit(WEATHER, PLAY).predict_proba(row)[0] == pytest.approx([5 / 14, 9 / 14])


def test_laplace_leaves():
    overcast = WEATHER.iloc[[2]]
    assert C45Classifier(laplace=True).fit(WEATHER, PLAY).predict_proba(overcast)[0] == pytest.approx(
        [1 / 6, 5 / 6]
    )


def test_a_declared_level_without_rows_is_an_empty_leaf_that_answers_as_its_parent():
    X = pd.DataFrame({"x": pd.Categorical(["a"] * 8 + ["b"] * 12, ["a", "b", "c"])})
    tree = C45Classifier().fit(X, [0] * 8 + [1] * 12)
    assert tree.get_n_leaves() == 3
    assert tree.predict_proba(pd.DataFrame({"x": ["c"]}))[0] == pytest.approx([0.4, 0.6])


@given(st.integers(0, 10**6), st.booleans(), st.booleans())
def test_weights_are_repeat_counts(seed, prune, complete):
    X, y = mixed_frame(80, ("a", "b", "c"), seed)
    X = (X.ffill().bfill() if complete else X).astype({"colour": "category"})
    counts = np.random.default_rng(seed).poisson(1.5, len(y))
    rows = np.repeat(np.arange(len(y)), counts)
    weighted = C45Classifier(prune=prune).fit(X, y, sample_weight=counts)
    repeated = C45Classifier(prune=prune).fit(X.iloc[rows], y[rows])
    assert weighted.get_n_leaves() == repeated.get_n_leaves()
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-9)
    np.testing.assert_allclose(weighted.predict_proba(X).sum(axis=1), 1)


@given(st.integers(0, 10**6))
def test_the_shortcuts_for_whole_weights_and_complete_data_change_nothing(seed):
    X, y = mixed_frame(200, ("a", "b", "c"), seed)
    X = X.ffill().bfill()
    quick = C45Classifier().fit(X, y)
    general = C45Classifier().fit(X.assign(empty=np.nan), y, sample_weight=np.full(len(y), 1 + 1e-12))
    assert quick.to_text() == general.to_text()


@pytest.mark.parametrize("n_classes", [2, 3, 6, 12])  # Each kind of search for a cut is reached.
def test_the_quick_searches_of_large_nodes_find_the_cuts_of_the_plain_one(n_classes):
    rng = np.random.default_rng(n_classes)
    X = np.c_[rng.normal(size=(1500, 2)), rng.integers(30, size=(1500, 2))]
    X[:, 3] += rng.choice([0, 4e-6, 3e-5], 1500)
    score = X[:, 0] + X[:, 2] / 15 + np.sin(X[:, 3]) + 0.3 * rng.normal(size=1500)
    y = pd.qcut(score, n_classes, labels=False)
    X[:100, 1] = np.nan
    repeats = rng.poisson(0.9, 1500)
    learner = TreeLearner.on(X, np.zeros(4, int), n_classes, TreeSettings(prune=False))
    quick, plain = learner.fit(y, repeats), learner.fit(y, repeats * (1 + 1e-12))
    assert quick.n_leaves > 20
    np.testing.assert_array_equal(quick.tests, plain.tests)
    np.testing.assert_array_equal(quick.thresholds, plain.thresholds)


@pytest.mark.parametrize(("n_classes", "most_repeats", "min_leaf"), [(2, 2, 2), (3, 2, 150), (5, 200, 2)])
def test_passing_over_blocks_of_cuts_changes_no_tree(n_classes, most_repeats, min_leaf):
    """The columns have ties, steps of just the least gap, a few values within it, and hundreds."""
    rng, n_rows = np.random.default_rng(n_classes), 5000
    X = rng.normal(size=(n_rows, 5)) * [1, 1, 0.03, 0.03, 1]
    X[:, 1], X[:, 2], X[:600, 4] = X[:, 1].round(1), X[:, 2].round(5), X[:600, 4] * 3e-6
    score = (X / X.std(axis=0)) @ [1, 0.5, 0.5, 0.3, 0.3] + rng.normal(size=n_rows)
    y = pd.qcut(score, n_classes, labels=False)
    repeats = np.where(np.arange(n_rows) % 700 == 0, most_repeats, rng.random(n_rows) < 0.5)
    learner = TreeLearner.on(X, np.zeros(5, int), n_classes, TreeSettings(min_leaf=min_leaf, prune=False))
    assert learner.data.close_ranks[4] > 255 > learner.data.close_ranks[3] > 0
    assert repeats.sum() <= n_rows  # Otherwise the weights would not count as whole.
    quick, plain = learner.fit(y, repeats), learner.fit(y, repeats * (1 + 1e-12))
    assert quick.n_leaves > 4
    np.testing.assert_array_equal(quick.tests, plain.tests)
    np.testing.assert_array_equal(quick.thresholds, plain.thresholds)


@pytest.mark.slow  # It compiles the tree again, for wider labels.
def test_more_classes_than_a_byte_holds():
    y = np.repeat(np.arange(300), 4)
    assert (C45Classifier().fit(y[:, None], y).predict(y[:, None]) == y).all()


def test_a_weight_larger_than_a_byte_holds():
    X, y = mixed_frame(800, ("a", "b"), 0)
    X = X.ffill().bfill()
    counts = np.r_[300, np.ones(399, int), np.zeros(400, int)]
    rows = np.repeat(np.arange(800), counts)
    weighted = C45Classifier().fit(X, y, sample_weight=counts)
    assert weighted.to_text() == C45Classifier().fit(X.iloc[rows], y[rows]).to_text()


def test_rounding_noise_in_an_ordinary_column_is_not_cut():
    others = np.arange(1.0, 11)
    y = [0] * 10 + [1] * 20
    for gap, n_leaves in ((9e-6, 1), (2e-5, 2)):
        x = np.r_[np.zeros(10), np.full(10, gap), -others]
        tree = C45Classifier().fit(x[:, None], y)
        assert len(set(tree.predict([[0], [gap]]))) == n_leaves


@pytest.mark.parametrize(
    ("unit", "offset"), [(1e-5, 0), (1e-7, 0), (1e-12, 0), (1e-30, 0), (1e-300, 0), (1e-9, -3), (2**-52, 1)]
)
@pytest.mark.parametrize("outliers", [(), (-1e6, 5000)])
def test_a_column_of_tiny_numbers_gives_the_tree_of_whole_ones(unit, offset, outliers):
    rng = np.random.default_rng(0)
    steps = 4.0 * rng.integers(150, size=400) if unit < 1e-5 else rng.permutation(400).astype(float)
    y = (steps // 70 % 2 == 0) ^ (rng.random(400) < 0.05)
    steps[:5] = np.nan
    whole, tiny = steps.copy(), offset + unit * steps
    whole[5 : 5 + len(outliers)] = tiny[5 : 5 + len(outliers)] = outliers
    expected, found = (C45Classifier().fit(x[:, None], y) for x in (whole, tiny))
    assert found.get_n_leaves() == expected.get_n_leaves() > 5
    new = np.r_[np.arange(-3.0, 603), np.nan][:, None]
    np.testing.assert_allclose(found.predict_proba(offset + unit * new), expected.predict_proba(new))


@pytest.mark.parametrize(
    ("x", "threshold"), [(np.arange(20) * 1e-30, "9e-30"), (1 + np.arange(20) * 2**-52, "1.000000000000002")]
)
def test_the_text_shows_a_tiny_threshold_in_full(x, threshold):
    text = C45Classifier().fit(x[:, None], [0] * 10 + [1] * 10).to_text()
    assert text.splitlines()[0] == f"x0 <= {threshold}: 0 (10)"


def test_a_tree_of_tiny_numbers_can_be_stored():
    X, y = np.arange(20.0)[:, None] * 1e-12, np.repeat([0, 1], 10)
    tree = from_plain(as_plain(C45Classifier().fit(X, y).tree_))
    assert tree.is_well_formed(1, 2)
    assert not replace(tree, tolerances=np.empty(0)).is_well_formed(1, 2)
    assert (tree.probabilities(X)[:, 1] == y).all()


def test_a_stored_tree_keeps_the_tolerance_that_it_was_fitted_with():
    plain = {
        "part": "tree",
        "tests": np.array([[0, 1, 2], [0, 3, 0], [0, 3, 0]], np.int32),
        "thresholds": np.array([1e-7, np.nan, np.nan]),
        "counts": np.array([[2.0, 2], [2, 0], [0, 2]]),
        "laplace": False,
    }
    tree = from_plain(plain)
    assert tree.probabilities(np.array([[1e-6], [2e-6]])).tolist() == [[1, 0], [0, 1]]


def holed_learner(n_rows, **settings):
    """With many unknown values, and levels that no row has."""
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(n_rows, 2)), rng.integers(25, size=(n_rows, 3))]
    y = (X[:, 0] + X[:, 2] % 3 + rng.normal(size=n_rows)).astype(int) % 3
    X[rng.random(X.shape) < 0.4] = np.nan
    return TreeLearner.on(X, np.array([0, 0, 40, 40, 40]), 3, TreeSettings(**settings)), X, y


@pytest.mark.parametrize("prune", [True, False])
def test_a_batch_holds_the_trees_that_single_fits_would_give(prune):
    learner, _, y = holed_learner(300, prune=prune)
    rng = np.random.default_rng(1)
    labels = np.where(rng.random((12, 300)) < 0.2, 0, y)
    weights = rng.poisson(1, (12, 300))
    for tree, own_labels, own_weights in zip(
        learner.fit_batch(labels, weights), labels, weights, strict=True
    ):
        alone = holed_learner(300, prune=prune)[0].fit(own_labels, own_weights)
        np.testing.assert_equal(as_plain(tree), as_plain(alone))


@pytest.mark.parametrize("complete", [True, False])
def test_growing_once_gives_the_pruned_and_the_unpruned_tree(complete, monkeypatch):
    monkeypatch.setattr("costbench.trees.c45.fit._SPARE_NODES", 500)  # so that it takes several calls
    learner, X, y = holed_learner(600)
    if complete:
        learner = TreeLearner.on(np.nan_to_num(X), np.zeros(5, int), 3, TreeSettings())
    weights = np.random.default_rng(1).poisson(0.9, (12, 600))
    pruned = learner.fit_batch(y[None], weights)
    unpruned = replace(learner, settings=TreeSettings(prune=False)).fit_batch(y[None], weights)
    assert sum(tree.n_leaves for tree in pruned) < sum(tree.n_leaves for tree in unpruned)
    for found, *expected in zip(learner.fit_with_unpruned(y[None], weights), pruned, unpruned, strict=True):
        np.testing.assert_equal([*map(as_plain, found)], [*map(as_plain, expected)])


@pytest.mark.parametrize("scarce", [NODES, ROWS, SORTED_ROWS])
def test_a_tree_that_runs_out_of_room_comes_out_the_same(scarce, monkeypatch):
    learner, _, y = holed_learner(300)
    ample = np.full(4, 100_000)
    tight = np.where(np.arange(4) == scarce, 3 if scarce == NODES else 300, ample)
    trees = []
    for room in (ample, tight):
        monkeypatch.setattr("costbench.trees.c45.fit.first_room", lambda _, room=room: room)
        trees.append(as_plain(replace(learner).fit(y)))
    assert tight[scarce] > (3 if scarce == NODES else 300)
    np.testing.assert_equal(*trees)


def walk(tree, row, node=0, parent=0):
    """A row's probabilities, straight from the description of C4.5."""
    attribute, first, branches = tree.tests[node]
    if not branches:
        counts = tree.counts[node if tree.counts[node].any() else parent] + tree.laplace
        return counts / counts.sum()
    if np.isnan(value := row[attribute]):
        children = range(first, first + branches)
        answers = [walk(tree, row, child, node) for child in children]
        return np.average(answers, axis=0, weights=tree.counts[children].sum(axis=1))
    branch = value if np.isnan(tree.thresholds[node]) else value > tree.thresholds[node]
    return walk(tree, row, first + int(branch), node)


@pytest.mark.parametrize("hard", [False, True])
def test_a_bag_of_trees_votes_as_its_members_do(hard, monkeypatch):
    monkeypatch.setattr("costbench.trees.c45.model._CELLS_PER_CALL", 2500)  # so that it takes several calls
    learner, X, y = holed_learner(300, laplace=not hard, max_depth=2, prune=False)
    trees = fit_members(learner, y, 5, seed=0, threads=2)
    answers = np.array([[walk(tree, row) for row in X] for tree in trees])
    if hard:
        answers = np.eye(3)[answers.round(9).argmax(axis=2)]
    np.testing.assert_allclose(Bag(trees, hard).probabilities(X), answers.mean(axis=0))
    unseen = np.array([bootstrap_counts(300, 0, member) == 0 for member in range(5)])
    voters = (unseen | ~unseen.any(axis=0))[:, :, None]
    np.testing.assert_allclose(Bag(trees, hard).out_of_bag(X, 0), answers.mean(axis=0, where=voters))


def test_a_deep_tree_of_cuts_answers_as_walking_it_would():
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(900, 3)), rng.integers(2, size=900)]
    y = (np.sin(3 * X[:, 0]) * X[:, 1] + (X[:, 2] > 1) * X[:, 3] > 0.1).astype(int)
    tree = TreeLearner.on(X, np.array([0, 0, 0, 2]), 2, TreeSettings()).fit(y)
    assert tree.n_leaves > 20
    X[rng.random(X.shape) < 0.05] = np.nan
    np.testing.assert_allclose(tree.probabilities(X), [walk(tree, row) for row in X])


def test_no_depth_overflows_a_stack():
    blocks = np.repeat(np.arange(1500), 30)
    tree = C45Classifier().fit(blocks[:, None], blocks % 2)
    assert max(line.count("|") for line in tree.to_text().splitlines()) > 1200
    assert (pickle.loads(pickle.dumps(tree)).predict(blocks[::30, None]) == blocks[::30] % 2).all()
    assert tree.predict_proba([[np.nan]])[0] == pytest.approx([0.5, 0.5])


def test_a_stump_has_one_test():
    assert C45Classifier(max_depth=1, prune=False).fit(WEATHER, PLAY).get_n_leaves() == 3


def test_text_in_an_array_is_nominal():
    assert C45Classifier().fit(WEATHER.to_numpy(), PLAY).predict(WEATHER.to_numpy()).tolist() == PLAY
    with pytest.raises(InputError, match="numbers as text"):
        C45Classifier().fit(WEATHER.to_numpy(str), PLAY)


def test_a_boolean_column_may_come_back_as_numbers():
    assert C45Classifier().fit(WEATHER, PLAY).predict(WEATHER.astype({"windy": int})).tolist() == PLAY


@pytest.mark.parametrize(
    ("tree", "X", "message"),
    [
        (C45Classifier(confidence=0.9), WEATHER, "confidence"),
        (C45Classifier(min_leaf=0), WEATHER, "min_leaf"),
        (C45Classifier(), WEATHER.assign(humidity=np.inf), "'humidity' holds an infinite"),
        (C45Classifier(), WEATHER.assign(day=pd.Timestamp("2020-01-01")), "'day' holds dates"),
    ],
)
def test_bad_input(tree, X, message):
    with pytest.raises(InputError, match=message):
        tree.fit(X, PLAY)


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_kernels_compile_in_a_read_only_installation(tmp_path, home_is_writable):
    # A file in a folder's place stops even root from writing there.
    write(tmp_path / "__pycache__", "")
    cache = tmp_path / "cache" if home_is_writable else write(tmp_path / "cache", "")
    script = (
        "from costbench.trees.compiled import kernel\n@kernel\ndef twice(x): return 2 * x\nprint(twice(2))"
    )
    environment = os.environ | {"XDG_CACHE_HOME": str(cache), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, write(tmp_path / "k.py", script)]
    assert subprocess.check_output(command, env=environment, timeout=600) == b"4\n"
    assert any(cache.rglob("*.nbi")) == home_is_writable
