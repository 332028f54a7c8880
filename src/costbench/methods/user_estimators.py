"""A user's scikit-learn classifier as a method."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from costbench.common.errors import InputError
from costbench.costs.arrays import CostFeature, Costs
from costbench.costs.matrix import CostMatrix
from costbench.learners.models import Model
from costbench.methods.contracts import ByLabel, CostBlindMethod, CostFittedMethod, Method, ProbabilityMethod

if TYPE_CHECKING:
    from costbench.learners.training import SklearnEstimator, Training

_USER_METHOD_FIELDS: dict[str, Any] = {
    "uses_base_learner": False,
    "is_built_in": False,
    "can_be_saved": False,
    "modules": ("costbench.learners.wrapped.learner",),
}


def method_of(name: str, create: Callable[[], Any]) -> Method:
    """The method for the estimator that `create` returns. Its interface decides which kind of method."""
    from sklearn.base import clone

    from costbench.learners.training import SklearnEstimator
    from costbench.learners.wrapped.inspection import gives_probabilities, is_predictor, takes_pairs

    estimator = create()
    if not is_predictor(estimator):
        raise InputError(f"methods, {name}: expected a scikit-learn classifier, not {estimator!r}.")
    if takes_pairs(estimator):
        raise InputError(
            f"methods, {name}: a precomputed kernel or distance cannot be compared, since a table's columns "
            "are features. Give the estimator its own kernel or metric."
        )
    # Nested too, as in a Pipeline's last step.
    cost_parameters = [key for key in estimator.get_params() if key.rpartition("__")[2] == "costs"]

    def build(costs: CostMatrix | None = None) -> SklearnEstimator:
        given = clone(create())
        given.set_params(**dict.fromkeys(cost_parameters, costs))
        return SklearnEstimator(given, takes_frame=_takes_frame(given))

    if gives_probabilities(estimator):
        method = probability_method(name, name, build)
    elif cost_parameters:
        actions = {CostFeature.ACTIONS, CostFeature.EXTRA_ACTIONS} if _is_ours(estimator) else set()
        method = cost_fitted_method(name, name, build, frozenset(actions))
    else:
        method = CostBlindMethod(name, name, partial(_fit, build), **_USER_METHOD_FIELDS)
    return replace(method, takes_weights=_takes_weights(estimator))


def probability_method(name: str, label: str, build: Callable[[], SklearnEstimator]) -> Method:
    """The method of an estimator that has `predict_proba`."""
    return ProbabilityMethod(name, label, partial(_fit, build), **_USER_METHOD_FIELDS)


def cost_fitted_method(
    name: str, label: str, build: Callable[..., SklearnEstimator], honours: frozenset[CostFeature]
) -> Method:
    """The method of an estimator that `build` makes for given `costs`, and that predicts actions."""
    fit = partial(_fit_to_costs, build, CostFeature.BY_ROW in honours)
    return CostFittedMethod(name, label, fit, honours=honours, **_USER_METHOD_FIELDS)


def _takes_weights(estimator: Any) -> bool:
    from costbench.learners.wrapped.inspection import weight_parameter

    try:
        weight_parameter(estimator, "")
    except InputError:
        return False
    return True


def _is_ours(estimator: Any) -> bool:
    return type(estimator).__module__.startswith("costbench.")


def _takes_frame(estimator: Any) -> bool:
    """Whether it gets a DataFrame: it selects columns, is frozen, or is one of ours around C4.5."""
    from sklearn.compose import ColumnTransformer
    from sklearn.frozen import FrozenEstimator

    if _is_ours(estimator):
        base = getattr(estimator, "estimator", None)
        return base is None or _takes_frame(base)
    parts = [estimator, *estimator.get_params().values()]
    return any(isinstance(part, ColumnTransformer | FrozenEstimator) for part in parts)


def _fit(build: Callable[[], SklearnEstimator], training: Training) -> Model:
    return training.wrap(build()).fit(training.data.y, training.weights, training.seed)


def _fit_to_costs(
    build: Callable[..., SklearnEstimator], takes_row_costs: bool, training: Training, costs: Costs
) -> ByLabel:
    from costbench.learners.wrapped.inspection import seeded, weight_parameter
    from costbench.learners.wrapped.labels import table_labels, with_labels
    from costbench.learners.wrapped.learner import Wrapped

    data = training.data
    labels = table_labels(build(costs=None).estimator, data.classes)
    if labels is None:
        labels = np.array(data.classes)
    matrix = CostMatrix(costs.averaged().only[0], labels.tolist(), costs.actions)
    unfitted = build(costs=matrix)
    transform = training.transform_for(unfitted)
    options = {}
    if takes_row_costs:
        options["row_costs"] = np.broadcast_to(costs.only, (len(data.y), *costs.only.shape[1:]))
    if training.weights is not None:
        options[weight_parameter(unfitted.estimator, "")] = training.weights
    spellings = {label: label for label in labels.tolist()}
    estimator = with_labels(seeded(unfitted.estimator, training.seed), spellings)
    estimator.fit(transform(data.X), labels[data.y], **options)
    actions = np.array(matrix.actions, object)
    return ByLabel.of_actions(
        Wrapped(estimator, actions, np.arange(len(actions)), len(actions), transform), costs
    )
