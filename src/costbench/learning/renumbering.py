"""Fitting to the user's own labels, of which only the classifiers that need it see 0, 1, 2 and so on."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object

from costbench.learning.abilities import is_predictor
from costbench.learning.named_labels import (
    fixed_labels,
    inner_costs,
    keyed_labels,
    single_labels,
    with_labels,
)
from costbench.learning.parameters import Parameter, parameters_in, rewritten

# What code raises when it checks labels, computes with them or uses them as indices.
_LABEL_ERRORS = (ValueError, TypeError, LookupError, AssertionError)
# The wrappers of these packages take any labels, and hand them on.
_TAKE_ANY_LABELS = ("sklearn", "imblearn", "costbench")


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
        estimator = with_labels(self.estimator, number_of, absent=self._unseen_labels())
        estimator.fit(X, numbers, **options)
        self.estimator_ = estimator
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

    def _unseen_labels(self) -> list[Any]:
        seen = self.classes_.tolist()
        return [label for label in keyed_labels(self.estimator) if label not in seen]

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
    known = _weighs_by_number if keys and names_only_labels else _takes_only_numbers
    try:
        fitted = _fitted(_renumbering(estimator, known), X, y, options)
        _check_classes(fitted, labels)
        return fitted
    except _LABEL_ERRORS:
        parts = [parameter.value for parameter in parameters_in(estimator)]
        if not names_only_labels or not any(map(_may_need_numbers, parts)):
            raise
        return _fitted(_renumbering(estimator, _may_need_numbers), X, y, options)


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


def _takes_only_numbers(value: Any) -> bool:
    """XGBoost does. Trying would not do: a search passes over a candidate that fails."""
    return _inherits_from(value, "XGBClassifier")


def _weighs_by_number(value: Any) -> bool:
    """Those, and the one classifier that takes any labels but reads the keys of `class_weight` as numbers."""
    return _takes_only_numbers(value) or _inherits_from(value, "HistGradientBoostingClassifier")


def _may_need_numbers(value: Any) -> bool:
    """Whether it is a classifier that does the learning, and that would mean the same among numbers."""
    if not is_predictor(value) or isinstance(value, FrozenEstimator) or hasattr(value, "transform"):
        return False
    if fixed_labels(value) or inner_costs(value):
        return False
    is_wrapper = any(is_predictor(parameter.value) for parameter in parameters_in(value)[1:])
    package = type(value).__module__.partition(".")[0]
    return not (is_wrapper and package in _TAKE_ANY_LABELS)


def _inherits_from(value: Any, class_name: str) -> bool:
    """By name, so that the class need not be imported, nor even installed."""
    return any(cls.__name__ == class_name for cls in type(value).__mro__)
