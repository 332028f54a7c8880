"""Cost-sensitive classification. In every cost matrix, row = predicted and column = actual."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from costbench.analyst.model import CostModel
    from costbench.analyst.model_file import load_model
    from costbench.costs.matrix import CostMatrix
    from costbench.errors import InputError
    from costbench.estimators.c45 import C45Classifier
    from costbench.estimators.cost_sensitive import BagCost, MetaCost, MinimumExpectedCost
    from costbench.estimators.scoring import cost_scorer, mean_cost
    from costbench.experiment.intervals import Interval, cost_interval, difference_interval

__version__ = "0.1.0"
__all__ = [
    "BagCost",
    "C45Classifier",
    "CostMatrix",
    "CostModel",
    "InputError",
    "Interval",
    "MetaCost",
    "MinimumExpectedCost",
    "cost_interval",
    "cost_scorer",
    "difference_interval",
    "load_model",
    "mean_cost",
]

# Imported on first use: scikit-learn alone takes longer to import than most workflow jobs take to run.
_HOMES = {
    "analyst.model": ["CostModel"],
    "analyst.model_file": ["load_model"],
    "costs.matrix": ["CostMatrix"],
    "errors": ["InputError"],
    "estimators.c45": ["C45Classifier"],
    "estimators.cost_sensitive": ["BagCost", "MetaCost", "MinimumExpectedCost"],
    "estimators.scoring": ["cost_scorer", "mean_cost"],
    "experiment.intervals": ["Interval", "cost_interval", "difference_interval"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"costbench.{module}"), name)
    raise AttributeError(f"module 'costbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
