"""Measure the bias and the coverage of a saving, on many logs that are made from one data set."""

from pathlib import Path

from costbench.common.seeds import derive_seed
from costbench.study.experiments.logs.coverage import coverage_rows, quick_contenders
from costbench.study.experiments.logs.simulated import Simulator
from costbench.workflow.work_files.archive import archive_writer
from costbench.workflow.work_files.prepared import Prepared


def run(log_rows: int, simulations: int, folds: int, bags: int, seed: int, data: Path, out: Path) -> None:
    prepared = Prepared.load(data)
    own_seed = derive_seed(seed, prepared.name, "logs")
    simulator = Simulator(prepared.problem.data, quick_contenders(bags), folds, own_seed)
    with archive_writer(out, dataset=prepared.name) as archive:
        archive.table("log_coverage", coverage_rows(simulator, log_rows, simulations))
