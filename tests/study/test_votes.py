"""The synthetic domains, and the experiments on votes."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.neighbors import KNeighborsClassifier
from support import Trial, as_dataset, mixed_frame

from costbench.costs.policy import cheapest
from costbench.learners.bagging import Bag, bootstrap_counts, fit_members
from costbench.methods.built_in import METHODS
from costbench.study.experiments.domain_learners import learner_on
from costbench.study.experiments.domains import DOMAINS
from costbench.study.experiments.smoothing import Smoothing
from costbench.study.experiments.variants import SmoothedBag, smoothed_votes
from costbench.study.experiments.votes import BaggedSample, excess_cost, extreme_case_rows, pick_shares


def points_of(name, count=2000):
    X = DOMAINS[name].points(count, np.random.default_rng(0))
    return X, DOMAINS[name].probabilities(X)


@pytest.mark.parametrize("name", DOMAINS)
def test_neither_ignoring_the_data_nor_ignoring_the_costs_does_well(name):
    _, truth = points_of(name)
    costs = DOMAINS[name].costs
    best = cheapest(truth, costs)
    assert np.bincount(best, minlength=len(costs)).min() > 0.1 * len(best)
    assert (best != truth.argmax(axis=1)).mean() > 0.1
    for decisions in (truth.argmax(axis=1), *(np.full(len(best), label) for label in range(len(costs)))):
        assert excess_cost(decisions, truth, costs) > 0.07


def test_the_nearest_neighbour_is_scikit_learns():
    X, y = DOMAINS["three_classes"].sample(300, np.random.default_rng(1))
    points, _ = points_of("three_classes")
    weights = np.random.default_rng(2).poisson(1, len(y))
    learner = learner_on("nearest", X, 3)
    for given, kept in ((None, slice(None)), (weights, weights > 0)):
        expected = KNeighborsClassifier(1).fit(X[kept], y[kept]).predict_proba(points)
        assert (learner.fit(y, given).probabilities(points) == expected).all()


@pytest.mark.parametrize("name", ["linear", "nearest"])
@pytest.mark.parametrize("hard", [False, True])
def test_a_bag_that_is_fitted_and_polled_at_once_is_that_of_its_members(name, hard):
    X, y = DOMAINS["three_classes"].sample(120, np.random.default_rng(1))
    learner = learner_on(name, X, 3)
    counts = np.array([bootstrap_counts(120, 0, member) for member in range(20)])
    answers = np.array([learner.fit(y, weights).probabilities(X) for weights in counts])
    if hard:
        answers = np.eye(3)[answers.argmax(axis=2)]
    bag = Bag(fit_members(learner, y, 20, 0), hard)
    np.testing.assert_allclose(bag.probabilities(X), answers.mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(bag.out_of_bag(X, 0), answers.mean(axis=0, where=counts[..., None] == 0))


def test_the_logistic_regression_minimises_its_penalised_loss():
    X, y = DOMAINS["three_classes"].sample(60, np.random.default_rng(1))
    weights = np.random.default_rng(2).poisson(1, 60)

    def log_probabilities(theta):
        return log_softmax(X @ np.c_[[0, 0], theta[:4].reshape(2, 2)] + theta[4:], axis=1)

    best = minimize(
        lambda theta: 0.05 * theta @ theta - weights @ log_probabilities(theta)[range(60), y], np.zeros(7)
    )
    found = learner_on("linear", X, 3).fit(y, weights).probabilities(X)
    np.testing.assert_allclose(found, np.exp(log_probabilities(best.x)), atol=1e-4)


def test_picks_have_their_known_limits():
    """A nearest neighbour picks a class as often as it occurs, and a stable learner the likelier one."""
    X, truth = points_of("gaussians", 500)
    picks = pick_shares(DOMAINS["gaussians"], 2000, X, 0)
    assert np.abs(picks["nearest"] - truth).mean() < 0.04
    assert np.abs(picks["linear"] - truth.round()).mean() < 0.02


def test_bagged_logistic_regressions_have_their_closed_form_costs():
    """The best threshold costs 0.3587, the 0/1 one 0.8726, and always saying "positive" 0.5."""
    X, truth = points_of("gaussians", 50_000)
    domain = DOMAINS["gaussians"]
    decisions = BaggedSample(domain, "linear", 5000, 20, 0, X).decisions(domain.costs)
    costs = {
        method: 0.3587 + excess_cost(labels, truth, domain.costs) for method, labels in decisions.items()
    }
    assert [costs["metacost"], costs["constant"]] == pytest.approx([0.3587, 0.5], abs=0.01)
    assert costs["metacost_hard"] == pytest.approx(0.8726, abs=0.08)


def test_the_extreme_case_arises_for_both_kinds_of_vote():
    """The cliff's left leaf holds 10% positives, so soft votes ignore costs up to 9:1, and then the data."""
    table = pd.DataFrame(extreme_case_rows(3000, 2, 10, 0, {}))
    flagged = table.set_index(["learner", "method", "cost_ratio"])["flagged"].sort_index()
    assert flagged["stump", "optimal", 5] == pytest.approx((3 + 1.5 - 1 / 1.8) / 6, abs=0.03)
    assert flagged["stump", "metacost_hard"].tolist() == pytest.approx([0.5] * 8, abs=0.03)
    assert flagged["stump", "metacost"].tolist() == pytest.approx([0.5] * 5 + [1] * 3, abs=0.03)
    assert flagged["linear", "metacost", 5] > 0.6


def test_smoothing_by_hand():
    X, y = np.arange(16.0)[:, None], np.array([0] * 12 + [1] * 4)
    tree = learner_on("unpruned", X, 3).fit(y)
    added = Smoothing("two", "class_shares").rows_by_class(np.array([0.75, 0.25, 0]))
    assert SmoothedBag([tree], added).probabilities(X[-1:])[0] == pytest.approx([1.5 / 6, 4.5 / 6, 0])


def test_one_row_per_class_is_the_laplace_method():
    data = as_dataset(*mixed_frame(90, tuple("abc")))
    matrices = np.random.default_rng(0).random((20, 3, 3)) * (1 - np.eye(3))
    laplace, same, other = (
        Trial(method, data, np.arange(90) % 3 == 0).decisions(matrices)
        for method in (
            METHODS["bagcost_laplace"],
            smoothed_votes(Smoothing("one_per_class", "equal")),
            smoothed_votes(Smoothing("none", "equal")),
        )
    )
    assert (laplace == same).all()
    assert (laplace != other).any()
