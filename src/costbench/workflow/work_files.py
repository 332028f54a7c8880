"""The files that hold a data set's scenarios, and the records of its training jobs."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from costbench.costs.arrays import Costs
from costbench.evaluation.held_out import HeldOut
from costbench.learning.splits import Split
from costbench.study.scenarios import Batch, Experiment
from costbench.workflow.archive import array_writer

PROBABILITIES = "probabilities"  # the task whose records are kept for their probabilities alone


def write_batches(path: Path, batches: Iterable[Batch]) -> None:
    """Write batches as they come, so that they are never all in memory."""
    with array_writer(path) as write:
        for batch in batches:
            costs = batch.costs
            limits = [(action, str(share)) for action, share in costs.limits.items()]
            write(f"{batch.name}/values", costs.values)
            write(
                f"{batch.name}/about",
                np.array(json.dumps([costs.actions, costs.classes, limits, batch.stated])),
            )


def read_batches(path: Path) -> Iterator[Batch]:
    """One at a time, in the order in which they were written."""
    with np.load(path) as stored:
        for name in (name.removesuffix("/values") for name in stored.files if name.endswith("/values")):
            experiment, cost_model, first = name.split("/")
            actions, classes, limits, stated = json.loads(stored[f"{name}/about"].item())
            shares = {action: Fraction(share) for action, share in limits}
            costs = Costs(stored[f"{name}/values"], tuple(actions), tuple(classes), shares)
            yield Batch(Experiment(experiment), cost_model, int(first), costs, stated)


def write_records(path: Path, records: Iterable[HeldOut]) -> None:
    """Arrays are named `method/split/task`, however the splits are packed into files."""
    with array_writer(path) as write:
        for record in records:
            kept: Any = record.probabilities if record.task == PROBABILITIES else record.decisions
            write(f"{record.method}/{record.split.number}/{record.task}", kept)


@dataclass
class StoredRecords:
    """The files of all of a data set's training jobs, read as one."""

    files: Sequence[Path]
    splits: Sequence[Split]

    def __post_init__(self) -> None:
        self._open = lru_cache(maxsize=200)(np.load)  # A process may hold only so many open files.
        self._homes = {name: path for path in self.files for name in self._open(path).files}

    def records(self, method: str, task: str) -> Iterator[HeldOut]:
        for split in self.splits:
            yield HeldOut(method, task, split, self._read(method, split, task))

    def probabilities(self) -> Iterator[tuple[str, np.ndarray]]:
        for method, _, rest in (name.partition("/") for name in self._homes):
            if rest == f"0/{PROBABILITIES}":
                yield (
                    method,
                    np.concatenate([self._read(method, split, PROBABILITIES) for split in self.splits]),
                )

    def _read(self, method: str, split: Split, task: str) -> np.ndarray:
        name = f"{method}/{split.number}/{task}"
        return self._open(self._homes[name])[name]
