"""Methods and base learners that a config names by import path or by file."""

from __future__ import annotations

import importlib
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from costbench.costs.matrix import CostMatrix
from costbench.errors import InputError, unknown
from costbench.experiment.methods import Kind, Method
from costbench.learning.models import Model

if TYPE_CHECKING:
    from costbench.learning.training import Foreign, Training
    from costbench.tree.fit import TreeSettings


@dataclass(frozen=True)
class Plugin:
    estimator: str  # package.module.Class, or path/to/file.py:Class
    params: dict[str, Any] = field(default_factory=dict)
    kind: Kind = "probabilities"
    input: str = "numeric"
    label: str = ""

    def module(self) -> ModuleType:
        where, _ = self._split()
        if str(Path.cwd()) not in sys.path:  # Last, so that a study's own files shadow no package.
            sys.path.append(str(Path.cwd()))
        try:
            return _module_from_file(where) if where.endswith(".py") else importlib.import_module(where)
        except Exception as error:
            raise InputError(f"cannot import {where!r}: {type(error).__name__}: {error}") from error

    def build(self, **extra: Any) -> Any:
        module, (where, name) = self.module(), self._split()
        if not hasattr(module, name):
            raise unknown("class", name, (n for n in dir(module) if not n.startswith("_")), where)
        try:
            return getattr(module, name)(**self.params, **extra)
        except TypeError as error:
            raise InputError(f"cannot create {self.estimator}: {error}") from error

    def check(self, needs_probabilities: bool) -> None:
        estimator = self.build(**({"costs": None} if self.kind == "costs" else {}))
        for needed in ("fit", "get_params", "predict_proba" if needs_probabilities else "predict"):
            if not hasattr(estimator, needed):
                raise InputError(
                    f"{self.estimator} has no {needed}. See docs/researcher.md for the two kinds of method."
                )

    def foreign(self, **extra: Any) -> Foreign:
        from costbench.learning.training import Foreign

        estimator = self.build(**extra)
        return Foreign(estimator, takes_frame=self.input == "frame")

    def as_base_learner(self) -> TreeSettings | Foreign:
        from costbench.estimators.c45 import C45Classifier

        base = self.foreign()
        return base.estimator.settings() if type(base.estimator) is C45Classifier else base

    def as_method(self, name: str) -> Method:
        fit = self._fit_to_costs if self.kind == "costs" else self._fit
        return Method(name, self.label or name, self.kind, fit, uses_base_learner=False)

    def _fit(self, training: Training) -> Model:
        return training.wrap(self.foreign()).fit(training.data.y, None, training.seed)

    def _fit_to_costs(self, training: Training, costs: np.ndarray) -> Model:
        from costbench.learning.wrapped import Wrapped, seeded

        data, classes = training.data, np.array(training.data.classes)
        foreign = self.foreign(costs=CostMatrix(costs, data.classes))
        transform, estimator = training.transform_for(foreign), seeded(foreign.estimator, training.seed)
        estimator.fit(transform(data.X), classes[data.y])
        return Wrapped(estimator, classes, np.arange(len(classes)), len(classes), transform)

    def _split(self) -> tuple[str, str]:
        where, _, name = self.estimator.rpartition(":" if ":" in self.estimator else ".")
        return where, name


@cache
def _module_from_file(file: str) -> ModuleType:
    path = Path(file).resolve()
    name = f"costbench_plugin_{path.stem}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    sys.path.append(str(path.parent))  # As for a script, its neighbours can be imported.
    # From source, since cached bytecode misses an edit of the same size within the same second.
    exec(compile(path.read_bytes(), str(path), "exec"), module.__dict__)
    return module
