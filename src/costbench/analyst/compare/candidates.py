"""Which methods a comparison runs."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from costbench.analyst.compare.monotone import MonotoneColumn
from costbench.analyst.inputs import Inputs
from costbench.analyst.options import DEFAULT_METHODS, LOG_METHODS
from costbench.common.errors import InputError, listing, unknown
from costbench.common.names import positions
from costbench.common.user_code import UserCode
from costbench.evaluation.evaluator import BASELINE, HINDSIGHT
from costbench.learners.sample_weights import SplitWeights
from costbench.methods.built_in import METHODS
from costbench.methods.contracts import Method
from costbench.methods.for_logs import SHARED, log_methods
from costbench.methods.monotone import MONOTONE_POOLS, can_be_monotone, monotone_method, unconstrained_method
from costbench.methods.user_estimators import method_of

WITHOUT_A_MODEL = ("constant", "costs_only")


def named_methods(methods: Iterable[str] | Mapping[str, Any] | str | None) -> list[Method] | None:
    """The methods for a list of names, or for a dict of names and estimators. None stays the default."""
    if methods is None:
        return None
    if isinstance(methods, Mapping):
        found = [_own_method(str(name), estimator) for name, estimator in methods.items()]
    else:
        names = methods.split(",") if isinstance(methods, str) else list(methods)
        found = [_named(name, names) for name in names]
    if not found:
        raise InputError(f"methods: list at least one of {listing(METHODS)}.")
    return found


def suitable_methods(
    inputs: Inputs, asked: list[Method] | None, monotone: Sequence[MonotoneColumn] = ()
) -> tuple[list[Method], list[str]]:
    """The methods, simplest first, and warnings.

    A default method that cannot honour the costs is left out, and one that was asked for is refused.
    """
    save = inputs.options.save
    required = {method.name: method for method in asked or ()}
    if save is not None and (built_in := _built_in_name(save)) in METHODS and save not in required:
        required.setdefault(built_in, METHODS[built_in])
    usual: Sequence[str] = LOG_METHODS if inputs.logged else DEFAULT_METHODS
    if monotone and not inputs.logged:
        usual = (*usual, *MONOTONE_POOLS)
    defaults = usual if asked is None and not inputs.has_only_scores else ()
    wanted = {name: METHODS[name] for name in defaults} | required
    warnings: list[str] = []
    if monotone:
        wanted, warnings = _made_monotone(wanted, save, monotone)

    features = inputs.costs.features
    objections = {name: why for name, method in wanted.items() if (why := method.objection(features))}
    if refused := [why for name, why in objections.items() if name in required]:
        able = [name for name, method in METHODS.items() if not method.objection(features)]
        raise InputError(f"methods: {'; '.join(refused)}. These can: {listing(able)}.")
    _check_weights(inputs, wanted.values())

    always = WITHOUT_A_MODEL if inputs.costs.by_row else ["constant"]
    chosen = {name: METHODS[name] for name in always}
    chosen |= {name: method for name, method in wanted.items() if name not in objections}
    ordered = [name for name in METHODS if name in chosen] + [name for name in chosen if name not in METHODS]
    methods = [chosen[name] for name in ordered]
    position = sum(name in WITHOUT_A_MODEL for name in ordered)
    methods[position:position] = _score_methods(inputs, chosen)
    if inputs.logged:
        methods = _for_a_log(methods, inputs)

    warnings += [f"{why}, so it is left out." for why in objections.values()]
    return methods, warnings


def unconstrained_counterparts(inputs: Inputs, methods: list[Method]) -> list[Method]:
    """What the methods that keep monotone columns would be without them, under names of their own."""
    names = {method.name for method in methods}
    free = [unconstrained_method(name) for name in MONOTONE_POOLS if name in names]
    return _for_a_log(free, inputs) if inputs.logged else free


def method_to_save(name: str, methods: list[Method]) -> str:
    """The name of one of the methods, as the user may spell it."""
    if name == BASELINE:
        raise InputError("save: the baseline is a column of past decisions, with no model to save.")
    names = [method.name for method in methods]
    (position,) = positions([name], names)
    if position < 0:
        raise unknown("method", name, dict.fromkeys([*names, *METHODS]), "save")
    return names[position]


def _made_monotone(
    wanted: dict[str, Method], save: str | None, monotone: Sequence[MonotoneColumn]
) -> tuple[dict[str, Method], list[str]]:
    """Those of the methods that can keep the monotone columns, made to do so, and a warning of the rest."""
    unable = [name for name, method in wanted.items() if not can_be_monotone(method)]
    is_any_left = any(name in MONOTONE_POOLS for name in wanted.keys() - unable)
    if refused := [name for name in unable if not is_any_left or name.lower() == _built_in_name(save or "")]:
        raise InputError(
            f"methods: {listing(refused)} cannot promise what --monotone asks. "
            f"These can: {listing(MONOTONE_POOLS)}."
        )
    constraints = tuple(column.constraint for column in monotone)
    able = {name: monotone_method(each, constraints) for name, each in wanted.items() if name not in unable}
    warning = f"Left out {listing(unable)}, which cannot promise what --monotone asks."
    return able, [warning] if unable else []


def _for_a_log(methods: list[Method], inputs: Inputs) -> list[Method]:
    """Each method's forms for a log. Where only one action has outcomes, the second would be the first."""
    problem, n_actions = inputs.labelled.problem, len(inputs.costs.actions)
    n_forms = len(np.unique(problem.logged_actions[problem.has_outcome]))
    forms = {method.name: log_methods(method, n_actions)[:n_forms] for method in methods}
    if unable := [name for name, own in forms.items() if not own]:
        able = [name for name, method in METHODS.items() if log_methods(method, n_actions)]
        raise InputError(
            f"methods: {listing(unable)} cannot learn from --action, for want of probabilities. "
            f"These can: {', '.join(able)}."
        )
    found = [form for own in forms.values() for form in own]
    if len({form.name for form in found}) < len(found):
        raise InputError(
            f"methods: a name that ends in {SHARED} is kept for a built-in method's second form."
        )
    return found


def _built_in_name(name: str) -> str:
    """Either form of a built-in method stands for both."""
    return name.lower().removesuffix(SHARED)


def _score_methods(inputs: Inputs, others: Iterable[str]) -> list[Method]:
    methods = []
    if inputs.scores:
        from costbench.methods.user_scores import score_methods

        methods = score_methods(inputs.scores.data.X, inputs.scores.labels)
    taken = [method.name for method in methods] + ([BASELINE] if inputs.current else [])
    if clashing := [name for name in others if name in taken]:
        raise InputError(f"methods: the name {listing(clashing)} is kept for your column. Choose another.")
    return methods


def _check_weights(inputs: Inputs, methods: Iterable[Method]) -> None:
    problem = inputs.labelled.problem
    if problem.weights is None:
        return
    weights, y = problem.weights[problem.has_outcome], problem.data.y[problem.has_outcome]
    if SplitWeights.of(weights, y, len(problem.data.classes)).by_row is None:
        return
    if unable := [method.name for method in methods if not method.takes_weights]:
        raise InputError(
            f"methods: {listing(unable)} cannot learn from the weights, since `fit` takes no sample_weight. "
            "Any method can use shares, or weights that are the same within each class."
        )


def _named(name: object, all_names: list[Any]) -> Method:
    """A built-in method, or an estimator by its import path or file. That is named by its last part."""
    if not isinstance(name, str):
        raise InputError(f"methods: give an estimator a name, as in methods={{'mine': {name!r}}}.")
    if "." not in name and ":" not in name:
        if _built_in_name(name) not in METHODS:
            raise unknown("method", name.lower(), METHODS, "methods")
        return METHODS[_built_in_name(name)]
    short = _last_part(name)
    is_taken = short.lower() in METHODS or sum(_last_part(str(other)) == short for other in all_names) > 1
    # Loaded anew in each worker, where a class from a file could not be unpickled.
    return method_of(name if is_taken else short, partial(_load_estimator, name))


def _last_part(path: str) -> str:
    return path.replace(":", ".").rpartition(".")[2]


def _load_estimator(path: str) -> Any:
    """An estimator, or what a class or a function makes without arguments."""
    try:
        found = UserCode(path).load("estimator")
    except InputError as error:
        raise InputError(f"methods: {error}") from error
    if not (inspect.isclass(found) or inspect.isfunction(found)):
        return found
    try:
        arguments = {"costs": None} if "costs" in inspect.signature(found).parameters else {}
        return found(**arguments)
    except Exception as error:
        raise InputError(
            f"methods: cannot create {path}: {error}. To give it arguments, make the estimator in a file, "
            "and name that as file.py:NAME."
        ) from error


def _own_method(name: str, estimator: Any) -> Method:
    """The method for one entry of a dict. A built-in method is given by its name as both key and value."""
    if isinstance(estimator, str) and estimator == name:
        return _named(name, [name])
    if name in (*WITHOUT_A_MODEL, HINDSIGHT):
        raise InputError(f"methods: the name {name!r} is kept for a baseline. Choose another.")
    return method_of(name, lambda: estimator)
