"""The methods that keep a class's probability from falling as a column rises."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, rel_entr, softmax

from benchmarks import monotone as benchmark
from costbench.common.parts import as_plain, from_plain
from costbench.learners.calibration import calibrate
from costbench.learners.constraints import Constraint, score_signs
from costbench.learners.models import FixedAnswers
from costbench.learners.pool.logistic import PENALTY, LinearSolver, fit_coefficients
from costbench.learners.training import Training
from costbench.methods.built_in import METHODS
from costbench.methods.monotone import MONOTONE_POOLS, monotone_method
from costbench.problems.problem import Column, Dataset, Problem

# A table's own column may have the name that the effects of levels get.
COLUMNS = (Column("shop", tuple(range(20))), Column("effect"), Column("debt"), Column("age"))
_VALUES = np.array([-1e300, -1e9, *np.linspace(-4, 4, 161), *np.geomspace(4, 1e4, 30), 1e300])
SWEEP = np.sort([*_VALUES, *np.nextafter(_VALUES, np.inf)])  # The smallest steps are the hardest.


def fit(name, problem, constraints):
    return monotone_method(METHODS[name], constraints).estimate(Training(problem, 0))


def drawn(probabilities, rng):
    return (probabilities.cumsum(axis=1) < rng.random((len(probabilities), 1))).sum(axis=1)


def unruly_problem(n_classes, strength, seed):
    """Waves and trends in any direction, with blanks, ties, many levels, and weights by class and by row."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.integers(20, size=300), rng.normal(size=(300, 3))])
    X[:, 2] = np.exp(X[:, 2]).round()
    terms = np.column_stack([X[:, 1:], np.sin(2 * X), X[:, 1] * X[:, 3]])
    y = drawn(softmax(strength * terms @ rng.normal(size=(8, n_classes)), axis=1), rng)
    X[rng.random(X.shape) < 0.1] = np.nan
    weights = rng.uniform(0.5, 2, 300) * rng.uniform(0.2, 5, n_classes)[y]
    times = np.arange(300.0) if seed % 3 == 0 else None
    return Problem(Dataset(X, y, COLUMNS, tuple(map(str, range(n_classes)))), times=times, weights=weights)


@pytest.mark.parametrize("name", MONOTONE_POOLS)
@settings(max_examples=12)
@given(st.sampled_from([2, 3, 5]), st.sampled_from([0, 1, 5]), st.integers(0, 1000))
def test_a_stored_model_never_moves_the_wrong_way(name, n_classes, strength, seed):
    problem = unruly_problem(n_classes, strength, seed)
    labels = np.random.default_rng(seed).integers(n_classes, size=2).tolist()
    constraints = Constraint("effect", labels[0]), Constraint("debt", labels[1])
    model = from_plain(as_plain(fit(name, problem, constraints)))
    for column, label in zip((1, 2), labels, strict=True):
        X = problem.data.X[:7].repeat(len(SWEEP), axis=0)
        X[:, column] = np.tile(SWEEP, 7)
        assert np.diff(model.probabilities(X)[:, label].reshape(7, -1)).min() >= 0


@pytest.mark.parametrize("n_classes", [2, 5])
def test_equal_rows_get_equal_answers_wherever_they_stand(n_classes):
    problem = unruly_problem(n_classes, 1, seed=1)
    model = fit("logistic", problem, (Constraint("debt", 0),))
    for row in problem.data.X[:20]:
        answers = np.vstack([model.probabilities(np.tile(row, (n_rows, 1))) for n_rows in (1, 2, 7, 29)])
        assert not np.ptp(answers, axis=0).any()


@pytest.mark.parametrize("name", ["logistic", "boosting"])
def test_the_other_classes_may_still_trade_places(name):
    """Of three grades, the middle one first gains from the lowest, and then loses to the highest."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 1))
    truth = softmax(X * [-2, 0, 2] + [0, 1, 0], axis=1)
    data = Dataset(X, drawn(truth, rng), (Column("x"),), ("low", "middle", "high"))
    model = fit(name, Problem(data), (Constraint("x", 2),))
    assert rel_entr(truth, model.probabilities(X)).sum(axis=1).mean() < 0.015


def test_the_bounded_search_finds_the_optimum():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 4)) + rng.normal(size=(400, 1))
    y = drawn(softmax(X @ rng.normal(size=(4, 3)), axis=1), rng)
    data = Dataset(X, y, tuple(map(Column, "abcd")), ("x", "y", "z"))
    signs = score_signs((Constraint("a", 0), Constraint("c", 2)), data)
    assert signs.T.tolist() == [[1, -1, -1], [0, 0, 0], [-1, -1, 1], [0, 0, 0]]

    def loss(flat):
        return PENALTY / 2 * flat @ flat - log_softmax(X @ flat.reshape(3, 4).T, axis=1)[range(400), y].sum()

    bounds = [{1: (0, None), -1: (None, 0), 0: (None, None)}[sign] for sign in signs.flat]
    best = minimize(loss, np.zeros(12), method="SLSQP", bounds=bounds, tol=1e-9)
    found = fit_coefficients(LinearSolver.on(X, signs), y, 3, np.ones((2, 400)))
    assert minimize(loss, np.zeros(12)).fun < best.fun - 5  # The bounds bind.
    assert [loss(found[:, model].ravel()) for model in (0, 1)] == pytest.approx([best.fun] * 2, abs=0.05)


def test_no_model_is_subtracted_from_another():
    rng = np.random.default_rng(0)
    signal, noise = rng.normal(size=(2, 2000))
    y = (rng.random(2000) < expit(2 * signal)).astype(int)
    held_out = [expit(np.outer(scores, [-1, 1])) for scores in (signal + noise, noise)]
    models = list(map(FixedAnswers, held_out))
    assert calibrate(models, held_out, y).slopes.min() < -0.5
    assert calibrate(models, held_out, y, keeps_order=True).slopes.min() > 0


def test_a_rare_class_that_gains_on_all_others_still_rises_after_calibration():
    before, after = [1e-6, 0.01, 0.99], [1e-4, 0.5, 0.5]
    rng = np.random.default_rng(0)
    held_out = rng.dirichlet([1, 1, 1], 500)
    y, model = drawn(held_out, rng), FixedAnswers(np.array([before, after]))
    for keeps_order in (False, True):
        pool = replace(
            calibrate([model], [held_out], y, keeps_order=keeps_order), offsets=np.array([0, 2, 0])
        )
        assert (np.diff(pool.probabilities(None)[:, 0]) > 0) == keeps_order


@pytest.mark.parametrize("name", MONOTONE_POOLS)
def test_a_column_that_is_blank_or_constant_in_one_fold_is_ignored(name):
    problem = unruly_problem(2, 1, seed=1)
    problem.data.X[:, 1:3] = np.nan, 7
    model = fit(name, problem, (Constraint("effect", 0), Constraint("debt", 1)))
    assert not np.ptp(model.probabilities(np.array([[0, -1, 0, 0], [0, 1, 9, 0.0]])), axis=0).any()


def test_boosting_is_as_close_to_the_truth_as_scikit_learns():
    method = monotone_method(METHODS["boosting"], benchmark.CONSTRAINTS)
    ours, _ = benchmark.excess_and_seconds(lambda data: benchmark.ours(method, data), 2000, seed=0)
    peers, _ = benchmark.excess_and_seconds(benchmark.scikit_learns, 2000, seed=0)
    assert ours < 1.1 * peers
