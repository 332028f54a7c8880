"""Train a family of methods on some splits, and store what they say of the test rows."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from costbench.common.errors import InputError
from costbench.costs.arrays import Costs
from costbench.evaluation.cross_validation import MethodError, Task, cross_predict
from costbench.evaluation.held_out import ESTIMATES
from costbench.learners.training import TrainingSettings
from costbench.methods.contracts import CostFreeMethod
from costbench.methods.shared_growth import sharing_growth
from costbench.study.experiments.recipes import Recipe
from costbench.study.experiments.variants import methods_for, side_variants
from costbench.trees.c45 import fit as c45
from costbench.trees.warm_up import warm_up
from costbench.workflow.work_files.batches import read_batches
from costbench.workflow.work_files.prepared import Prepared
from costbench.workflow.work_files.records import write_records

_KEPT_BYTES = 20_000_000  # Costs that take more are read again for each split.


def preload() -> None:
    c45.warm_up()


def run(
    recipes: list[dict[str, Any]],
    folds: str,
    seed: int,
    data: Path,
    matrices: list[Path],
    out: Path,
    bags: int = 50,
    side_experiments: bool = False,
    threads: int = 1,
) -> None:
    """`folds` is the range of splits, as `first-last`. `matrices` is one file, or none if none is needed."""
    prepared = Prepared.load(data)
    classes = prepared.problem.data.classes
    family = [Recipe.from_plain(plain) for plain in recipes]
    settings = TrainingSettings(family[0].bags or bags, family[0].base_learner, threads)
    methods, settings = sharing_growth([recipe.method for recipe in family], settings)
    variants = chain(*side_variants(methods, bags).values()) if side_experiments else ()
    cost_free = [method for method in (*methods, *variants) if isinstance(method, CostFreeMethod)]
    first, last = map(int, folds.split("-"))

    def read_tasks() -> Iterator[Task]:
        yield Task(ESTIMATES, Costs.of_matrices([1 - np.eye(len(classes))], classes), cost_free)
        for batch in chain.from_iterable(map(read_batches, matrices)):
            yield Task(batch.name, batch.costs, methods_for(batch, methods, bags))

    is_small = sum(path.stat().st_size for path in matrices) <= _KEPT_BYTES
    tasks = cache(lambda: list(read_tasks())) if is_small else read_tasks
    _load_code(family)
    splits = prepared.splits[first : last + 1]
    try:
        with _threads_for_estimators(threads):
            write_records(
                out, cross_predict(prepared.problem, splits, tasks, settings, [seed, prepared.name])
            )
    except MethodError as error:
        traceback.print_exception(error.__cause__)
        raise InputError(
            f"method {error.method} failed on data set {prepared.name}, fold {error.fold}: {error.cause}"
        ) from None


def _load_code(family: list[Recipe]) -> None:
    """Loading can take longer than training, and would count as the first split's training time."""
    for recipe in family:
        for module in recipe.method.modules:
            import_module(module)
        if recipe.plugin:
            recipe.plugin.module()
    if "costbench.learners.pool.pooling" in sys.modules:
        import_module("scipy.optimize")  # The pool's members import scipy only when they are fitted.
        warm_up()
    elif family[0].built_in or "costbench.estimators.c45" in sys.modules:
        c45.warm_up()
    if family[0].uses_c45_rules:
        from costbench.trees.c45_rules import fit as c45_rules

        c45_rules.warm_up()


def _threads_for_estimators(threads: int) -> AbstractContextManager[object]:
    """An estimator whose `n_jobs` is left open gets the job's threads."""
    if threads == 1:
        return nullcontext()
    from joblib import parallel_config

    return parallel_config(n_jobs=threads)
