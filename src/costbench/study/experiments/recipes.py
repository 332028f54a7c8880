"""A study's methods, built in or the user's, described in a form that a job can get as JSON."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import TYPE_CHECKING, Any

from costbench.common.errors import InputError
from costbench.common.user_code import UserCode
from costbench.costs.arrays import CostFeature
from costbench.evaluation.tuning import Candidate, tuned
from costbench.learners.base_learners import BASE_LEARNERS, DEFAULT_BASE_LEARNER
from costbench.methods.built_in import METHODS
from costbench.methods.contracts import Method
from costbench.methods.user_estimators import cost_fitted_method, probability_method

if TYPE_CHECKING:
    from costbench.learners.models import Learner
    from costbench.learners.training import SklearnEstimator, Training

# What a plug-in that takes the costs may say that it honours.
DECLARED_FEATURES = {
    "actions": {CostFeature.ACTIONS, CostFeature.EXTRA_ACTIONS},
    "row_costs": {CostFeature.BY_ROW},
}


@dataclass(frozen=True)
class Plugin(UserCode):
    """A user's estimator, as a config describes it."""

    takes_costs: bool = False
    takes_frame: bool = False
    honours: list[str] = field(default_factory=list)  # keys of DECLARED_FEATURES
    tune: dict[str, list[Any]] = field(default_factory=dict)  # a grid, to choose from within each fold

    def with_params(self, params: Mapping[str, Any]) -> Plugin:
        return replace(self, params={**self.params, **params})

    def check(self, is_method: bool) -> None:
        """Raise InputError unless the estimator can be made, and has what its role needs."""
        self.other_files()
        answer = "predict_proba" if is_method and not self.takes_costs else "predict"
        for setting in grid_settings(self.tune):
            plugin = self.with_params(setting)
            estimator = plugin._create(costs=None) if self.takes_costs else plugin._create()
            for needed in ("fit", "get_params", answer):
                if not hasattr(estimator, needed):
                    raise InputError(
                        f"{self.name} has no {needed}. See docs/workbench.md for the two kinds of method."
                    )

    def as_method(self, name: str) -> Method:
        """Nothing of the user's is imported until the method is fitted."""
        if self.tune:
            fixed = replace(self, tune={})
            return tuned(
                [Candidate(s, fixed.with_params(s).as_method(name)) for s in grid_settings(self.tune)]
            )
        if not self.takes_costs:
            method = probability_method(name, name, self._build)
        else:
            honours = frozenset(feature for key in self.honours for feature in DECLARED_FEATURES[key])
            method = cost_fitted_method(name, name, self._build, honours)
        return replace(method, takes_table=self.takes_frame)

    def as_base_learner(self) -> Callable[[Training], Learner]:
        """Make the estimator now, and give the function that binds it to each training set."""
        from costbench.estimators.c45_rules import is_compiled

        base = self._build()
        if is_compiled(base.estimator):  # Our own tree and rules keep their way to fit a whole bag.
            settings = base.estimator.settings()
            return lambda training: base.estimator.learner_from(
                replace(training.trees, settings=settings), training.data.X, training.seed
            )
        return lambda training: training.wrap(base)

    def _build(self, **extra: Any) -> SklearnEstimator:
        from costbench.learners.training import SklearnEstimator

        return SklearnEstimator(self._create(**extra), self.takes_frame)

    def _create(self, **extra: Any) -> Any:
        create = self.load("class")
        # As in scikit-learn, `step__name` is a parameter of a part, such as a Pipeline's step.
        nested = {name: value for name, value in self.params.items() if "__" in name}
        own = {name: value for name, value in self.params.items() if name not in nested}
        try:
            estimator = create(**own, **extra)
            return estimator.set_params(**nested) if nested else estimator
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot create {self.name}: {error}") from error


@dataclass(frozen=True)
class Recipe:
    """A built-in method on a base learner, or a user's own method."""

    name: str
    built_in: str = ""
    plugin: Plugin | None = None  # With `built_in` it is the base learner, and otherwise the method itself.
    learner: str = DEFAULT_BASE_LEARNER  # the built-in base learner, where there is no plugin
    bags: int | None = None  # in place of the study's

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Recipe:
        """The inverse of `dataclasses.asdict`."""
        plugin = Plugin(**plain["plugin"]) if plain["plugin"] else None
        return cls(**{**plain, "plugin": plugin})

    @property
    def method(self) -> Method:
        if self.plugin and not self.built_in:
            return self.plugin.as_method(self.name)
        return replace(METHODS[self.built_in], name=self.name)

    @property
    def base_learner(self) -> Callable[[Training], Learner]:
        """What binds the base learner to a training set."""
        if self.built_in and self.plugin:
            return self.plugin.as_base_learner()
        return BASE_LEARNERS[self.learner].bind

    @property
    def uses_c45_rules(self) -> bool:
        """As far as can be told without importing the user's code."""
        return self.plugin.name.endswith("C45RulesClassifier") if self.plugin else self.learner == "c45_rules"


def grid_settings(grid: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    """Every combination of a grid's values. An empty grid has one, which sets nothing."""
    names = sorted(grid)
    return [dict(zip(names, values, strict=True)) for values in product(*(grid[name] for name in names))]
