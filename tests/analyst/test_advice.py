"""The saved model does what the headline says, and `evaluate` holds it to the saving."""

import numpy as np
import pandas as pd
import pytest
from support import CREDIT, EVEN, ROOT, days_from, gaussian_cases

from costbench import CostMatrix, compare, evaluate, load_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CASES = ROOT / "tests/cases/promises"
QUICK = {"methods": ["logistic"], "folds": 4}


def test_no_saving_saves_no_model_and_names_the_best_bet(tmp_path):
    table = gaussian_cases(100, 0.9)
    result = compare(table, "outcome", EVEN, out=tmp_path, **QUICK)
    assert result.saving.low < 0 < result.saving.estimate
    assert (result.saved, result.model.method, result.verdict["best_bet"]) == (
        "constant",
        "constant",
        "logistic",
    )
    assert len(set(load_model(tmp_path / "model.skops").predict(gaussian_cases(500, 0)))) == 1
    assert "--save logistic" in str(result)
    assert "--save logistic" in (tmp_path / "report.html").read_text()

    kept = compare(table, "outcome", EVEN, save="logistic", **QUICK).model
    assert kept.method == "logistic"
    assert evaluate(kept, table).verdict["promise"] is None


def with_rule(table, threshold):
    return table.assign(today=np.where(table["a"] > threshold, "bad", "good"))


def test_where_todays_rule_is_as_good_the_model_repeats_it(tmp_path):
    result = compare(
        with_rule(gaussian_cases(600, 2), 0), "outcome", EVEN, baseline="today", out=tmp_path, **QUICK
    )
    assert (result.verdict["headline"].endswith("Change nothing."), result.saved) == (True, "baseline")
    new = with_rule(gaussian_cases(50, 2, seed=1), 0.7)
    assert load_model(tmp_path / "model.skops").predict(new).tolist() == new["today"].tolist()


def test_the_saved_constant_is_the_one_that_the_headline_names():
    """Bad rows were common at first, and so are common enough in all to be worth refusing everyone."""
    rng = np.random.default_rng(0)
    is_bad = rng.random(1200) < np.where(np.arange(1200) < 200, 0.95, 0.08)
    table = gaussian_cases(1200, 0).assign(
        outcome=np.where(is_bad, "bad", "good"), day=days_from("2020-01-01", range(1200))
    )
    result = compare(table, "outcome", CREDIT, methods=["c45"])
    assert is_bad.mean() > 1 / 6
    assert "always predicting good" in result.verdict["headline"]
    assert set(result.model.predict(table)) == {"good"}


@pytest.mark.parametrize("seed", range(3))
def test_a_limit_that_is_filled_at_random_costs_its_expectation(seed):
    table = gaussian_cases(1000, 0, seed).assign(outcome=["yes"] * 500 + ["no"] * 500)
    costs = CostMatrix([[4, -20], [0, 0]], ["no", "yes"], ["call", "skip"])
    result = compare(table, "outcome", costs, limit="call=10%", seed=seed, **QUICK)
    assert result.verdict["baseline_cost"]["estimate"] == pytest.approx(0.1 * (4 - 20) / 2)
    assert not result.beats_baseline


def test_the_interval_on_a_gain_is_not_cut_at_what_these_rows_could_earn():
    result = compare(CASES / "gains.csv", "outcome", CASES / "gain-costs.csv", trust=["x"], **QUICK)
    paid = result.held_out["cost"]
    assert result.verdict["cost"]["low"] < paid.mean() - 1.96 * paid.sem()


def test_an_arff_files_own_weights_count():
    rows = [
        line.strip("}").replace("{", "").split(",")
        for line in (CASES / "weighted.arff").read_text().split("@data")[1].split()
    ]
    table = pd.DataFrame(rows, columns=["late", "outcome", "w"])
    declared = compare(CASES / "weighted.arff", "outcome", CREDIT, **QUICK)
    pd.testing.assert_frame_equal(
        declared.summary, compare(table, "outcome", CREDIT, weight="w", **QUICK).summary
    )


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
    def promises(signal):
        months = (gaussian_cases(150, signal, seed) for seed in range(1, 41))
        return [evaluate(result.model, month).verdict["promise"] for month in months]

    assert promises(2).count("broken") <= 2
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
