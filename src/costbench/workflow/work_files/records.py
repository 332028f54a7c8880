"""The methods' predictions for held-out rows, as the step `train` stores them.

A method that is fitted to the costs stores its decisions under every scenario. Any other stores only its
estimates, and its decisions are made from those whenever they are needed.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from costbench.evaluation.held_out import ESTIMATES, HeldOut, replay
from costbench.methods.contracts import CostFreeMethod, Method, averaged_name
from costbench.study.experiments.scenarios import Batch
from costbench.workflow.work_files.archive import archive_writer, read_notes
from costbench.workflow.work_files.prepared import Prepared

_KEPT_CELLS = 2_000_000  # the most estimates that stay in memory


def write_records(path: Path, records: Iterable[HeldOut]) -> None:
    """Store a job's records. Each is named `method/split/task`, however the splits are packed into files."""
    notes = {}
    with archive_writer(path) as archive:
        for record in records:
            name = f"{record.method}/{record.split.number}/{record.task}"
            archive.array(name, record.decisions)
            if record.probabilities is not None:
                archive.array(f"{name}/probabilities", record.probabilities)
            notes[name] = {"seconds": record.seconds, "chosen": record.chosen}
        archive.notes(notes)


class StoredRecords:
    """The files of all of a data set's training jobs, read as one. `methods` includes any variants."""

    def __init__(self, files: Sequence[Path], prepared: Prepared, methods: Iterable[Method]) -> None:
        self.splits = prepared.splits
        self.methods = {method.name: method for method in methods}
        self._y = prepared.problem.data.y
        self._open = lru_cache(maxsize=200)(np.load)  # A process may hold only so many open files.
        # Each batch of scenarios asks for the same estimates again.
        cells = sum(int(split.test.sum()) for split in self.splits) * len(prepared.problem.data.classes)
        self._estimates = lru_cache(maxsize=_KEPT_CELLS // cells)(self._read_estimates)
        self._notes = {name: (path, note) for path in files for name, note in read_notes(path).items()}

    def estimates(self, method: str) -> Iterator[HeldOut]:
        """A record for each split, of a method that is fitted without the costs."""
        return iter(self._estimates(method))

    def records(self, method: str, batch: Batch, averaged: bool = False) -> Iterator[HeldOut]:
        """A record for each split. With `averaged`, the method sees only averaged costs."""
        found = self.methods[method].with_averaged_costs() if averaged else self.methods[method]
        if isinstance(found, CostFreeMethod):
            return (replay(record, found, batch.costs, self._y) for record in self.estimates(method))
        return self._read(averaged_name(method) if averaged else method, batch.name)

    def _read_estimates(self, method: str) -> list[HeldOut]:
        return list(self._read(method, ESTIMATES))

    def _read(self, method: str, task: str) -> Iterator[HeldOut]:
        for split in self.splits:
            name = f"{method}/{split.number}/{task}"
            path, note = self._notes[name]
            arrays = self._open(path)
            yield HeldOut(method, task, split, arrays[name], arrays.get(f"{name}/probabilities"), **note)
