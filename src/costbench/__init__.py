"""Cost-sensitive classification. In every cost matrix, row = action and column = actual class."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from costbench.analyst.api import compare, evaluate
    from costbench.analyst.compare.result import ComparisonResult
    from costbench.analyst.evaluate.result import EvaluationResult
    from costbench.analyst.model.cost_model import CostModel, load_model
    from costbench.common.errors import InputError
    from costbench.costs.matrix import CostMatrix
    from costbench.estimators.c45 import C45Classifier
    from costbench.estimators.cost_sensitive import BagCost, MetaCost, MinimumExpectedCost
    from costbench.estimators.recommended import RecommendedClassifier
    from costbench.evaluation.intervals import Interval
    from costbench.evaluation.metrics import cost_interval, cost_scorer, difference_interval, mean_cost
    from costbench.workflow.loaded_study import StudyResults, load_study

__version__ = "0.1.0"
__all__ = [
    "BagCost",
    "C45Classifier",
    "ComparisonResult",
    "CostMatrix",
    "CostModel",
    "EvaluationResult",
    "InputError",
    "Interval",
    "MetaCost",
    "MinimumExpectedCost",
    "RecommendedClassifier",
    "StudyResults",
    "compare",
    "cost_interval",
    "cost_scorer",
    "difference_interval",
    "evaluate",
    "load_model",
    "load_study",
    "mean_cost",
]

# Imported on first use: scikit-learn alone takes longer to import than most workflow jobs take to run.
_HOMES = {
    "analyst.api": ["compare", "evaluate"],
    "analyst.evaluate.result": ["EvaluationResult"],
    "analyst.model.cost_model": ["CostModel", "load_model"],
    "analyst.compare.result": ["ComparisonResult"],
    "costs.matrix": ["CostMatrix"],
    "common.errors": ["InputError"],
    "estimators.c45": ["C45Classifier"],
    "estimators.cost_sensitive": ["BagCost", "MetaCost", "MinimumExpectedCost"],
    "estimators.recommended": ["RecommendedClassifier"],
    "evaluation.intervals": ["Interval"],
    "evaluation.metrics": ["cost_interval", "cost_scorer", "difference_interval", "mean_cost"],
    "workflow.loaded_study": ["StudyResults", "load_study"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"costbench.{module}"), name)
    raise AttributeError(f"module 'costbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
