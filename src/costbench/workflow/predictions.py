"""The training jobs' files, put back together across folds."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from costbench.experiment.scores import row_costs
from costbench.workflow.batches import Batch


class Predictions:
    """Arrays are named `method/fold/what`, however the folds were packed into files."""

    def __init__(self, files: list[Path], folds: np.ndarray, y: np.ndarray) -> None:
        self.y = y
        self._repeats = [
            {int(fold): np.flatnonzero(split == fold) for fold in np.unique(split)} for split in folds
        ]
        self._open = lru_cache(maxsize=200)(np.load)  # A process may hold only so many open files.
        self._homes = {name: path for path in files for name in self._open(path).files}

    def methods_with(self, what: str) -> list[str]:
        return [name.partition("/")[0] for name in self._homes if name.partition("/")[2] == f"0/{what}"]

    def row_costs(self, method: str, batch: Batch) -> np.ndarray:
        """[matrix, row], averaged over the repeats."""
        total = np.zeros((len(batch.matrices), len(self.y)))
        decisions = np.empty(total.shape, np.uint8)
        for repeat in self._repeats:
            for fold, rows in repeat.items():
                decisions[:, rows] = self._read(f"{method}/{fold}/{batch.name}")
            total += row_costs(batch.matrices, decisions, self.y)
        return total / len(self._repeats)

    def probabilities(self, method: str) -> tuple[np.ndarray, np.ndarray]:
        """Every fold's probabilities, end to end, and the labels to match."""
        folds = [item for repeat in self._repeats for item in repeat.items()]
        stacked = np.concatenate([self._read(f"{method}/{fold}/probabilities") for fold, _ in folds])
        return stacked, np.concatenate([self.y[rows] for _, rows in folds])

    def _read(self, name: str) -> np.ndarray:
        return self._open(self._homes[name])[name]
