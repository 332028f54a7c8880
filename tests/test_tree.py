import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import mixed_frame, write

from costbench import C45Classifier, InputError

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


def test_values_closer_than_the_gap_are_not_cut():
    y = [0] * 10 + [1] * 10
    assert C45Classifier().fit(np.c_[y] * 9e-6, y).get_n_leaves() == 1
    assert C45Classifier().fit(np.c_[y] * 2e-5, y).get_n_leaves() == 2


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
        "from costbench.tree.compiled import kernel\n@kernel\ndef twice(x): return 2 * x\nprint(twice(2))"
    )
    environment = os.environ | {"XDG_CACHE_HOME": str(cache), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, write(tmp_path / "k.py", script)]
    assert subprocess.check_output(command, env=environment, timeout=600) == b"4\n"
    assert any(cache.rglob("*.nbi")) == home_is_writable
