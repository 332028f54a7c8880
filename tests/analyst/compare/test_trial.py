"""The trial of a large table: who has one, on which rows, who goes on, and what is said of the rest."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from support import CREDIT, EXAMPLES, costbench, days_from, gaussian_cases, set_up_for

from costbench.analyst.compare.comparison import run_comparison
from costbench.analyst.compare.trial import after_trial, judge
from costbench.analyst.compare.trial_plan import ENTRANTS
from costbench.analyst.explain.importance import column_importances
from costbench.analyst.explain.sensitivity import what_ifs
from costbench.costs.arrays import Costs
from costbench.evaluation.evaluator import Evaluator, records_of
from costbench.learners import training
from costbench.problems.problem import Column, Dataset, Problem
from costbench.problems.splits import Split

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
N_ROWS = 20_000
LARGE = gaussian_cases(N_ROWS, 1.5)
RNG = np.random.default_rng(1)


def names(setup):
    return [method.name for method in setup.methods]


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (LARGE[1:], {}),
        (LARGE, {"methods": ["c45", "forest", "recommended"]}),
        (LARGE, {"monotone": {"a": "bad"}}),
        (LARGE[:3_000], {"test": LARGE[3_000:]}),
    ],
    ids=["small", "named", "monotone", "few to learn from"],
)
def test_there_is_no_trial(table, options):
    setup = set_up_for(table, **options)
    assert after_trial(setup) is setup


def test_the_method_to_save_has_no_trial():
    assert set(set_up_for(LARGE, save="Forest").trial_plan.entrants) == set(ENTRANTS) - {"forest"}


def test_the_trial_keeps_customers_apart_and_goes_forward():
    customers, days = RNG.integers(4_000, size=N_ROWS), RNG.integers(700, size=N_ROWS)
    table = LARGE.assign(customer=customers, applied=days_from("2020-01-01", days))
    split = set_up_for(table, group="customer", time="applied").trial_plan.split
    assert not set(customers[split.train]) & set(customers[split.test])
    assert days[split.train].max() < days[split.test].min()


def test_a_few_sites_do_not_leave_the_trial_with_one_to_learn_from():
    sites = RNG.integers(3, size=N_ROWS)
    plan = set_up_for(LARGE.assign(site=sites), group="site").trial_plan
    assert set(sites[plan.split.train]) == {0, 1, 2}
    assert plan.units is None


def test_the_trial_leaves_a_test_file_alone():
    split = set_up_for(LARGE[:15_000], test=LARGE[15_000:]).trial_plan.split
    assert split.train.sum() == 4_000
    assert not (split.train & split.test).any()
    assert not (split.train | split.test)[15_000:].any()


def stopped_with(rng, **error_rates):
    """Methods err independently, by default on a fifth of 5,000 rows. So a standard error is 0.008."""
    y = np.arange(10_000) % 2
    problem = Problem(Dataset(np.zeros((len(y), 1)), y, (Column("x"),), (0, 1)))
    is_tested = np.arange(len(y)) < 5_000
    splits, costs = [Split(~is_tested, is_tested)], Costs.of_matrices([[[0, 1], [1, 0]]])
    evaluator = Evaluator(problem, splits, costs, is_fixed_model=True, has_known_shares=False)
    results = {}
    for name in ("rules", "logistic", "recommended", *ENTRANTS):
        decisions = y ^ (rng.random(len(y)) < error_rates.get(name, 0.2))
        results[name] = evaluator.result(records_of(name, decisions, splits))
    return {each.method for each in judge(evaluator, results, ENTRANTS)[1]}


@pytest.mark.parametrize("best", ENTRANTS)
def test_a_method_that_is_best_by_five_standard_errors_goes_on(best):
    rng = np.random.default_rng(0)
    assert not any(best in stopped_with(rng, **{best: 0.16}) for _ in range(10))


def test_methods_that_only_tie_seldom_go_on():
    rng = np.random.default_rng(0)
    assert sum("bagcost" not in stopped_with(rng) for _ in range(50)) <= 2


def test_the_bag_stops_where_one_tree_does_as_well_and_otherwise_takes_the_trees_with_it():
    rng = np.random.default_rng(0)
    assert stopped_with(rng, c45=0, bagcost=0, metacost=0) == {"bagcost", "metacost", "forest"}
    assert stopped_with(rng, metacost=0) == {"forest"}


@pytest.mark.parametrize(
    "options", [{"folds": 4}, {"test": gaussian_cases(500, 1.5, seed=1)}], ids=["folds", "test"]
)
@pytest.mark.parametrize("method", ["logistic", "weighting"])
def test_kept_folds_spare_the_report_all_training_sets_and_change_nothing(method, options, monkeypatch):
    setup = set_up_for(LARGE, CREDIT, methods=[method], save=method, jobs=2, **options)
    comparison = run_comparison(setup, lambda _: None)
    one_by_one = replace(setup, inputs=replace(setup.inputs, options=replace(setup.options, jobs=1)))
    afresh = replace(comparison, setup=one_by_one)
    expected = column_importances(afresh), what_ifs(afresh)
    monkeypatch.setattr(training.Training, "__init__", lambda *_: pytest.fail("It trained again."))
    assert (column_importances(comparison), what_ifs(comparison)) == expected


def test_a_kept_fold_does_not_stand_in_for_another_split_with_its_number():
    setup = run_comparison(set_up_for(LARGE, methods=["logistic"], folds=4), lambda _: None).setup
    other = setup.split_plan.few_splits[2]
    assert other.number in setup.kept
    learnt_from = setup.fit_on(setup.method("logistic"), other).learnt_from
    assert np.array_equal(learnt_from.X, setup.split_plan.problem.data.X[other.train])


@pytest.mark.slow
def test_trees_go_on_where_only_they_can_find_the_rule_whatever_the_cores(monkeypatch):
    """Each shop has its own direction, so neither the shop nor the number says much alone."""
    monkeypatch.setattr("costbench.learners.pool.level_effects.MAX_COMMON_LEVELS", 0)  # Only C4.5 sees shops.
    rng = np.random.default_rng(0)
    shops = rng.integers(30, size=N_ROWS)
    log_odds = (
        2 * np.sign(LARGE["a"]) * rng.choice([-1, 1], 30)[shops] + 0.3 * rng.normal(size=30)[shops] - 1.5
    )
    outcomes = np.where(rng.random(N_ROWS) < expit(log_odds), "bad", "good")
    table = LARGE.assign(shop=np.char.add("s", shops.astype(str)), outcome=outcomes)
    one, two = (after_trial(set_up_for(table, CREDIT, folds=3, jobs=jobs)) for jobs in (1, 2))
    assert {"c45", "weighting"} <= set(names(one))
    assert "forest" not in names(one)
    assert one.trial == two.trial


@pytest.mark.slow
def test_every_output_keeps_the_stopped_methods_apart_and_the_claim_counts_them(tmp_path, capsys):
    LARGE[:8_000].to_csv(tmp_path / "train.csv", index=False)
    LARGE[8_000:].to_csv(tmp_path / "test.csv", index=False)

    def run(out, *options):
        arguments = [tmp_path / "train.csv", "--test", tmp_path / "test.csv", "--target", "outcome"]
        arguments += ["--costs", EXAMPLES / "costs.csv", "--save", "logistic", "--out", tmp_path / out]
        assert costbench("compare", *arguments, *options) == 0
        return json.loads((tmp_path / out / "verdict.json").read_text())

    verdict = run("default")
    terminal, report = capsys.readouterr(), (tmp_path / "default/report.html").read_text()
    assert {each["method"] for each in verdict["trial"]["stopped"]} == set(ENTRANTS)  # The truth is logistic.
    assert not set(pd.read_csv(tmp_path / "default/summary.csv")["method"]) & set(ENTRANTS)
    assert "Comparing 4 methods" in terminal.err
    assert "All methods done" in terminal.err
    for text, heading in (terminal.out, "To save time"), (report, "Methods that were stopped early"):
        above, below = text.split(heading)
        assert all(name in below and name not in above for name in ("weighting", "metacost", "bagcost"))

    alone = run("alone", "--methods", "logistic")
    assert alone["trial"] is None
    assert alone["saving"]["estimate"] == verdict["saving"]["estimate"]
    margin, margin_alone = (each["saving"]["estimate"] - each["saving"]["low"] for each in (verdict, alone))
    assert margin / margin_alone > stats.norm.ppf(0.95 ** (1 / 6)) / 1.96 - 0.03
