"""Looking into a scikit-learn estimator: its parameters, and whether it learns and takes weights."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import has_fit_parameter

from costbench.common.errors import InputError

GRIDS = ("param_grid", "param_distributions")


@dataclass(frozen=True)
class Parameter:
    """One value inside an estimator. Each item of a list counts as a value of the list's parameter."""

    value: Any
    name: str = ""  # without the `step__` that leads to it
    owner: Any = None  # the estimator that holds it


Change = Callable[[Parameter], Any]


def is_estimator(value: Any) -> bool:
    """Whether it is an estimator object, and not a class or a plain value."""
    return hasattr(value, "get_params") and not isinstance(value, type)


def parameters_in(estimator: Any) -> list[Parameter]:
    """The estimator itself, and then all that it holds. A frozen model's inside is left out."""
    found = []

    def note(parameter: Parameter) -> Any:
        found.append(parameter)
        return parameter.value

    _visit(Parameter(estimator), note)
    return found


def rewritten(estimator: Any, change: Change) -> Any:
    """An unfitted copy, with what `change` returns for each of `parameters_in`.

    A value that `change` replaces is not looked into.
    """
    return _visit(Parameter(clone(estimator)), change)


def seeded(estimator: Any, seed: int | None) -> Any:
    """A clone in which every `random_state` that was left open is `seed`."""
    estimator = clone(estimator)
    parameters = estimator.get_params().items()
    open_seeds = [name for name, value in parameters if name.endswith("random_state") and value is None]
    estimator.set_params(**dict.fromkeys(open_seeds, seed))  # A frozen model's returns nothing.
    return estimator


def is_predictor(value: Any) -> bool:
    """Whether it is a classifier, or an estimator that predicts and does not say what."""
    if not (is_estimator(value) and hasattr(value, "fit")):
        return False
    tags = _tags(value)
    if tags is not None and tags.estimator_type is not None:
        return bool(tags.estimator_type == "classifier")
    return hasattr(value, "predict") or hasattr(value, "predict_proba")


def gives_probabilities(classifier: Any) -> bool:
    """Whether it will have `predict_proba`. A default stack shows neither that nor `predict` until fitted."""
    return hasattr(classifier, "predict_proba") or not hasattr(classifier, "predict")


def frozen_classes(estimator: Any) -> np.ndarray | None:
    """The classes of the frozen model that the estimator's answers come from, or None if there is none."""
    while estimator is not None:
        if isinstance(estimator, FrozenEstimator):
            return getattr(estimator, "classes_", None)
        estimator = _wrapped_by(estimator)
    return None


def learns_nothing(estimator: Any) -> bool:
    """Whether it is a frozen model, or only passes on the answers of such models."""
    if isinstance(estimator, FrozenEstimator):
        return True
    if hasattr(estimator, "voting"):
        return all(learns_nothing(voter) for _, voter in getattr(estimator, "estimators", [("", None)]))
    is_search = any(hasattr(estimator, grid) for grid in GRIDS)
    if is_search or isinstance(estimator, Pipeline | FixedThresholdClassifier):
        return learns_nothing(_wrapped_by(estimator))
    return False


def takes_pairs(estimator: Any, shape: tuple[int, ...] = ()) -> bool:
    """Whether the estimator takes a precomputed kernel or distances, given an `X` of this shape."""
    tags = _tags(estimator)
    if tags is not None and tags.input_tags.pairwise:
        return True
    # Not every wrapper passes that tag on. But a Pipeline may compute a later step's kernel itself.
    is_square = len(shape) == 2 and shape[0] == shape[1]
    return is_square and any(
        isinstance(parameter.value, str) and parameter.value == "precomputed"
        for parameter in parameters_in(estimator)
    )


def weight_parameter(estimator: Any, advice: str) -> str:
    """The keyword under which its `fit` takes row weights. If there is none, the error ends with `advice`."""
    if isinstance(estimator, Pipeline):
        for name, step in estimator.steps:
            if hasattr(step, "fit_resample"):
                raise InputError(f"Row weights cannot follow the rows that {name!r} resamples. {advice}")
        name, last = estimator.steps[-1]
        keyword = weight_parameter(last, advice)
        return keyword if get_config()["enable_metadata_routing"] else f"{name}__{keyword}"
    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    takes_any = any(each.kind is each.VAR_KEYWORD for each in signature(estimator.fit).parameters.values())
    if not takes_any or isinstance(estimator, FrozenEstimator):
        raise InputError(f"{type(estimator).__name__} takes no row weights. {advice}")
    inner = _wrapped_by(estimator)  # A search, say, hands on whatever it is given.
    return "sample_weight" if inner is None else weight_parameter(inner, advice)


def _wrapped_by(estimator: Any) -> Any:
    """A Pipeline's last step, or another wrapper's one estimator, or None."""
    if isinstance(estimator, Pipeline):
        return estimator.steps[-1][1]
    inner = estimator.get_params(deep=False).get("estimator") if is_estimator(estimator) else None
    return inner if is_estimator(inner) else None


def _tags(estimator: Any) -> Tags | None:
    """None for an estimator that does not inherit from scikit-learn's classes, or wraps such a one."""
    try:
        return get_tags(estimator) if hasattr(estimator, "__sklearn_tags__") else None
    except AttributeError:
        return None


def _visit(parameter: Parameter, change: Change) -> Any:
    """The parameter's new value. It is the same object unless `change` replaced it or an item of it."""
    value = change(parameter)
    if value is not parameter.value:
        return value
    if isinstance(value, list | tuple):
        items = [_visit(Parameter(item, parameter.name, parameter.owner), change) for item in value]
        is_same = all(new is old for new, old in zip(items, value, strict=True))
        return value if is_same else type(value)(items)
    if isinstance(value, dict) and parameter.name in GRIDS:
        changes = _changes(value, parameter.owner, change)
        return value | changes if changes else value
    # Cloning does not copy a frozen model, so it is still the user's own object.
    if is_estimator(value) and not isinstance(value, FrozenEstimator):
        changes = _changes(value.get_params(deep=False), value, change)
        if changes:
            value.set_params(**changes)
    return value


def _changes(values: dict[str, Any], owner: Any, change: Change) -> dict[str, Any]:
    """The entries that have a new value."""
    changes = {}
    for key, old in values.items():
        name = key.rpartition("__")[2]
        new = _visit(Parameter(old, name, owner), change)
        if new is not old:
            changes[key] = new
    return changes
