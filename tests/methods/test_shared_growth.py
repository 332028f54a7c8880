import numpy as np
import pytest

from costbench.learners.base_learners import c45_rules
from costbench.learners.ensemble import Voting
from costbench.learners.training import Training, TrainingSettings
from costbench.methods.built_in import METHODS, bagged_models
from costbench.methods.shared_growth import sharing_growth
from costbench.problems.problem import Column, Dataset, Problem
from costbench.trees.c45.fit import TreeLearner

BOTH = [METHODS["bagcost_laplace"], METHODS["bagcost"]]


def problem():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3))
    y = (X[:, 0] + rng.normal(size=300) > 0).astype(int)
    return Problem(Dataset(X, y, tuple(map(Column, "abc")), ("no", "yes")))


@pytest.mark.parametrize("weights", [None, np.linspace(0.5, 1.5, 300)])
def test_both_bags_are_grown_once_and_vote_as_before(weights, monkeypatch):
    rows, settings = problem(), TrainingSettings(n_bags=6, threads=2)

    def votes(methods, settings):
        training = Training(rows, 0, settings, weights)
        return [method.estimate(training).probabilities(rows.data.X) for method in methods]

    apart = votes(BOTH, settings)
    monkeypatch.delattr(TreeLearner, "fit_batch")
    methods, settings = sharing_growth(BOTH, settings)
    np.testing.assert_array_equal(votes(methods, settings), apart)
    assert all(bagged_models in method.shared_work for method in methods)  # Each is charged the time.


@pytest.mark.parametrize(
    ("methods", "settings"),
    [(BOTH[:1], TrainingSettings()), (BOTH[1:], TrainingSettings()), (BOTH, TrainingSettings(5, c45_rules))],
)
def test_nothing_changes_unless_both_bags_are_of_c45(methods, settings):
    assert sharing_growth(methods, settings) == (methods, settings)


def test_a_size_that_takes_all_members_shares_their_votes():
    votes = Training(problem(), 0, TrainingSettings(n_bags=4)).ensemble.training_votes
    assert votes(Voting(size=4)) is votes(Voting())
    assert not np.array_equal(votes(Voting(size=3)), votes(Voting()))
