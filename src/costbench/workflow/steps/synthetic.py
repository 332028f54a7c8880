"""Bag each learner on one synthetic domain, and hold its votes against the truth."""

from pathlib import Path

from costbench.study.experiments.votes import synthetic_tables
from costbench.trees.c45 import fit as c45
from costbench.workflow.work_files.archive import archive_writer


def preload() -> None:
    c45.warm_up()


def run(
    domain: str, synthetic_sizes: list[int], synthetic_repeats: int, bags: int, seed: int, out: Path
) -> None:
    with archive_writer(out) as archive:
        for name, rows in synthetic_tables(domain, synthetic_sizes, synthetic_repeats, bags, seed).items():
            archive.table(name, rows)
