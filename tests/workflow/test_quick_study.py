"""config/quick.yaml, from end to end, in a folder whose name has a space."""

import json
import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from support import ROOT, Study, costbench

from costbench import BagCost, C45Classifier, CostMatrix, MetaCost, load_study
from costbench.evaluation.cross_validation import split_seed
from costbench.problems.frames import decode_frame
from costbench.study.findings.contents import PAPER_QUESTIONS, Contents
from costbench.workflow.work_files.prepared import Prepared


@pytest.fixture
def study(tmp_path):
    study = Study(tmp_path / "my study")
    study.settings = yaml.safe_load((ROOT / "config/quick.yaml").read_text())
    return study


def test_the_quick_study(study):
    environment = os.environ | {"PIP_NO_INDEX": "1"}
    assert "The findings are in results/quick/findings.md" in study.run(cores=2, env=environment)
    results = study.folder / "results/quick"

    check_outputs(results, study.folder / "figures/quick")
    check_against_the_public_estimators(results)
    assert costbench("diff", results, results) == 0
    assert costbench("diff", results, ROOT / "docs/results") == 1
    assert "Nothing to be done" in study.run(env=environment)


@pytest.mark.slow
def test_its_report_and_what_an_edit_to_the_package_reruns(study, tmp_path):
    # A copy of the package, so that the test can edit it.
    package = shutil.copytree(ROOT / "src/costbench", tmp_path / "src/costbench")
    for name in ("workflow", "config"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "Snakefile", tmp_path)
    environment = os.environ | {"PYTHONPATH": str(package.parent), "PIP_NO_INDEX": "1"}
    study.run(cores=2, env=environment)

    study.run("--report", "report.html", env=environment)
    assert "Mean ranks over the data sets" in (study.folder / "report.html").read_text()
    for edited, rules in (
        ("study/findings/methods/figures.py", {"draw_methods"}),
        ("learners/ensemble.py", {"train", "score"}),
    ):
        with (package / edited).open("a") as file:
            file.write("EDITED = True\n")
        planned = set(
            re.findall(r"^ *(?:local)?rule (\w+):", study.run("--dry-run", env=environment), re.MULTILINE)
        )
        assert planned & {"prepare", "train", "score"} == rules - {"draw_methods"}
        assert rules <= planned


def check_outputs(results, figures):
    costs, summary = (pd.read_csv(results / f"{name}.csv") for name in ("costs", "summary"))
    assert list(costs) == ["dataset", "cost_model", "matrix", "method", "cost", "degenerate"]
    assert list(summary) == ["dataset", "cost_model", "method", "cost", "relative_cost"]
    assert len(costs) == 3 * 4 * 10 * 9
    means = costs.groupby(["dataset", "cost_model", "method"], sort=False)["cost"].mean()
    np.testing.assert_allclose(summary["cost"], means)
    names = [figure.name for figure in Contents(PAPER_QUESTIONS, has_leaderboard=False).figures]
    for name in names:
        assert (figures / f"{name}.png").stat().st_size > 20_000
        assert b"Date" not in (figures / f"{name}.pdf").read_bytes()
    findings = (results / "findings.md").read_text()
    assert "too few for a test" in findings
    links = re.findall(r"\]\((.*)\)", findings)
    assert len(links) >= 20
    assert all((results / link).exists() for link in links)
    record = json.loads((results / "run.json").read_text())
    assert (record["config"]["bags"], record["versions"]["numpy"]) == (10, np.__version__)


def check_against_the_public_estimators(results):
    """Recomputes decisions, costs and relative costs from the saved matrices."""
    name, cost_model = "sklearn-wine", "prior_ratio"
    (prepared,) = map(Prepared.load, (results / "work" / name).glob("*/data.npz"))
    stored = load_study(results)
    data, folds = prepared.problem.data, np.argmax([split.test for split in prepared.splits], axis=0)
    X, y, classes = decode_frame(data.X, data.columns), np.array(data.classes)[data.y], np.array(data.classes)
    where = f"dataset == '{name}' and cost_model == '{cost_model}'"
    table = pd.read_csv(results / "costs.csv").query(where).set_index(["matrix", "method"])
    floor = 0
    for number, cells in pd.read_csv(results / f"matrices/{name}/{cost_model}.csv").groupby("matrix"):
        grid = cells.pivot(index="predicted", columns="actual", values="cost")
        costs, floor = CostMatrix(grid, classes), floor + grid.min()[y].mean()
        assert table["degenerate"][number, "c45"] == bool(costs.never_optimal())
        for method, estimator in {"bagcost": BagCost, "metacost": MetaCost, "c45": None}.items():
            said = np.empty_like(y)
            for fold in range(3):
                seed = split_seed([2000, name], fold)
                model = (
                    estimator(costs=costs, n_estimators=10, random_state=seed)
                    if estimator
                    else C45Classifier()
                )
                said[folds == fold] = model.fit(X[folds != fold], y[folds != fold]).predict(X[folds == fold])
            assert said.tolist() == stored.decisions(name, method, cost_model, number)["decision"].tolist()
            by_hand = np.mean(
                [grid.loc[predicted, actual] for predicted, actual in zip(said, y, strict=True)]
            )
            assert table["cost"][number, method] == pytest.approx(by_hand)
    above_floor = table["cost"].groupby("method").sum() - floor
    relative = pd.read_csv(results / "summary.csv").query(where).set_index("method")["relative_cost"]
    assert relative.to_dict() == pytest.approx((above_floor / above_floor["constant"]).to_dict())
