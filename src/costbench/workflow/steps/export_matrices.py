"""Write the sampled matrices as tables."""

from itertools import groupby, product
from pathlib import Path

from costbench.data.dataset import Dataset
from costbench.files import write_csv
from costbench.workflow.batches import read_batches


def run(data: list[Path], matrices: list[Path], folder: Path, out: list[Path]) -> None:
    for stale in set(folder.glob("*/*.csv")) - set(out):
        stale.unlink()
    for data_path, path in zip(data, matrices, strict=True):
        cells = list(product(Dataset.load(data_path).classes, repeat=2))
        for cost_model, batches in groupby(read_batches(path), lambda batch: batch.cost_model):
            if (table := folder / path.parent.name / f"{cost_model}.csv") in out:
                rows = (
                    (number, *cell, repr(cost))  # In full, so that every result can be recomputed.
                    for batch in batches
                    for number, costs in enumerate(batch.matrices, batch.first)
                    for cell, cost in zip(cells, costs.ravel().tolist(), strict=True)
                )
                write_csv(table, ["matrix", "predicted", "actual", "cost"], rows)
    for table in out:
        if not table.exists():  # minority_ratio, on a user's set that turned out to have more classes
            write_csv(table, ["matrix", "predicted", "actual", "cost"], [])
