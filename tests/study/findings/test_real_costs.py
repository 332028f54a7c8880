"""The answer to the question about real costs."""

import shutil

import numpy as np
import pandas as pd
import pytest
from support import ROOT

from costbench.study.findings.real_costs import report as real_costs
from costbench.study.findings.real_costs.savings import SavingsResults
from costbench.study.findings.writing.pages import write_findings
from costbench.study.results.folder import Results

PUBLISHED = ROOT / "docs/results/real"


@pytest.mark.parametrize(("shift", "headline"), [(1, "Yes."), (0, "Not clearly.")])
def test_the_verdict_follows_the_tables(tmp_path, shift, headline):
    shutil.copytree(PUBLISHED, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("figures"))
    table = pd.read_csv(PUBLISHED / "savings_differences.csv")
    difference = shift * np.where(table["first"] == "bagcost", 0.2, -0.2)
    changed = table.assign(difference=difference, ci_low=difference - 0.1, ci_high=difference + 0.1)
    changed.to_csv(tmp_path / "savings_differences.csv", index=False)
    stated = SavingsResults(Results(tmp_path))
    assert real_costs.verdict(stated)[0] == headline
    assert (
        "saves less than BagCost on bank-marketing (-0.200 ± 0.100)"
        in real_costs.contrast(stated, "metacost", "bagcost")
    ) == bool(shift)


def test_without_intervals_nothing_is_called_a_tie(tmp_path):
    shutil.copytree(PUBLISHED, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("figures"))
    for name in ("savings.csv", "savings_differences.csv"):
        pd.read_csv(PUBLISHED / name).assign(ci_low=np.nan, ci_high=np.nan).to_csv(
            tmp_path / name, index=False
        )
    write_findings(Results(tmp_path), tmp_path, tmp_path)
    findings = (tmp_path / "findings.md").read_text()
    assert "**This study cannot say.** No methods are compared" in findings
    assert " ties " not in findings
