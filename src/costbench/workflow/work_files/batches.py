"""A data set's batches of cost scenarios, as the step `sample` stores them."""

import json
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np

from costbench.costs.arrays import Costs
from costbench.study.experiments.scenarios import Batch, Experiment
from costbench.workflow.work_files.archive import ArchiveWriter


def write_batch(archive: ArchiveWriter, batch: Batch) -> None:
    """Add one batch to an archive."""
    costs = batch.costs
    limits = [(action, str(share)) for action, share in costs.limits.items()]
    about = [costs.actions, costs.classes, limits, batch.stated, batch.degenerate]
    archive.array(f"{batch.name}/values", costs.values)
    archive.array(f"{batch.name}/about", np.array(json.dumps(about)))


def read_batches(path: Path) -> Iterator[Batch]:
    """A file's batches, one at a time, in the order in which they were written."""
    with np.load(path) as stored:
        for name in (name.removesuffix("/values") for name in stored.files if name.endswith("/values")):
            experiment, cost_model, first = name.split("/")
            actions, classes, limits, stated, degenerate = json.loads(stored[f"{name}/about"].item())
            shares = {action: Fraction(share) for action, share in limits}
            costs = Costs(stored[f"{name}/values"], tuple(actions), tuple(classes), shares)
            yield Batch(Experiment(experiment), cost_model, int(first), costs, stated, degenerate)
