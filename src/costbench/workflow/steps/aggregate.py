"""Join the data sets' tables, and compare the methods across them."""

import shutil
import zipfile
from pathlib import Path
from typing import Any

from costbench.errors import InputError
from costbench.experiment import significance
from costbench.experiment.results import geometric_mean, read_table, select
from costbench.experiment.tables import ACROSS_DATASETS, COLUMNS, write_table
from costbench.files import csv_file, write_text


def run(
    methods: list[list[Any]], cost_models: list[str], scores: list[Path], stamp: Path, folder: Path
) -> None:
    # First, since the stamp is gone if this job has outlived its run and another has begun.
    write_text(folder / "run.json", stamp.read_text(encoding="utf-8"))
    for name in COLUMNS.keys() - ACROSS_DATASETS:
        with csv_file(folder / f"{name}.csv", COLUMNS[name]) as table:
            for path in scores:
                with zipfile.ZipFile(path) as archive:
                    if (part := zipfile.Path(archive, f"{name}.csv")).exists():
                        shutil.copyfileobj(part.open(encoding="utf-8"), table)

    summary, compared = read_table(folder / "summary.csv"), [name for name, *_, listed in methods if listed]
    if summary.empty:
        raise InputError("none of the cost models applies to any data set: minority_ratio needs two classes.")
    ranks, friedman, wilcoxon = [], [], []
    for cost_model in cost_models:
        if (rows := select(summary, cost_model=cost_model)).empty:
            continue
        costs = rows.pivot(index="dataset", columns="method", values="relative_cost")[compared].dropna()
        for method, rank in significance.mean_ranks(costs).items():
            ranks.append((cost_model, method, len(costs), rank, geometric_mean(costs[method])))
        friedman.append((cost_model, *costs.shape, *significance.friedman(costs)))
        wilcoxon += [(cost_model, *line) for line in significance.wilcoxon_holm(costs)]
    write_table(folder, "methods", methods)
    write_table(folder, "ranks", ranks)
    write_table(folder, "friedman", friedman)
    write_table(folder, "wilcoxon", wilcoxon)
