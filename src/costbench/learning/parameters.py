"""Visiting every parameter of a scikit-learn estimator: those of its parts, and a search's candidates."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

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
