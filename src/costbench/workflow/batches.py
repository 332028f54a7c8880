"""A data set's matrices, stored in batches so that no job holds them all."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

# Matrices that serve one figure each, and are not part of the comparison.
CURVE, BAGS = "@curve", "@bags"
CURVE_POINTS = np.linspace(0.05, 0.95, 19)


@dataclass(frozen=True)
class Batch:
    cost_model: str
    first: int  # the number of its first matrix
    matrices: np.ndarray

    @property
    def name(self) -> str:
        return f"{self.cost_model}/{self.first}"


def batch_size(n_rows: int) -> int:
    return min(max(500_000 // n_rows, 1), 200)


def read_batches(path: Path) -> Iterator[Batch]:
    with np.load(path) as stored:
        for name in stored.files:
            cost_model, first = name.split("/")
            yield Batch(cost_model, int(first), stored[name])
