"""Bag trees on the synthetic domains with other columns and noise, and hold their votes against the truth."""

from pathlib import Path

from costbench.study.experiments.domain_variants import trials
from costbench.study.experiments.votes_by_columns import columns_table
from costbench.trees.c45 import fit as c45
from costbench.workflow.work_files.archive import archive_writer


def preload() -> None:
    c45.warm_up()


def run(
    part: int,
    n_parts: int,
    synthetic_sizes: list[int],
    synthetic_repeats: int,
    bags: int,
    seed: int,
    out: Path,
) -> None:
    """The parts are numbered from 0, and in that order they make up the table."""
    everything = trials(synthetic_sizes)
    first, end = (len(everything) * number // n_parts for number in (part, part + 1))
    with archive_writer(out) as archive:
        archive.table(
            "synthetic_columns", columns_table(everything[first:end], synthetic_repeats, bags, seed)
        )
