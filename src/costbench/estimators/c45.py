"""C4.5 as a scikit-learn classifier."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from costbench.common.errors import InputError
from costbench.costs.policy import likeliest
from costbench.estimators.inputs import (
    as_row_counts,
    checked_labels,
    checked_weights,
    new_rows,
    training_rows,
)
from costbench.problems.problem import Column, level_counts
from costbench.trees.c45.fit import TreeLearner, TreeSettings
from costbench.trees.c45.model import Tree, tree_as_text


class C45Classifier(ClassifierMixin, BaseEstimator):
    """Quinlan's C4.5 decision tree, which gives the same trees as Weka's J48.

    A DataFrame's categorical, text and boolean columns are nominal. Missing values need no imputing, and
    a level that training never saw is treated as missing.

    Parameters
    ----------
    confidence : float in (0, 0.5], default=0.25
        Lower values prune more.
    min_leaf : float, default=2
        The least weight that two branches of every test must have.
    prune : bool, default=True
        Without pruning, subtrees that save no training error are still collapsed.
    laplace : bool, default=False
        Leaves give (n_c + 1) / (n + k) in place of n_c / n.
    max_depth : int, optional
        1 gives a stump.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    columns_ : tuple of Column
        Each feature's name and, if it is nominal, its levels.
    tree_ : Tree
        The fitted tree.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Defined only if `X` had column names that are all strings.

    Examples
    --------
    >>> tree = C45Classifier().fit([[1], [2], [3], [4]], ["low", "low", "high", "high"])
    >>> print(tree.to_text())
    x0 <= 2: low (2)
    x0 > 2: high (2)
    """

    def __init__(
        self,
        confidence: float = 0.25,
        min_leaf: float = 2,
        prune: bool = True,
        laplace: bool = False,
        max_depth: int | None = None,
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.prune = prune
        self.laplace = laplace
        self.max_depth = max_depth

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree, and prune it.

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
        self : C45Classifier
            The fitted classifier.
        """
        settings = self.settings()
        rows, self.columns_ = training_rows(self, X)
        self.classes_, labels = np.unique(checked_labels(y), return_inverse=True)
        check_consistent_length(rows, labels)
        weights = as_row_counts(checked_weights(sample_weight, len(labels)), settings)
        learner = TreeLearner.on(rows, level_counts(self.columns_), len(self.classes_), settings)
        self.tree_ = learner.fit(labels, weights)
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
        check_is_fitted(self, "tree_")
        return self.tree_.probabilities(new_rows(self, X, self.columns_))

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

    def get_n_leaves(self) -> int:
        """The number of leaves. Those that no training row reached count too, as in J48."""
        check_is_fitted(self, "tree_")
        return self.tree_.n_leaves

    def to_text(self) -> str:
        """The tree as text, one line per branch. A leaf shows its class, and its training weight / errors."""
        check_is_fitted(self, "tree_")
        return tree_as_text(self.tree_, self.columns_, self.classes_.tolist())

    def settings(self) -> TreeSettings:
        """The parameters, for the tree learner. Raises InputError for a wrong type or range."""
        if not (isinstance(self.confidence, Real) and 0 < self.confidence <= 0.5):
            raise InputError(f"confidence must be above 0 and at most 0.5, not {self.confidence!r}.")
        if not (isinstance(self.min_leaf, Real) and self.min_leaf >= 1e-3):
            raise InputError(f"min_leaf must be a number of at least 0.001, not {self.min_leaf!r}.")
        if not (self.max_depth is None or (isinstance(self.max_depth, Integral) and self.max_depth >= 1)):
            raise InputError(f"max_depth must be None or a positive whole number, not {self.max_depth!r}.")
        if self.prune not in (True, False) or self.laplace not in (True, False):
            raise InputError("prune and laplace must be True or False.")
        return TreeSettings(self.confidence, self.min_leaf, self.prune, self.laplace, self.max_depth)

    def _with_tree(self, tree: Tree, columns: Sequence[Column], classes: np.ndarray, parent: Any) -> Self:
        """A fitted copy, around a tree that `parent` grew from its presorted rows."""
        fitted = clone(self)
        fitted.tree_ = tree
        fitted.columns_ = tuple(columns)
        fitted.classes_ = classes
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(parent, name):
                setattr(fitted, name, getattr(parent, name))
        return fitted

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
