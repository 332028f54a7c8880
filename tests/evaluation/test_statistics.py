import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import CREDIT

from costbench import CostMatrix, InputError, cost_interval, difference_interval
from costbench.evaluation.scores import brier_score, log_loss, reliability
from costbench.evaluation.significance import friedman, holm, mean_ranks, wilcoxon_holm
from costbench.study.experiments.simulations import coverage


@pytest.mark.parametrize("n_rows", [1000, 10_000])  # on both sides of the switch between two ways of drawing
def test_intervals_match_the_binomial_quantiles(n_rows):
    y, said = ["good"] * n_rows, ["bad"] * (n_rows // 5) + ["good"] * (n_rows * 4 // 5)
    expected = (0.2, *stats.binom.interval(0.95, n_rows, 0.2) / np.float64(n_rows))
    assert difference_interval(y, said, y, CREDIT, draws=4000) == pytest.approx(
        expected, abs=0.08 / n_rows**0.5
    )
    assert cost_interval(y, said, CREDIT, draws=4000) == pytest.approx(expected, abs=0.12 / n_rows**0.5)


def test_an_expensive_error_that_was_not_seen_widens_the_interval():
    y = [0, 1] * 50
    estimate, low, high = cost_interval(y, y, CostMatrix([[0, 1000], [1, 0]], [0, 1]))
    assert estimate == low == 0
    assert high >= 10


def test_pairing_removes_the_shared_errors():
    y, said = ["bad", "good"] * 50, ["good"] * 100
    assert difference_interval(y, said, said, CREDIT) == (0, 0, 0)


def test_bad_arguments():
    with pytest.raises(InputError, match="2 labels and 1 predictions"):
        cost_interval(["bad", "good"], ["bad"], CREDIT)
    with pytest.raises(InputError, match="level"):
        cost_interval(["bad"], ["bad"], CREDIT, level=95)


def test_intervals_cover_with_enough_rows():
    large = [
        [row["cost_coverage"], row["difference_coverage"]] for row in coverage(150, 0) if row["rows"] == 1000
    ]
    assert len(large) == 3
    assert np.min(large) > 0.9


def test_holm_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_a_clean_sweep_by_hand():
    scores = pd.DataFrame(
        {name: np.arange(1, 7) * factor for name, factor in zip("abc", (1.0, 2, 4), strict=True)}
    )
    assert mean_ranks(scores).tolist() == [1, 2, 3]
    assert friedman(scores) == pytest.approx((12, np.exp(-6)))
    assert next(wilcoxon_holm(scores)) == ("a", "b", 6, 0, pytest.approx(2 / 64), pytest.approx(6 / 64))


def test_too_few_data_sets_or_no_differences():
    same = pd.DataFrame(1.0, index=range(8), columns=list("abc"))
    assert friedman(same) == (0, 1)
    assert next(wilcoxon_holm(same))[4:] == (1, 1)
    assert np.isnan([*friedman(same[:5]), *next(wilcoxon_holm(same[:5]))[4:]]).all()


def test_probability_scores_by_hand():
    p, y = np.array([[0.75, 0.25], [0.75, 0.25], [1, 0]]), np.array([0, 1, 0])
    assert brier_score(p, y) == pytest.approx((0.125 + 1.125) / 3)
    assert log_loss(p, y) == pytest.approx(-np.log(0.75 * 0.25) / 3)
    assert list(reliability(p, y)) == [(1, 0, 0), (2, 0.25, 0.5)]


@pytest.mark.parametrize("n_rows", [1000, 12_000])  # with few distinct costs, and with many
def test_intervals_on_costs_by_row_match_the_normal_ones(n_rows):
    rows = {"amount": np.random.default_rng(0).uniform(100, 900, n_rows)}
    costs = CostMatrix([[0, 1], ["amount", 0]], ["bad", "good"])
    y, said = ["bad"] * n_rows, ["good"] * n_rows
    error = rows["amount"].std() / n_rows**0.5
    expected = pytest.approx(rows["amount"].mean() + np.array([0, -1.96, 1.96]) * error, abs=0.25 * error)
    assert cost_interval(y, said, costs, rows=rows) == expected
    assert difference_interval(y, said, y, costs, rows=rows) == expected


def test_an_unseen_error_widens_the_interval_on_costs_by_row_too():
    y, costs = [0, 1] * 50, CostMatrix([[0, "amount"], [1, 0]], [0, 1])
    estimate, low, high = cost_interval(y, y, costs, rows={"amount": np.linspace(500, 1500, 100)})
    assert estimate == low == 0
    assert high >= 9
