"""Draw a data set's cost matrices."""

from collections.abc import Iterable
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

from costbench.costs.matrix import CostMatrix
from costbench.costs.sampling import PUBLISHED, RANDOM_MODELS, RandomCosts, minority_costs, minority_ratio
from costbench.data.dataset import Dataset
from costbench.errors import InputError
from costbench.seeds import derive_seed
from costbench.workflow.archive import array_writer
from costbench.workflow.batches import BAGS, CURVE, CURVE_POINTS, batch_size


def run(
    dataset: str,
    cost_models: list[tuple[str, dict[str, Any]]],
    matrices: int,
    sound_only: bool,
    seed: int,
    data: Path,
    out: Path,
) -> None:
    rows = Dataset.load(data)
    frequencies = rows.frequencies

    def drawn(name: str, model: dict[str, Any]) -> Iterable[np.ndarray]:
        if "random" in model:
            model_seed = derive_seed(seed, dataset, name)
            yield from RandomCosts(**model["random"]).sample(frequencies, matrices, model_seed, sound_only)
        elif name == "minority_ratio":
            yield from minority_ratio(frequencies)
        else:
            costs = (
                CostMatrix(**model["fixed"]) if "fixed" in model else CostMatrix(*PUBLISHED[dataset][::-1])
            )
            yield costs.for_classes(rows.classes).values

    streams = {name: drawn(name, model) for name, model in cost_models}
    probe = "uniform_zero_diagonal"
    streams[BAGS] = RANDOM_MODELS[probe].sample(
        frequencies, min(matrices, 10), derive_seed(seed, dataset, probe)
    )
    if len(frequencies) == 2:
        # Scaled so that the mean cost per row is Drummond and Holte's normalised expected cost.
        rare, common = sorted(frequencies)
        streams[CURVE] = (minority_costs(frequencies, x / rare, (1 - x) / common) for x in CURVE_POINTS)

    size = batch_size(len(rows.y))
    with array_writer(out) as write:
        for name, stream in streams.items():
            try:
                for first in count(0, size):
                    if not (batch := list(islice(stream, size))):
                        break
                    write(f"{name}/{first}", np.array(batch))
            except InputError as error:
                raise InputError(f"data set {dataset}, cost model {name}: {error}") from None
