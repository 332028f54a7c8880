"""The real-cost data sets, the measure of savings, and a study on stated costs."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from support import CATALOGUE, DEFAULT_CONFIG, EXAMPLES, ROOT, Study, write

from costbench import CostMatrix
from costbench.costs.arrays import Costs
from costbench.data.download import fetch
from costbench.data.load import load_source
from costbench.evaluation.cross_validation import Task, cross_predict
from costbench.evaluation.held_out import Evaluation, evaluate
from costbench.learners.training import TrainingSettings
from costbench.methods.contracts import ProbabilityMethod
from costbench.problems.problem import Column, Dataset, Problem
from costbench.problems.splits import HoldOut, Split, repeated
from costbench.study.experiments.cost_models import Draws
from costbench.study.experiments.savings import savings_tables
from costbench.workflow.planning.plan import Plan
from costbench.workflow.work_files.prepared import Prepared

REAL = yaml.safe_load((ROOT / "config/real.yaml").read_text())
ROW_PLUGIN = """
import numpy as np
from sklearn.base import BaseEstimator

class CheapestInAll(BaseEstimator):
    def __init__(self, costs=None):
        self.costs = costs

    def fit(self, X, y, row_costs):
        paid = row_costs[np.arange(len(y)), :, [self.costs.classes.index(label) for label in y]]
        self.action_ = self.costs.actions[paid.sum(axis=0).argmin()]
        return self

    def predict(self, X):
        return [self.action_] * len(X)
"""


@pytest.mark.parametrize(
    ("name", "rows", "positive", "predictors", "totals"),
    [
        ("tv-churn", 9_379, 449, 46, {"nothing": 564_086, "offer": 784_530}),
        ("give-me-credit", 112_915, 7_616, 10, {"approve": 83_744_823, "decline": 91_252_943}),
        ("pakdd-credit", 38_938, 7_743, 20, {"approve": 3_117_441, "decline": 5_656_160}),
        ("bank-marketing", 37_931, 4_787, 10, {"call": 37_931, "skip": 59_507}),
    ],
)
def test_the_sets_have_their_check_values(monkeypatch, name, rows, positive, predictors, totals):
    monkeypatch.chdir(ROOT)
    stated = Plan(DEFAULT_CONFIG | REAL, "config/catalogue.tsv").study.costs_of(name)["real"]
    problem = load_source(CATALOGUE[name], fetch(CATALOGUE[name]), stated.columns).problem
    (costs,) = stated.scenarios(problem, Draws(1, 0))
    y = problem.data.y
    assert (len(y), y.sum(), len(problem.data.columns)) == (rows, positive, predictors)
    assert dict(zip(costs.actions, costs.realised(y).table.sum(axis=0).round(), strict=True)) == totals


def test_savings_by_hand():
    # Always calling costs 1 a row. Never calling costs 3 on the first split, and 0.5 on the second.
    values = np.array([[[[1, 1], [0, stake]] for stake in (9, 6, 9, 1)]], float)
    costs, y = Costs(values, ("call", "skip"), ("no", "yes")), np.array([0, 1, 0, 1])
    splits = [Split(np.arange(4) >= 2, np.arange(4) < 2), Split(np.arange(4) < 2, np.arange(4) >= 2)]
    paid = {
        "m": Evaluation(np.array([[0.5, 0.5, 0.7, 0.7]]), np.array([[0.5, 0.7]])),
        "m@averaged": Evaluation(np.full((1, 4), 0.9), np.full((1, 2), 0.9)),
    }
    problem = Problem(Dataset(np.zeros((4, 1)), y, (Column("x"),), costs.classes))
    tables = savings_tables(["m"], paid, costs, problem, splits)
    (row,), (lost,) = tables["savings"], tables["savings_differences"]
    # Rows, splits, and an unseen error on a "yes", whose two rows have 5 and 0 at stake.
    margin = 3.18245 * (0.04 / 3 / 4 + 1.25 * 0.02 + 12.5 / 16) ** 0.5
    assert [
        row[key] for key in ("cost", "savings", "ci_high", "averaged_savings", "split_error")
    ] == pytest.approx([0.6, 0.4, 0.4 + margin, 0.1, 0.1], abs=1e-4)
    assert lost["difference"] == pytest.approx(0.3)
    assert [line["total_cost"] for line in tables["single_actions"]] == [4, 7]


def test_the_interval_on_savings_holds_a_known_truth():
    """A learner of one rate for each of 8 levels, on 200 fresh sets. The truth is its mean true savings."""
    rates, matrix = np.linspace(0.02, 0.4, 8), np.array([[0, 6.0], [1, 0]])
    costs, rng = Costs.of_matrices([matrix]), np.random.default_rng(0)
    expected = np.column_stack([1 - rates, rates]) @ matrix.T
    truths, intervals = [], []

    class Rates:
        def __init__(self, training):
            levels = training.data.X[:, 0].astype(int)
            self.rates = np.bincount(levels, training.data.y, 8) / np.bincount(levels, minlength=8)
            paid = expected[np.arange(8), (self.rates > 1 / 7).astype(int)].mean()
            truths.append(1 - paid / expected.mean(axis=0).min())

        def probabilities(self, X):
            rate = self.rates[X[:, 0].astype(int)]
            return np.column_stack([1 - rate, rate])

    for _ in range(200):
        x = rng.integers(8, size=1500)
        y = (rng.random(len(x)) < rates[x]).astype(int)
        problem = Problem(Dataset(x[:, None].astype(float), y, (Column("x"),), ("0", "1")))
        splits = repeated(HoldOut(0.4), problem, range(6))
        tasks = [Task("", costs, [ProbabilityMethod("m", "m", Rates)])]
        records = cross_predict(problem, splits, tasks.copy, TrainingSettings(), [])
        (row,) = savings_tables(["m"], {"m": evaluate(records, costs.realised(y))}, costs, problem, splits)[
            "savings"
        ]
        intervals.append((row["ci_low"], row["ci_high"]))
    low, high = np.transpose(intervals)
    assert ((low < np.mean(truths)) & (np.mean(truths) < high)).mean() > 0.92
    assert (high - low).mean() < 2.5 * 3.92 * ((low + high) / 2).std()


@pytest.mark.slow
def test_a_study_on_stated_costs(tmp_path):
    study = Study(tmp_path)
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    loans = pd.read_csv(EXAMPLES / "loans.csv").assign(one=1)
    loans.to_csv(tmp_path / "loans.csv", index=False)
    write(tmp_path / "formulas.csv", "predicted,actual,cost\ngood,bad,5 * one\nbad,good,one\n")
    write(tmp_path / "mine.py", ROW_PLUGIN)
    files = {"by_row": "costs-by-row.csv", "matrix": "costs.csv", "formulas": "formulas.csv"}
    study.settings = {
        "questions": ["real_costs"],
        "datasets": ["loans"],
        "custom_datasets": {"loans": {"path": "loans.csv", "target": "outcome", "drop": ["loan_id", "one"]}},
        "methods": ["metacost", "bagcost", "bagcost_hard", "mine"],
        "custom_methods": {
            "mine": {"estimator": "mine.py:CheapestInAll", "kind": "costs", "honours": "actions,row_costs"}
        },
        "cost_models": list(files),
        "custom_cost_models": {name: {"file": file} for name, file in files.items()},
        "train_share": 0.4,
        "repeats": {"loans": 3},
        "bags": 4,
    }
    assert "bag_synthetic_domains" not in study.run(cores=2)
    savings = study.table("savings").set_index(["cost_model", "method"])
    assert list(study.table("savings"))[:6] == ["dataset", "method", "cost", "savings", "ci_low", "ci_high"]
    pd.testing.assert_frame_equal(savings.loc["matrix"], savings.loc["formulas"], check_exact=True)
    assert savings["cost"]["by_row", "mine"] == savings["cost"]["by_row", "constant"]
    summary = study.table("summary").set_index(["cost_model", "method"])["cost"]
    assert summary.to_numpy() == pytest.approx(savings["cost"][summary.index].to_numpy())

    # costs_only again, from the files and the splits alone.
    paid, baseline = [], []
    for split in Prepared.load(next(tmp_path.glob("results/work/loans/*/data.npz"))).splits:
        share, test = (loans["outcome"][split.train] == "bad").mean(), loans[split.test]
        bad, amount = (test["outcome"] == "bad").to_numpy(), test["amount"].to_numpy()
        approve, decline, refer = 0.75 * amount, np.maximum(0.15 * amount, 500), np.full(len(test), 900)
        chosen = np.argmin([share * approve, (1 - share) * decline, refer], axis=0)
        each = np.array([bad * approve, ~bad * decline, refer])
        paid.append(np.choose(chosen, each).mean())
        baseline.append(each.mean(axis=1))
    expected = 1 - np.mean(paid) / np.mean(baseline, axis=0).min()
    assert savings["savings"]["by_row", "costs_only"] == pytest.approx(expected)

    exported = study.table("matrices/loans/by_row").drop(columns="matrix").to_csv(index=False)
    assert (
        CostMatrix.read(write(tmp_path / "again.csv", exported)).cells
        == CostMatrix.read(tmp_path / files["by_row"]).cells
    )
    findings = (tmp_path / "results/findings.md").read_text()
    links = re.findall(r"\]\((.*)\)", findings)
    assert len(links) >= 3
    assert all((tmp_path / "results" / link).exists() for link in links)

    # With no referral and no refusal allowed, every method pays for approving all.
    study.settings["methods"] = ["bagcost"]
    study.settings["cost_models"] = ["by_row"]
    study.settings["custom_cost_models"]["by_row"]["limits"] = {"refer": 0, "decline": "0%"}
    study.make_tables()
    assert study.table("savings")["cost"].tolist() == pytest.approx([np.mean(baseline, axis=0)[0]] * 3)
    assert (study.table("savings")["savings"].abs() < 1e-12).all()
