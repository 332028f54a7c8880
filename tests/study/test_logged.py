"""The question `logged`: its simulated logs, its truths, its real experiments and its findings."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from support import DEFAULT_CONFIG, PUBLISHED, ROOT, Study, as_dataset, mixed_frame

from costbench.common.errors import InputError
from costbench.data.download import fetch
from costbench.data.load import load_source
from costbench.evaluation.intervals import Interval
from costbench.problems.problem import Problem
from costbench.problems.splits import KFold
from costbench.study.experiments.logs.contenders import Contenders
from costbench.study.experiments.logs.coverage import Claim, Truth, against_truth, claims_from, true_savings
from costbench.study.experiments.logs.prices import Experiment
from costbench.study.experiments.logs.ranking import cost_rows
from costbench.study.experiments.logs.simulated import Simulator
from costbench.study.experiments.recipes import Plugin, Recipe
from costbench.study.findings.logged import ranks
from costbench.study.results.folder import Results
from costbench.workflow.planning.plan import Plan
from costbench.workflow.work_files.archive import join_parts

CONFIG = yaml.safe_load((ROOT / "config/logged.yaml").read_text())
TREE = Contenders([[Recipe("c45", "c45")]], n_bags=3)


def offers(n_rows, seed=0):
    """A third get an offer. It raises the chance that a young customer buys from 0.2 to 0.8."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"age": rng.choice(["young", "old"], n_rows), "noise": rng.random(n_rows)})
    table["sent"] = rng.choice(["offer", "none"], n_rows, p=[1 / 3, 2 / 3])
    chance = np.where((table["age"] == "young") & (table["sent"] == "offer"), 0.8, 0.2)
    return table, np.where(rng.random(n_rows) < chance, "bought", "left")


def experiment_of(X, y, action="sent", control="none", outcome="bought"):
    return Experiment.of(Problem(as_dataset(X, y)), action, control, {outcome: 10})


@pytest.fixture(scope="module")
def trials():
    simulator = Simulator(as_dataset(*mixed_frame(1500, ("a", "b", "c"))), TREE, n_folds=2, seed=0)
    found = simulator.trials(np.arange(1500), 0, with_estimated=True)
    return simulator, {trial.logging: trial for trial in found}


def test_an_uneven_log_follows_its_chances_and_shows_only_whether_the_action_was_right(trials):
    simulator, by_logging = trials
    log, chances = by_logging["uneven"].log, simulator.uneven_chances
    actions = log.problem.actions
    assert np.array(log.problem.data.classes)[log.problem.data.y].tolist() == [
        "right" if action == label else "wrong"
        for action, label in zip(actions, simulator.data.y, strict=True)
    ]
    got_likeliest = (actions == chances.argmax(axis=1)).mean()
    assert got_likeliest == pytest.approx(chances.max(axis=1).mean(), abs=0.04)
    assert got_likeliest > 0.45
    own = np.arange(1500), actions
    np.testing.assert_allclose(log.propensities.chances[own], chances[own])
    assert not np.allclose(by_logging["estimated"].log.propensities.chances[own], chances[own], atol=0.01)


def test_the_estimators_are_the_textbook_formulas(trials):
    trial = trials[1]["uneven"]
    assert trial.costs.choices is None
    decisions, model = np.zeros(1500, int), np.zeros((1500, 3))
    for record, judge in zip(
        trial.decisions.by_task["uneven"]["c45 separate"], trial.decisions.outcomes, strict=True
    ):
        decisions[record.split.test] = record.decisions[0]
        model[judge.split.test] = judge.probabilities[..., 1]
    rows, actions = np.arange(1500), trial.log.problem.actions
    paid, expected = actions != trial.labels, model[rows, decisions]
    weights = (actions == decisions) / trials[0].uneven_chances[rows, actions]
    costs = {
        "model_alone": expected.mean(),
        "weights_alone": (weights * paid).mean(),
        "doubly_robust": (expected + weights * (paid - expected)).mean(),
    }
    claims = dict(claims_from(trial))
    for estimator, cost in costs.items():
        assert claims["uneven", estimator, "as_logged", "fixed"].saving.estimate == pytest.approx(
            paid.mean() - cost
        )
    assert Truth.of(trial).methods[0] == (decisions != trial.labels).mean()


def test_an_interval_is_held_against_the_mean_saving_over_the_truly_best_action():
    # The first action is the cheaper over both logs, but not on the second.
    truths = [Truth([0.1, 0.3], [0.4, 0.9], 0.7), Truth([0.3, 0.3], [0.6, 0.5], 0.5)]
    np.testing.assert_allclose(true_savings(truths, "best_single"), [[0.3, 0.1], [0.3, 0.3]])
    saved = true_savings(truths, "as_logged")
    np.testing.assert_allclose(saved, [[0.6, 0.4], [0.2, 0.2]])
    found = against_truth([Claim(0, Interval(0.6, 0.5, 0.7)), Claim(1, Interval(0.3, 0.1, 0.4))], saved)
    wanted = {"true_saving": 0.35, "bias": 0.05, "coverage": 0.5, "overstated": 0.5, "own_rows_coverage": 1}
    assert {key: found[key] for key in wanted} == pytest.approx(wanted)


def test_a_researchers_own_methods_are_ranked():
    """One column gives the class away, so any method that reads it makes no mistake."""
    y = np.repeat(["a", "b", "c"], [150, 90, 60])
    tree = Plugin("sklearn.tree.DecisionTreeClassifier")
    families = [[Recipe("mine", plugin=tree)], [Recipe("meta", "metacost", plugin=tree, bags=3)]]
    simulator = Simulator(as_dataset(pd.DataFrame({"x": y}), y), Contenders(families, 3), 2, seed=0)
    table = pd.DataFrame(cost_rows(simulator, most_rows=1000, n_logs=1)).query("logging == 'random'")
    assert table[["method", "rows", "true_cost", "all_labels_cost"]].values.tolist() == [
        ["constant", 300, 0.5, 0.5],
        ["mine", 300, 0, 0],
        ["meta", 300, 0, 0],
    ]


def test_an_experiment_finds_the_saving_that_was_planted():
    experiment = experiment_of(*offers(4000))
    splits = KFold(2).split(experiment.problem, 0)
    table = pd.DataFrame(experiment.saving_rows(TREE, splits, [2, 4, 9], 0)).set_index(["baseline", "price"])
    # An offer gains 6 on half of the customers, and so 3 on the average one.
    assert table.loc["best_single", "best_action"].tolist() == ["offer", "none", "none"]
    assert table.loc["best_single", "treated"].tolist() == pytest.approx([0.5, 0.5, 0], abs=0.05)
    assert table.loc["best_single", "saving"].tolist() == pytest.approx([1, 1, 0], abs=0.3)
    assert table.loc["as_logged", "saving"].tolist() == pytest.approx([2 - 1 / 3, 1 + 1 / 3, 2], abs=0.3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"action": "snet"}, "Did you mean 'sent'"),
        ({"action": "noise"}, "must name an action in every row"),
        ({"control": "non"}, "Did you mean 'none'"),
        ({"outcome": "buoght"}, "Did you mean 'bought'"),
    ],
)
def test_mistakes_in_an_experiment_are_explained(changes, message):
    with pytest.raises(InputError, match=message):
        experiment_of(*offers(50), **changes)


def test_an_experiment_whose_actions_follow_a_column_is_refused():
    X, y = offers(500)
    experiment = experiment_of(X.assign(sent=X["sent"].where(X["age"] == "young", "none")), y)
    with pytest.raises(InputError, match=r"do not look random.*'age'"):
        list(experiment.saving_rows(TREE, [], [1], 0))


@pytest.mark.skipif(not os.environ.get("COSTBENCH_MIRROR"), reason="COSTBENCH_MIRROR is not set")
def test_hillstroms_experiment_has_its_check_values():
    study = Plan(DEFAULT_CONFIG | CONFIG, ROOT / "config/catalogue.tsv").study
    source, entry = study.sources["hillstrom"], study.config.experiments["hillstrom"]
    table = load_source(source, fetch(source)).problem
    experiment = Experiment.of(table, entry.action, entry.control, entry.gains)
    shares = {row["action"]: round(row["share"], 3) for row in experiment.outcome_rows()}
    assert shares == {"No E-Mail": 0.106, "Mens E-Mail": 0.183, "Womens E-Mail": 0.151}
    assert experiment.problem.data.X.shape == (64_000, 8)


def test_the_published_coverage_is_what_we_require():
    table = pd.read_csv(PUBLISHED / "logged/log_coverage.csv").query("estimator == 'doubly_robust'")
    means = table.groupby(["logging", "baseline", "policy"]).mean(numeric_only=True)
    assert means.loc[["random", "uneven"], "coverage"].min() >= 0.93
    assert (means["width"] / means["ideal_width"]).max() <= 2.5


def test_the_findings_count_the_logs_on_which_the_estimate_picks_the_best(tmp_path):
    shutil.copy(PUBLISHED / "logged/run.json", tmp_path)
    table = pd.read_csv(PUBLISHED / "logged/log_costs.csv").query("dataset == 'splice' and log == 0")
    is_misled = (table["method"] == "constant") & (table["logging"] == "uneven")
    true_costs = np.where(table["method"] == "metacost", 0.1, 0.5)
    table = table.assign(true_cost=true_costs, estimated_cost=np.where(is_misled, 0, true_costs))
    table.to_csv(tmp_path / "log_costs.csv", index=False)
    count, extra = ranks.picking(Results(tmp_path))
    assert "on 1 of 2 logs" in count
    assert "0.200 more than the cheapest on average, and 0.400 at worst" in extra


def test_only_its_own_jobs_depend_on_a_method_or_a_price():
    def keys(**changes):
        plan = Plan(DEFAULT_CONFIG | CONFIG | changes, ROOT / "config/catalogue.tsv")
        steps = ("measure_log_coverage", "rank_on_logs", "run_experiment")
        return np.array([*(plan.log_wildcards(step)[0]["log_key"] for step in steps), plan.run_key])

    cheaper = {"hillstrom": CONFIG["experiments"]["hillstrom"] | {"prices": [0.01]}}
    assert (keys() != keys(methods=["bagcost"])).tolist() == [False, True, False, True]
    assert (keys() != keys(experiments=cheaper)).tolist() == [False, False, True, True]


@pytest.mark.slow
def test_the_workflow_runs_a_researchers_own_method_and_experiment(tmp_path):
    entry = {"action": "sent", "control": "none", "gains": {"bought": 10}, "prices": [2], "methods": ["mine"]}
    mine = {"estimator": "sklearn.tree.DecisionTreeClassifier", "params": {"max_depth": 1}}
    study = Study(tmp_path, questions=["logged"], datasets=["two"], log_rows=100, ranked_logs=1, folds=2)
    study.settings |= {"methods": ["mine"], "custom_methods": {"mine": mine}, "experiments": {"mail": entry}}
    study.settings["custom_datasets"]["mail"] = {"path": "mail.csv", "target": "label"}
    X, y = offers(1000)
    X.assign(label=y).to_csv(tmp_path / "mail.csv", index=False)
    study.run("--until", "rank_on_logs", "run_experiment")
    for name in ("log_costs", "experiment_savings"):
        join_parts((tmp_path / "results/work").rglob("*.zip"), name, tmp_path / "results")
    assert study.table("experiment_savings")["saving"].tolist() == pytest.approx([1, 2 - 1 / 3], abs=0.3)
    assert set(study.table("log_costs")["method"]) == {"constant", "mine"}
