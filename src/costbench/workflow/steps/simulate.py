"""Simulate the share of degenerate matrices, and the coverage of the intervals."""

from pathlib import Path

from costbench.study.simulations import coverage, degeneracy_sweep
from costbench.workflow.archive import table_writer


def run(simulations: int, seed: int, out: Path) -> None:
    with table_writer(out) as write:
        write("degeneracy_sweep", degeneracy_sweep(simulations, seed))
        write("coverage", coverage(simulations, seed))
