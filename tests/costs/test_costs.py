import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from support import CREDIT

from costbench import CostMatrix, InputError, mean_cost
from costbench.costs.degeneracy import are_degenerate, has_dominated_row, is_degenerate
from costbench.costs.words import stated_cost_warnings, threshold_sentence
from costbench.problems.problem import Dataset, Problem
from costbench.study.experiments.cost_models import RANDOM_MODELS, Draws, MinorityRatio
from costbench.study.experiments.simulations import degenerate_shares

MIXTURE = np.array([[0, 9, 9], [9, 0, 9], [5, 5, 10]])
GLASS = np.array([70, 76, 17, 13, 9, 29]) / 214
seeds = st.integers(0, 2**32 - 1)


def test_at_ten_to_one_the_decision_turns_at_one_eleventh():
    costs = CostMatrix([[0, 10], [1, 0]], ["healthy", "ill"])
    ill = np.array([1 / 11 - 1e-6, 1 / 11, 1 / 11 + 1e-6])
    assert costs.decide(np.column_stack([1 - ill, ill])).tolist() == ["healthy", "healthy", "ill"]
    assert "ill when that of ill is above 0.09091" in threshold_sentence(costs)
    assert "above 0.999999," in threshold_sentence(CostMatrix([[0, 999_999], [1, 0]], ["healthy", "ill"]))


@pytest.mark.parametrize(("classes", "first"), [(["b", "a"], "a"), (["a", "b"], "a"), ([10, 9], 9)])
def test_a_tie_goes_to_the_first_class_in_sorted_order(classes, first):
    assert CostMatrix([[0, 1], [1, 0]], classes).decide([[0.5, 0.5]]).tolist() == [first]


@given(seeds, st.integers(2, 6))
def test_decisions_match_a_plain_loop_under_any_scale_shift_and_order(seed, k):
    rng = np.random.default_rng(seed)
    values, p, names = rng.uniform(-5, 5, (k, k)), rng.dirichlet(np.ones(k), 20), np.array(list("abcdef"[:k]))
    expected = [names[min(range(k), key=lambda i: sum(row[j] * values[i, j] for j in range(k)))] for row in p]
    order, changed = rng.permutation(k), (values + rng.uniform(-99, 99, k)) * 10.0 ** rng.integers(-12, 12)
    assert CostMatrix(changed[np.ix_(order, order)], names[order]).decide(p[:, order]).tolist() == expected


def test_dataframes_are_read_by_name():
    frame = pd.DataFrame([[0, 5], [1, 0]], index=["good", "bad"], columns=["good", "bad"])
    assert CostMatrix(frame, ["bad", "good"]) == CREDIT
    with pytest.raises(InputError, match="both the index and the columns"):
        CostMatrix(frame.add_prefix("is "), ["bad", "good"])
    assert CREDIT.decide(pd.DataFrame({"good": [0.9], "bad": [0.1]})).tolist() == ["good"]


@pytest.mark.parametrize(
    ("values", "classes", "message"),
    [
        ([[0, np.nan], [1, 0]], "ab", "predicting 'a' when it is 'b' is nan"),
        ([[0, 1], [np.inf, 0]], "ab", "predicting 'b' when it is 'a' is inf"),
        ([[0, 1, 2], [1, 0, 2]], "ab", "2 by 2"),
        ([[0, 1], [1]], "ab", "square"),
        ([[0, 1], [1, 0]], [1, "1.0"], "different classes"),
        ([[0]], "a", "two or more"),
    ],
)
def test_bad_matrices_are_refused(values, classes, message):
    with pytest.raises(InputError, match=message):
        CostMatrix(values, list(classes))


@pytest.mark.parametrize("probabilities", [[[0.2, 0.3, 0.5]], [[np.nan, 1]], [[-1, 2]]])
def test_bad_probabilities_are_refused(probabilities):
    with pytest.raises(InputError):
        CREDIT.decide(probabilities)


def test_one_written_three_ways_is_one_class():
    assert mean_cost([1, 1, 0], [0.0, 1.0, 0.0], CostMatrix([[0, 6], [1, 0]], ["0", "1.0"])) == 2


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_a_label_can_lose_to_a_mixture(scale):
    costs = CostMatrix(MIXTURE * scale, list("abc"))
    assert costs.never_optimal() == ["c"]
    assert not has_dominated_row(costs.values)
    assert "mixture" in stated_cost_warnings(costs)[0]


@pytest.mark.parametrize(("hedge", "never"), [(4.4999, []), (4.5, ["c"])])
def test_a_label_that_only_ever_ties_is_never_optimal(hedge, never):
    assert CostMatrix([[0, 9, 9], [9, 0, 9], [hedge, hedge, 9]], list("abc")).never_optimal() == never


def test_identical_rows_are_reported_as_a_tie():
    costs = CostMatrix([[0, 0, 5], [0, 0, 5], [3, 3, 0]], list("abc"))
    assert costs.never_optimal() == ["a", "b"]
    assert "ties with b" in stated_cost_warnings(costs)[0]


@given(seeds, st.integers(2, 8), st.booleans())
def test_the_exact_test_agrees_with_scipys_solver(seed, k, whole):
    rng = np.random.default_rng(seed)
    values = rng.integers(0, 4, (k, k)).astype(float) if whole else rng.random((k, k))

    def margin(i):
        bounds = np.hstack([values[i] - np.delete(values, i, axis=0), np.ones((k - 1, 1))])
        limits = [(0, 1)] * k + [(None, None)]
        return -linprog([0] * k + [-1], bounds, np.zeros(k - 1), [[1] * k + [0]], [1], limits).fun

    expected = [i for i in range(k) if margin(i) < 1e-8]
    assert CostMatrix(values * 10.0 ** rng.integers(-6, 6, k), range(k)).never_optimal() == expected
    assert is_degenerate(values) == bool(expected)


@pytest.mark.parametrize("k", [2, 3, 7])
def test_matrices_that_are_tested_together_get_their_own_answers(k):
    rng = np.random.default_rng(k)
    matrices = rng.random((1000, 1, k, k))
    matrices[::2, :, range(k), range(k)] *= 0.1
    alone = [is_degenerate(matrix) for matrix in matrices]
    assert are_degenerate(matrices).tolist() == alone
    assert len(set(alone)) == 2


@pytest.mark.parametrize(
    ("model", "frequencies", "draws", "dominated", "exact", "allowed"),
    [
        ("uniform", np.full(2, 0.5), 20_000, 0.095, 0.095, 0.007),
        ("prior_ratio", np.full(2, 0.5), 20_000, 0.375, 0.375, 0.011),
        ("uniform", GLASS, 2_000, 0.08, 0.13, 0.03),
        ("prior_ratio", GLASS, 2_000, 0.96, 0.98, 0.02),
        ("uniform_zero_diagonal", GLASS, 200, 0, 0, 0),
        ("prior_ratio_zero_diagonal", GLASS, 200, 0, 0, 0),
    ],
)
def test_known_shares_of_degenerate_matrices(model, frequencies, draws, dominated, exact, allowed):
    assert degenerate_shares(model, frequencies, draws, 1) == pytest.approx((dominated, exact), abs=allowed)


def minority_ratio(y):
    problem = Problem(Dataset(np.zeros((len(y), 0)), np.array(y), (), ("a", "b")))
    return [costs.only[0] for costs in MinorityRatio().scenarios(problem, Draws(1, 0))]


def test_missing_the_rare_class_is_what_is_expensive():
    frequencies = np.array([0.9, 0.1])
    mean = np.mean(list(RANDOM_MODELS["prior_ratio"].sample(frequencies, 3000, 0)), axis=0)
    np.testing.assert_allclose(mean, [[500, 9000], [1000 / 9, 500]], rtol=0.05)
    assert [costs.tolist() for costs in minority_ratio([0] * 9 + [1])] == [
        [[0, r], [1000, 0]] for r in (2e3, 5e3, 1e4)
    ]
    assert minority_ratio([1] * 9 + [0])[0].tolist() == [[0, 1000], [2000, 0]]


def test_sound_only_rejects_and_gives_up_where_it_must():
    def matrices(class_sizes, count):
        y = np.repeat(np.arange(len(class_sizes)), class_sizes)
        problem = Problem(Dataset(np.zeros((len(y), 0)), y, (), tuple("abcdefgh"[: len(class_sizes)])))
        scenarios = RANDOM_MODELS["prior_ratio"].scenarios(problem, Draws(count, 0, sound_only=True))
        return [costs.only[0] for costs in scenarios]

    assert list(map(is_degenerate, matrices([7, 3], 50))) == [False] * 50
    with pytest.raises(InputError, match="too rare"):
        matrices(np.geomspace(1, 1e5, 8).astype(int), 1)
