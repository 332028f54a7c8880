"""The built-in methods. Each is a line of `METHODS`.

Learners are imported only when a method is fitted, since every start of Snakemake reads this table.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING

import numpy as np

from costbench.costs.arrays import CostFeature, Costs
from costbench.learners.bagging import Bag
from costbench.learners.calibration import calibrate
from costbench.learners.ensemble import Voting
from costbench.learners.models import Constant, Model
from costbench.learners.reweighting import oversampled, row_weights, undersampled
from costbench.methods.contracts import (
    ByExpectedCost,
    ByLabel,
    CostBlindMethod,
    CostFittedMethod,
    Method,
    ProbabilityMethod,
)

if TYPE_CHECKING:
    from costbench.learners.training import Training

INNER_FOLDS = 3
RECOMMENDED_POOL = (
    "costbench.learners.pool.logistic.logistic_regression",
    "costbench.learners.pool.boosting.boosted_trees",
    "costbench.learners.pool.boosting.random_boosting",
    "costbench.learners.pool.forest.extra_trees",
    "costbench.learners.pool.kernels.gaussian_kernel",
    "costbench.learners.pool.kernels.relevance_kernel",
    "costbench.learners.pool.bagged_c45.bagged_trees",
    "costbench.learners.pool.discriminants.linear_discriminant",
    "costbench.learners.pool.discriminants.quadratic_discriminant",
    "costbench.learners.pool.quadratic.quadratic_logistic",
    "costbench.learners.pool.naive_bayes.naive_bayes",
)
# A weight for each row cannot say which of several actions to take.
_HONOURED_BY_WEIGHTS = frozenset({CostFeature.BY_ROW, CostFeature.ACTIONS})


def class_shares(training: Training) -> Model:
    """The training rows' class shares, for every row."""
    return Constant(training.data.frequencies)


def single_model(training: Training) -> Model:
    """The base learner, fitted once."""
    return training.learner.fit(training.data.y, training.weights, training.seed)


def bagged_models(training: Training) -> list[Model]:
    """The base learner, fitted to each bootstrap sample."""
    return training.ensemble.members


BAGGING = (bagged_models,)


def soft_votes(training: Training) -> Model:
    """The mean of the bagged models' probabilities."""
    return training.ensemble.bag(Voting())


def laplace_tree(training: Training) -> Model:
    """One unpruned tree with smoothed leaves."""
    return training.laplace_learner.fit(training.data.y, training.weights)


def laplace_votes(training: Training) -> Bag:
    """Bagged unpruned trees with smoothed leaves."""
    return Bag(training.laplace_members, hard=False)


def cross_fitted_votes(training: Training) -> np.ndarray:
    """[row, class]: the soft votes of a bag that was fitted to the other inner folds."""
    splits = training.inner_splits(INNER_FOLDS)
    return training.cross_fitted(lambda rows: soft_votes(training.within(rows)), splits)


def calibrated_votes(training: Training) -> Model:
    """The soft votes, calibrated on out-of-bag rows, or with groups or times on inner folds."""
    if training.problem.has_independent_rows:
        return training.ensemble.calibrated()
    held_out = cross_fitted_votes(training)
    return calibrate([soft_votes(training)], [held_out], training.data.y, training.weights)


def tuned_threshold(training: Training, costs: Costs) -> ByExpectedCost:
    """The soft votes, with the threshold that would have cost least on inner folds."""
    from costbench.learners.thresholds import with_tuned_factors

    held_out = training.once(cross_fitted_votes)
    return ByExpectedCost(with_tuned_factors(soft_votes(training), held_out, training, costs))


def boosted_votes(training: Training) -> Model:
    """The weighted votes of AdaBoost, which is trained without the costs."""
    from costbench.learners.adaboost import boost

    return boost(training, training.row_weights)


def adac2(training: Training, costs: Costs) -> ByLabel:
    """AdaBoost, with each row's cost of a mistake in every round. It predicts only classes."""
    from costbench.learners.adaboost import boost

    y = training.data.y
    # The stakes compound from round to round. A row's weight in the sample must not, so it is kept apart.
    model = boost(training, training.problem.row_weights, stakes=row_weights(costs, y))
    return ByLabel(model, costs.natural_actions(y))


def bagcost(name: str, label: str, voting: Voting) -> Method:
    """A variant of BagCost."""

    def fit(training: Training) -> Model:
        return training.ensemble.bag(voting)

    return ProbabilityMethod(name, label, fit, counts_votes=voting.hard, shared_work=BAGGING)


def metacost(name: str, label: str, voting: Voting) -> Method:
    """A variant of MetaCost."""

    def fit(training: Training, costs: Costs) -> ByLabel:
        return ByLabel.of_actions(training.ensemble.metacost(costs, voting), costs)

    def fit_each(training: Training, costs: Costs) -> Iterator[ByLabel]:
        return (ByLabel.of_actions(model, costs) for model in training.ensemble.metacosts(costs, voting))

    def votes(training: Training) -> np.ndarray:
        return training.ensemble.training_votes(voting)

    return CostFittedMethod(name, label, fit, shared_work=(*BAGGING, votes), fit_to_scenarios=fit_each)


def reweighted(name: str, weigh: Callable[[Costs, np.ndarray, int], np.ndarray]) -> Method:
    """A method that fits the base learner to weighted or resampled rows. It predicts only classes."""

    def fit(training: Training, costs: Costs) -> ByLabel:
        y = training.data.y
        model = training.learner.fit(y, weigh(costs, y, training.seed), training.seed)
        return ByLabel(model, costs.natural_actions(y))

    return CostFittedMethod(name, name.capitalize(), fit, honours=_HONOURED_BY_WEIGHTS)


def fitted_to_costs(name: str, label: str, learner: str) -> Method:
    """A learner of the actions. `learner` is the import path of a function of a `Training` and `Costs`."""

    def fit(training: Training, costs: Costs) -> ByLabel:
        return ByLabel.of_actions(resolve_name(learner)(training, costs), costs)

    return CostFittedMethod(name, label, fit, uses_base_learner=False, modules=(learner.rpartition(".")[0],))


def pooled(name: str, *learners: str) -> ProbabilityMethod:
    """A method that fits the learners with these import paths, and calibrates them together."""
    fit = partial(_fit_pool, learners)
    modules = tuple(learner.rpartition(".")[0] for learner in learners)
    return ProbabilityMethod(name, name.capitalize(), fit, uses_base_learner=False, modules=modules)


def _fit_pool(learners: tuple[str, ...], training: Training) -> Model:
    from costbench.learners.pool.pooling import fit_pool

    return fit_pool(training, learners)


# Simpler methods come first, since an exact tie between methods goes to the earlier.
METHODS: dict[str, Method] = {
    method.name: method
    for method in [
        ProbabilityMethod("constant", "Constant", class_shares, summarise_costs=Costs.class_means),
        ProbabilityMethod("costs_only", "Costs only", class_shares),
        fitted_to_costs("rules", "Rules", "costbench.learners.rules.fit"),
        CostBlindMethod("c45", "C4.5", single_model),
        # It is not scored, since its votes are BagCost's.
        CostBlindMethod("bagging", "Bagging", soft_votes, is_scored=False, shared_work=BAGGING),
        metacost("metacost", "MetaCost", Voting()),
        metacost("metacost_hard", "MetaCost, hard", Voting(hard=True)),
        metacost("metacost_oob", "MetaCost, OOB", Voting(out_of_bag=True)),
        metacost("metacost_hard_oob", "MetaCost, hard OOB", Voting(hard=True, out_of_bag=True)),
        bagcost("bagcost", "BagCost", Voting()),
        bagcost("bagcost_hard", "BagCost, hard", Voting(hard=True)),
        ProbabilityMethod("bagcost_laplace", "BagCost, Laplace", laplace_votes),
        ProbabilityMethod("bagcost_calibrated", "BagCost, calibrated", calibrated_votes, shared_work=BAGGING),
        CostFittedMethod(
            "tuned_threshold",
            "Tuned threshold",
            tuned_threshold,
            applies_weights=True,
            shared_work=(*BAGGING, cross_fitted_votes),
        ),
        ProbabilityMethod("laplace_tree", "Laplace tree", laplace_tree),
        reweighted("weighting", lambda costs, y, _: row_weights(costs, y)),
        reweighted("undersampling", undersampled),
        reweighted("oversampling", oversampled),
        ProbabilityMethod("adamec", "AdaMEC", boosted_votes, counts_votes=True),
        CostFittedMethod("adac2", "AdaC2", adac2, honours=_HONOURED_BY_WEIGHTS, applies_weights=True),
        pooled("logistic", "costbench.learners.pool.logistic.logistic_regression"),
        fitted_to_costs("cost_logistic", "Cost logistic", "costbench.learners.cost_logistic.fit"),
        pooled("forest", "costbench.learners.pool.forest.random_forest"),
        pooled("boosting", "costbench.learners.pool.boosting.boosted_trees"),
        fitted_to_costs("cost_boosting", "Cost boosting", "costbench.learners.cost_boosting.fit"),
        pooled("recommended", *RECOMMENDED_POOL),
    ]
}
