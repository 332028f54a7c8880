"""Methods and base learners that a config names by import path or by file."""

from __future__ import annotations

import importlib
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from costbench.costs.arrays import CostFeature
from costbench.errors import InputError, unknown
from costbench.methods.contracts import Method
from costbench.methods.estimators import cost_fitted_method, probability_method

if TYPE_CHECKING:
    from costbench.learning.training import SklearnEstimator
    from costbench.tree.fit import TreeSettings

# What a plug-in that takes the costs may say that it honours.
DECLARED_FEATURES = {
    "actions": {CostFeature.ACTIONS, CostFeature.EXTRA_ACTIONS},
    "row_costs": {CostFeature.BY_ROW},
}


@dataclass(frozen=True)
class Plugin:
    """A user's estimator, as a config describes it. Its fields are plain values, to be passed as JSON."""

    estimator: str  # package.module.Class, or path/to/file.py:Class
    params: dict[str, Any] = field(default_factory=dict)
    takes_costs: bool = False
    takes_frame: bool = False
    label: str = ""
    honours: list[str] = field(default_factory=list)  # keys of DECLARED_FEATURES

    def module(self) -> ModuleType:
        """Import the estimator's module, which runs the user's code."""
        where, _ = self._module_and_name()
        if str(Path.cwd()) not in sys.path:  # Last, so that a study's own files shadow no package.
            sys.path.append(str(Path.cwd()))
        try:
            return _module_from_file(where) if where.endswith(".py") else importlib.import_module(where)
        except Exception as error:
            raise InputError(f"cannot import {where!r}: {type(error).__name__}: {error}") from error

    def check(self, is_method: bool) -> None:
        """Raise InputError unless the estimator can be made, and has what its role needs."""
        estimator = self._create(costs=None) if self.takes_costs else self._create()
        answer = "predict_proba" if is_method and not self.takes_costs else "predict"
        for needed in ("fit", "get_params", answer):
            if not hasattr(estimator, needed):
                raise InputError(
                    f"{self.estimator} has no {needed}. See docs/researcher.md for the two kinds of method."
                )

    def as_method(self, name: str) -> Method:
        if not self.takes_costs:
            return probability_method(name, self.label or name, self._build)
        honours = frozenset(feature for key in self.honours for feature in DECLARED_FEATURES[key])
        return cost_fitted_method(name, self.label or name, self._build, honours)

    def as_base_learner(self) -> TreeSettings | SklearnEstimator:
        from costbench.estimators.c45 import C45Classifier

        base = self._build()
        return base.estimator.settings() if type(base.estimator) is C45Classifier else base

    def _build(self, **extra: Any) -> SklearnEstimator:
        from costbench.learning.training import SklearnEstimator

        return SklearnEstimator(self._create(**extra), self.takes_frame)

    def _create(self, **extra: Any) -> Any:
        module = self.module()
        where, name = self._module_and_name()
        if not hasattr(module, name):
            raise unknown("class", name, (n for n in dir(module) if not n.startswith("_")), where)
        try:
            return getattr(module, name)(**self.params, **extra)
        except TypeError as error:
            raise InputError(f"cannot create {self.estimator}: {error}") from error

    def _module_and_name(self) -> tuple[str, str]:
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
