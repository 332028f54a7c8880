"""The researcher's guide, run as it stands."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.preprocessing import StandardScaler
from support import ROOT, Study, named_blocks

from costbench import load_study
from costbench.workflow.planning.plan import Plan

GUIDE = ROOT / "docs/researcher.md"
FILES = named_blocks(GUIDE)
INIT, RUN, TYPESET = re.findall(r"```sh\n(.*?)```", GUIDE.read_text(), re.DOTALL)


def shell(script, folder):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=Study.TIMEOUT,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.slow
def test_from_a_new_method_to_a_page(tmp_path, monkeypatch):
    shell(INIT, tmp_path)
    folder = tmp_path / "my-study"
    assert not (folder / "workflow").exists()
    for name, text in FILES.items():
        with (folder / name).open("a", encoding="utf-8") as file:
            file.write(text)

    output = shell(RUN, folder)
    assert len(output.splitlines()) < 25
    assert "The findings are in results/findings.md" in output
    findings = (folder / "results/findings.md").read_text(encoding="utf-8")
    assert re.findall(r"!\[.*\]\((.*)\)", findings) == ["../figures/focus_method.png"]
    shown = re.findall(r"\| (0\.\d+ \(.*\)) \|", GUIDE.read_text())
    leaderboard = (folder / "results/leaderboard.md").read_text(encoding="utf-8")
    assert shown
    assert [cost for cost in shown if cost not in leaderboard] == []
    assert "decision" in shell("python look.py", folder)
    check_against_the_method_itself(folder)

    monkeypatch.chdir(folder)
    configs = [Path("config/config.yaml").read_text(), Path("config/leaderboard.yaml").read_text()]
    config = {k: v for text in (*configs, FILES["board.yaml"]) for k, v in yaml.safe_load(text).items()}
    assert list(Plan(config, ROOT / "config/catalogue.tsv").families["glass"]) == ["base-learner", "tuned"]

    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed, so the last step was left out")
    shell(TYPESET, folder)
    log = (folder / "paper.log").read_text(errors="replace")
    assert "(1 page" in log
    assert not re.findall(r"Overfull.*|undefined", log)


def check_against_the_method_itself(folder):
    """The fixed split's probabilities, decisions and costs, from the guide's files alone."""
    names = {}
    exec(FILES["nearby.py"], names)
    train, test = (pd.read_csv(folder / f"{name}.csv") for name in ("train", "test"))
    scaler = StandardScaler().fit(train.drop(columns="target"))
    model = names["Nearby"](k=25).fit(
        scaler.transform(train.drop(columns="target")), train["target"].to_numpy()
    )
    expected = model.predict_proba(scaler.transform(test.drop(columns="target")))

    study = load_study(folder / "results")
    found = study.probabilities("digits", "fixed-25")
    assert list(found) == ["row", "repeat", "fold", "actual", *"0123456789"]
    assert found["row"].tolist() == list(range(len(test)))
    np.testing.assert_allclose(found[list("0123456789")], expected)

    cells = pd.read_csv(folder / "results/matrices/digits/rare.csv").query("matrix == 3")
    matrix = cells.pivot(index="predicted", columns="actual", values="cost").to_numpy()
    chosen = (expected @ matrix.T).argmin(axis=1)
    decisions = study.decisions("digits", "fixed-25", matrix=3)
    assert decisions["decision"].astype(int).tolist() == chosen.tolist()
    np.testing.assert_allclose(decisions["cost"], matrix[chosen, test["target"]])
    (cost,) = study.table("costs").query("dataset == 'digits' and method == 'fixed-25' and matrix == 3")[
        "cost"
    ]
    assert cost == pytest.approx(decisions["cost"].mean())

    assert set(study.table("pairs")["first"]) == {"tuned"}
    assert len(study.table("tuning")) == 2 * (1 + 3 * 10)
    assert study.table("leaderboard")["datasets"].tolist() == [4] * 7
