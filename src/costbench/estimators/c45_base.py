"""What the C4.5 tree and C4.5 rules share as scikit-learn classifiers."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from costbench.common.errors import InputError
from costbench.costs.policy import likeliest
from costbench.estimators.codes import NO_EFFECTS, Effects
from costbench.estimators.inputs import (
    as_row_counts,
    checked_labels,
    checked_weights,
    new_rows,
    training_rows,
)
from costbench.learners.models import Learner, Model
from costbench.problems.problem import Column, level_counts
from costbench.trees.c45.fit import TreeLearner, TreeSettings


class C45Base(ClassifierMixin, BaseEstimator):
    """A classifier that starts by growing a C4.5 tree."""

    confidence: float
    min_leaf: float
    _model_name: ClassVar[str]  # the attribute that holds the fitted model
    _effects: Effects = NO_EFFECTS  # A pickle of an earlier release has none of its own.

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the training rows.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The training rows. They may have missing values.
        y : array-like of shape (n_samples,)
            The class labels.
        sample_weight : array-like of shape (n_samples,), optional
            A weight counts as that many copies of its row, so 0 is an absent row. Weights that sum to 1,
            as AdaBoost's do, are first scaled to a mean of 1.

        Returns
        -------
        self : object
            The fitted classifier.
        """
        settings = self.settings()
        self.classes_, labels = np.unique(checked_labels(y), return_inverse=True)
        weights = as_row_counts(checked_weights(sample_weight, len(labels)), settings)
        data, self.columns_, self._effects = training_rows(self, X, labels, weights)
        trees = TreeLearner.on(data.X, level_counts(data.columns), len(self.classes_), settings)
        setattr(self, self._model_name, self.learner_from(trees, data.X).fit(labels, weights))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Estimate each row's class probabilities.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            Rows with the same columns as in `fit`.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            The columns are in the order of `classes_`.
        """
        check_is_fitted(self, self._model_name)
        return getattr(self, self._model_name).probabilities(new_rows(self, X, self.columns_, self._effects))

    def predict(self, X: Any) -> np.ndarray:
        """Predict each row's most probable class, without regard to costs.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            Rows with the same columns as in `fit`.

        Returns
        -------
        labels : ndarray of shape (n_samples,)
            Values from `classes_`.
        """
        chosen = likeliest(self.predict_proba(X))
        return self.classes_[chosen]

    def settings(self) -> TreeSettings:
        """The parameters, for the tree learner. Raises InputError for a wrong type or range."""
        if not (isinstance(self.confidence, Real) and 0 < self.confidence <= 0.5):
            raise InputError(f"confidence must be above 0 and at most 0.5, not {self.confidence!r}.")
        if not (isinstance(self.min_leaf, Real) and self.min_leaf >= 1e-3):
            raise InputError(f"min_leaf must be a number of at least 0.001, not {self.min_leaf!r}.")
        return TreeSettings(self.confidence, self.min_leaf)

    def learner_from(self, trees: TreeLearner, rows: np.ndarray, seed: int | None = None) -> Learner:
        """Its compiled learner, given one of trees on the encoded `rows` that has its `settings`.

        `seed` stands in for a `random_state` that was left open.
        """
        return trees

    def _with_model(self, model: Model, columns: Sequence[Column], classes: np.ndarray, parent: Any) -> Self:
        """A fitted copy, around a model that `parent` fitted to its presorted rows."""
        fitted = clone(self)
        setattr(fitted, self._model_name, model)
        fitted.columns_ = tuple(columns)
        fitted._effects = parent._effects
        fitted.classes_ = classes
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(parent, name):
                setattr(fitted, name, getattr(parent, name))
        return fitted

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
