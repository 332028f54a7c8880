"""What the estimators around a base learner share: binding it to the rows, and showing its fitted copies."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import MetaEstimatorMixin
from sklearn.dummy import DummyClassifier
from sklearn.utils import Tags, get_tags, indexable
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from costbench.common.errors import InputError
from costbench.costs.arrays import Costs
from costbench.estimators.base import CostSensitiveClassifier
from costbench.estimators.c45 import C45Classifier
from costbench.estimators.c45_rules import is_compiled
from costbench.estimators.inputs import (
    as_row_counts,
    checked_weights,
    new_rows,
    seed_from,
    training_rows,
    without_absent_rows,
)
from costbench.learners.ensemble import Ensemble
from costbench.learners.models import Learner, Model, labels_from
from costbench.learners.wrapped.inspection import (
    frozen_classes,
    is_predictor,
    learns_nothing,
    weight_parameter,
)
from costbench.learners.wrapped.learner import Wrapped, WrappedLearner
from costbench.problems.problem import level_counts
from costbench.trees.c45.fit import TreeLearner
from costbench.trees.c45.model import Tree
from costbench.trees.c45_rules.model import RuleList


class Wrapper(MetaEstimatorMixin, CostSensitiveClassifier):
    """A cost-sensitive classifier around a base learner, which is C4.5 by default."""

    estimator: Any

    def set_params(self, **params: Any) -> Self:
        """Set parameters. ``estimator__confidence`` and the like work while `estimator` is None too."""
        reaches_into_base = any(name.startswith("estimator__") for name in params)
        if reaches_into_base and params.get("estimator", self.estimator) is None:
            params["estimator"] = C45Classifier()
        return super().set_params(**params)

    def get_metadata_routing(self) -> Any:
        """What it asks metadata routing for. Unless told otherwise, it wants weights if `estimator` does."""
        request = super().get_metadata_routing()
        is_unset = request.fit.requests.get("sample_weight") is None
        if is_unset and _requests_weights(self._base()):
            request.fit.add_request(param="sample_weight", alias=True)
        return request

    def _base(self) -> Any:
        return C45Classifier() if self.estimator is None else self.estimator

    def _fit_labels_and_weights(self, y: Any, sample_weight: Any) -> tuple[np.ndarray, np.ndarray | None]:
        """Set `classes_`, and return the labels as positions in it, with their checked weights."""
        base = self._base()
        if not is_predictor(base):
            raise InputError(f"estimator must be a scikit-learn classifier, not {base!r}.")
        labels = self._fit_labels(y, frozen_classes(base))
        return labels, checked_weights(sample_weight, len(labels))

    def _weights_for_base(self, weights: np.ndarray | None) -> np.ndarray | None:
        """The weights for the base learner's own `fit`. One that takes none is refused before training."""
        base = self._base()
        if weights is None or learns_nothing(base):
            return None
        if is_compiled(base):
            return as_row_counts(weights, base.settings())
        weight_parameter(base, "Use BagCost, which draws its rows by sample_weight, or another estimator.")
        return weights

    def _bind(
        self, X: Any, labels: np.ndarray, weights: np.ndarray | None, seed: int | None = None
    ) -> tuple[Learner, Any, Costs]:
        """The base learner on the training rows, those rows as its models take them, and their costs."""
        base = self._base()
        learner: Learner
        if is_compiled(base):  # Encoded and sorted once, for all of its fits.
            data, self._columns, self._effects = training_rows(self, X, labels, weights)
            rows = data.X
            trees = TreeLearner.on(rows, level_counts(data.columns), len(self.classes_), base.settings())
            learner = base.learner_from(trees, rows, seed)
        else:  # Passed through untouched, so that a Pipeline can select columns by name.
            (rows,) = indexable(validate_data(self, X, skip_check_array=True))
            self._columns = ()
            learner = WrappedLearner(base, rows, self.classes_, other_names=tuple(self._actions().tolist()))
        check_consistent_length(rows, labels)
        return learner, rows, self._fit_costs(X, labels)

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self, "model_")
        if self._columns:
            return new_rows(self, X, self._columns, self._effects)
        has_columns = len(getattr(X, "shape", ())) > 1  # A list of texts has none to check.
        return validate_data(self, X, reset=False, skip_check_array=True) if has_columns else X

    def _as_estimator(self, model: Model, label_names: np.ndarray) -> Any:
        """A fitted model as a scikit-learn classifier that predicts `label_names`."""
        if isinstance(model, Tree | RuleList):
            return self._base()._with_model(model, self._columns, label_names, self)
        if isinstance(model, Wrapped):
            return model.estimator
        any_row = np.zeros((1, getattr(self, "n_features_in_", 1)))
        return DummyClassifier().fit(any_row, label_names[labels_from(model, any_row)].tolist())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self._base()).input_tags
        return tags


class BaggingWrapper(Wrapper):
    """A wrapper that fits its base learner to bootstrap samples."""

    n_estimators: int
    votes: str
    random_state: Any
    n_jobs: int | None

    def _ensemble(self, X: Any, labels: np.ndarray, weights: np.ndarray | None) -> tuple[Ensemble, Costs]:
        """The ensemble on the rows that have any weight, and those rows' costs."""
        X, labels, weights = without_absent_rows(X, labels, weights)
        seed, threads = seed_from(self.random_state), effective_n_jobs(self.n_jobs)
        learner, rows, costs = self._bind(X, labels, weights, seed)
        if self.votes not in ("soft", "hard"):
            raise InputError(f"votes must be 'soft' or 'hard', not {self.votes!r}.")
        if not isinstance(self.n_estimators, Integral) or self.n_estimators < 1:
            raise InputError(f"n_estimators must be a positive whole number, not {self.n_estimators!r}.")
        return Ensemble(learner, rows, labels, int(self.n_estimators), seed, threads, weights), costs

    def _keep_members(self, ensemble: Ensemble) -> None:
        self.estimators_ = [self._as_estimator(member, self.classes_) for member in ensemble.members]


def _requests_weights(estimator: Any) -> bool:
    try:
        return bool(get_routing_for_object(estimator).consumes("fit", ["sample_weight"]))
    except NotImplementedError:  # as AdaBoost, which has no routing, says
        return False
