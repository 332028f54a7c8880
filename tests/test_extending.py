"""The researcher's guide, run as it stands."""

import os
import re
import shutil

import pytest
import yaml
from support import EXAMPLES, ROOT, Study, write

GUIDE = (ROOT / "docs/researcher.md").read_text()
DATA_AND_COSTS, METHODS = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", GUIDE, re.DOTALL))
(SOURCE,) = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
SPY = """
import pathlib, joblib, numba, threadpoolctl
from sklearn.naive_bayes import GaussianNB

def make():
    pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
    threads = {*pools, joblib.effective_n_jobs(-1), numba.config.NUMBA_NUM_THREADS}
    pathlib.Path("threads.txt").write_text(str(threads))
    return GaussianNB()
"""


def trained(output):
    return set(re.findall(r"family=([\w-]+)", output))


def test_own_data_costs_and_base_learner(tmp_path):
    study = Study(tmp_path, **DATA_AND_COSTS | {"datasets": ["loans"], "repeats": 2})
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    study.run("results/costs.csv", "results/matrices/loans/mild.csv")
    summary = study.table("summary").set_index(["cost_model", "method"])["cost"]
    assert summary["bank", "constant"] == pytest.approx(463 / 600)
    assert summary["bank", "bagcost"] < summary["bank", "constant"]
    assert study.table("matrices/loans/bank")["cost"].tolist() == [0, 1, 5, 0]
    assert study.table("matrices/loans/mild").query("predicted != actual")["cost"].between(1, 10).all()


def test_own_methods_are_trained_alone_and_fail_alone(tmp_path):
    study = Study(tmp_path, datasets=["two"])
    study.make_tables()
    before = study.table("costs")

    study.settings |= METHODS
    file = write(
        tmp_path / "methods/neighbours.py", SOURCE.replace("self.index_ = ", "self.index_ = 1 / 0 + ")
    )
    output = study.make_tables(succeeds=False)
    assert "method nearby failed on data set two, fold 0: ZeroDivisionError" in output
    assert trained(output) == {"nearby", "bayes"}

    file.write_text(SOURCE)
    assert trained(study.run("results/findings.md")) == {"nearby"}
    after = study.table("costs")
    assert after[after["method"].isin(before["method"])].reset_index(drop=True).equals(before)
    assert study.table("ranks").groupby("method")["relative_cost"].mean()[["nearby", "bayes"]].max() < 1
    for name in (
        "summary.csv",
        "wilcoxon.csv",
        "pairs.csv",
        "cost_curves.csv",
        "findings.md",
        "tables/ranks.tex",
    ):
        assert {"nearby", "bayes"} <= set(re.findall(r"\w+", (tmp_path / "results" / name).read_text()))


def test_a_job_keeps_to_one_thread(tmp_path):
    study = Study(tmp_path, datasets=["two"], methods=["spy"], custom_methods={"spy": "spy.py:make"})
    write(tmp_path / "spy.py", SPY)
    study.run("--until", "train", cores=2, env=os.environ | {"NUMBA_NUM_THREADS": "2"})
    assert (tmp_path / "threads.txt").read_text() == "{1}"


def test_a_misspelling_fails_before_any_job(tmp_path):
    output = Study(tmp_path).run("--config", "bag=5", succeeds=False)
    assert "Did you mean 'bags'" in output
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()
