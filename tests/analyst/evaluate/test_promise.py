"""`evaluate` checks the saving that a model promised."""

import pytest
from analyst.tables import population, with_rule
from support import CREDIT, EVEN, gaussian_cases

from costbench import compare, evaluate

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"methods": ["logistic"], "folds": 4}


@pytest.fixture(scope="module")
def result():
    return compare(gaussian_cases(1500, 2), "outcome", EVEN, **QUICK)


@pytest.mark.parametrize(
    ("n_rows", "signal", "promise", "as_promised"),
    [
        (1000, 2, "kept", True),
        (1000, 4, "kept", True),
        (1000, 0, "broken", False),
        (5000, 0.8, "broken", False),
        (12, 2, "too_few", None),
    ],
)
def test_evaluate_says_whether_the_saving_came(result, n_rows, signal, promise, as_promised):
    found = evaluate(result.model, gaussian_cases(n_rows, signal, seed=1))
    assert (found.verdict["promise"], found.as_promised) == (promise, as_promised)
    assert found.verdict["promised_saving"] == result.verdict["saving"]


def test_a_true_promise_is_seldom_broken_and_a_false_one_seldom_kept(result):
    def promises(signal, n_rows=150):
        months = (gaussian_cases(n_rows, signal, seed) for seed in range(1, 41))
        return [evaluate(result.model, month).verdict["promise"] for month in months]

    assert promises(2).count("broken") <= 2
    assert promises(2, n_rows=6).count("broken") <= 1
    assert promises(0).count("kept") <= 1


def test_a_low_cost_is_no_saving(result):
    """In an easy month the model costs less than it did, but using none would have cost less still."""
    month = gaussian_cases(3000, 2, seed=1)
    month = month[(month["outcome"] == "good") & (month["a"] < 0.3)]
    verdict = evaluate(result.model, month).verdict
    assert verdict["cost"]["estimate"] < verdict["promised_cost"]["estimate"]
    assert verdict["promise"] == "broken"


def test_the_promise_is_checked_against_the_same_baseline():
    first = compare(with_rule(gaussian_cases(1500, 2), 1), "outcome", EVEN, baseline="today", **QUICK)
    verdict = evaluate(first.model, with_rule(gaussian_cases(1500, 2, seed=1), 1)).verdict
    assert (verdict["baseline"], verdict["promise"]) == ("baseline", "kept")
    assert verdict["promised_saving"] == first.verdict["saving"]
    without = evaluate(first.model, gaussian_cases(1500, 2, seed=1)).verdict
    assert (without["baseline"], without["promise"]) == ("constant", "kept")
    assert without["promised_saving"]["estimate"] > 1.5 * verdict["promised_saving"]["estimate"]


def test_the_single_action_stays_that_of_the_promise_when_the_classes_shift():
    """It was to refuse everyone. With few bad cases that is easy to beat, and accepting everyone is not."""
    model = compare(gaussian_cases(1500, 1.5), "outcome", CREDIT, **QUICK).model
    month = gaussian_cases(3000, 1.5, seed=1)
    month = month[(month["outcome"] == "good") | (month.index % 30 == 0)]
    verdict = evaluate(model, month).verdict
    assert verdict["baseline_cost"]["estimate"] == pytest.approx((month["outcome"] == "good").mean())
    assert verdict["saving"]["estimate"] > verdict["promised_saving"]["estimate"]
    assert verdict["headline"].startswith("The promise was broken: always predicting good now beats")


def test_a_few_rows_on_which_the_model_had_nothing_to_catch_break_no_promise():
    model = compare(population(4000)[0], "outcome", CREDIT, **QUICK).model
    quiet = population(200, seed=1)[0].query("x < 0.5 and outcome == 'good'")[:10]
    assert set(model.predict(quiet)) == {"good"}
    assert evaluate(model, quiet).verdict["promise"] == "too_few"
