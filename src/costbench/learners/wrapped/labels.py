"""Fitting an estimator to the user's own labels, which its parameters may name, as `class_weight` does.

Only a classifier that needs numbered labels is wrapped in `Renumbered`, and sees 0, 1, 2 and so on.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object

from costbench.common.names import canonical, positions
from costbench.costs.matrix import CostMatrix
from costbench.learners.wrapped.inspection import (
    Parameter,
    frozen_classes,
    is_predictor,
    parameters_in,
    rewritten,
)

_KEYED_BY_LABEL = ("class_weight", "sampling_strategy")

# What code raises when it checks labels, computes with them or uses them as indices.
_LABEL_ERRORS = (ValueError, TypeError, LookupError, AssertionError)
# The wrappers of these packages take any labels, and hand them on.
_TAKE_ANY_LABELS = ("sklearn", "imblearn", "costbench")
# These take only 0, 1, 2. A trial on the labels would not show it: a search skips a candidate that fails.
_NEED_NUMBERS = {"XGBClassifier"}
# These take any labels, but read the keys of `class_weight` as numbers.
_WEIGH_BY_NUMBER = {"HistGradientBoostingClassifier"}


def fit_to_labels(estimator: Any, X: Any, y: np.ndarray, options: dict[str, Any]) -> Any:
    """A fitted copy of `estimator`, which answers with the labels of `y`.

    There is no tag for a classifier that needs 0, 1, 2. Some are known to. Any other is found out by
    failing on the labels, and is then tried once on numbers. An error with another cause comes again there.
    """
    labels = np.unique(y).tolist()
    if y.dtype.kind in "iu" and labels == list(range(len(labels))):
        return _fitted(clone(estimator), X, y, options)

    keys = keyed_labels(estimator)
    # In a parameter, a name that is no label is a mistake. Among numbers it might come to mean something.
    names_only_labels = all(name in labels for name in [*keys, *single_labels(estimator)])
    known = _NEED_NUMBERS | _WEIGH_BY_NUMBER if keys and names_only_labels else _NEED_NUMBERS
    try:
        fitted = _fitted(_renumbering(estimator, partial(_inherits_from, known)), X, y, options)
        _check_classes(fitted, labels)
        return fitted
    except _LABEL_ERRORS:
        parts = [parameter.value for parameter in parameters_in(estimator)]
        if not names_only_labels or not any(map(_may_need_numbers, parts)):
            raise
        return _fitted(_renumbering(estimator, _may_need_numbers), X, y, options)


def find_label(name: Any, labels: Sequence[Any]) -> int:
    """Where a label is in `labels`, by its value or else by its spelling. -1 if it is not there."""
    return labels.index(name) if name in labels else positions([name], labels)[0]


def keyed_labels(estimator: Any) -> list[Any]:
    """The labels that are keys of parameters such as `class_weight`."""
    return [key for parameter in parameters_in(estimator) if _is_keyed(parameter) for key in parameter.value]


def single_labels(estimator: Any) -> list[Any]:
    """The labels that are values of parameters such as `pos_label`."""
    return [parameter.value for parameter in parameters_in(estimator) if _is_single(parameter)]


def fixed_labels(estimator: Any) -> list[Any]:
    """The labels that cannot be spelt otherwise: a scorer's, and a frozen model's.

    A class that is named inside a user's own function is not found.
    """
    classes = frozen_classes(estimator)
    labels = [] if classes is None else np.asarray(classes).tolist()
    for arguments in map(_arguments_of, _scorers(estimator)):
        if arguments.get("pos_label") is not None:
            labels.append(arguments["pos_label"])
        if arguments.get("labels") is not None:
            labels.extend(arguments["labels"])
    return labels


def inner_costs(estimator: Any) -> list[CostMatrix]:
    """The cost matrices among the estimator's parameters and in its scorers."""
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


class Renumbered(ClassifierMixin):
    """A classifier that is fitted to 0, 1, 2 and so on, and answers with the labels that those stand for.

    Its parameters and other attributes are the classifier's own, so it can take the classifier's place in
    a Pipeline or a search. Whatever is around it still sees the labels.

    Attributes
    ----------
    classes_ : ndarray
        The sorted labels. A label's number is its position here.
    estimator_ : classifier
        The fitted copy, which knows only the numbers.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **options: Any) -> Self:
        self.classes_, numbers = np.unique(y, return_inverse=True)
        if sample_weight is not None:
            options["sample_weight"] = sample_weight
        number_of = {label: number for number, label in enumerate(self.classes_.tolist())}
        # A search's fold may lack a label. Left in, it could be taken for another label's number.
        absent = [label for label in keyed_labels(self.estimator) if label not in number_of]
        self.estimator_ = _fitted(with_labels(self.estimator, number_of, absent), X, numbers, options)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[np.ravel(self.estimator_.predict(X)).astype(int)]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return self.estimator.get_params(deep=deep)

    def set_params(self, **params: Any) -> Self:
        self.estimator.set_params(**params)
        return self

    def get_metadata_routing(self) -> Any:
        return get_routing_for_object(self.estimator)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("estimator", "estimator_"):  # Unpickling starts without them.
            raise AttributeError(name)
        return getattr(vars(self).get("estimator_", self.estimator), name)

    def __sklearn_clone__(self) -> "Renumbered":
        return Renumbered(clone(self.estimator))

    def __sklearn_is_fitted__(self) -> bool:
        return "estimator_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.estimator)

    def __repr__(self) -> str:
        return f"Renumbered({self.estimator!r})"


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


def _fitted(estimator: Any, X: Any, y: np.ndarray, options: dict[str, Any]) -> Any:
    estimator.fit(X, y, **options)  # A user's `fit` does not always return the estimator.
    return estimator


def _check_classes(fitted: Any, labels: list[Any]) -> None:
    """Some classifiers take any whole numbers without complaint, and count their classes from 0 anyway."""
    if hasattr(fitted, "classes_") and not fixed_labels(fitted) and not inner_costs(fitted):
        classes = np.asarray(fitted.classes_).tolist()
        if set(classes) != set(labels):
            raise ValueError(f"The estimator was given the labels {labels}, but its classes_ are {classes}.")


def _renumbering(estimator: Any, is_chosen: Callable[[Any], bool]) -> Any:
    """An unfitted copy, in which the chosen classifiers are `Renumbered`."""

    def change(parameter: Parameter) -> Any:
        return Renumbered(parameter.value) if is_chosen(parameter.value) else parameter.value

    return rewritten(estimator, change)


def _may_need_numbers(value: Any) -> bool:
    """Whether it is a classifier that learns, and whose parameters allow its labels to be renumbered."""
    if not is_predictor(value) or isinstance(value, FrozenEstimator) or hasattr(value, "transform"):
        return False
    if fixed_labels(value) or inner_costs(value):
        return False
    is_wrapper = any(is_predictor(parameter.value) for parameter in parameters_in(value)[1:])
    package = type(value).__module__.partition(".")[0]
    return not (is_wrapper and package in _TAKE_ANY_LABELS)


def _inherits_from(class_names: set[str], value: Any) -> bool:
    """By name, so that the classes need not be imported, nor even installed."""
    return any(cls.__name__ in class_names for cls in type(value).__mro__)
