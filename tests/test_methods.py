"""One contract for every method, and the parts that they are built from."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from support import as_dataset, mixed_frame

from costbench.experiment.domains import DOMAINS
from costbench.experiment.evaluation import Fold, Trial
from costbench.experiment.methods import METHODS
from costbench.experiment.plugins import Plugin
from costbench.experiment.votes import LinearLearner, excess_cost
from costbench.learning.calibration import calibrate
from costbench.learning.folds import assign_folds
from costbench.learning.models import Constant
from costbench.learning.reweighting import class_weights, oversampled, undersampled

EVERY = METHODS | {
    "plain_plugin": Plugin("sklearn.linear_model.LogisticRegression").as_method("plain_plugin"),
    "cost_plugin": Plugin("costbench.BagCost", {"n_estimators": 9}, "costs", "frame").as_method(
        "cost_plugin"
    ),
}
every_method = pytest.mark.parametrize("name", EVERY)
TWO = as_dataset(*mixed_frame(240))
IS_TEST = np.arange(240) % 3 == 0
LOPSIDED = np.array([[[0, 1000], [1, 0]], [[0, 1], [1000, 0]]], float)


def new_trial(name, data=TWO, groups=None):
    return Trial(EVERY[name], Fold.of(data, IS_TEST, 5, 15, groups=groups))


trial = cache(new_trial)


@every_method
def test_it_reacts_to_the_costs_unless_it_is_blind(name):
    second_is_dear, first_is_dear = trial(name).decisions(LOPSIDED).mean(axis=1)
    if EVERY[name].kind == "blind":
        assert second_is_dear == first_is_dear
    else:
        assert second_is_dear > first_is_dear + 0.2


@every_method
def test_equivalent_matrices_give_the_same_decisions(name):
    costs = np.array([[0, 1], [2.7, 0]])
    plain, shifted = trial(name).decisions(np.array([costs, (costs + np.array([-40, 13.1])) * 0.37]))
    np.testing.assert_array_equal(plain, shifted)


@every_method
def test_it_learns_repeatably_and_never_sees_the_test_labels(name):
    zero_one = 1 - np.eye(2)[None]
    decisions = trial(name).decisions(zero_one)
    flipped = replace(TWO, y=np.where(IS_TEST, 1 - TWO.y, TWO.y))
    np.testing.assert_array_equal(decisions, new_trial(name, flipped).decisions(zero_one))
    assert ((decisions == TWO.y[IS_TEST]).mean() > 0.65) == (name != "constant")


@every_method
def test_it_survives_an_unseen_class_a_one_row_class_and_a_degenerate_matrix(name):
    y = np.where(TWO.y == 1, 3, 1)
    y[0], y[1] = 0, 2
    odd = new_trial(name, replace(TWO, y=y, classes=tuple("abcd")))
    only_d = np.vstack([np.ones((3, 4)), np.zeros(4)])
    decisions = odd.decisions(np.array([1 - np.eye(4), only_d, np.zeros((4, 4))]))
    assert decisions.shape == (3, 80)
    assert decisions.max() < 4
    if EVERY[name].kind == "probabilities":
        assert (decisions[1] == 3).all()
        assert odd.probabilities.min() >= 0
        np.testing.assert_allclose(odd.probabilities.sum(axis=1), 1)


def test_recommended_does_not_trust_rows_that_leak_within_a_group():
    rng, groups = np.random.default_rng(0), np.arange(240) // 3 % 40
    twins = replace(TWO, X=TWO.X[groups], y=rng.integers(2, size=40)[groups])
    leaking, honest = (
        new_trial("recommended", twins, g).probabilities.max(axis=1).mean() for g in (None, groups)
    )
    assert honest < leaking - 0.1


def test_class_weights_by_hand():
    y, costs = np.array([0] * 10 + [1] * 30), np.array([[2.0, 1], [7, 0]])
    assert class_weights(costs, y) == pytest.approx([2.5, 0.5])
    assert np.bincount(y, undersampled(costs, y, 0)).tolist() == [10, 6]
    assert np.bincount(y, oversampled(costs, y, 0)).tolist() == [50, 30]


def test_calibration_undoes_a_known_distortion():
    rng = np.random.default_rng(0)
    truth = rng.dirichlet([2, 2, 2], 20_000)
    y = (rng.random((len(truth), 1)) > truth.cumsum(axis=1)).sum(axis=1)
    distorted = np.sqrt(truth) * [1, 2, 3]
    distorted /= distorted.sum(axis=1, keepdims=True)
    model = calibrate([Constant(distorted[0])], [distorted], y)
    assert model.slopes[0] == pytest.approx(2, abs=0.12)
    assert model.probabilities(np.zeros((1, 1)))[0] == pytest.approx(truth[0], abs=0.02)


def test_the_light_linear_learner_is_logistic_regression():
    X, y = DOMAINS["three_classes"].sample(2000, np.random.default_rng(0))
    weights = np.random.default_rng(1).poisson(1, len(y))
    expected = LogisticRegression(C=1e6, tol=1e-8).fit(X, y, weights).predict_proba(X)
    np.testing.assert_allclose(LinearLearner(X, 3).fit(y, weights).probabilities(X), expected, atol=0.003)


def test_the_gaussian_domain_has_its_closed_form():
    domain = DOMAINS["gaussians"]
    X, y = domain.sample(200_000, np.random.default_rng(0))
    assert X[y == 1, 0].mean() == pytest.approx(1, abs=0.01)
    zero_one = (X[:, 0] > 0).astype(int)
    assert excess_cost(zero_one, domain.probabilities(X), domain.costs) == pytest.approx(
        0.8726 - 0.3587, abs=0.01
    )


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
