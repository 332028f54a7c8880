"""Intervals on methods' costs, which allow for other training rows too."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import CREDIT, Study, as_dataset, catalogue_set, mixed_frame

from costbench import compare
from costbench.costs.arrays import Costs
from costbench.evaluation.held_out import Evaluation
from costbench.evaluation.intervals import Interval
from costbench.evaluation.stakes import Stakes, error_stakes, risk_of_constant
from costbench.evaluation.uncertainty import Uncertainty, mean_of_independent
from costbench.problems.problem import Column, Dataset, Problem
from costbench.problems.splits import KFold, Split
from costbench.study.experiments.coverage import CoverageTrial, coverage_and_width
from costbench.study.experiments.tally import Tally

NO_STAKE = Stakes(np.zeros(1), np.zeros(1))


def on_folds(values, folds, y=None, groups=None):
    """An Uncertainty for rows in the given folds, and the evaluation that has these values."""
    values, folds = np.atleast_2d(np.array(values, float)), np.array(folds)
    y = np.zeros(len(folds), int) if y is None else np.array(y)
    problem = Problem(Dataset(np.zeros((len(y), 1)), y, (Column("x"),), ("a", "b")), groups)
    splits = [Split(folds != fold, folds == fold) for fold in np.unique(folds)]
    by_split = np.transpose([values[:, split.test].mean(axis=1) for split in splits])
    return Uncertainty(problem, splits), Evaluation(values, by_split)


def test_the_three_parts_of_a_cost_by_hand():
    # The rows' variance is 20 / 3 and the two folds' is 8. Each fold trains on as many rows as it tests.
    uncertainty, values = on_folds([1, 3, 5, 7], [0, 0, 1, 1])
    margin = 3.18245 * (20 / 3 / 4 + 1.25 * 8 + (12 / 4) ** 2) ** 0.5
    assert uncertainty.of_cost(values, 12, floor=0).high == pytest.approx(4 + margin, abs=1e-4)


def test_folds_that_agree_by_luck_count_as_their_rows_would():
    uncertainty, values = on_folds([1, 7, 3, 5], [0, 0, 1, 1])
    assert uncertainty.variances(values) == pytest.approx(20 / 3 / 4 + 1.25 * 20 / 3 / 2)


def test_the_class_shares_vary_though_stratified_folds_hide_it():
    """A constant's cost is the same in every fold, and yet as uncertain as a binomial share."""
    y = np.arange(400) < 100
    uncertainty, values = on_folds(y, np.arange(400) % 10, y.astype(int))
    expected = stats.ttest_1samp(y.astype(float), 0).confidence_interval()
    assert uncertainty.of_cost(values, 0, floor=0)[1:] == pytest.approx(tuple(expected))


def test_the_three_parts_of_a_difference_by_hand():
    # The rows' variance is 20 / 3 in all and 4 / 3 within the classes. A fold's mean is of two rows.
    uncertainty, values = on_folds([1, 3, 5, 7], [0, 1, 1, 0], y=[0, 0, 1, 1])
    margin = 3.18245 * (20 / 3 / 4 + 0.9 * (20 / 3 + 4 / 3) / 2 / 2 + (12 / 4) ** 2) ** 0.5
    expected = pytest.approx((4, 4 - margin, 4 + margin), abs=1e-4)
    assert uncertainty.of_difference(values, Stakes(np.array([12.0]), np.ones(1))) == expected


def test_folds_count_where_they_differ_by_more_than_their_rows_explain():
    # The two folds' variance is 8, of which two rows explain 20 / 3 / 2.
    uncertainty, values = on_folds([1, 3, 5, 7], [0, 0, 1, 1])
    margin = 3.18245 * (20 / 3 / 4 + 8 - 20 / 3 / 2) ** 0.5
    assert uncertainty.of_difference(values, NO_STAKE).margin == pytest.approx(margin, abs=1e-4)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_count_of_errors_is_shifted_as_in_wilsons_interval(sign):
    uncertainty, values = on_folds(sign * (np.arange(1000) < 30), np.arange(1000) % 10)
    _, low, high = uncertainty.of_difference(values, NO_STAKE)
    wilson = stats.binomtest(30, 1000).proportion_ci(method="wilson")
    assert (low + high) / 2 == pytest.approx(sign * np.mean(wilson), abs=2e-5)


def test_one_large_row_cannot_show_a_difference():
    uncertainty, values = on_folds(1000.0 * (np.arange(500) == 0), np.arange(500) % 10)
    assert uncertainty.of_difference(values, NO_STAKE).holds(0)


def test_a_constant_that_always_declines_cannot_have_missed_a_bad_loan():
    y, folds = (np.arange(100) < 20).astype(int), np.arange(100) % 10
    stakes = Stakes(np.array([500.0]), np.ones(1))
    uncertainty, difference = on_folds(1e-9 * y, folds, y)
    found = [
        uncertainty.of_difference(difference, stakes, risk_of_constant(on_folds(regret, folds, y)[1]))
        for regret in (1 - y, 500 * y)  # It declines all, or it approves all.
    ]
    close_calls, one_error = 1.984 * 50 / 100, 1.984 * 500 / 100
    assert found[0] == pytest.approx((0, -close_calls, one_error), abs=0.01)
    assert found[1] == pytest.approx((0, -one_error, one_error), abs=0.01)


def test_a_relative_difference_over_a_certain_unit_is_the_difference_rescaled():
    folds = np.arange(200) % 10
    uncertainty, difference = on_folds(np.random.default_rng(0).exponential(size=200) - 1.5, folds)
    stakes = Stakes(np.array([8.0]), np.ones(1))
    found = uncertainty.of_relative_difference(difference, on_folds([4] * 200, folds)[1], np.array([8.0, 8]))
    assert found == pytest.approx(np.divide(uncertainty.of_difference(difference, stakes), 4))


def test_an_unseen_error_raises_a_cost_but_cannot_lower_it():
    uncertainty, values = on_folds(np.zeros(100), np.arange(100) % 10)
    assert uncertainty.of_cost(values, 1000, floor=0) == pytest.approx((0, 0, 19.84), abs=0.01)


def test_an_unseen_error_counts_less_where_the_methods_never_disagree():
    margins = []
    for n_disagreements in (0, 50):
        uncertainty, values = on_folds(1e-9 * (np.arange(100) < n_disagreements), np.arange(100) % 10)
        margins.append(uncertainty.of_difference(values, Stakes(np.array([1000.0]), np.array([2.0]))).margin)
    assert margins == pytest.approx([19.84 / 10, 19.84], abs=0.01)


def test_stakes_by_hand():
    costs = Costs.of_matrices([[[1, 3, 0], [4, 0, 0], [5, 1, 0]], [[0, 0, 9], [0, 0, 9], [0, 0, 0]]])
    highest, lowest = error_stakes(costs, np.array([0, 1, 2]))
    assert [*highest, *lowest] == pytest.approx([12.5**0.5, 9, 5**0.5, 9])


@pytest.mark.parametrize("seed", range(5))
def test_copies_within_a_group_are_no_evidence(seed):
    rng = np.random.default_rng(seed)
    values, y, folds = rng.normal(size=60), rng.integers(2, size=60), np.arange(60) % 5
    uncertainty, alone = on_folds(values, folds, y)
    grouped, copied = on_folds(*(np.repeat(a, 7) for a in (values, folds, y)), np.arange(420) // 7)
    assert grouped.of_difference(copied, NO_STAKE) == pytest.approx(
        uncertainty.of_difference(alone, NO_STAKE)
    )


def test_a_ratio_is_certain_when_both_parts_vary_together():
    uncertainty, values = on_folds(np.arange(1, 21), np.arange(20) % 4)
    assert uncertainty.of_ratio(values * 0.3, values, 0) == pytest.approx((0.3, 0.3, 0.3))


def test_relative_cost_sums_over_matrices_before_dividing():
    y, folds = np.array([0, 1] * 50), np.arange(100) // 10
    sound, degenerate = [[1, 5], [9, 1]], [[0, 0], [2, 2]]  # Under the second, the constant is perfect.
    costs = Costs.of_matrices([sound, degenerate])
    uncertainty, floor = on_folds(costs.realised(y).paid(costs.realised(y).best_actions()), folds, y)
    _, constant = on_folds([[1, 5] * 50, [0] * 100], folds)
    _, method = on_folds([[1] * 100, [0, 2] * 50], folds)
    tally = Tally(["m"], [("m", "constant")], uncertainty)
    rows = tally.add([False, True], error_stakes(costs, y), floor, {"constant": constant, "m": method})
    assert [tuple(row.values()) for row in rows] == [(0, "m", 1, False), (1, "m", 1, True)]
    tables = tally.tables()
    assert [(row["cost"], row["relative_cost"]) for row in tables["summary"]] == [(1, (2 - 1) / (3 - 1))]
    outcomes = [(row["wins"], row["ties"], row["losses"]) for row in tables["pairs"]]
    assert outcomes == [(1, 0, 1), (1, 0, 0), (0, 0, 1)]
    assert tables["differences"][0]["difference"] == -0.5


def test_the_mean_of_independent_values_is_students():
    values = np.random.default_rng(0).normal(size=9)
    assert mean_of_independent(values)[1:] == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )
    assert np.isnan(mean_of_independent([2.0])[1:]).all()


def test_coverage_and_width_of_exact_normal_intervals():
    estimates = np.random.default_rng(0).normal(5, 2, 20_000)
    found = coverage_and_width([Interval.around(estimate, 1.96 * 2) for estimate in estimates])
    assert found == pytest.approx((0.95, 1), abs=0.01)


@pytest.mark.slow
def test_the_intervals_hold_on_small_samples_of_splice_where_the_bootstrap_does_not():
    rows = CoverageTrial(Problem(catalogue_set("splice")), KFold(10), repeats=1, n_bags=10, seed=0).rows(
        150, 100
    )
    table = pd.DataFrame(rows).query("second != 'none'")
    assert table["coverage"].mean() > 0.9 > table["test_rows_coverage"].mean() + 0.08
    assert table["width"].mean() < 1.4


@pytest.mark.slow
def test_the_intervals_hold_when_each_case_has_several_rows():
    X, y = mixed_frame(400)
    copies = np.arange(2000) // 5
    population = Problem(as_dataset(X.iloc[copies], y[copies]), copies)
    table = pd.DataFrame(CoverageTrial(population, KFold(5), repeats=1, n_bags=5, seed=0).rows(60, 100))
    assert table["coverage"].mean() > 0.9 > table["test_rows_coverage"].mean() + 0.2


def copied_frame():
    X, y = mixed_frame(80)
    return X.assign(label=y, case=range(80)).loc[np.repeat(range(80), 6)]


def test_compare_does_not_count_copies_in_a_group_as_evidence():
    options = {"target": "label", "costs": CREDIT, "methods": ["constant"]}
    frame = copied_frame()
    grouped = compare(frame, group="case", **options).summary.iloc[0]
    once = compare(frame.drop_duplicates(), drop=["case"], **options).summary.iloc[0]
    assert grouped["cost"] - grouped["ci_low"] == pytest.approx(once["cost"] - once["ci_low"], rel=0.05)


@pytest.mark.slow
def test_a_study_respects_groups_and_can_measure_its_coverage(tmp_path):
    study = Study(tmp_path, questions=["intervals"], coverage_sizes=[30], datasets=["grouped", "ungrouped"])
    copied_frame().to_csv(tmp_path / "copies.csv", index=False)
    study.settings["custom_datasets"] = {
        "grouped": {"path": "copies.csv", "target": "label", "group": "case"},
        "ungrouped": {"path": "copies.csv", "target": "label", "drop": ["case"]},
    }
    study.run(cores=2)
    table = study.table("differences").query("second == 'constant'")
    widths = (table["ci_high"] - table["ci_low"]).groupby(table["dataset"]).mean()
    assert widths["grouped"] > 2 * widths["ungrouped"]
    assert len(study.table("method_coverage")) == 2 * 4 * 4
    assert "holds the truth" in (tmp_path / "results/findings.md").read_text()
    assert (tmp_path / "figures/interval_coverage.pdf").exists()
