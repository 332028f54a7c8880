"""Importing the classes that a saved model is made of. A part is known once its module has been imported."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from costbench import learners
from costbench.common.parts import unknown_parts

# These have the parts of most models, and are quick to import. The parts of any other learner are found too.
_FIRST = (
    "costbench.learners.calibration",
    "costbench.learners.bagging",
    "costbench.learners.sample_weights",
    "costbench.learners.pool.features",
    "costbench.learners.pool.logistic",
    "costbench.learners.pool.quadratic",
    "costbench.learners.adaboost",
    "costbench.methods.user_scores",
)


def import_parts_of(plain: Any) -> None:
    """Import modules until each part of a stored value is known. The file has no say in which they are."""
    missing = unknown_parts(plain)
    for module in _modules():
        if not missing:
            return
        import_module(module)
        missing = unknown_parts([{"part": name} for name in missing])


def import_all_parts() -> None:
    for module in _modules():
        import_module(module)


def _modules() -> Iterator[str]:
    yield from _FIRST
    for learner in pkgutil.walk_packages(learners.__path__, "costbench.learners."):
        yield learner.name
