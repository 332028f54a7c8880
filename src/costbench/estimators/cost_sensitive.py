"""Three ways to make any classifier cost-sensitive."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.utils import Tags, check_random_state, get_tags, indexable
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from costbench.costs.decision import cheapest
from costbench.costs.matrix import CostMatrix
from costbench.data.dataset import level_counts
from costbench.errors import InputError
from costbench.estimators.c45 import C45Classifier
from costbench.estimators.inputs import checked_labels, classes_and_costs, new_rows, training_rows
from costbench.learning.bagging import Bag, fit_members
from costbench.learning.metacost import Relabeller
from costbench.learning.models import Learner, Model, labels_from
from costbench.learning.wrapped import Wrapped, WrappedLearner
from costbench.tree.fit import TreeLearner
from costbench.tree.model import Tree


class _CostSensitive(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    estimator: Any
    costs: CostMatrix | None
    model_: Model

    def set_params(self, **params: Any) -> Self:
        """Also takes ``estimator__confidence`` and the like while `estimator` is None."""
        if params.get("estimator", self.estimator) is None and any(
            n.startswith("estimator__") for n in params
        ):
            params["estimator"] = C45Classifier()
        return super().set_params(**params)

    def _base(self) -> Any:
        return C45Classifier() if self.estimator is None else self.estimator

    def _prepare(self, X: Any, y: Any) -> tuple[Learner, Any, np.ndarray]:
        """The base learner, the rows as it takes them, and the labels as positions in `classes_`."""
        y, base = checked_labels(y), self._base()
        self.classes_, self.cost_values_ = classes_and_costs(y, self.costs)
        learner: Learner
        if type(base) is C45Classifier:  # Encoded and sorted once, for all of its fits.
            rows, self._columns = training_rows(self, X)
            learner = TreeLearner.on(rows, level_counts(self._columns), len(self.classes_), base.settings())
        else:  # Passed through untouched, so that a Pipeline can select columns by name.
            (rows,), self._columns = indexable(validate_data(self, X, skip_check_array=True)), ()
            learner = WrappedLearner(base, rows, self.classes_)
        check_consistent_length(rows, y)
        return learner, rows, np.searchsorted(self.classes_, y)

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self, "model_")
        if self._columns:
            return new_rows(self, X, self._columns)
        return X if getattr(X, "ndim", 1) == 1 else validate_data(self, X, reset=False, skip_check_array=True)

    def _as_estimator(self, model: Model, rows: Any) -> Any:
        if isinstance(model, Tree):
            return self._base()._holding(model, self._columns, self.classes_, self)
        if isinstance(model, Wrapped):
            return model.estimator
        return DummyClassifier().fit(rows, self.classes_[labels_from(model, rows)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self._base()).input_tags
        return tags


class _DecidesFromProbabilities(_CostSensitive):
    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities that the decisions rest on. The costs do not change them."""
        rows = self._rows(X)
        return self.model_.probabilities(rows)

    def predict(self, X: Any) -> np.ndarray:
        """The label of least expected cost."""
        chosen = cheapest(self.predict_proba(X), self.cost_values_)
        return self.classes_[chosen]


class MinimumExpectedCost(_DecidesFromProbabilities):
    """One probabilistic classifier, and then the decision of least expected cost.

    Parameters
    ----------
    estimator : classifier with ``predict_proba``, default C4.5
    costs : CostMatrix, default 0/1 loss
    """

    def __init__(self, estimator: Any = None, *, costs: CostMatrix | None = None) -> None:
        self.estimator = estimator
        self.costs = costs

    def fit(self, X: Any, y: Any) -> Self:
        if not hasattr(self._base(), "predict_proba"):
            raise InputError(
                f"{type(self._base()).__name__} has no predict_proba. Calibrate it, or use BagCost."
            )
        learner, rows, labels = self._prepare(X, y)
        if self._columns or len(np.unique(labels)) == 1:
            self.model_ = learner.fit(labels)
        else:  # With the real labels, which an estimator that is already fitted and frozen has too.
            fitted, n_classes = clone(self.estimator).fit(rows, self.classes_[labels]), len(self.classes_)
            self.model_ = Wrapped(fitted, self.classes_, np.arange(n_classes), n_classes)
        self.estimator_ = self._as_estimator(self.model_, rows)
        return self


class BagCost(_DecidesFromProbabilities):
    """Bagged votes for the unseen row, and then the decision of least expected cost.

    Parameters
    ----------
    estimator : classifier or Pipeline, default C4.5
    costs : CostMatrix, default 0/1 loss
    n_estimators : int, default=50
    votes : {"soft", "hard"}, default="soft"
        Each member's probabilities, or its label. A member without ``predict_proba`` votes hard.
    random_state : int or RandomState, optional
    n_jobs : int, optional
        Threads that fit the members. The result does not depend on it.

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
        learner, _, labels = self._prepare(X, y)
        self.model_, _ = _fit_bag(self, learner, labels)
        return self


class MetaCost(_CostSensitive):
    """One cost-blind model, fitted to training rows relabelled with BagCost's decisions (Domingos 1999).

    It has no ``predict_proba``: the model's scores describe the new labels, not the classes. The
    parameters are those of :class:`BagCost`, and:

    Parameters
    ----------
    relabel_with : {"all", "out_of_bag"}, default="all"
        The members that vote on a training row. A row that is in every bag uses all.

    Attributes
    ----------
    estimator_ : classifier
        The final model; a ``DummyClassifier`` when one label was left. Any other than C4.5 was given
        labels renumbered from 0.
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
        if self.relabel_with not in ("all", "out_of_bag"):
            raise InputError(f"relabel_with must be 'all' or 'out_of_bag', not {self.relabel_with!r}.")
        learner, rows, labels = self._prepare(X, y)
        bag, seed = _fit_bag(self, learner, labels)
        votes = bag.probabilities(rows) if self.relabel_with == "all" else bag.out_of_bag(rows, seed)
        self.model_ = Relabeller(learner, votes, seed).fit(self.cost_values_)
        self.estimator_ = self._as_estimator(self.model_, rows)
        return self

    def predict(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.classes_[labels_from(self.model_, rows)]


def _fit_bag(owner: BagCost | MetaCost, learner: Learner, labels: np.ndarray) -> tuple[Bag, int]:
    if owner.votes not in ("soft", "hard"):
        raise InputError(f"votes must be 'soft' or 'hard', not {owner.votes!r}.")
    if not isinstance(owner.n_estimators, Integral) or owner.n_estimators < 1:
        raise InputError(f"n_estimators must be a positive whole number, not {owner.n_estimators!r}.")
    drawn = check_random_state(owner.random_state).randint(2**31)
    seed = int(owner.random_state if isinstance(owner.random_state, Integral) else drawn)
    members = fit_members(learner, labels, owner.n_estimators, seed, effective_n_jobs(owner.n_jobs))
    return Bag(members, owner.votes == "hard"), seed
