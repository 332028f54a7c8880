"""Draw or compute a data set's costs."""

from itertools import chain
from pathlib import Path
from typing import Any

from costbench.costs.models import CostSource, Draws
from costbench.study.scenarios import comparison_batches, side_batches
from costbench.workflow.prepared import Prepared
from costbench.workflow.work_files import write_batches


def run(
    cost_models: list[tuple[str, dict[str, Any]]],
    side_experiments: bool,
    matrices: int,
    sound_only: bool,
    seed: int,
    data: Path,
    out: Path,
) -> None:
    prepared = Prepared.load(data)
    sources = {name: CostSource.from_plain(plain) for name, plain in cost_models}
    draws = Draws(matrices, seed, sound_only)
    batches = comparison_batches(prepared.name, prepared.problem, sources, draws)
    if side_experiments:
        batches = chain(batches, side_batches(prepared.name, prepared.problem, draws))
    write_batches(out, batches)
