"""What a comparison will run. All that can be refused or warned of is found here, before any training."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from costbench.analyst.inputs import Inputs
from costbench.analyst.options import DEFAULT_METHODS
from costbench.errors import InputError, counted, listing, unknown
from costbench.learning.splits import KFold, Split, count_units
from costbench.methods.built_in import METHODS
from costbench.methods.contracts import Method
from costbench.methods.estimators import method_of
from costbench.seeds import derive_seed


@dataclass(frozen=True)
class Setup:
    """A comparison that is ready to run."""

    inputs: Inputs
    methods: list[Method]  # An exact tie goes to the earlier, which is the simpler.
    splits: list[Split]
    n_bags: int
    seed: int
    warnings: list[str]


def named_methods(methods: Iterable[str] | Mapping[str, Any] | None) -> list[Method] | None:
    """The methods for built-in names, or for a dict of names and estimators. None stays the default."""
    if methods is None:
        return None
    if isinstance(methods, Mapping):
        found = [_own_method(str(name), estimator) for name, estimator in methods.items()]
    else:
        found = [_built_in(name) for name in methods]
    if not found:
        raise InputError(f"methods: list at least one of {listing(METHODS)}.")
    return found


def set_up(inputs: Inputs, asked: list[Method] | None, n_folds: int | None, n_bags: int, seed: int) -> Setup:
    """Choose the methods and the folds."""
    problem = inputs.labelled.problem
    n_folds = n_folds or max(min(10, count_units(problem)), 2)
    try:
        splits = KFold(n_folds).split(problem, derive_seed(seed, "folds"))
    except InputError as error:
        raise InputError(f"{inputs.source}: {error}") from None

    methods, warnings = _suitable_methods(inputs, asked)
    if unsaveable := [method.name for method in methods if not method.can_be_saved]:
        warnings.append(
            f"{listing(unsaveable)} can be compared, but not saved to a file: a model file holds only "
            "the plain arrays of built-in methods."
        )
    for name, count in zip(problem.data.classes, np.bincount(problem.data.y), strict=True):
        if count < n_folds:
            rows = counted(count, "row")
            warnings.append(
                f"The class {name!r} has only {rows}, so the cost of its mistakes is poorly measured."
            )
    return Setup(inputs, methods, splits, n_bags, seed, inputs.warnings + warnings)


def _suitable_methods(inputs: Inputs, asked: list[Method] | None) -> tuple[list[Method], list[str]]:
    """A default method that cannot honour the costs is left out; one that was asked for is refused."""
    features = inputs.costs.features
    wanted = asked or [METHODS[name] for name in DEFAULT_METHODS]
    objections = {method.name: why for method in wanted if (why := method.objection(features))}
    if objections and asked:
        able = [name for name, method in METHODS.items() if not method.objection(features)]
        raise InputError(f"methods: {'; '.join(objections.values())}. These can: {listing(able)}.")

    baselines = ["constant", "costs_only"] if inputs.costs.by_row else ["constant"]
    chosen = {name: METHODS[name] for name in baselines}
    chosen |= {method.name: method for method in wanted if method.name not in objections}
    ordered = [name for name in METHODS if name in chosen] + [name for name in chosen if name not in METHODS]
    return [chosen[name] for name in ordered], [f"{why}, so it is left out." for why in objections.values()]


def _built_in(name: object) -> Method:
    if not isinstance(name, str):
        raise InputError(f"methods: give an estimator a name, as in methods={{'mine': {name!r}}}.")
    if name.lower() not in METHODS:
        raise unknown("method", name.lower(), METHODS, "methods")
    return METHODS[name.lower()]


def _own_method(name: str, estimator: Any) -> Method:
    """A dict may hold a built-in method too, as its name twice."""
    if isinstance(estimator, str) and estimator == name:
        return _built_in(name)
    if name in ("constant", "costs_only"):
        raise InputError(f"methods: the name {name!r} is kept for a baseline. Choose another.")
    return method_of(name, estimator)
