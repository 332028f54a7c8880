"""Simulate the share of degenerate matrices, and the coverage of the intervals."""

from pathlib import Path

from costbench.study.experiments.simulations import coverage, degeneracy_sweep
from costbench.workflow.work_files.archive import archive_writer


def run(simulations: int, seed: int, out: Path) -> None:
    with archive_writer(out) as archive:
        archive.table("degeneracy_sweep", degeneracy_sweep(simulations, seed))
        archive.table("coverage", coverage(simulations, seed))
