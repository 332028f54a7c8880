"""A study of format 1 gives the same numbers after the upgrade step that CHANGELOG.md describes.

The files in stored/format-1 were written by release 0.1.0. They must never be regenerated or edited.
"""

import os
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from support import ROOT, Study, costbench

STORED = ROOT / "tests/stored/format-1"
RESULTS = STORED / "study-results"
# That release's intervals were too narrow, and two of its synthetic domains tested nothing.
CORRECTED_COLUMNS = {"pairs": ["wins", "ties", "losses"], "differences": ["ci_low", "ci_high"]}
CORRECTED_TABLES = ["synthetic", "synthetic_votes", "synthetic_regions"]


@pytest.fixture
def folder(tmp_path):
    """A new study folder, with everything of the old one but its copy of the rules."""
    upgraded = tmp_path / "study"
    assert costbench("init", upgraded) == 0
    rules = shutil.ignore_patterns("Snakefile", "workflow")
    return shutil.copytree(STORED / "study", upgraded, ignore=rules, dirs_exist_ok=True)


def snakemake(folder, *arguments):
    """Run Snakemake as the folder's owner would, and return what it prints."""
    process = subprocess.Popen(
        [sys.executable, "-m", "snakemake", "--cores", "2", "--configfile", "mine.yaml", *arguments],
        cwd=folder,
        env=os.environ | {"PIP_NO_INDEX": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    try:
        output = process.communicate(timeout=Study.TIMEOUT)[0]
    except BaseException:
        Study.stop(process)
        raise
    assert process.returncode == 0, output
    return output


def kept_part(table):
    """The domains, learners and methods that both releases have."""
    kept = table.query("domain in ['gaussians', 'three_classes'] and learner not in ['stump', 'nearest']")
    return kept.query("method not in ['constant', 'single_model']").sort_values(
        ["domain", "learner"], kind="stable", ignore_index=True
    )


def check_tables(results):
    tables = sorted(RESULTS.rglob("*.csv"))
    assert len(tables) == 25
    for path in tables:
        name = path.relative_to(RESULTS)
        stored = pd.read_csv(path)
        found = pd.read_csv(results / name)[stored.columns]  # A later release may add columns.
        if path.stem in CORRECTED_TABLES:
            stored, found = (kept_part(table) for table in (stored, found))
        stored, found = (
            table.drop(columns=CORRECTED_COLUMNS.get(path.stem, [])) for table in (stored, found)
        )
        pd.testing.assert_frame_equal(
            found, stored, check_dtype=False, check_exact=False, rtol=1e-9, atol=1e-12, obj=str(name)
        )


def test_an_upgraded_study_plans_its_jobs(folder):
    planned = snakemake(folder, "--dry-run")
    assert {"prepare", "train", "score"} <= set(re.findall(r"rule (\w+):", planned))


@pytest.mark.slow
def test_an_upgraded_study_gives_its_old_results(folder, capsys):
    # One test, since parallel workers would each run the study if several tests shared it.
    snakemake(folder)

    check_tables(folder / "results")
    assert costbench("diff", folder / "results", RESULTS) == 1
    differing = re.findall(r"(\w+)\.csv:", capsys.readouterr().out)
    assert set(differing) == {*CORRECTED_COLUMNS, *CORRECTED_TABLES}
    assert "nearby" in (folder / "results/findings.md").read_text(encoding="utf-8")
    assert "centroids" in (folder / "results/tables/ranks.tex").read_text(encoding="utf-8")
    captions = {path.stem for path in (STORED / "study/workflow/report").iterdir()}
    figures = captions - {"study", "findings"}
    for suffix in ("pdf", "png"):
        assert figures <= {path.stem for path in (folder / "figures").glob(f"*.{suffix}")}

    assert "Nothing to be done" in snakemake(folder)

    snakemake(folder, "--report", "report.html")
    assert "Mean ranks over the data sets" in (folder / "report.html").read_text(encoding="utf-8")
