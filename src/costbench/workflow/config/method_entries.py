"""The entries of `custom_methods`, and the methods that they stand for."""

import re
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, PlainValidator, model_validator

from costbench.common.errors import InputError, check_choice
from costbench.learners.base_learners import BASE_LEARNERS, DEFAULT_BASE_LEARNER
from costbench.methods.built_in import METHODS
from costbench.study.experiments.recipes import DECLARED_FEATURES, Plugin, Recipe, grid_settings
from costbench.study.findings.markup import checked_maths
from costbench.workflow.config.types import (
    LISTED,
    Grid,
    Params,
    Section,
    Text,
    Texts,
    one_of,
    whole,
)

_ON_ANY_LEARNER = [name for name, method in METHODS.items() if method.uses_base_learner]
_ON_ANY_LEARNER = [name for name in _ON_ANY_LEARNER if name not in ("constant", "costs_only")]
_ON_TREES_ONLY = ("laplace_tree", "bagcost_laplace")
_OF_AN_ESTIMATOR = {"estimator", "params", "input", "depends_on", "kind", "honours", "tune"}
_MAX_LABEL = 40
_MAX_MATH_LABEL = 200  # It is refused and not cut, which could halve a formula.
_MAX_NAME = 100


@dataclass(frozen=True)
class StudyMethod:
    """One of a study's methods. Only its recipe bears on the results."""

    recipe: Recipe
    label: str
    math: bool = False  # whether the label has mathematics between dollar signs
    threads: int = 1


class EstimatorEntry(Section):
    """A user's estimator, by its import path or file."""

    estimator: Text
    params: Params = {}
    input: Annotated[str, one_of("input", "numeric", "frame")] = "numeric"
    depends_on: Texts = []

    def as_plugin(self, **more: Any) -> Plugin:
        return Plugin(self.estimator, self.params, self.depends_on, takes_frame=self.input == "frame", **more)


def _as_entry(value: Any) -> Any:
    """An estimator's name alone stands for an entry with only that key."""
    return {"estimator": value} if isinstance(value, str) else value


def _as_base_learner(value: Any) -> Any:
    """A built-in base learner stays a name. Anything else describes an estimator."""
    if isinstance(value, str) and not re.search(r"[.:]", value):
        return check_choice(value, "base learner", BASE_LEARNERS)
    return EstimatorEntry.model_validate(_as_entry(value))


NAME_ALONE = BeforeValidator(_as_entry)
BaseLearnerEntry = Annotated[str | EstimatorEntry, PlainValidator(_as_base_learner)]


def recipe_on(base_learner: str | EstimatorEntry, name: str, method: str) -> Recipe:
    """A built-in method on a base learner, under a name."""
    if isinstance(base_learner, str):
        return Recipe(name, method, learner=base_learner)
    return Recipe(name, method, base_learner.as_plugin())


class MethodEntry(EstimatorEntry):
    """An entry of `custom_methods`: a user's estimator, or a built-in method on a base learner."""

    estimator: Text = ""
    kind: Annotated[str, one_of("kind", "probabilities", "costs")] = "probabilities"
    honours: Annotated[list[Annotated[str, one_of("kind of cost", *DECLARED_FEATURES)]], LISTED] = []
    tune: Grid = {}
    method: Annotated[str, one_of("method with a base learner", *_ON_ANY_LEARNER)] = ""
    base_learner: BaseLearnerEntry = DEFAULT_BASE_LEARNER
    grid: Grid = {}
    label: Text = ""
    math_label: bool = False
    threads: Annotated[int, whole(1, 1024)] = 1

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        given = self.model_fields_set
        if not (self.estimator or self.method):
            raise InputError("the key 'estimator' is missing. Give one, or a built-in method.")
        if self.method and (misplaced := given & _OF_AN_ESTIMATOR):
            raise InputError(f"the key {min(misplaced)!r} does not go with a built-in method.")
        if self.method and "base_learner" not in given:
            raise InputError("the key 'base_learner' is missing.")
        if self.estimator and "base_learner" in given:
            raise InputError("the key 'base_learner' goes with a built-in method, and not with an estimator.")
        if twice := self.grid.keys() & self.tune.keys():
            raise InputError(f"{min(twice)!r} is in both grid and tune.")
        return self

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        learner = self.base_learner
        is_c45 = learner == "c45" if isinstance(learner, str) else learner.estimator.endswith("C45Classifier")
        if self.method in _ON_TREES_ONLY and not is_c45:
            raise InputError(f"{self.method} smooths the leaves of C4.5, so it takes no other base learner.")
        if self.method and self.grid and isinstance(learner, str):
            raise InputError(
                f"the base learner {learner} takes no settings. For a grid, give an estimator, such as "
                "costbench.C45Classifier."
            )
        if self.math_label and len(self.label) > _MAX_MATH_LABEL:
            raise InputError(f"a math_label has at most {_MAX_MATH_LABEL} characters.")
        return self

    def methods(self, name: str) -> list[StudyMethod]:
        """One for each setting of the grid. A name holds its values, so that more of them rename nothing."""
        if self.method:
            recipe = recipe_on(self.base_learner, name, self.method)
        else:
            plugin = self.as_plugin(takes_costs=self.kind == "costs", honours=self.honours, tune=self.tune)
            recipe = Recipe(name, plugin=plugin)
        methods = []
        for setting in grid_settings(self.grid):
            own_name = "-".join([name, *map(_as_part_of_name, setting.values())])
            if len(own_name) > _MAX_NAME:
                raise InputError(f"the grid's values make a name of over {_MAX_NAME} characters: {own_name}.")
            own = replace(recipe, name=own_name, plugin=recipe.plugin and recipe.plugin.with_params(setting))
            methods.append(StudyMethod(own, self._label(name, setting), self.math_label, self.threads))
        return methods

    def _label(self, name: str, setting: dict[str, Any]) -> str:
        """A setting's value goes where the label has {its name}, or else at the end."""
        label = " ".join(self.label.split()) or name
        if not (self.math_label or setting):
            return label[:_MAX_LABEL]
        rest = [f"{key}={value}" for key, value in setting.items() if f"{{{key}}}" not in label]
        for key, value in setting.items():
            label = label.replace(f"{{{key}}}", str(value))
        if rest:
            label += f" ({', '.join(rest)})"
        return checked_maths(label) if self.math_label else label


def _as_part_of_name(value: object) -> str:
    return re.sub(r"[^\w.-]+", "_", str(value), flags=re.ASCII).strip("_")
