"""What every method is built from: learners, and the models that they fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from costbench.common.parts import part
from costbench.costs.policy import likeliest


class Model(Protocol):
    """Anything fitted that scores rows.

    A kind of model that can poll a whole bag faster than member by member also has a static method
    `total_votes(members, X, hard, abstains)`, which gives what `bagging.total_votes` would.
    """

    def probabilities(self, X: Any) -> np.ndarray:
        """One column for each class of the whole problem, whether or not the model saw it."""


class Learner(Protocol):
    """A learning algorithm bound to its training rows.

    One that needs no seed, and gains from fitting many models at once, is a `BatchLearner` too.
    """

    @property
    def n_classes(self) -> int: ...

    def with_labels(self, labels: Sequence[Any]) -> "Learner":
        """The same learner on the same rows, for another set of labels, such as actions."""

    def fit(self, y: np.ndarray, weights: np.ndarray | None = None, seed: int | None = None) -> Model:
        """`y` holds class positions. Integer `weights` are repeat counts, and 0 leaves a row out."""


@runtime_checkable
class BatchLearner(Protocol):
    """A learner that can fit many models to its rows in one go."""

    @property
    def batch_size(self) -> int:
        """The most models to ask for at a time."""

    def fit_batch(self, labels: np.ndarray, weights: np.ndarray | None = None) -> Sequence[Model]:
        """Both arrays are [model, row], or [1, row] if the models share it."""


@part("constant", "frequencies")
@dataclass(frozen=True)
class Constant:
    """The same probabilities for every row."""

    frequencies: np.ndarray

    def probabilities(self, X: Any) -> np.ndarray:
        return self.frequencies[None].repeat(count_rows(X), axis=0)


@dataclass(frozen=True)
class FixedAnswers:
    """Stands in for a model on rows that it has answered already. It does not look at `X`."""

    scores: Any  # [row, class], if they were kept
    predicted: Any = None  # [row]: the labels, likewise

    def probabilities(self, X: Any) -> np.ndarray:
        return self.scores

    def labels(self, X: Any) -> np.ndarray:
        return self.predicted


def count_rows(X: Any) -> int:
    """The number of rows, also of a sparse matrix, which has no length, or of a list, which has no shape."""
    return X.shape[0] if hasattr(X, "shape") else len(X)


def one_hot(labels: np.ndarray, n_classes: int) -> np.ndarray:
    """[row, class]: 1 for the row's label, and 0 elsewhere."""
    return (labels[:, None] == np.arange(n_classes)).astype(float)


def chosen_settings(model: Model) -> dict[str, Any]:
    """What tuning chose for a model, if it was tuned."""
    return getattr(model, "chosen", {})


def labels_from(model: Model, X: Any) -> np.ndarray:
    """The model's own predicted labels. An SVM's, say, are not always its most probable classes."""
    return model.labels(X) if hasattr(model, "labels") else likeliest(model.probabilities(X))
