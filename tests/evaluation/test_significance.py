"""Wilcoxon's p-values, which must not depend on scipy's version."""

import math

import pandas as pd
import pytest
from support import ROOT

from costbench.evaluation.significance import wilcoxon_holm

PUBLISHED = ROOT / "docs/results"


def p_value(differences):
    ((*_, p, _adjusted),) = wilcoxon_holm(pd.DataFrame({"a": differences, "b": 0.0}))
    return p


def normal_p_value(distance, variance):
    """Two-sided, for a rank sum at this distance from its mean."""
    return math.erfc(distance / math.sqrt(2 * variance))


def test_the_published_tests_follow_from_the_published_costs():
    published = pd.read_csv(PUBLISHED / "wilcoxon.csv")
    methods = pd.read_csv(PUBLISHED / "methods.csv").query("compared")["method"]
    rows = []
    for cost_model, summary in pd.read_csv(PUBLISHED / "summary.csv").groupby("cost_model", sort=False):
        costs = summary.pivot(index="dataset", columns="method", values="relative_cost")
        rows += [(cost_model, *row) for row in wilcoxon_holm(costs[methods].dropna())]
    found = pd.DataFrame(rows, columns=published.columns)
    pd.testing.assert_frame_equal(found, published, rtol=1e-10, atol=0)


def test_few_differences_with_ties_get_the_exact_permutation_test():
    # Without the zero, the ranks are 1.5, 1.5, 3, 4, 5 and 6, and the negative ones sum to 4. Of the 64
    # ways to choose the negative ranks, 6 sum to at most 4: none, either 1.5, both, 3, and 4.
    # The table for untied ranks would count 7.
    assert p_value([0, 1, 1, 2, -3, 4, 5]) == pytest.approx(2 * 6 / 64)


def test_a_tie_may_be_between_opposite_signs():
    # The ranks are as above, and the negative one is 1.5. As low or lower are none, and either 1.5.
    assert p_value([-1, 1, 2, 3, 4, 5]) == pytest.approx(2 * 3 / 64)


def test_with_ties_the_normal_approximation_starts_at_14():
    assert p_value([1, *range(1, 13)]) == pytest.approx(2 / 2**13)
    # The rank sum has the mean n(n + 1) / 4 and the variance n(n + 1)(2n + 1) / 24, less (t**3 - t) / 48
    # for t tied ranks.
    expected = normal_p_value(14 * 15 / 4, 14 * 15 * 29 / 24 - 6 / 48)
    assert p_value([1, *range(1, 14)]) == pytest.approx(expected)


def test_without_ties_the_normal_approximation_starts_at_51():
    assert p_value([-rank for rank in range(1, 51)]) == pytest.approx(2 / 2**50, abs=0, rel=1e-6)
    expected = normal_p_value(51 * 52 / 4, 51 * 52 * 103 / 24)
    assert p_value([-rank for rank in range(1, 52)]) == pytest.approx(expected, abs=0, rel=1e-6)


def test_no_difference_and_too_few_data_sets():
    assert p_value([0] * 6) == 1
    assert math.isnan(p_value([1, 2, 3, 4, 5]))
