"""The methods as they learn from a log, in which each row shows the outcome of only one action.

A method that gives probabilities comes in two forms: with a model for each action, under its own name, and
with one shared model that has the action as a column. MetaCost and the rules copy a model's decisions.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from costbench.common.seeds import derive_seed
from costbench.costs.arrays import ActionCosts, Costs
from costbench.costs.policy import decide, expected_costs
from costbench.learners import rules
from costbench.learners.by_action import FitModel, fit_per_action, fit_with_action
from costbench.learners.training import Training
from costbench.methods.built_in import pooled, soft_votes
from costbench.methods.contracts import (
    ByLabel,
    CostBlindMethod,
    CostFittedMethod,
    Method,
    ProbabilityMethod,
)

SHARED = "_shared"  # ends the name of a method's form with one model for all actions
# It serves wherever a log needs a model that is no candidate. It is quick, and suits most tables.
HELPER = pooled(
    "helper",
    "costbench.learners.pool.logistic.logistic_regression",
    "costbench.learners.pool.boosting.boosted_trees",
)


def log_methods(method: Method, n_actions: int) -> list[Method]:
    """A method's forms for a log with so many actions. It has none if it gives no probabilities."""
    if method.is_built_in and method.name in _COPYING:
        assert isinstance(method, CostFittedMethod)
        fit = _COPYING[method.name]
        return [
            replace(method, fit_to_costs=fit, fit_to_scenarios=None, applies_weights=True, shared_work=())
        ]
    if method.is_built_in and method.name == "c45":  # Its leaves give probabilities too.
        assert isinstance(method, CostBlindMethod)
        method = ProbabilityMethod(method.name, method.label, method.fit_model)
    if not isinstance(method, ProbabilityMethod):
        return []
    separate = per_action(method, n_actions)
    # The class shares read no column, and a user's own estimator may pick its columns by name.
    if method.name in ("constant", "costs_only") or not method.is_built_in:
        return [separate]
    fit_shared = partial(fit_with_action, method.fit_model, n_actions)
    name, label = method.name + SHARED, f"{method.label}, shared"
    return [separate, replace(separate, name=name, label=label, fit_model=fit_shared)]


def per_action(method: ProbabilityMethod, n_actions: int) -> ProbabilityMethod:
    """The form of a method that fits a model to each action's rows."""
    fit = partial(fit_per_action, method.fit_model, n_actions)
    otherwise = method.otherwise
    if isinstance(otherwise, ProbabilityMethod):
        otherwise = per_action(otherwise, n_actions)
    return replace(method, fit_model=fit, summarise_costs=None, shared_work=(), otherwise=otherwise)


def _metacost(training: Training, costs: Costs) -> ByLabel:
    """The base learner, fitted to the action that the bagged models find cheapest for each row."""
    (labels,) = decide(_probabilities(soft_votes, training, costs), costs)
    learner = training.learner.with_labels(costs.actions)
    model = learner.fit(labels.astype(np.int64), training.weights, derive_seed(training.seed, "relabelled"))
    return ByLabel.of_actions(model, costs)


def _rules(training: Training, costs: Costs) -> ByLabel:
    """A few rules, fitted to what each action is expected to cost on each row."""
    probabilities = _probabilities(HELPER.fit_model, training, costs)
    expected = costs.with_closed_as_usual(expected_costs(probabilities, costs))
    table = ActionCosts.of_table(expected * training.problem.row_weights[:, None])
    return ByLabel.of_actions(rules.fit_to_table(training, table), costs)


def _probabilities(fit_model: FitModel, training: Training, costs: Costs) -> np.ndarray:
    """[training row, action, class], by a model for each action."""
    model = training.with_class_weights(fit_per_action(fit_model, len(costs.actions), training))
    return model.probabilities(training.data.X)


_COPYING = {"metacost": _metacost, "rules": _rules}
