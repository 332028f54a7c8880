"""The class labels that an estimator's parameters name, as in `class_weight={"bad": 5}` or `pos_label=1`."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier

from costbench.costs.matrix import CostMatrix
from costbench.learning.abilities import frozen_classes
from costbench.learning.parameters import Parameter, parameters_in, rewritten
from costbench.names import canonical, positions

_KEYED_BY_LABEL = ("class_weight", "sampling_strategy")


def find_label(name: Any, labels: Sequence[Any]) -> int:
    """Where a label is in `labels`, by its value or else by its spelling. -1 if it is not there."""
    return labels.index(name) if name in labels else positions([name], labels)[0]


def keyed_labels(estimator: Any) -> list[Any]:
    """The keys of its dicts by label. A fit that lacks such a label can do without the entry."""
    return [key for parameter in parameters_in(estimator) if _is_keyed(parameter) for key in parameter.value]


def single_labels(estimator: Any) -> list[Any]:
    """The values of its parameters that are one label."""
    return [parameter.value for parameter in parameters_in(estimator) if _is_single(parameter)]


def fixed_labels(estimator: Any) -> list[Any]:
    """The labels that cannot be spelt otherwise: a scorer's, and a frozen model's."""
    classes = frozen_classes(estimator)
    labels = [] if classes is None else np.asarray(classes).tolist()
    for arguments in map(_arguments_of, _scorers(estimator)):
        if arguments.get("pos_label") is not None:
            labels.append(arguments["pos_label"])
        if arguments.get("labels") is not None:
            labels.extend(arguments["labels"])
    return labels


def inner_costs(estimator: Any) -> list[CostMatrix]:
    """The costs among its parameters, and in its scorers. They meet labels in any spelling."""
    values = [parameter.value for parameter in parameters_in(estimator)]
    values += [value for scorer in _scorers(estimator) for value in _arguments_of(scorer).values()]
    return [value for value in values if isinstance(value, CostMatrix)]


def with_labels(estimator: Any, spellings: dict[Any, Any], absent: Sequence[Any] = ()) -> Any:
    """An unfitted copy whose parameters spell each key of `spellings` as its value.

    Dicts lose their entries for the `absent` labels, which scikit-learn would refuse. Any other name is
    left for the estimator itself to judge.
    """
    known = [*spellings, *absent]

    def respelt(name: Any) -> Any:
        position = find_label(name, known)
        return spellings[known[position]] if 0 <= position < len(spellings) else name

    def is_absent(name: Any) -> bool:
        return find_label(name, known) >= len(spellings)

    def change(parameter: Parameter) -> Any:
        if _is_keyed(parameter):
            return {respelt(key): value for key, value in parameter.value.items() if not is_absent(key)}
        return respelt(parameter.value) if _is_single(parameter) else parameter.value

    return rewritten(estimator, change)


def table_labels(estimator: Any, names: Sequence[str], others: Sequence[str] = ()) -> np.ndarray | None:
    """A table's labels, which were read as text, in the type that the estimator's parameters expect.

    None if its parameters name neither these labels nor the `others`.
    """
    fixed = fixed_labels(estimator)
    named = [*keyed_labels(estimator), *single_labels(estimator), *fixed]
    named += [name for costs in inner_costs(estimator) for name in costs.classes]
    values = _as_values(names)
    if values is not None and _scorers(estimator) and not fixed:
        named.append(1)  # A scorer such as "f1" takes this for the positive class.
    if all(position < 0 for position in positions(named, [*names, *others])):
        return None
    wants_text = any(isinstance(label, str) for label in fixed)
    return np.array(names if values is None or wants_text else values)


def _as_values(names: Sequence[str]) -> list[int] | None:
    """The whole numbers or the booleans that all of the names spell, if they do."""
    texts = [canonical(name).lower() for name in names]
    values: list[int]
    if set(texts) <= {"false", "true"}:
        values = [text == "true" for text in texts]
    elif all(re.fullmatch(r"[+-]?\d{1,18}", text) for text in texts):
        values = [int(text) for text in texts]
    else:
        return None
    return values if len(set(values)) == len(values) else None  # The codes "01" and "1" must stay apart.


def _is_keyed(parameter: Parameter) -> bool:
    return parameter.name.endswith(_KEYED_BY_LABEL) and isinstance(parameter.value, dict)


def _is_single(parameter: Parameter) -> bool:
    is_constant = parameter.name == "constant" and isinstance(parameter.owner, DummyClassifier)
    return (parameter.name == "pos_label" or is_constant) and np.isscalar(parameter.value)


def _scorers(estimator: Any) -> list[Any]:
    """Each scorer, or name of one, that it was given."""
    scorers: list[Any] = []
    for parameter in parameters_in(estimator):
        if parameter.name == "scoring" and parameter.value is not None:
            scorers += parameter.value.values() if isinstance(parameter.value, dict) else [parameter.value]
    return scorers


def _arguments_of(scorer: Any) -> dict[str, Any]:
    """What a scorer was made with. scikit-learn has no public way to the keywords of `make_scorer`."""
    return {**getattr(scorer, "__dict__", {}), **getattr(scorer, "_kwargs", {})}
