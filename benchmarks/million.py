"""The memory of the workflow's jobs for one fold of a million rows, from a CSV file on."""

import os
import tempfile
from pathlib import Path

import numpy as np
import yaml

from benchmarks.common import CONFIG, ROOT, Findings, run_study, synthetic_set
from costbench.workflow.planning.plan import Plan


def run() -> Findings:
    data = synthetic_set(1_000_000)
    with tempfile.TemporaryDirectory() as name:
        folder, file = Path(name), os.fspath(Path(name, "million.csv"))
        header = ",".join([*(column.name for column in data.columns), "y"])
        np.savetxt(file, np.column_stack([data.X, data.y]), "%g", ",", header=header, comments="")
        config = {
            "datasets": ["million"],
            "custom_datasets": {"million": {"path": file, "target": "y"}},
            "matrices": 1,
        }
        (folder / "million.yaml").write_text(yaml.safe_dump(config))
        plan = Plan(CONFIG | config, ROOT / "config/catalogue.tsv")
        job = plan.training_wildcards("million")[0]
        prepared = f"{plan.work}/million/{job['prepare_key']}"
        targets = {
            "reading the CSV": f"{prepared}/data.npz",
            "training one fold": prepared + "/{sample_key}/{family}.{train_key}.{folds}.npz".format(**job),
        }
        for stage, target in targets.items():
            usage = run_study(folder, 1, target, "--configfile", "million.yaml")
            yield f"A million rows by 20: {stage}", f"{usage.megabytes:,.0f} MB, {usage.cpu:,.0f} CPU s"
