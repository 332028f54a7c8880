"""What a method is: it gives probabilities, ignores the costs, or is fitted to them.

A fitted method is a decider: a model, and the way that its output becomes actions.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from costbench.common.parts import part
from costbench.costs import policy
from costbench.costs.arrays import CostFeature, Costs
from costbench.learners.models import Model, labels_from

if TYPE_CHECKING:
    from costbench.learners.training import Training

ALL_FEATURES = frozenset(CostFeature)
# To meet a limit, rows must be ranked by what they would lose, and a label alone does not say.
ALL_BUT_LIMITS = ALL_FEATURES - {CostFeature.LIMITS}


@part("by_expected_cost", "model", "averaged")
@dataclass(frozen=True)
class ByExpectedCost:
    """A decider that takes the action of least expected cost under the model's probabilities."""

    reads_costs: ClassVar[bool] = True  # those of the rows that it decides
    model: Model
    averaged: np.ndarray | None = None  # cost values to decide by, in place of the rows' own

    def decide(self, X: Any, costs: Costs) -> np.ndarray:
        """[scenario, row]: the actions."""
        return self.decide_from(self.model.probabilities(X), costs)

    def decide_from(self, probabilities: np.ndarray, costs: Costs) -> np.ndarray:
        return policy.decide(probabilities, self.as_seen(costs))

    def as_seen(self, costs: Costs) -> Costs:
        """The costs that it decides by."""
        return costs if self.averaged is None else replace(costs, values=self.averaged)


@part("by_label", "model", "actions")
@dataclass(frozen=True)
class ByLabel:
    """A decider that maps the model's predicted label to an action. It does not look at new rows' costs."""

    reads_costs: ClassVar[bool] = False
    model: Model
    actions: np.ndarray  # [scenario, label]

    @classmethod
    def of_actions(cls, model: Model, costs: Costs) -> ByLabel:
        """For a model whose labels are the actions."""
        return cls(model, np.arange(len(costs.actions))[None])

    def decide(self, X: Any, costs: Costs) -> np.ndarray:
        """[scenario, row]: the actions."""
        return costs.allowed(self.actions[:, labels_from(self.model, X)])


@dataclass(frozen=True)
class InScenario:
    """A decider that reads new rows' costs, and was fitted to one of many scenarios or to a summary."""

    decider: ByExpectedCost | ByLabel
    scenario: int
    summary: np.ndarray | None  # cost values to decide by, in place of the rows' own

    @property
    def model(self) -> Model:
        return self.decider.model

    def decide(self, X: Any, costs: Costs) -> np.ndarray:
        """[1, row]: the actions. `costs` has the scenarios of training, or one that stands for them all."""
        if self.summary is not None:
            costs = replace(costs, values=self.summary)
        return self.decider.decide(X, costs.scenario(self.scenario) if len(costs) > 1 else costs)


Decider = ByExpectedCost | ByLabel


@dataclass(frozen=True)
class Method(ABC):
    """A way from training rows and their costs to decisions on new rows.

    It works in two steps. `estimate` needs no costs, so one result serves every scenario. `deciders`
    then adds the costs.
    """

    kind: ClassVar[str]  # as methods.csv shows it
    name: str
    label: str
    _: KW_ONLY
    honours: frozenset[CostFeature] = ALL_BUT_LIMITS
    # If given, it turns the training rows' costs and labels into the one matrix that the method sees.
    summarise_costs: Callable[[Costs, np.ndarray], Costs] | None = None
    uses_base_learner: bool = True  # These are trained together, and share a training set's ensemble.
    is_built_in: bool = True  # If not, nobody knows whether it can run in several threads.
    can_be_saved: bool = True  # Whether its models have a stored form.
    reads_scores: bool = False  # Its predictors are a user's scores, in place of the problem's own.
    takes_table: bool = False  # It gets the table's own columns as a DataFrame, and no derived features.
    takes_weights: bool = True  # Whether it can learn from weights that differ within a class.
    is_scored: bool = True  # Whether the study scores its estimate's probabilities.
    # Work that other methods may have done before it. It counts in the training time of each.
    shared_work: tuple[Callable[[Training], object], ...] = ()
    modules: tuple[str, ...] = ()  # what it imports when it is first fitted, which is no training time
    otherwise: Method | None = None  # the same estimator on the other kind of input, if it fails on this one

    @property
    def has_probabilities(self) -> bool:
        """Whether its estimate may be shown to a user as class probabilities."""
        return False

    def estimate(self, training: Training) -> Model | None:
        """The model that does not depend on the costs, if the method has one."""
        return None

    @abstractmethod
    def deciders(
        self, estimate: Model | None, training: Training, costs: Costs
    ) -> Iterator[Decider | InScenario]:
        """Deciders that between them cover, in order, the scenarios of the training rows' `costs`."""

    def fit(self, training: Training, costs: Costs) -> Decider:
        """Both steps, for a single scenario."""
        (decider,) = self.deciders(self.estimate(training), training, costs)
        assert not isinstance(decider, InScenario)  # Only the study summarises such a method's costs.
        return decider

    def objection(self, features: Iterable[CostFeature]) -> str | None:
        """Why it cannot work with costs that have these features, or None if it can."""
        for feature in features:
            if feature not in self.honours:
                return f"{self.name} cannot honour {feature.value}"
        return None

    def with_averaged_costs(self) -> Self:
        """The same method as it would be if costs by row were averaged into one matrix."""
        summarise = self.summarise_costs or (lambda costs, _: costs.averaged())
        return replace(self, name=averaged_name(self.name), summarise_costs=summarise, is_scored=False)


def averaged_name(method: str) -> str:
    """The name of a method's variant that sees averaged costs."""
    return f"{method}@averaged"


@dataclass(frozen=True)
class CostFreeMethod(Method):
    """A method whose model is fitted without the costs, so that its stored estimates serve any costs."""

    fit_model: Callable[[Training], Model]

    def estimate(self, training: Training) -> Model:
        return training.with_class_weights(training.once(self.fit_model))

    @abstractmethod
    def decider(self, estimate: Model, y: np.ndarray, costs: Costs) -> Decider:
        """The one decider for all scenarios, from the training rows' labels and costs."""

    def deciders(self, estimate: Model | None, training: Training, costs: Costs) -> Iterator[Decider]:
        assert estimate is not None
        # A class's mean costs depend on the weights within it. Its own weight is in the estimate.
        within_classes = training.split_weights._replace(by_class=None)
        yield self.decider(estimate, training.data.y, within_classes.applied_to(costs))


@dataclass(frozen=True)
class ProbabilityMethod(CostFreeMethod):
    """A method that estimates class probabilities, and takes the action of least expected cost."""

    kind = "probabilities"
    _: KW_ONLY
    honours: frozenset[CostFeature] = ALL_FEATURES
    counts_votes: bool = False  # A share of hard votes is used as a probability, but is none.

    @property
    def has_probabilities(self) -> bool:
        return not self.counts_votes

    def decider(self, estimate: Model, y: np.ndarray, costs: Costs) -> Decider:
        averaged = self.summarise_costs(costs, y).values if self.summarise_costs else None
        return ByExpectedCost(estimate, averaged)


@dataclass(frozen=True)
class CostBlindMethod(CostFreeMethod):
    """A method that predicts a class as if there were no costs, and takes that class's action."""

    kind = "blind"

    def decider(self, estimate: Model, y: np.ndarray, costs: Costs) -> Decider:
        return ByLabel(estimate, costs.natural_actions(y))


@dataclass(frozen=True)
class CostFittedMethod(Method):
    """A method whose model is fitted to the costs, and so anew for each scenario."""

    kind = "costs"
    fit_to_costs: Callable[[Training, Costs], Decider]
    _: KW_ONLY
    is_scored: bool = False
    # If so, it gets the costs as they are stated. Otherwise the rows' weights are multiplied into them.
    applies_weights: bool = False
    # If given, it does the same for each of many scenarios, and faster than one by one.
    fit_to_scenarios: Callable[[Training, Costs], Iterable[ByLabel]] | None = None

    def deciders(
        self, estimate: Model | None, training: Training, costs: Costs
    ) -> Iterator[Decider | InScenario]:
        seen = self._as_seen(training, costs)
        if self.fit_to_scenarios:
            yield from self.fit_to_scenarios(training, seen)
            return
        summary = seen.values if self.summarise_costs else None
        is_plain = len(seen) == 1 and summary is None
        for index in range(len(seen)):
            decider = self.fit_to_costs(training, seen.scenario(index))
            yield decider if is_plain or not decider.reads_costs else InScenario(decider, index, summary)

    def _as_seen(self, training: Training, costs: Costs) -> Costs:
        """The costs that it is fitted to."""
        weights = training.split_weights
        if not self.applies_weights:
            costs = weights.applied_to(costs)
        elif self.summarise_costs:  # A mean of the rows' costs depends on their weights all the same.
            costs = weights._replace(by_class=None).applied_to(costs)
        return self.summarise_costs(costs, training.data.y) if self.summarise_costs else costs
