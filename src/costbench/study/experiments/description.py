"""What a study can say of a data set and its costs before any method is trained."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from costbench.costs.degeneracy import has_dominated_row
from costbench.problems.problem import Problem
from costbench.problems.splits import Split
from costbench.study.experiments.scenarios import Batch
from costbench.study.results.tables import Row


class Description:
    """The rows of datasets.csv, degeneracy.csv and checksums.csv, from one batch of scenarios at a time."""

    def __init__(self, problem: Problem, splits: Sequence[Split]) -> None:
        self._problem = problem
        self._splits = splits
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)  # by cost model
        self._hashes: dict[str, Any] = defaultdict(hashlib.sha256)

    def add(self, batch: Batch) -> None:
        """Count one of the comparison's batches."""
        costs = batch.costs
        dominated = sum(map(has_dominated_row, costs.values))
        counts = {"matrices": len(costs), "dominated": dominated, "degenerate": sum(batch.degenerate)}
        self._counts[batch.cost_model].update(counts)
        limits = sorted((action, str(share)) for action, share in costs.limits.items())
        self._hashes[batch.cost_model].update(json.dumps([costs.actions, limits]).encode())
        self._hashes[batch.cost_model].update(_portable_bytes(costs.values))

    def tables(self) -> dict[str, list[Row]]:
        """The rows by table, without the data set's name."""
        data = self._problem.data
        imbalance = data.frequencies.max() / data.frequencies.min()
        is_nominal = np.array([column.levels is not None for column in data.columns])
        checksums = {
            "data": _checksum([data.X, data.y, is_nominal]),
            "folds": _checksum(np.flatnonzero(mask) for s in self._splits for mask in (s.train, s.test)),
        }
        return {
            "datasets": [{**data.counts(), "imbalance": imbalance}],
            "degeneracy": [
                {
                    "cost_model": name,
                    "matrices": counts["matrices"],
                    "dominated": counts["dominated"] / counts["matrices"],
                    "degenerate": counts["degenerate"] / counts["matrices"],
                }
                for name, counts in self._counts.items()
            ],
            "checksums": [
                {"cost_model": name, **checksums, "costs": hashed.hexdigest()[:16]}
                for name, hashed in self._hashes.items()
            ],
        }


def _checksum(arrays: Iterable[np.ndarray]) -> str:
    hashed = hashlib.sha256()
    for array in arrays:
        hashed.update(str(array.shape).encode())
        hashed.update(_portable_bytes(array))
    return hashed.hexdigest()[:16]


def _portable_bytes(array: np.ndarray) -> bytes:
    """Values rounded to 32 bits, since machines differ in an exponential's last bits, and in their NaNs."""
    digits = np.where(np.isnan(array), -np.inf, array).astype("<f8").view("<u8")
    dropped = 20
    return ((digits + (1 << dropped - 1)) >> dropped).tobytes()
