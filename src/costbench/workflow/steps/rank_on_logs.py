"""Train the study's methods on a few logs that are made from one data set, and find their true costs."""

from pathlib import Path
from typing import Any

from costbench.common.seeds import derive_seed
from costbench.study.experiments.logs.contenders import Contenders
from costbench.study.experiments.logs.ranking import cost_rows
from costbench.study.experiments.logs.simulated import Simulator
from costbench.workflow.work_files.archive import archive_writer
from costbench.workflow.work_files.prepared import Prepared


def run(
    families: list[list[dict[str, Any]]],
    log_rows: int,
    ranked_logs: int,
    folds: int,
    bags: int,
    seed: int,
    data: Path,
    out: Path,
) -> None:
    prepared = Prepared.load(data)
    contenders = Contenders.from_plain(families, bags)
    simulator = Simulator(prepared.problem.data, contenders, folds, derive_seed(seed, prepared.name, "logs"))
    with archive_writer(out, dataset=prepared.name) as archive:
        archive.table("log_costs", cost_rows(simulator, log_rows, ranked_logs))
