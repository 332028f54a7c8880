"""Train a family of methods on some splits, and store their decisions under every scenario."""

import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from costbench.costs.arrays import Costs
from costbench.errors import InputError
from costbench.evaluation.cross_validation import MethodError, Task, cross_predict
from costbench.learning.training import TrainingSettings
from costbench.methods.built_in import METHODS
from costbench.study.plugins import Plugin
from costbench.study.variants import methods_for
from costbench.tree.fit import TreeSettings
from costbench.workflow.prepared import Prepared
from costbench.workflow.work_files import PROBABILITIES, read_batches, write_records


def run(
    methods: list[str],
    folds: str,
    seed: int,
    data: Path,
    matrices: Path,
    out: Path,
    bags: int = 50,
    base_learner: dict[str, Any] | None = None,
    plugin: dict[str, Any] | None = None,
) -> None:
    """`folds` is the range of splits, as `first-last`."""
    prepared = Prepared.load(data)
    classes = prepared.problem.data.classes
    family = [Plugin(**plugin).as_method(name) if plugin else METHODS[name] for name in methods]
    settings = TrainingSettings(
        bags, Plugin(**base_learner).as_base_learner() if base_learner else TreeSettings()
    )
    first, last = map(int, folds.split("-"))

    def tasks() -> Iterator[Task]:
        zero_one = Costs.of_matrices([1 - np.eye(len(classes))], classes)
        yield Task(PROBABILITIES, zero_one, [method for method in family if method.is_scored])
        for batch in read_batches(matrices):
            yield Task(batch.name, batch.costs, methods_for(batch, family, bags))

    records = cross_predict(
        prepared.problem, prepared.splits[first : last + 1], tasks, settings, [seed, prepared.name]
    )
    try:
        write_records(out, records)
    except MethodError as error:
        traceback.print_exception(error.__cause__)
        raise InputError(
            f"method {error.method} failed on data set {prepared.name}, fold {error.fold}: {error.cause}"
        ) from None
