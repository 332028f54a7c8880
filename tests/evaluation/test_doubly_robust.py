"""Doubly robust scores, worked by hand and against their expectation."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from costbench.costs.arrays import Choices, Costs
from costbench.costs.policy import decide
from costbench.evaluation.logs.doubly_robust import DoublyRobust
from costbench.evaluation.logs.overlap import Log
from costbench.evaluation.logs.propensities import Propensities
from costbench.problems.problem import NO_OUTCOME, Dataset, Problem


def scores_of(actions, y, chances, predicted, matrix):
    costs = Costs(np.array(matrix, float)[None, None], tuple(range(len(matrix))), ("bad", "good"))
    problem = Problem(
        Dataset(np.empty((len(y), 0)), np.array(y), (), costs.classes), actions=np.array(actions)
    )
    chances = np.broadcast_to(np.array(chances, float), (len(y), len(matrix)))
    log = Log(problem, Propensities(chances, chances > 0), costs.needs_outcome)
    scores = DoublyRobust(log, np.broadcast_to(predicted, (len(y), len(matrix), 2)))
    costs = replace(costs, choices=log.choices)
    return scores.table(costs), scores.todays_costs(costs)


def test_by_hand():
    """The model expects 40 without an offer, and 26 with one. An offer has a chance of a fifth."""
    table, today = scores_of([0, 1], [0, 1], [0.8, 0.2], [[0.4, 0.6], [0.2, 0.8]], [[100, 0], [106, 6]])
    assert table == pytest.approx(np.array([[40 + 60 / 0.8, 26], [40, 26 - 20 / 0.2]]))
    assert today == pytest.approx([100, 6])


def test_a_declined_row_is_alike_under_every_decision():
    rows = [0, 0, 1], [0, 1, NO_OUTCOME], [[1, 0], [1, 0], [0, 1]], [0.3, 0.7]
    table, today = scores_of(*rows, [[5, 0], [0, 1]])
    assert table == pytest.approx(np.array([[5, 0], [0, 1], [0, 0]]))
    assert today == pytest.approx([5, 0, 0])
    table, today = scores_of(*rows, [[5, -1], [0.25, 0.25]])
    assert table == pytest.approx(np.array([[5, 0.25], [-1, 0.25], [0.25, 0.25]]))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("is_right", ["chances", "model"])
def test_the_expectation_is_the_true_cost_if_either_is_right(seed, is_right):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(3, 2))
    (chances, wrong_chances), (truth, wrong_model) = rng.dirichlet([3] * 3, 2), rng.dirichlet([1, 1], (2, 3))
    actions, y = np.transpose(list(product(range(3), range(2))))
    given = (chances, wrong_model) if is_right == "chances" else (wrong_chances, truth)
    table, _ = scores_of(actions, y, *given, matrix)
    assert (chances[actions] * truth[actions, y]) @ table == pytest.approx((truth * matrix).sum(axis=1))


def test_a_hidden_outcome_is_made_up_for_by_the_rows_that_show_one():
    """One in five is approved at random, and three in ten are bad. The model is wrong."""
    table, today = scores_of([0, 0, 1], [0, 1, NO_OUTCOME], [0.2, 0.8], [0.9, 0.1], [[5, 0], [0, 1]])
    likelihoods = np.array([0.2 * 0.3, 0.2 * 0.7, 0.8])
    assert likelihoods @ table == pytest.approx([1.5, 0.7])
    assert likelihoods @ today == pytest.approx(0.2 * 1.5 + 0.8 * 0.7)


@pytest.mark.parametrize("seed", range(5))
def test_the_cheapest_open_action_is_taken(seed):
    rng = np.random.default_rng(seed)
    values, probabilities = rng.normal(size=(1, 50, 3, 2)), rng.dirichlet([1, 1], (50, 3))
    usual = rng.integers(3, size=50)
    is_open = (rng.random((50, 3)) < 0.5) | (usual[:, None] == np.arange(3))
    costs = Costs(values, (0, 1, 2), (0, 1), choices=Choices(is_open, usual))
    expected = np.where(is_open, (values[0] * probabilities).sum(axis=2), np.inf)
    assert decide(probabilities, costs)[0].tolist() == expected.argmin(axis=1).tolist()
