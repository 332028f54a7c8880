"""Join the data sets' tables, and compare the methods across them."""

import json
from pathlib import Path
from typing import Any

from costbench.common.errors import InputError
from costbench.common.files import relative_path, write_text
from costbench.study.results.across_coverage import across_coverage_rows
from costbench.study.results.leaderboard import leaderboard_rows, ranking_tables
from costbench.study.results.leads import lead_rows
from costbench.study.results.reading import read_record, read_table
from costbench.study.results.tables import ACROSS_DATASETS, TRAINED, WORK_INDEX, write_table
from costbench.workflow.work_files.archive import join_parts


def run(
    methods: list[dict[str, Any]],
    cost_models: list[str],
    datasets: list[str],
    scores: list[Path],
    parts: list[Path],
    stamp: Path,
    folder: Path,
) -> None:
    """`methods` has the rows of methods.csv. `scores` has a file for each of the `datasets`.

    `parts` are the files of the experiments that some questions bring with them.
    """
    # First, since the stamp is gone if this job has outlived its run and another has begun.
    write_text(folder / "run.json", stamp.read_text(encoding="utf-8"))
    for name in TRAINED.keys() - ACROSS_DATASETS.keys():
        join_parts([*scores, *parts], name, folder)
    results = stamp.parents[1]  # The stamp is in its work/, and the index is read from there.
    index = {name: relative_path(path, results) for name, path in zip(datasets, scores, strict=True)}
    write_text(folder / WORK_INDEX, json.dumps(index, indent=2))

    summary = read_table(folder / "summary.csv")
    if summary.empty:
        raise InputError("none of the cost models applies to any data set: minority_ratio needs two classes.")
    write_table(folder, "methods", methods)
    compared = [row["method"] for row in methods if row["compared"]]
    for name, rows in ranking_tables(summary, cost_models, compared).items():
        write_table(folder, name, rows)

    standings = read_table(folder / "standings.csv")
    write_table(folder, "leaderboard", leaderboard_rows(standings, cost_models))
    folds = read_table(folder / "folds.csv")
    write_table(folder, "leads", lead_rows(standings, folds, read_record(folder)))
    write_table(folder, "across_coverage", across_coverage_rows(summary, read_table(folder / "pairs.csv")))
