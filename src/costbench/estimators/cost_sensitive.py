"""Three ways to make any classifier cost-sensitive.

Bags are random, so weights do not give the very model that repeated rows would. Two of scikit-learn's checks
on `sample_weight` therefore fail, as they do for its own bagging. If a bag lacks a class, that class's entry
in `class_weight` or `sampling_strategy` is left out for that bag.
"""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from costbench.common.errors import InputError
from costbench.costs.matrix import CostMatrix
from costbench.estimators.base import ProbabilisticClassifier
from costbench.estimators.c45_rules import C45RulesClassifier
from costbench.estimators.wrapper import BaggingWrapper, Wrapper
from costbench.learners.ensemble import Voting
from costbench.learners.models import labels_from
from costbench.learners.wrapped.inspection import gives_probabilities


class MinimumExpectedCost(Wrapper, ProbabilisticClassifier):
    """One probabilistic classifier, and then the action of least expected cost.

    Parameters
    ----------
    estimator : classifier with ``predict_proba``, default C4.5
    costs : CostMatrix, default 0/1 loss
        Its formulas take their columns from ``X``, by name.

    Attributes
    ----------
    classes_ : ndarray
        The sorted classes, which the columns of ``predict_proba`` follow.
    estimator_ : classifier
        The fitted copy of `estimator`, or the frozen model itself.
    """

    def __init__(self, estimator: Any = None, *, costs: CostMatrix | None = None) -> None:
        self.estimator = estimator
        self.costs = costs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the classifier, which does not see the costs.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
        y : array-like of shape (n_rows,)
        sample_weight : array-like of shape (n_rows,), optional
            Goes to the classifier's own ``fit``, which must take it. A frozen model ignores it.
        """
        if not gives_probabilities(self._base()):
            raise InputError(
                f"{type(self._base()).__name__} has no predict_proba. Calibrate it, or use BagCost."
            )
        labels, weights = self._fit_labels_and_weights(y, sample_weight)
        weights = self._weights_for_base(weights)
        learner, _, _ = self._bind(X, labels, weights)
        self.model_ = learner.fit(labels, weights)
        self.estimator_ = self._as_estimator(self.model_, self.classes_)
        return self


class BagCost(BaggingWrapper, ProbabilisticClassifier):
    """Bagged votes for the unseen row, and then the action of least expected cost.

    Parameters
    ----------
    estimator : classifier or Pipeline, default C4.5
    costs : CostMatrix, default 0/1 loss
        Its formulas take their columns from ``X``, by name.
    n_estimators : int, default=50
        The number of bootstrap samples.
    votes : {"soft", "hard"}, default="soft"
        Each member's probabilities, or its label. A member without ``predict_proba`` votes hard.
    random_state : int or RandomState, optional
    n_jobs : int, optional
        Threads that fit the members. The result does not depend on it.

    Attributes
    ----------
    classes_ : ndarray
        The sorted classes, which the columns of ``predict_proba`` follow.
    estimators_ : list of classifiers
        The fitted members, which predict classes. A ``DummyClassifier`` stands for a bag of one class.

    Examples
    --------
    >>> costs = CostMatrix([[0, 1], [5, 0]], classes=["bad", "good"])
    >>> X, y = [[0]] * 30, ["bad"] * 10 + ["good"] * 20
    >>> BagCost(costs=costs, random_state=0).fit(X, y).predict([[0]]).tolist()
    ['bad']
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        costs: CostMatrix | None = None,
        n_estimators: int = 50,
        votes: str = "soft",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.costs = costs
        self.n_estimators = n_estimators
        self.votes = votes
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit one member to each bootstrap sample.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
        y : array-like of shape (n_rows,)
        sample_weight : array-like of shape (n_rows,), optional
            The samples draw rows in proportion to it, so `estimator` need not take weights. 0 is an
            absent row.
        """
        labels, weights = self._fit_labels_and_weights(y, sample_weight)
        ensemble, _ = self._ensemble(X, labels, weights)
        self.model_ = ensemble.bag(Voting(hard=self.votes == "hard"))
        self._keep_members(ensemble)
        return self


class MetaCost(BaggingWrapper):
    """One cost-blind model, fitted to training rows relabelled with BagCost's decisions (Domingos 1999).

    It has no ``predict_proba``: the model's scores describe the new labels, not the classes.

    If the actions are not the classes, the bag's members see classes and the final model sees actions. A
    `class_weight` may name both. The counts that `to_text` prints are of relabelled rows.

    Parameters
    ----------
    estimator, costs, n_estimators, votes, random_state, n_jobs
        As for :class:`BagCost`. Each training row is relabelled under its own costs.
    relabel_with : {"all", "out_of_bag"}, default="all"
        The members that vote on a training row. A row that is in every bag uses all.

    Attributes
    ----------
    classes_ : ndarray
        The sorted classes.
    estimator_ : classifier
        The final model, whose labels are the actions; a ``DummyClassifier`` when one was left.
    estimators_ : list of classifiers
        The bagged members that voted on the new labels, as for :class:`BagCost`.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        costs: CostMatrix | None = None,
        n_estimators: int = 50,
        votes: str = "soft",
        relabel_with: str = "all",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.costs = costs
        self.n_estimators = n_estimators
        self.votes = votes
        self.relabel_with = relabel_with
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Bag, relabel the rows, and fit the final model.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
        y : array-like of shape (n_rows,)
        sample_weight : array-like of shape (n_rows,), optional
            The bags draw rows in proportion to it. It then goes to the final model's own ``fit``, which
            must take it. 0 is an absent row.
        """
        if self.relabel_with not in ("all", "out_of_bag"):
            raise InputError(f"relabel_with must be 'all' or 'out_of_bag', not {self.relabel_with!r}.")
        labels, weights = self._fit_labels_and_weights(y, sample_weight)
        ensemble, costs = self._ensemble(X, labels, self._weights_for_base(weights))
        voting = Voting(hard=self.votes == "hard", out_of_bag=self.relabel_with == "out_of_bag")
        self.model_ = ensemble.metacost(costs, voting)
        self.estimator_ = self._as_estimator(self.model_, self._actions())
        self._keep_members(ensemble)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The final model's action for each row.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
        """
        rows = self._rows(X)
        return self._actions()[labels_from(self.model_, rows)]

    def to_text(self) -> str:
        """The final tree or rules as text, with a first line that says what its counts are."""
        check_is_fitted(self, "estimator_")
        if not hasattr(self.estimator_, "to_text"):
            raise InputError(
                f"The final model is a {type(self.estimator_).__name__}, which is no C4.5 tree or rules."
            )
        parts = "Rules" if isinstance(self.estimator_, C45RulesClassifier) else "Leaves"
        note = f"{parts} count the rows as MetaCost relabelled them, not their true classes."
        return f"{note}\n{self.estimator_.to_text()}"
