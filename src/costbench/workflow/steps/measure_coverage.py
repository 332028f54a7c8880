"""Measure how often the intervals hold the truth, on samples of one size from one data set."""

from pathlib import Path
from typing import Any

from costbench.common.seeds import derive_seed
from costbench.problems.splits import Splitter
from costbench.study.experiments.coverage import CoverageTrial
from costbench.workflow.work_files.archive import archive_writer
from costbench.workflow.work_files.prepared import Prepared


def run(
    splitter: dict[str, Any],
    repeats: int,
    simulations: int,
    bags: int,
    seed: int,
    size: int,
    data: Path,
    out: Path,
) -> None:
    prepared = Prepared.load(data)
    own_seed = derive_seed(seed, prepared.name, "coverage")
    trial = CoverageTrial(prepared.problem, Splitter.from_plain(splitter), repeats, bags, own_seed)
    with archive_writer(out, dataset=prepared.name) as archive:
        archive.table("method_coverage", trial.rows(size, simulations))
