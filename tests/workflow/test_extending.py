"""A user's own data, costs and methods, as docs/workbench.md shows them."""

import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from support import EXAMPLES, ROOT, Study, mixed_frame, named_blocks, write

from costbench import InputError, load_study

PAGE = ROOT / "docs/workbench.md"
DATA, COSTS, LEARNERS, FITTED_TO_COSTS = map(
    yaml.safe_load, re.findall(r"```yaml\n(.*?)```", PAGE.read_text(), re.DOTALL)
)
SOURCE = named_blocks(PAGE)["cheapest.py"]
SPY = """
import pathlib, joblib, numba, threadpoolctl
from sklearn.naive_bayes import GaussianNB

class Spy(GaussianNB):
    def fit(self, X, y):
        pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
        jobs = map(joblib.effective_n_jobs, (-1, None))
        threads = {*pools, *jobs, numba.config.NUMBA_NUM_THREADS}
        pathlib.Path("threads.txt").write_text(str(threads))
        return super().fit(X, y)
"""
COUNTED = """
from sklearn.linear_model import LogisticRegression

class Mine(LogisticRegression):
    def fit(self, X, y):
        with open("fits.txt", "a") as file:
            file.write(".")
        return super().fit(X, y)
"""


def trained(output):
    return set(re.findall(r"family=([\w-]+)", output))


@pytest.mark.slow
def test_own_data_splits_and_costs(tmp_path):
    study = Study(
        tmp_path, **DATA, **COSTS, repeats={"loans": 2}, methods=["constant", "bagcost"], questions=[]
    )
    study.settings |= {
        "datasets": list(DATA["custom_datasets"]),
        "cost_models": list(COSTS["custom_cost_models"]),
    }
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    X, y = mixed_frame(100, ("low", "medium", "high"))
    table = X.assign(outcome=y)
    folds = np.arange(100) % 4  # more than the config's `folds`
    days = np.random.default_rng(0).permutation(100)
    table.assign(fold=folds).to_csv(tmp_path / "folds.csv", index=False)
    table.assign(date=np.datetime64("2024-01-01") + days).to_csv(tmp_path / "dated.csv", index=False)
    write(tmp_path / "suite/a.csv", table.to_csv(index=False))
    study.run("tables")

    results = load_study(tmp_path / "results")
    assert results.datasets == ["dated", "given", "loans", "suite-a"]
    summary = study.table("summary").set_index(["dataset", "cost_model", "method"])["cost"]
    assert summary["loans", "bank", "constant"] == pytest.approx(463 / 600)
    assert summary["loans", "bank", "bagcost"] < summary["loans", "bank", "constant"]
    assert study.table("matrices/loans/bank")["cost"].tolist() == [0, 1, 5, 0]
    assert study.table("matrices/loans/mild").query("predicted != actual")["cost"].between(1, 10).all()
    pooled = study.table("ranks").groupby("cost_model")["datasets"].first().to_dict()
    assert pooled == {"bank": 1, "by_class": 4, "graded": 4, "mild": 4, "wide": 4}

    assert results.probabilities("given", "bagcost")["fold"].tolist() == folds.tolist()
    dated = results.probabilities("dated", "bagcost")
    assert dated["fold"].tolist() == (days[dated["row"]] // 25 - 1).tolist()
    by_fold = results.decisions("loans", "bagcost", "bank").groupby(["repeat", "fold"])["cost"].mean()
    rows = study.table("folds").query("cost_model == 'bank' and method == 'bagcost'")
    assert list(rows) == ["dataset", "cost_model", "method", "repeat", "fold", "cost", "fit_seconds"]
    assert rows.set_index(["repeat", "fold"])["cost"].to_dict() == pytest.approx(by_fold.to_dict())
    for ask, message in [
        (lambda: results.probabilities("lons", "bagcost"), "Did you mean 'loans'"),
        (lambda: results.decisions("loans", "bagcost"), "Name a cost_model"),
        (lambda: results.decisions("loans", "bagcost", "mild", 4), "from 0 to 3"),
        (lambda: load_study(ROOT / "docs/results").probabilities("iris", "bagcost"), "Run the study again"),
    ]:
        with pytest.raises(InputError, match=message):
            ask()


@pytest.mark.slow
def test_methods_on_one_learner_share_their_bags_and_equal_the_study_s_own(tmp_path):
    entries = {
        name: entry | {"base_learner": "mine.py:Mine"} for name, entry in LEARNERS["custom_methods"].items()
    }
    study = Study(tmp_path, datasets=["two"], questions=[], cost_models=["uniform"], matrices=1)
    study.settings |= {"custom_methods": entries, "methods": ["metacost", "bagcost", *entries]}
    write(tmp_path / "mine.py", COUNTED)
    study.make_tables()
    assert len((tmp_path / "fits.txt").read_text()) == 3 * (
        4 + 1
    )  # in each fold, one bag and MetaCost's model
    side_by_side = study.table("costs").set_index("method")["cost"]
    assert side_by_side["bag_nb"] != side_by_side["bagcost"]

    study.settings |= {"base_learner": "mine.py:Mine", "methods": ["metacost", "bagcost"]}
    study.make_tables()
    assert study.table("costs")["cost"].tolist() == side_by_side[["meta_nb", "bag_nb"]].tolist()


@pytest.mark.slow
def test_own_methods_are_trained_alone_and_fail_alone(tmp_path):
    study = Study(tmp_path, datasets=["two"])
    study.make_tables()
    before = study.table("costs")

    study.settings["custom_methods"] = FITTED_TO_COSTS["custom_methods"] | {
        "linear": "sklearn.linear_model.LogisticRegression"
    }
    study.settings["methods"] += ["cheapest", "linear"]
    file = write(tmp_path / "cheapest.py", SOURCE.replace("self.index_ = ", "self.index_ = 1 / 0 + "))
    output = study.make_tables(succeeds=False)
    assert "method cheapest failed on data set two, fold 0: ZeroDivisionError" in output
    assert trained(output) == {"cheapest", "linear"}

    file.write_text(SOURCE)
    assert trained(study.run("results/findings.md")) == {"cheapest"}
    after = study.table("costs")
    assert after[after["method"].isin(before["method"])].reset_index(drop=True).equals(before)
    assert study.table("ranks").groupby("method")["relative_cost"].mean()[["cheapest", "linear"]].max() < 1
    tables = ("summary.csv", "wilcoxon.csv", "pairs.csv", "cost_curves.csv")
    for name in (*tables, "findings.md", "leaderboard.md", "tables/ranks.tex"):
        assert {"cheapest", "linear"} <= set(re.findall(r"\w+", (tmp_path / "results" / name).read_text()))


@pytest.mark.slow
def test_new_costs_refit_no_probabilities_but_new_code_does(tmp_path):
    study = Study(tmp_path, datasets=["two"], methods=["mine"], custom_methods={"mine": "method.py:Mine"})
    write(tmp_path / "method.py", "from mylib import Mine\n")
    write(tmp_path / "mylib/__init__.py", "from .core import Mine\n")
    core = write(tmp_path / "mylib/core.py", COUNTED)
    table = pd.read_csv(tmp_path / "two.csv").assign(amount=np.arange(90) % 7 + 1)
    table.to_csv(tmp_path / "two.csv", index=False)
    write(tmp_path / "by_row.csv", "predicted,actual,cost\na,b,amount\nb,a,3\n")
    study.make_tables()

    study.settings["custom_cost_models"] = {"by_row": {"file": "by_row.csv"}}
    study.settings |= {"matrices": 6, "cost_models": ["uniform", "by_row"]}
    assert "mine" not in trained(study.make_tables())
    assert (tmp_path / "fits.txt").read_text() == "..."
    before = study.table("summary").set_index("cost_model")["relative_cost"]
    assert list(before.index) == ["uniform", "by_row"]
    assert before["uniform"] < 0.9

    core.write_text(COUNTED.replace("fit(X, y)", "fit(X, y[::-1])"))
    shutil.rmtree(tmp_path / ".snakemake")  # Even without Snakemake's own records.
    assert trained(study.run("results/summary.csv")) == {"mine"}
    assert study.table("summary").set_index("cost_model")["relative_cost"]["uniform"] > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 2])
def test_a_job_keeps_to_its_threads(tmp_path, threads):
    if threads > os.cpu_count():
        pytest.skip("this machine has one core")
    study = Study(tmp_path, datasets=["two"], methods=["spy"], custom_methods={"spy": "spy.py:Spy"})
    write(tmp_path / "spy.py", SPY)
    flags = ["--set-threads", "train=2"] if threads > 1 else []
    output = study.run("--until", "train", *flags, cores=2, env=os.environ | {"NUMBA_NUM_THREADS": "3"})
    assert (tmp_path / "threads.txt").read_text() == str({threads})
    assert "The study is not finished" in output
    assert "The findings are in" not in output


def test_a_misspelling_fails_before_any_job(tmp_path):
    output = Study(tmp_path).run("--config", "bag=5", succeeds=False)
    assert "Did you mean 'bags'" in output
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()
