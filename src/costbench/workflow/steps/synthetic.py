"""Bag each learner on each synthetic domain, and hold its votes against the truth."""

from pathlib import Path

from costbench.study.experiments.votes import synthetic_tables
from costbench.workflow.work_files.archive import archive_writer


def run(synthetic_sizes: list[int], synthetic_repeats: int, bags: int, seed: int, out: Path) -> None:
    with archive_writer(out) as archive:
        for name, rows in synthetic_tables(synthetic_sizes, synthetic_repeats, bags, seed).items():
            archive.table(name, rows)
