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

from costbench import InputError, compare, load_model
from costbench.analyst.compare.setup import set_up
from costbench.analyst.model.file import FORMAT_VERSION
from costbench.analyst.model.refitting import model_of
from costbench.analyst.options import Options
from costbench.common.parts import as_plain, from_plain
from costbench.costs.arrays import CostFeature
from costbench.learners.pool import kernels
from costbench.learners.pool.level_effects import WithLevelEffects
from costbench.learners.training import Training
from costbench.methods.built_in import METHODS
from costbench.problems.problem import Column, Dataset, Problem

NEW = EXAMPLES / "new-loans.csv"
STORED = sorted((ROOT / "tests/stored").glob("format-*/*.skops"))


@cache
def fitted(method, costs="costs.csv", limit=None):
    setup = set_up(EXAMPLES / "loans.csv", EXAMPLES / costs, Options("outcome", limit=limit, bags=5))
    return model_of(setup, METHODS[method], setup.fit_final(METHODS[method]))


@pytest.fixture
def saved(tmp_path):
    fitted("c45").save(tmp_path / "model.skops")
    return tmp_path / "model.skops"


@pytest.mark.parametrize("method", METHODS)
def test_a_reloaded_model_scores_the_same(tmp_path, method):
    """With the richest costs that the method honours."""
    hedges = not METHODS[method].objection([CostFeature.EXTRA_ACTIONS])
    limit = None if METHODS[method].objection([CostFeature.LIMITS]) else "refer=5%"
    model = fitted(method, "costs-by-row.csv" if hedges else "costs.csv", limit)
    model.save(tmp_path / "model.skops")
    reloaded = load_model(tmp_path / "model.skops")
    before, after = (m.score(EXAMPLES / "loans.csv")[0] for m in (model, reloaded))
    pd.testing.assert_frame_equal(before, after, rtol=1e-9)
    assert (reloaded.costs, reloaded.limits) == (model.costs, {"refer": "5%"} if limit else {})
    assert len(reloaded.predict(pd.read_csv(NEW).iloc[:0])) == 0


@pytest.mark.parametrize("present", [[0, 3], [0, 2, 3], [0, 1, 2, 3]])
def test_the_plain_arrays_score_new_rows_alike_whichever_classes_were_seen(present):
    rng, X = np.random.default_rng(0), load_wine().data
    y = np.array(present)[X[:, 0].argsort().argsort() * len(present) // len(X)]
    data = Dataset(X, y, tuple(Column(f"x{j}") for j in range(13)), tuple("abcd"))
    pool = METHODS["recommended"].estimate(Training(Problem(data), 0))
    new = rng.permuted(np.tile(X, (7, 1)), axis=0)
    new[rng.random(new.shape) < 0.05] = np.nan
    exported = from_plain(as_plain(pool))
    assert exported.probabilities(new) == pytest.approx(pool.probabilities(new), abs=1e-9)


def test_a_model_of_many_levels_and_several_regions_reloads(tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "REGION_ROWS", 200)
    table = pd.read_csv(EXAMPLES / "loans.csv").drop(columns="loan_id")
    table["branch"] = [
        f"b{row % 15 + 12 * (outcome == 'bad')}" for row, outcome in enumerate(table["outcome"])
    ]
    model = compare(table, "outcome", EXAMPLES / "costs.csv", methods=["recommended"], folds=2, bags=3).model
    model.save(tmp_path / "model.skops")
    reloaded = load_model(tmp_path / "model.skops")
    assert isinstance(reloaded.decider.model, WithLevelEffects)
    assert reloaded.predict_proba(table) == pytest.approx(model.predict_proba(table), abs=1e-12)


def test_every_format_has_stored_models():
    assert {path.parent.name for path in STORED} == {f"format-{n}" for n in range(1, FORMAT_VERSION + 1)}


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_stored_models_still_open_and_can_be_saved_again(path, tmp_path):
    """Between them they have every stored part."""
    load_model(path).save(tmp_path / "again.skops")
    expected = pd.read_csv(path.with_suffix(".csv"))
    own_rows = path.with_suffix(".rows.csv")
    rows = own_rows if own_rows.exists() else NEW
    for file in (path, tmp_path / "again.skops"):
        pd.testing.assert_frame_equal(
            load_model(file).score(rows)[0][expected.columns], expected, check_dtype=False, check_exact=False
        )


def test_a_decision_that_is_no_action_is_refused(saved):
    stored = skops.io.load(saved)
    stored["decider"]["actions"][0, 0] = 2
    skops.io.dump(stored, saved)
    with pytest.raises(InputError, match="do not fit together"):
        load_model(saved)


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
    stored["decider"]["model"]["tests"][0, column] = np.int32(10**6)
    skops.io.dump(stored, saved)
    with pytest.raises(InputError, match="do not fit together"):
        load_model(saved)


@pytest.mark.parametrize(("column", "value"), [(0, 10**6), (1, 10**6), (1, -1), (2, 10**6), (2, 0)])
def test_an_earlier_forest_that_points_outside_itself_or_loops_is_refused(saved, column, value):
    stored = skops.io.load(ROOT / "tests/stored/format-1/recommended.skops")
    stored["fitted"]["models"][2]["scorer"]["trees"]["splits"][0, column] = value
    skops.io.dump(stored, saved)
    with pytest.raises(InputError, match="do not fit together"):
        load_model(saved)


@pytest.mark.parametrize(
    ("array", "cell", "value"),
    [
        ("nodes", (0, 0), 10**6),
        ("nodes", (0, 3), 10**6),
        ("nodes", (0, 3), -1),
        ("nodes", (-1, 2), 3),
        ("roots", 0, 10**6),
        ("sizes", 0, 9),
        ("outputs", 0, 2),
    ],
)
def test_a_forest_that_points_outside_itself_or_loops_is_refused(saved, array, cell, value):
    fitted("forest").save(saved)
    stored = skops.io.load(saved)
    sums = stored["decider"]["model"]["models"][0]["sums"]
    (sums | sums["trees"])[array][cell] = value
    skops.io.dump(stored, saved)
    with pytest.raises(InputError, match="do not fit together"):
        load_model(saved)


def test_a_model_holds_only_numbers(saved):
    fitted("logistic").save(saved)
    stored = skops.io.load(saved)
    stored["decider"]["model"]["models"][0]["scorer"] = LogisticRegression()
    skops.io.dump(stored, saved)
    with pytest.raises(InputError, match="holds no 'LogisticRegression'"):
        load_model(saved)


def test_loading_runs_no_code_from_the_file(saved, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with_function = skops.io.dumps(
        skops.io.load(saved) | {"decider": partial(os.mkdir, str(tmp_path / "ran"))}
    )
    for content in (pickle.dumps(MakesFolder()), with_function):
        with pytest.raises(InputError, match="not a costbench model"):
            load_model(write(saved, content))
    assert not (tmp_path / "ran").exists()
