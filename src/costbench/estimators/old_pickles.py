"""The migration for estimators that an earlier release pickled.

A pickle names the module of each class in it. Such a module that has since moved is listed here. If you
move or rename a class that a fitted estimator holds, the stored pickles' tests fail until you add it.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

MOVED = {
    "binned.bins": "trees.histogram.bins",
    "binned.leaves": "trees.histogram.model",
    "binned.trees": "trees.histogram.model",
    "data.dataset": "problems.problem",
    "learners.encoded": "learners.pool.features",
    "learners.kernels": "learners.pool.kernels",
    "learners.level_effects": "learners.pool.level_effects",
    "learners.logistic": "learners.pool.logistic",
    "learners.scaling": "learners.pool.features",
    "learning.bagging": "learners.bagging",
    "learning.calibration": "learners.calibration",
    "learning.encoding": "learners.encoding",
    "learning.models": "learners.models",
    "learning.renumbering": "learners.wrapped.labels",
    "learning.weights": "learners.sample_weights",
    "learning.wrapped": "learners.wrapped.learner",
    "tree.model": "trees.c45.model",
}


class _MovedModule(ModuleType):
    """Answers pickle's request for a class, and imports its new module only then."""

    def __getattr__(self, name: str) -> Any:
        if not name[0].isupper():
            raise AttributeError(name)
        new_name = MOVED[self.__name__.removeprefix("costbench.")]
        return getattr(import_module(f"costbench.{new_name}"), name)


def register() -> None:
    """Let pickle find the moved classes. It imports an estimator's own class before any that it holds."""
    for old_name in MOVED:
        sys.modules[f"costbench.{old_name}"] = _MovedModule(f"costbench.{old_name}")
