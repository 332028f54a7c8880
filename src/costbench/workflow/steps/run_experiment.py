"""Learn a policy from a real experiment, and estimate what it saves at each price."""

from pathlib import Path
from typing import Any

from costbench.common.errors import InputError
from costbench.common.seeds import derive_seed
from costbench.data.catalogue import Source
from costbench.data.load import read_raw
from costbench.problems.splits import Splitter
from costbench.study.experiments.logs.contenders import Contenders
from costbench.study.experiments.logs.prices import Experiment
from costbench.workflow.work_files.archive import archive_writer


def run(
    source: dict[str, Any],
    splitter: dict[str, Any],
    families: list[list[dict[str, Any]]],
    action: str,
    control: str,
    gains: dict[str, float],
    prices: list[float],
    bags: int,
    seed: int,
    raw: list[Path],
    out: Path,
) -> None:
    origin = Source(**source)
    table = read_raw(origin, raw).problem
    contenders = Contenders.from_plain(families, bags)
    own_seed = derive_seed(seed, origin.name, "experiment")
    try:
        experiment = Experiment.of(table, action, control, gains)
        splits = Splitter.from_plain(splitter).split(experiment.problem, own_seed)
        savings = list(experiment.saving_rows(contenders, splits, prices, own_seed))
    except InputError as error:
        raise InputError(f"the experiment {origin.name}: {error}") from error
    with archive_writer(out, experiment=origin.name) as archive:
        archive.table("experiment_outcomes", experiment.outcome_rows())
        archive.table("experiment_savings", savings)
