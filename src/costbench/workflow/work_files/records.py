"""A data set's scenarios and its held-out records, as the jobs that make them store them.

A method that is fitted to the costs stores its decisions under every scenario. Any other stores only its
estimates, and its decisions are made from those whenever they are needed.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import numpy as np

from costbench.costs.arrays import Costs
from costbench.evaluation.held_out import ESTIMATES, HeldOut, replay
from costbench.methods.contracts import CostFreeMethod, Method, averaged_name
from costbench.study.experiments.scenarios import Batch, Experiment
from costbench.workflow.work_files.archive import ArchiveWriter, Prepared, archive_writer, read_notes

_KEPT_CELLS = 2_000_000


def write_batch(archive: ArchiveWriter, batch: Batch) -> None:
    """Add one batch to an archive."""
    costs = batch.costs
    limits = [(action, str(share)) for action, share in costs.limits.items()]
    about = [costs.actions, costs.classes, limits, batch.stated, batch.degenerate]
    archive.array(f"{batch.name}/values", costs.values)
    archive.array(f"{batch.name}/about", np.array(json.dumps(about)))


def read_batches(path: Path) -> Iterator[Batch]:
    """One at a time, in the order in which they were written."""
    with np.load(path) as stored:
        for name in (name.removesuffix("/values") for name in stored.files if name.endswith("/values")):
            experiment, cost_model, first = name.split("/")
            actions, classes, limits, stated, degenerate = json.loads(stored[f"{name}/about"].item())
            shares = {action: Fraction(share) for action, share in limits}
            costs = Costs(stored[f"{name}/values"], tuple(actions), tuple(classes), shares)
            yield Batch(Experiment(experiment), cost_model, int(first), costs, stated, degenerate)


def write_records(path: Path, records: Iterable[HeldOut]) -> None:
    """A record's name is `method/split/task`, however the splits are packed into files."""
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
        """One for each split, of a method that is fitted without the costs."""
        return iter(self._estimates(method))

    def records(self, method: str, batch: Batch, averaged: bool = False) -> Iterator[HeldOut]:
        """One for each split. With `averaged`, the method sees only averaged costs."""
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
