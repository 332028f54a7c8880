"""What monotone columns cost, against cases that can be worked by hand."""

import numpy as np
import pandas as pd
import pytest
from support import set_up_for

from costbench.analyst.compare.comparison import run_comparison
from costbench.analyst.explain.constraint import constraint_cost


def compared(chances, **options):
    """Equally many cases with each debt, and that debt's chance of being bad. Each mistake costs 1."""
    rng = np.random.default_rng(0)
    debt = np.arange(1800) % len(chances)
    is_bad = rng.random(1800) < np.array(chances)[debt]
    table = pd.DataFrame(
        {"debt": debt, "x": rng.normal(size=1800), "outcome": np.where(is_bad, "bad", "good")}
    )
    options = {"methods": "logistic,boosting", "monotone": "debt:bad", "folds": 3} | options
    return run_comparison(set_up_for(table, **options), lambda _: None)


@pytest.mark.parametrize(
    ("chances", "truth"),
    [
        ([0.2, 0.3, 0.8], 0),
        ([0.8, 0.1], (0.8 - 0.2) / 2),  # All are called good, and the first half should not be.
        ([0.7, 0.1, 0.1, 0.8], (0.7 - 0.3) / 4),
    ],
    ids=["rising", "falling", "U"],
)
def test_the_cost_is_that_of_the_cases_that_must_be_decided_wrongly(chances, truth):
    cost = constraint_cost(compared(chances))
    assert cost.columns == [("debt", "bad", 0)]
    assert cost.extra_cost.holds(truth)
    assert cost.extra_cost.margin < 0.07


def test_a_method_that_could_not_have_followed_the_data_hides_nothing():
    cost = constraint_cost(compared([0.2, 0.8, 0.1, 0.8, 0.1, 0.8], save="logistic"))
    assert cost.free == "boosting"
    assert cost.extra_cost.low > 0.1


def test_the_unconstrained_methods_are_neither_chosen_nor_counted_as_tried():
    comparison = compared([0.8, 0.1])
    assert comparison.advice() == "constant"
    assert set(comparison.results) == set(comparison.savings) == {"constant", "logistic", "boosting"}


def test_the_unconstrained_methods_are_the_usual_ones_on_the_same_folds():
    usual = compared([0.8, 0.1, 0.6], monotone=None)
    for result in compared([0.8, 0.1, 0.6]).unconstrained:
        assert result.cost == usual.results[result.method.removeprefix("unconstrained_")].cost
    assert constraint_cost(usual) is None


def test_without_a_model_there_is_nothing_to_compare():
    assert constraint_cost(compared([0.8, 0.1], methods="constant")) is None
