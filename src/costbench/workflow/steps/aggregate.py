"""Join the data sets' tables, and compare the methods across them."""

from pathlib import Path
from typing import Any

from costbench.errors import InputError
from costbench.files import write_text
from costbench.study.ranking import ranking_tables
from costbench.study.results import read_table
from costbench.study.tables import ACROSS_DATASETS, COLUMNS, write_table
from costbench.workflow.archive import join_parts


def run(
    methods: list[dict[str, Any]], cost_models: list[str], scores: list[Path], stamp: Path, folder: Path
) -> None:
    """`methods` has the rows of methods.csv."""
    # First, since the stamp is gone if this job has outlived its run and another has begun.
    write_text(folder / "run.json", stamp.read_text(encoding="utf-8"))
    for name in COLUMNS.keys() - ACROSS_DATASETS:
        join_parts(scores, name, folder)

    summary = read_table(folder / "summary.csv")
    if summary.empty:
        raise InputError("none of the cost models applies to any data set: minority_ratio needs two classes.")
    write_table(folder, "methods", methods)
    compared = [row["method"] for row in methods if row["compared"]]
    for name, rows in ranking_tables(summary, cost_models, compared).items():
        write_table(folder, name, rows)
