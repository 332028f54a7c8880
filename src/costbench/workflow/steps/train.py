"""Train a family of methods on some folds, and store their decisions under every matrix."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from costbench.data.dataset import Dataset
from costbench.errors import InputError
from costbench.experiment.evaluation import Fold, Trial
from costbench.experiment.methods import METHODS, with_fewer_bags
from costbench.experiment.plugins import Plugin
from costbench.seeds import derive_seed
from costbench.workflow.archive import array_writer
from costbench.workflow.batches import BAGS, read_batches


def fold_seed(seed: int, dataset: str, fold: int) -> int:
    """As an estimator's `random_state`, it gives the study's bags."""
    return derive_seed(seed, dataset, "bags", fold)


def run(
    dataset: str,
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
    rows = Dataset.load(data)
    with np.load(data) as stored:
        splits, groups = stored["folds"], stored.get("groups")
    base = Plugin(**base_learner).as_base_learner() if base_learner else None
    compared = [Plugin(**plugin).as_method(name) if plugin else METHODS[name] for name in methods]
    probes = with_fewer_bags(methods, bags) + [method for method in compared if method.name == "constant"]
    first, last = map(int, folds.split("-"))

    with array_writer(out) as write:
        for number in range(first, last + 1):
            is_test = (splits == number).any(axis=0)
            fold = Fold.of(rows, is_test, fold_seed(seed, dataset, number), bags, base, groups)
            trials = [Trial(method, fold) for method in compared]
            for batch in read_batches(matrices):
                for trial in [Trial(probe, fold) for probe in probes] if batch.cost_model == BAGS else trials:
                    with _blaming(trial, dataset, number):
                        decisions = trial.decisions(batch.matrices)
                    write(f"{trial.method.name}/{number}/{batch.name}", decisions)
            for trial in trials:
                if trial.method.kind != "costs":
                    with _blaming(trial, dataset, number):
                        probabilities = trial.probabilities
                    write(f"{trial.method.name}/{number}/probabilities", probabilities)


@contextmanager
def _blaming(trial: Trial, dataset: str, fold: int) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        traceback.print_exc()
        raise InputError(
            f"method {trial.method.name} failed on data set {dataset}, fold {fold}: {error!r}"
        ) from None
