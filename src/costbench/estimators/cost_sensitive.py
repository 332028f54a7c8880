"""Three ways to make any classifier cost-sensitive."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.utils import Tags, get_tags, indexable
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from costbench.costs.arrays import Costs
from costbench.costs.matrix import CostMatrix
from costbench.data.dataset import level_counts
from costbench.errors import InputError
from costbench.estimators.base import CostSensitiveClassifier, ProbabilisticClassifier
from costbench.estimators.c45 import C45Classifier
from costbench.estimators.inputs import new_rows, seed_from, training_rows
from costbench.learning.ensemble import Ensemble, Voting
from costbench.learning.models import Learner, Model, labels_from
from costbench.learning.wrapped import Wrapped, WrappedLearner
from costbench.tree.fit import TreeLearner
from costbench.tree.model import Tree


@dataclass(frozen=True)
class _TrainingSet:
    """What `fit` was given, checked, with the base learner bound to it."""

    learner: Learner
    rows: Any  # as the learner's models take them
    labels: np.ndarray  # positions in `classes_`
    costs: Costs


class _Wrapper(MetaEstimatorMixin, CostSensitiveClassifier):
    """A cost-sensitive classifier around a base learner, which is C4.5 by default."""

    estimator: Any

    def set_params(self, **params: Any) -> Self:
        """Set parameters. ``estimator__confidence`` and the like work while `estimator` is None too."""
        reaches_into_base = any(name.startswith("estimator__") for name in params)
        if reaches_into_base and params.get("estimator", self.estimator) is None:
            params["estimator"] = C45Classifier()
        return super().set_params(**params)

    def _base(self) -> Any:
        return C45Classifier() if self.estimator is None else self.estimator

    def _prepare(self, X: Any, y: Any) -> _TrainingSet:
        labels = self._fit_labels(y)
        base = self._base()
        learner: Learner
        if type(base) is C45Classifier:  # Encoded and sorted once, for all of its fits.
            rows, self._columns = training_rows(self, X)
            learner = TreeLearner.on(rows, level_counts(self._columns), len(self.classes_), base.settings())
        else:  # Passed through untouched, so that a Pipeline can select columns by name.
            (rows,) = indexable(validate_data(self, X, skip_check_array=True))
            self._columns = ()
            learner = WrappedLearner(base, rows, self.classes_)
        check_consistent_length(rows, labels)
        return _TrainingSet(learner, rows, labels, self._fit_costs(X, labels))

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self, "model_")
        if self._columns:
            return new_rows(self, X, self._columns)
        return X if getattr(X, "ndim", 1) == 1 else validate_data(self, X, reset=False, skip_check_array=True)

    def _as_estimator(self, model: Model, rows: Any, label_names: np.ndarray) -> Any:
        if isinstance(model, Tree):
            return self._base()._with_tree(model, self._columns, label_names, self)
        if isinstance(model, Wrapped):
            return model.estimator
        return DummyClassifier().fit(rows, label_names[labels_from(model, rows)].tolist())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self._base()).input_tags
        return tags


class MinimumExpectedCost(_Wrapper, ProbabilisticClassifier):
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
        The fitted copy of `estimator`.
    """

    def __init__(self, estimator: Any = None, *, costs: CostMatrix | None = None) -> None:
        self.estimator = estimator
        self.costs = costs

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the classifier, which does not see the costs.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
        y : array-like of shape (n_rows,)
        """
        if not hasattr(self._base(), "predict_proba"):
            raise InputError(
                f"{type(self._base()).__name__} has no predict_proba. Calibrate it, or use BagCost."
            )
        training = self._prepare(X, y)
        if self._columns or len(np.unique(training.labels)) == 1:
            self.model_ = training.learner.fit(training.labels)
        else:  # With the real labels, which an estimator that is already fitted and frozen has too.
            fitted = clone(self.estimator).fit(training.rows, self.classes_[training.labels])
            self.model_ = Wrapped(fitted, self.classes_, np.arange(len(self.classes_)), len(self.classes_))
        self.estimator_ = self._as_estimator(self.model_, training.rows, self.classes_)
        return self


class BagCost(_Wrapper, ProbabilisticClassifier):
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

    def fit(self, X: Any, y: Any) -> Self:
        """Fit one member to each bootstrap sample.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
        y : array-like of shape (n_rows,)
        """
        ensemble = _ensemble(self, self._prepare(X, y))
        self.model_ = ensemble.bag(Voting(hard=self.votes == "hard"))
        return self


class MetaCost(_Wrapper):
    """One cost-blind model, fitted to training rows relabelled with BagCost's decisions (Domingos 1999).

    It has no ``predict_proba``: the model's scores describe the new labels, not the classes.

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
        The final model, whose labels are the actions; a ``DummyClassifier`` when one was left. Any other
        than C4.5 was given labels renumbered from 0.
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

    def fit(self, X: Any, y: Any) -> Self:
        """Bag, relabel the rows, and fit the final model.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
        y : array-like of shape (n_rows,)
        """
        if self.relabel_with not in ("all", "out_of_bag"):
            raise InputError(f"relabel_with must be 'all' or 'out_of_bag', not {self.relabel_with!r}.")
        training = self._prepare(X, y)
        voting = Voting(hard=self.votes == "hard", out_of_bag=self.relabel_with == "out_of_bag")
        self.model_ = _ensemble(self, training).metacost(training.costs, voting)
        self.estimator_ = self._as_estimator(self.model_, training.rows, self._actions())
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The final model's action for each row.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
        """
        rows = self._rows(X)
        return self._actions()[labels_from(self.model_, rows)]


def _ensemble(owner: BagCost | MetaCost, training: _TrainingSet) -> Ensemble:
    if owner.votes not in ("soft", "hard"):
        raise InputError(f"votes must be 'soft' or 'hard', not {owner.votes!r}.")
    if not isinstance(owner.n_estimators, Integral) or owner.n_estimators < 1:
        raise InputError(f"n_estimators must be a positive whole number, not {owner.n_estimators!r}.")
    seed = seed_from(owner.random_state)
    threads = effective_n_jobs(owner.n_jobs)
    return Ensemble(training.learner, training.rows, training.labels, owner.n_estimators, seed, threads)
