"""A user's scikit-learn classifier as a method."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from inspect import signature
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from costbench.common.errors import InputError
from costbench.common.parts import part
from costbench.costs.arrays import CostFeature, Costs
from costbench.costs.matrix import CostMatrix
from costbench.learners.models import Model
from costbench.methods.contracts import ByLabel, CostBlindMethod, CostFittedMethod, Method, ProbabilityMethod

if TYPE_CHECKING:
    from costbench.learners.training import SklearnEstimator, Training
    from costbench.learners.wrapped.learner import Wrapped

_USER_METHOD_FIELDS: dict[str, Any] = {
    "uses_base_learner": False,
    "is_built_in": False,
    "modules": ("costbench.learners.wrapped.learner",),
}


class Input(Enum):
    """What an estimator is given."""

    TABLE = auto()  # a DataFrame of the table's own columns
    FEATURES = auto()  # a DataFrame of numbers and levels, as the built-in methods have them
    NUMBERS = auto()  # those as a standardised array


@part("by_own_rule", "model", "actions", "fitted", "class_weights")
@dataclass(frozen=True)
class ByOwnRule(ByLabel):
    """A decider whose estimator is given the costs of the rows that it decides, and answers with actions."""

    reads_costs: ClassVar[bool] = True
    fitted: Wrapped  # `model` is the same, unless tuning has wrapped it.
    class_weights: np.ndarray | None  # the sample's, which were in the training rows' costs too

    def decide(self, X: Any, costs: Costs) -> np.ndarray:
        row_costs = _row_costs(costs, len(X), self.class_weights)
        return self.actions[:, self.fitted.labels(X, row_costs=row_costs)]


def method_of(name: str, create: Callable[[], Any]) -> Method:
    """The method for the estimator that `create` returns. Its interface decides which kind of method."""
    from costbench.learners.wrapped.inspection import is_predictor, takes_pairs

    estimator = create()
    if not is_predictor(estimator):
        raise InputError(f"methods, {name}: expected a scikit-learn classifier, not {estimator!r}.")
    if takes_pairs(estimator):
        raise InputError(
            f"methods, {name}: a precomputed kernel or distance cannot be compared, since a table's columns "
            "are features. Give the estimator its own kernel or metric."
        )
    first, *others = (_method_on(each, name, create, estimator) for each in _inputs_of(estimator))
    return replace(first, otherwise=others[0]) if others else first


def _method_on(takes: Input, name: str, create: Callable[[], Any], estimator: Any) -> Method:
    """The method that gives the estimator one kind of input."""
    from sklearn.base import clone

    from costbench.learners.training import SklearnEstimator
    from costbench.learners.wrapped.inspection import gives_probabilities

    # Nested too, as in a Pipeline's last step.
    cost_parameters = [key for key in estimator.get_params() if key.rpartition("__")[2] == "costs"]

    def build(costs: CostMatrix | None = None) -> SklearnEstimator:
        given = clone(create())
        given.set_params(**dict.fromkeys(cost_parameters, costs))
        return SklearnEstimator(given, takes_frame=takes is not Input.NUMBERS)

    decides_by_row = _asks_for_row_costs(estimator, "predict")
    if gives_probabilities(estimator) and not decides_by_row:
        method = probability_method(name, name, build)
    elif cost_parameters or decides_by_row:
        honours = {CostFeature.ACTIONS, CostFeature.EXTRA_ACTIONS} if _is_ours(estimator) else set()
        if decides_by_row or _asks_for_row_costs(estimator, "fit"):
            honours.add(CostFeature.BY_ROW)
        method = cost_fitted_method(name, name, build, frozenset(honours))
    else:
        method = CostBlindMethod(name, name, partial(_fit, build), **_USER_METHOD_FIELDS)
    return replace(method, takes_weights=_takes_weights(estimator), takes_table=takes is Input.TABLE)


def probability_method(name: str, label: str, build: Callable[[], SklearnEstimator]) -> Method:
    """The method of an estimator that has `predict_proba`."""
    return ProbabilityMethod(name, label, partial(_fit, build), **_USER_METHOD_FIELDS)


def cost_fitted_method(
    name: str, label: str, build: Callable[..., SklearnEstimator], honours: frozenset[CostFeature]
) -> Method:
    """The method of an estimator that `build` makes for given `costs`, and that predicts actions."""
    fit = partial(_fit_to_costs, build, CostFeature.BY_ROW in honours)
    return CostFittedMethod(name, label, fit, honours=honours, applies_weights=True, **_USER_METHOD_FIELDS)


def _asks_for_row_costs(estimator: Any, method: str) -> bool:
    return hasattr(estimator, method) and "row_costs" in signature(getattr(estimator, method)).parameters


def _learns_from_row_costs(estimator: Any, honours_them: bool) -> bool:
    """Whether `fit` gets `row_costs`. An estimator that decides by them need not learn from them."""
    if not _asks_for_row_costs(estimator, "predict"):
        return honours_them
    takes_any = any(each.kind is each.VAR_KEYWORD for each in signature(estimator.fit).parameters.values())
    return _asks_for_row_costs(estimator, "fit") or (honours_them and takes_any)


def _row_costs(costs: Costs, n_rows: int, class_weights: np.ndarray | None) -> np.ndarray:
    """[row, action, class], as an estimator gets them. A class's weight in the sample is multiplied in."""
    values = costs.only if class_weights is None else costs.only * class_weights
    return np.broadcast_to(values, (n_rows, *values.shape[1:]))


def _takes_weights(estimator: Any) -> bool:
    from costbench.learners.wrapped.inspection import weight_parameter

    try:
        weight_parameter(estimator, "")
    except InputError:
        return False
    return True


def _is_ours(estimator: Any) -> bool:
    return _library_of(estimator) == "costbench"


def _library_of(estimator: Any) -> str:
    return type(estimator).__module__.partition(".")[0]


def _inputs_of(estimator: Any) -> list[Input]:
    """What to give an estimator. If there are two, the second is for when it fails on the first."""
    from sklearn.compose import ColumnTransformer
    from sklearn.frozen import FrozenEstimator
    from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder

    if _is_ours(estimator):
        base = getattr(estimator, "estimator", None)
        return [Input.FEATURES] if base is None else _inputs_of(base)
    steps = [step for step in (estimator, *estimator.get_params().values()) if hasattr(step, "fit")]
    if any(isinstance(step, ColumnTransformer | FrozenEstimator) for step in steps):
        return [Input.TABLE]
    readers_of_tables = FunctionTransformer | OneHotEncoder | OrdinalEncoder | TargetEncoder
    # The rest of these libraries would take a frame of numbers, but unscaled, and with codes as quantities.
    wants_numbers = all(
        _library_of(step) in ("sklearn", "imblearn", "costbench") and not isinstance(step, readers_of_tables)
        for step in steps
    )
    return [Input.NUMBERS, Input.TABLE] if wants_numbers else [Input.TABLE, Input.NUMBERS]


def _fit(build: Callable[[], SklearnEstimator], training: Training) -> Model:
    return training.wrap(build()).fit(training.data.y, training.weights, training.seed)


def _fit_to_costs(
    build: Callable[..., SklearnEstimator], honours_row_costs: bool, training: Training, costs: Costs
) -> ByLabel:
    from costbench.learners.wrapped.inspection import seeded, weight_parameter
    from costbench.learners.wrapped.labels import table_labels, with_labels
    from costbench.learners.wrapped.learner import Wrapped

    data = training.data
    labels = table_labels(build(costs=None).estimator, data.classes)
    if labels is None:
        labels = np.array(data.classes)
    class_weights = training.split_weights.by_class
    matrix = CostMatrix(
        training.split_weights.applied_to(costs).averaged().only[0], labels.tolist(), costs.actions
    )
    unfitted = build(costs=matrix)
    transform = training.transform_for(unfitted)
    options = {}
    if _learns_from_row_costs(unfitted.estimator, honours_row_costs):
        options["row_costs"] = _row_costs(costs, len(data.y), class_weights)
    if training.weights is not None:
        options[weight_parameter(unfitted.estimator, "")] = training.weights
    spellings = {label: label for label in labels.tolist()}
    estimator = with_labels(seeded(unfitted.estimator, training.seed), spellings)
    estimator.fit(transform(data.X), labels[data.y], **options)
    actions = np.array(matrix.actions, object)
    positions = np.arange(len(actions))
    model = Wrapped(estimator, actions, positions, len(actions), transform)
    if _asks_for_row_costs(estimator, "predict"):
        return ByOwnRule(model, positions[None], model, class_weights)
    return ByLabel.of_actions(model, costs)
