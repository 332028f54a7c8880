"""The pool's learners against scikit-learn, and the pool on data whose truth is known."""

import os
import subprocess
import sys
from pkgutil import resolve_name

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from support import ROOT
from trainings import distance_from_truth, training_on

from costbench import compare
from costbench.analyst.compare import setup
from costbench.learners.calibration import calibrate
from costbench.learners.pool import kernels, level_effects, logistic
from costbench.learners.pool.forest import extra_trees
from costbench.learners.pool.kernels import Kernel, fit_kernel
from costbench.methods.built_in import RECOMMENDED_POOL
from costbench.trees.compiled import NOTICE


def expit(logits):
    return 1 / (1 + np.exp(-logits))


@pytest.mark.parametrize("most_rotated", [0, 500])
def test_each_logistic_model_is_scikit_learns(monkeypatch, most_rotated):
    monkeypatch.setattr(logistic, "_MOST_ROTATED", most_rotated)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 4)) @ rng.normal(size=(4, 4))
    y = (X[:, :3] + rng.gumbel(size=(200, 3))).argmax(axis=1)
    weights = rng.uniform(size=(2, 200)) * (rng.random((2, 200)) < 0.8)
    coefficients = logistic.fit_coefficients(logistic.LinearSolver.on(X), y, 3, weights)
    for model, own in enumerate(weights):
        peer = LogisticRegression(C=1 / logistic.PENALTY, fit_intercept=False, tol=1e-9).fit(X, y, own)
        assert coefficients[:, model] == pytest.approx(peer.coef_, abs=0.02)


def test_kernel_regression_is_scikit_learns_and_so_are_its_left_out_scores():
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(30, 3)), rng.integers(3, size=30), rng.uniform(0.5, 1.5, 30)
    left_out = np.empty((30, 3))
    scorer = fit_kernel(
        training_on(X, y, weights=weights), X, Kernel(True, 0.5, 0.1), np.arange(30), left_out
    )
    shares = np.bincount(y, weights) / weights.sum()

    def expected(rows, new):
        peer = KernelRidge(alpha=0.1, kernel="rbf", gamma=0.5 / X.var(axis=0).sum())
        scores = peer.fit(X[rows], np.eye(3)[y[rows]] - shares, weights[rows]).predict(new) + shares
        return kernels._as_probabilities(scores)

    assert scorer(X + 0.3) == pytest.approx(expected(np.arange(30), X + 0.3))
    for row in range(0, 30, 5):
        assert left_out[[row]] == pytest.approx(expected(np.arange(30) != row, X[[row]]))


def test_regions_learn_a_known_boundary_and_survive_identical_rows(monkeypatch):
    monkeypatch.setattr(kernels, "REGION_ROWS", 100)
    X = np.random.default_rng(0).uniform(-1, 1, (1_000, 2)) * [4, 1]
    X[:250] = X[0]
    y = (np.sin(2 * X[:, 0]) > X[:, 1]).astype(int)
    left_out = np.full((1_000, 2), np.nan)
    scorer = fit_kernel(training_on(X, y), X, Kernel(False, 1, 0.1), np.arange(800), left_out)
    assert (scorer(X[800:]).argmax(axis=1) == y[800:]).mean() > 0.9
    assert (left_out[:800].argmax(axis=1) == y[:800]).mean() > 0.9


@pytest.mark.parametrize("learner", RECOMMENDED_POOL)
def test_no_members_held_out_scores_find_a_signal_in_wide_noise(learner):
    """Chance is 0.5, give or take 0.025. A member whose own labels leak into its scores gets 0.65 or more."""
    rng, right = np.random.default_rng(0), []
    for _ in range(5):
        X, y = rng.normal(size=(80, 150 if "discriminant" in learner else 200)), np.arange(80) % 2
        right.append(resolve_name(learner)(training_on(X, y)).held_out.argmax(axis=1) == y)
    assert np.mean(right) < 0.59


@pytest.mark.parametrize("method", ["logistic", "recommended"])
def test_skew_outliers_and_scale_hardly_matter(method):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1_500, 3))
    truth = expit(2 * X[:, 0] - X[:, 1])
    spiked = X.copy()
    spiked[[3, 7], 0] = 1e300, -999_999
    plain = distance_from_truth(method, X, truth, 450)
    assert plain < 0.08  # The class shares alone are 0.33 away.
    for changed in (np.exp(3 * X), spiked, X * 1e-200):
        assert distance_from_truth(method, changed, truth, 450) < plain + 0.03


@pytest.mark.parametrize("method", ["logistic", "boosting", "recommended"])
def test_many_levels_help_if_they_differ_and_do_no_harm_if_not(method):
    rng = np.random.default_rng(0)
    x, levels, effects = rng.normal(size=3_000), rng.integers(150, size=3_000), rng.normal(0, 2, 150)
    X, nominal = np.column_stack([x, levels]), {1: 150}
    alone = distance_from_truth(method, X[:, :1], expit(x), 1_000)
    # One useless column in forty looks useful by chance, so the middle one of three counts.
    useless = (np.column_stack([x, rng.permutation(levels)]) for _ in range(3))
    assert (
        np.median([distance_from_truth(method, X, expit(x), 1_000, levels=nominal) for X in useless])
        < alone + 0.01
    )
    truth = expit(x + effects[levels])
    without = distance_from_truth(method, X[:, :1], truth, 1_000)
    assert distance_from_truth(method, X, truth, 1_000, levels=nominal) < 0.65 * without


def shops(n_rows):
    """A number, and a level that says which way the number points. With the true probabilities."""
    rng = np.random.default_rng(0)
    x, levels = rng.normal(size=n_rows), rng.integers(30, size=n_rows)
    logits = 2 * np.sign(x) * rng.choice([-1, 1], 30)[levels] + 0.3 * rng.normal(size=30)[levels] - 1.5
    return np.column_stack([x, levels]), expit(logits)


def test_common_levels_can_be_combined_with_another_column():
    X, truth = shops(4_000)
    assert distance_from_truth("recommended", X, truth, 2_000, levels={1: 30}) < 0.6 * truth.std()


def test_trees_cannot_know_a_level_by_an_effect_that_new_rows_lack(monkeypatch):
    monkeypatch.setattr(level_effects, "MAX_COMMON_LEVELS", 0)
    X, truth = shops(14_000)
    y = (np.random.default_rng(1).random(len(truth)) < truth).astype(int)
    fitted = []

    def fit(recoded):
        fitted.append(extra_trees(recoded))
        return fitted[0].model

    model = level_effects.with_level_effects(training_on(X[:10_000], y[:10_000], {1: 30}), fit)
    out_of_bag = np.mean((fitted[0].held_out[:, 1] - truth[:10_000]) ** 2)
    as_new_rows = np.mean((model.probabilities(X[10_000:])[:, 1] - truth[10_000:]) ** 2)
    assert as_new_rows < 1.2 * out_of_bag


def test_a_levels_effect_is_shrunk_by_the_analysis_of_variance():
    # 20 levels of 5 rows, with shares of 4/5 and 1/5 in turn. The mean squares are 1/5 and 9/19.
    levels = np.repeat(np.arange(20), 5)
    y = (np.tile(np.arange(5), 20) < np.where(levels % 2, 1, 4)).astype(int)
    table, _ = level_effects._fit_column(training_on(levels[:, None], y, {0: 21}), 0)
    prior_rows = (1 / 5) / ((9 / 19 - 1 / 5) / 5)
    assert table.effects[[0, 1, 20, 21], 0] == pytest.approx(np.array([1.5, -1.5, 0, 0]) / (5 + prior_rows))


def test_a_negative_slope_stays_only_where_it_is_needed():
    rng = np.random.default_rng(0)
    signal, nuisance, noise = rng.normal(size=(3, 2_000))
    y = (rng.random(2_000) < expit(signal)).astype(int)

    def scores(logits):
        return np.column_stack([expit(-logits), expit(logits)])

    needed = calibrate(["both", "nuisance"], [scores(signal + nuisance), scores(nuisance)], y)
    assert needed.slopes == pytest.approx([1, -1], abs=0.15)
    # Of noise and its opposite, one would get a negative slope by chance.
    kept = [calibrate(["signal", "noise"], [scores(signal), scores(each)], y) for each in (noise, -noise)]
    assert sorted(len(pool.models) for pool in kept) == [1, 2]


def test_two_outliers_do_not_blind_logistic_regression():
    cases = ROOT / "tests/cases"
    result = compare(cases / "outliers.csv", "outcome", cases / "costs.csv", methods=["logistic"], folds=3)
    assert result.summary.set_index("method")["cost"]["logistic"] == pytest.approx(0.28, abs=0.04)


def test_compare_shares_large_work_among_the_cores_and_gets_the_same(monkeypatch):
    monkeypatch.setattr(setup, "cpu_count", lambda: 4)
    arguments = ROOT / "examples/loans.csv", "outcome", ROOT / "examples/costs.csv"
    options = {"methods": ["metacost", "recommended"], "folds": 2, "bags": 5, "drop": "loan_id"}
    small = compare(*arguments, **options)
    assert small._comparison.setup.cores == 1
    monkeypatch.setattr(setup, "_FEWEST_CELLS_TO_SHARE", 1_000)
    large = compare(*arguments, **options)
    own = compare(*arguments, **options | {"methods": ["sklearn.dummy.DummyClassifier"]})
    assert [result._comparison.setup.cores for result in (large, own)] == [4, 1]
    assert small.held_out.equals(large.held_out)


def test_compiling_is_announced_once_and_loading_is_silent(tmp_path):
    program = (
        "import numpy as np, costbench.trees.compiled; from costbench.trees.histogram.model import Trees;"
        "from costbench.trees.histogram.model import LeafSums;"
        "trees = Trees(np.zeros(1, np.int64), np.array([[0, 0, 255, 0]], np.int32));"
        "LeafSums.of(trees, np.ones((1, 1))).for_rows(np.zeros((1, 1), np.uint8))"
    )
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "capture_output": True, "text": True}
    said = [subprocess.run([sys.executable, "-c", program], check=True, **options).stderr for _ in range(2)]
    assert said == [NOTICE + "\n", ""]
