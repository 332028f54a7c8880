"""No saving is promised that is not there."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import CREDIT, EXAMPLES, ROOT, catalogue_set, costbench

from costbench import CostMatrix, InputError, compare, evaluate, load_model
from costbench.costs.arrays import Costs
from costbench.evaluation.claims import Saving, SelectionBias, UnseenError
from costbench.problems.copies import find_copies
from costbench.problems.frames import decode_frame

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CASES = ROOT / "tests/cases"


def saving_with(n_errors, n_rows=10**6, stake=1000.0):
    """Every row saves 1, and a few lose the stake."""
    unit = stake / n_rows
    return Saving(
        1 - n_errors * unit, n_errors * unit**2, 2 * n_errors * unit**3, unit, 0, n_rows, SelectionBias()
    )


@pytest.mark.parametrize("n_errors", [0, 1, 5, 40])
def test_the_low_end_is_the_exact_poisson_limit(n_errors):
    most_errors = stats.chi2.ppf(0.975, 2 * n_errors + 2) / 2
    assert 1 - saving_with(n_errors).interval.low == pytest.approx(most_errors / 1000, rel=1e-4)


def test_the_rows_needed_are_those_of_the_poisson_limit():
    """With no error, 3.69 stakes must come to less than the rows save."""
    assert saving_with(0, n_rows=300).growth_needed() == pytest.approx(3689 / 300, rel=0.06)
    assert saving_with(1, n_rows=300).growth_needed() is None


def test_luck_is_that_of_the_largest_of_independent_normals_and_none_among_twins():
    series = np.random.default_rng(0).normal(size=(8, 20_000))
    assert SelectionBias.among(list(series)) == pytest.approx(
        (1.4236, stats.norm.ppf(0.95 ** (1 / 8))), abs=0.04
    )
    assert SelectionBias.among([series[0]] * 8 + [np.zeros(20_000)]) == pytest.approx((0, 1.96), abs=0.02)


@pytest.mark.parametrize("n_twins", [0, 1, 3])
def test_a_stopped_method_counts_as_one_more_that_is_unlike_the_rest(n_twins):
    twins = [np.random.default_rng(0).normal(size=100)] * n_twins
    bias = SelectionBias.among(twins, n_stopped=5)
    assert bias.rare == pytest.approx(stats.norm.ppf(0.95 ** (1 / (5 + bool(n_twins)))), abs=0.04)


def test_only_a_departure_from_the_baseline_can_hide_an_error():
    costs = Costs.of_matrices([[[0, 1], [50, 0]]])
    declining, approving = np.zeros(4, int), np.ones(4, int)
    assert UnseenError.of(approving, declining, costs, np.array([3, 1])) == (150, 0)
    assert UnseenError.of(declining, approving, costs, np.ones(2)) == (1, 1)
    assert UnseenError.of(declining, declining, costs, np.ones(2)).loss == 0


def verdict_on(tmp_path, line):
    data, costs, *options = line.split()
    arguments = [CASES / data, "--target", "outcome", "--costs", CASES / costs, "--out", tmp_path]
    assert costbench("compare", *arguments, *options) == 0
    return json.loads((tmp_path / "verdict.json").read_text())


def test_thirty_rare_cases_cannot_show_that_an_expensive_error_is_rare(tmp_path, capsys):
    verdict = verdict_on(tmp_path, "expensive-errors.csv costs-1000.csv --methods c45 --trust x0")
    summary = pd.read_csv(tmp_path / "summary.csv")
    assert summary["method"][0] == "c45"
    assert summary["ci_high"][0] > 5 > 1 > summary["ci_high"][1]  # The constant never risks the 1000.
    assert (verdict["beats_baseline"], verdict["saved"], verdict["baseline"]) == (
        False,
        "constant",
        "constant",
    )
    # 3.69 errors of 1000 each, against 0.897 a row, take 4,100 rows, of which a tenth are bad.
    assert verdict["more_cases_needed"] == {"class": "bad", "tested": 30, "more": pytest.approx(380, abs=30)}
    assert "more cases of bad than the 30 tested" in capsys.readouterr().out

    verdict = verdict_on(
        tmp_path, "expensive-errors.csv costs-1000.csv --methods constant --save C45 --trust x0"
    )
    assert (verdict["beats_baseline"], load_model(tmp_path / "model.skops").method) == (False, "c45")


def test_the_luckiest_method_on_noise_is_not_believed(tmp_path):
    verdict = verdict_on(tmp_path, "noise.csv costs-100.csv --methods c45,weighting,bagcost --bags 20")
    assert pd.read_csv(tmp_path / "summary.csv")["method"][0] == "weighting"
    assert (verdict["beats_baseline"], verdict["saved"]) == (False, "constant")


def test_false_claims_are_rare_where_no_saving_is_possible():
    """With even classes and costs, every way to decide on noise costs exactly the constant's 0.5."""
    costs = CostMatrix([[0, 1], [1, 0]], ["bad", "good"])
    claimed = looked_cheaper = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        noise = pd.DataFrame(rng.normal(size=(100, 2))).assign(y=["bad", "good"] * 50)
        result = compare(noise, "y", costs, methods="rules,bagcost,laplace_tree", folds=5, bags=5, seed=seed)
        claimed += result.beats_baseline
        looked_cheaper += result.summary["method"][0] != "constant"
    assert claimed <= 2 < 20 < looked_cheaper


def test_real_savings_are_still_shown():
    german = catalogue_set("german-credit")
    table = decode_frame(german.X, german.columns).assign(outcome=np.array(["good", "bad"])[german.y])
    for data in (table, EXAMPLES / "loans.csv"):
        result = compare(data, "outcome", CREDIT, methods="c45,weighting,logistic", folds=5)
        assert (result.beats_baseline, result.model.method) == (True, "logistic")
        assert not [warning for warning in result.warnings if "away" in warning or "copies" in warning]


def test_copies_share_a_fold_and_count_once(tmp_path):
    verdict = verdict_on(tmp_path, "noise-tripled.csv costs.csv --methods laplace_tree,bagcost --folds 3")
    assert not verdict["beats_baseline"]
    assert "200 of 300 rows are copies" in verdict["warnings"][0]
    folds = pd.read_csv(tmp_path / "held_out.csv")["fold"]
    assert folds[:100].tolist() == folds[100:200].tolist() == folds[200:].tolist()
    constant = pd.read_csv(tmp_path / "summary.csv").set_index("method").loc["constant"]
    assert constant["cost"] - constant["ci_low"] > 1.96 * np.sqrt(0.67 * 0.33 / 100)


def test_no_model_learns_from_a_copy_of_a_test_row():
    loans = pd.read_csv(EXAMPLES / "loans.csv").drop(columns="loan_id")
    overlapping, apart = (
        compare(loans[:n], "outcome", CREDIT, methods=["c45"], test=loans[300:]) for n in (400, 300)
    )
    assert any("the 100 training rows that are copies" in warning for warning in overlapping.warnings)
    assert overlapping.held_out["decision"].tolist() == apart.held_out["decision"].tolist()
    with pytest.raises(InputError, match="most training rows are copies of a test row"):
        compare(loans[250:], "outcome", CREDIT, methods=["c45"], test=loans[300:])


def test_rows_that_are_equal_by_chance_are_no_copies():
    rng = np.random.default_rng(0)
    survey = rng.integers(3, size=(500, 3)).astype(float)
    assert find_copies(survey).tolist() == list(range(500))
    measured = np.where(rng.random((50, 3)) < 0.1, np.nan, rng.random((50, 3)))
    assert find_copies(np.vstack([measured, measured[:5]])).tolist() == [*range(50), *range(5)]


def test_a_doubled_table_of_few_levels_has_copies():
    rng = np.random.default_rng(0)
    survey = rng.integers(3, size=(2000, 9)).astype(float)
    doubled = find_copies(np.vstack([survey, survey]))
    assert doubled[:2000].tolist() == doubled[2000:].tolist()
    assert find_copies(survey).max() > 1950


def test_a_model_of_noise_gets_no_credit_for_a_change_in_the_class_shares():
    """The constant learns "bad" from the first rows, and calibration soon learns better."""
    rng = np.random.default_rng(0)
    is_bad = rng.random(3000) < np.where(np.arange(3000) < 450, 0.9, 0.07)
    table = pd.DataFrame({"x": rng.random(3000), "day": range(3000), "y": np.where(is_bad, "bad", "good")})
    result = compare(table, "y", CREDIT, time="day", methods=["logistic"])
    found = result.summary.set_index("method")["cost"]
    assert found["constant"] > found["logistic"] + 0.3
    assert found["constant_in_hindsight"] == pytest.approx(5 * is_bad[500:].mean())
    assert str(result).startswith("No saving is shown, so use no model: always predict good.")
    assert any("of those that were only trained on" in warning for warning in result.warnings)


def test_a_count_as_a_limit_is_no_promise_for_larger_batches():
    loans = pd.read_csv(EXAMPLES / "loans.csv")
    result = compare(loans, "outcome", CREDIT, methods=["logistic"], folds=2, limit="bad=60", per_year=1e5)
    assert "All year, 10% of the cases may get bad: 60 in every 600." in result.verdict["assumptions"]
    promises = [
        evaluate(result.model, rows).verdict["promise"]
        for rows in (loans, loans[:400], pd.concat([loans] * 2))
    ]
    assert promises == ["kept", "kept", None]
    assert "the limit lets none get bad" in result.model.score(loans[:5], limits="bad=10%")[1][-1]


def test_the_published_simulation_holds_its_bound_and_has_power():
    claims = pd.read_csv(ROOT / "docs/results/claims/claims.csv")
    simulated = claims.dropna(subset="false_claims")
    assert (simulated["false_claims"] <= 0.05 * simulated["runs"]).all()
    real = claims[claims["false_claims"].isna()]
    assert len(real) == 2
    assert (real["claimed"] >= 0.9 * real["runs"]).all()
    # Asking about every table would pass too, and so would a trap that tempts nobody.
    assert ((claims["asked"] == 0) & (claims["claimed"] >= 0.9 * claims["runs"])).sum() >= 6
    assert (claims["false_claims_unchecked"].dropna() >= 10).all()


@pytest.mark.slow
def test_the_simulation_runs_on_several_workers(tmp_path):
    catalogue_set("german-credit")
    command = [sys.executable, "-m", "benchmarks.claims", tmp_path / "claims.csv", "--runs=1", "--jobs=2"]
    subprocess.run(command, cwd=ROOT, check=True)
    claimed = pd.read_csv(tmp_path / "claims.csv").query("runs > 0").set_index("setting")["claimed"]
    assert claimed["5:1, 120 bad rows of 600, a real saving"] == 1
    assert claimed["1:1, 150 bad rows of 300, noise"] == 0
