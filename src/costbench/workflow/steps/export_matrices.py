"""Write each data set's costs as tables."""

from itertools import groupby
from pathlib import Path

import numpy as np

from costbench.common.files import csv_file, write_columns, write_csv
from costbench.costs.matrix import CostMatrix
from costbench.study.experiments.scenarios import Batch, Experiment
from costbench.workflow.work_files.batches import read_batches
from costbench.workflow.work_files.prepared import Prepared

HEADER = ["matrix", "predicted", "actual", "cost"]


def run(cost_models: dict[str, list[str]], data: list[Path], matrices: list[Path], folder: Path) -> None:
    """`cost_models` has their names by data set. `data` and `matrices` have a file for each data set."""
    for data_path, matrices_path in zip(data, matrices, strict=True):
        dataset = Prepared.read_name(data_path)
        tables = {name: folder / dataset / f"{name}.csv" for name in cost_models[dataset]}
        compared = (
            batch for batch in read_batches(matrices_path) if batch.experiment is Experiment.COMPARISON
        )
        for cost_model, batches in groupby(compared, lambda batch: batch.cost_model):
            with csv_file(tables.pop(cost_model), HEADER) as file:
                for batch in batches:
                    write_columns(file, _columns(batch))
        for table in tables.values():  # minority_ratio, on a user's set that turned out to have more classes
            write_csv(table, HEADER, [])


def _columns(batch: Batch) -> list[np.ndarray]:
    """Numbers in full, so that every result can be recomputed. Costs by row stay formulas."""
    costs = batch.costs
    actions, scenarios = costs.actions, costs.values[:, 0]
    if batch.stated and costs.by_row:
        stated = CostMatrix.from_plain(batch.stated).for_classes(costs.classes)
        actions, scenarios = tuple(stated.actions), stated.values[None]
    scenario, action, actual = np.indices(scenarios.shape).reshape(3, -1)
    in_full = np.array(list(map(str, scenarios.ravel().tolist())), object)
    names = np.array(actions, object)[action], np.array(costs.classes, object)[actual]
    return [batch.first + scenario, *names, in_full]
