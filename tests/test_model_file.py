import os
import pickle
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from support import EXAMPLES, ROOT, write

from costbench import CostModel, InputError, load_model
from costbench.analyst.inputs import read_inputs
from costbench.analyst.model_file import FORMAT_VERSION, save_model
from costbench.analyst.portable import portable
from costbench.data.dataset import Column, Dataset
from costbench.experiment.methods import METHODS
from costbench.learning.training import Training

NEW = EXAMPLES / "new-loans.csv"


@cache
def fitted(method):
    return CostModel.fit(
        *read_inputs(EXAMPLES / "loans.csv", "outcome", EXAMPLES / "costs.csv"), method, 5, 0
    )


@pytest.fixture
def saved(tmp_path):
    save_model(fitted("c45"), tmp_path / "model.skops")
    return tmp_path / "model.skops"


@pytest.mark.parametrize("method", METHODS)
def test_a_reloaded_model_scores_the_same(tmp_path, method):
    save_model(model := fitted(method), tmp_path / "model.skops")
    reloaded = load_model(tmp_path / "model.skops")
    before, after = (m.score(EXAMPLES / "loans.csv")[0] for m in (model, reloaded))
    pd.testing.assert_frame_equal(before, after, check_exact=True)
    assert len(reloaded.predict(pd.read_csv(NEW).iloc[:0])) == 0


@pytest.mark.parametrize("present", [[0, 3], [0, 2, 3], [0, 1, 2, 3]])
def test_the_plain_arrays_score_new_rows_as_scikit_learn_does(present):
    rng, X = np.random.default_rng(0), load_wine().data
    y = np.array(present)[X[:, 0].argsort().argsort() * len(present) // len(X)]
    data = Dataset(X, y, tuple(Column(f"x{j}") for j in range(13)), tuple("abcd"))
    pool = METHODS["recommended"].fit(Training(data, 0))
    new = rng.permuted(np.tile(X, (7, 1)), axis=0)
    new[rng.random(new.shape) < 0.05] = np.nan
    assert portable(pool, X[:1]).probabilities(new) == pytest.approx(pool.probabilities(new), abs=1e-9)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize(
    "method", ["constant", "metacost", "recommended"]
)  # Between them, every stored part.
def test_models_of_every_released_format_still_open(version, method):
    stored = ROOT / f"tests/stored/format-{version}"
    pd.testing.assert_frame_equal(
        load_model(stored / f"{method}.skops").score(NEW)[0], pd.read_csv(stored / f"{method}.csv")
    )


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b[:60] + bytes(40) + b[100:]]
)
def test_a_damaged_file_is_refused(saved, damage):
    with pytest.raises(InputError, match=r"model\.skops: damaged"):
        load_model(write(saved, damage(saved.read_bytes())))


def test_a_later_format_asks_for_an_upgrade(saved):
    skops.io.dump(skops.io.load(saved) | {"format_version": FORMAT_VERSION + 1}, saved)
    with pytest.raises(InputError, match="Upgrade"):
        load_model(saved)


@pytest.mark.parametrize("column", range(3))
def test_a_tree_that_points_outside_itself_is_refused(saved, column):
    stored = skops.io.load(saved)
    stored["fitted"]["tests"][0, column] = np.int32(10**6)
    skops.io.dump(stored, saved)
    with pytest.raises(InputError, match="do not fit together"):
        load_model(saved)


@pytest.mark.parametrize(("column", "value"), [(0, 10**6), (1, 10**6), (1, -1), (2, 10**6), (2, 0)])
def test_a_forest_that_points_outside_itself_or_loops_is_refused(saved, column, value):
    save_model(fitted("forest"), saved)
    stored = skops.io.load(saved)
    stored["fitted"]["models"][0]["scorer"]["trees"]["splits"][0, column] = value
    skops.io.dump(stored, saved)
    with pytest.raises(InputError, match="do not fit together"):
        load_model(saved)


def test_a_model_holds_only_numbers(saved):
    save_model(fitted("logistic"), saved)
    stored = skops.io.load(saved)
    stored["fitted"]["models"][0]["scorer"] = LogisticRegression()
    skops.io.dump(stored, saved)
    with pytest.raises(InputError, match="holds no LogisticRegression"):
        load_model(saved)


def test_loading_runs_no_code_from_the_file(saved, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with_function = skops.io.dumps(
        skops.io.load(saved) | {"fitted": partial(os.mkdir, str(tmp_path / "ran"))}
    )
    for content in (pickle.dumps(MakesFolder()), with_function):
        with pytest.raises(InputError, match="not a costbench model"):
            load_model(write(saved, content))
    assert not (tmp_path / "ran").exists()
