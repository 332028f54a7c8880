"""Any scikit-learn classifier or Pipeline as a learner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import has_fit_parameter

from costbench.errors import InputError
from costbench.learning.models import Constant, Model, one_hot
from costbench.names import positions

Transform = Callable[[Any], Any] | None


@dataclass(frozen=True)
class Wrapped:
    """A fitted scikit-learn classifier as a model, with a column for every class of the problem."""

    estimator: Any
    known: np.ndarray  # the labels that the estimator was given, sorted
    positions: np.ndarray  # each one's class
    n_classes: int
    transform: Transform = None

    @property
    def chosen(self) -> dict[str, Any]:
        """The settings that the estimator chose, if it is a search such as GridSearchCV."""
        return dict(getattr(self.estimator, "best_params_", {}))

    def probabilities(self, X: Any) -> np.ndarray:
        if not hasattr(self.estimator, "predict_proba"):
            return one_hot(self.labels(X), self.n_classes)
        given = np.asarray(self.estimator.predict_proba(self._input(X)))
        columns = self._classes_of(getattr(self.estimator, "classes_", self.known))
        if given.ndim != 2 or given.shape[1] != len(columns) or not (np.isfinite(given) & (given >= 0)).all():
            raise ValueError(
                "predict_proba must return one finite, non-negative column for each of classes_."
            )
        result = np.zeros((len(given), self.n_classes))
        result[:, columns] = given
        return result

    def labels(self, X: Any) -> np.ndarray:
        return self._classes_of(np.ravel(self.estimator.predict(self._input(X))))

    def _input(self, X: Any) -> Any:
        return X if self.transform is None else self.transform(X)

    def _classes_of(self, labels: np.ndarray) -> np.ndarray:
        valid = np.isin(labels, self.known)
        if not valid.all():
            raise ValueError(
                f"The estimator gave the label {labels[~valid][0]!r}, which is not one of {self.known}."
            )
        return self.positions[np.searchsorted(self.known, labels)]


@dataclass(frozen=True)
class WrappedLearner:
    """A scikit-learn classifier bound to training rows.

    It fits clones to labels renumbered from 0, since many learners fail when a class is skipped.
    """

    estimator: Any
    rows: Any  # already transformed
    classes: np.ndarray  # sorted
    transform: Transform = None

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    def with_labels(self, labels: Sequence[Any]) -> "WrappedLearner":
        return replace(self, classes=np.array(labels, object))

    def fit(self, y: np.ndarray, weights: np.ndarray | None = None, seed: int | None = None) -> Model:
        estimator = seeded(self.estimator, seed)
        rows = self.rows
        options = {}
        if weights is not None and weights.dtype.kind == "f":
            options = {_weight_parameter(estimator): weights}
        elif weights is not None:
            chosen = np.repeat(np.arange(len(y)), weights)
            rows, y = _safe_indexing(rows, chosen), y[chosen]
        present, renumbered = np.unique(y, return_inverse=True)
        if len(present) == 1:
            return Constant(np.eye(self.n_classes)[present[0]])
        for name, value in estimator.get_params().items():
            if name.endswith("class_weight") and isinstance(value, dict):
                estimator.set_params(**{name: _by_number(value, self.classes[present].tolist())})
        estimator.fit(rows, renumbered, **options)
        return Wrapped(
            estimator, np.arange(len(present)), present.astype(int), self.n_classes, self.transform
        )


def _by_number(class_weights: dict[Any, float], labels: list[Any]) -> dict[int, float]:
    """Weights for the renumbered labels. A label that was read from a table is text, so names count too."""
    weights = list(class_weights.values())
    by_name = [1 if at < 0 else weights[at] for at in positions(labels, list(class_weights))]
    return {i: class_weights.get(label, by_name[i]) for i, label in enumerate(labels)}


def seeded(estimator: Any, seed: int | None) -> Any:
    """A clone in which every `random_state` that was left open is `seed`."""
    estimator = clone(estimator)
    parameters = estimator.get_params().items()
    open_seeds = [name for name, value in parameters if name.endswith("random_state") and value is None]
    return estimator.set_params(**dict.fromkeys(open_seeds, seed))


def _weight_parameter(estimator: Any) -> str:
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_parameter(last)}"
    if not has_fit_parameter(estimator, "sample_weight"):
        raise InputError(
            f"{type(estimator).__name__} takes no row weights. Use undersampling or oversampling."
        )
    return "sample_weight"
