"""Families: the sets of methods that are trained in one job, so that they share a base learner's bags."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from functools import cached_property

from costbench.methods.contracts import CostFreeMethod
from costbench.study.plugins import Plugin, settings_of
from costbench.study.recipes import Recipe
from costbench.workflow.fingerprint import fingerprint
from costbench.workflow.study import Study

SHARED = "base-learner"  # the family of the study's own base learner
_SLOWER = 10  # Anything but our own tree is taken to be so many times slower.


@dataclass(frozen=True)
class Family:
    """The methods on one base learner, or one method that has none."""

    recipes: list[Recipe]
    threads: int

    @property
    def plugin(self) -> Plugin | None:
        return self.recipes[0].plugin

    @property
    def needs_costs(self) -> bool:
        """If not, it is never trained again for other costs."""
        return self._n_fitted_to_costs > 0

    @property
    def has_only_our_tree(self) -> bool:
        return self.plugin is None and self.recipes[0].method.uses_base_learner

    @property
    def effort(self) -> int:
        """A guess at its work, as a multiple of MetaCost's on C4.5."""
        candidates = len(settings_of(self.plugin.tune)) if self.plugin else 1
        return max(self._n_fitted_to_costs, 1) * candidates * (1 if self.has_only_our_tree else _SLOWER)

    @cached_property
    def _n_fitted_to_costs(self) -> int:
        return sum(not isinstance(recipe.method, CostFreeMethod) for recipe in self.recipes)


def families_of(study: Study, dataset: str) -> dict[str, Family]:
    """By name, the families that are trained on a data set."""
    members = defaultdict(list)
    for name in study.trained(dataset):
        entrant = study.entrants[name]
        members[_family_name(entrant.recipe, study)].append(entrant)
    return {
        name: Family([entrant.recipe for entrant in entrants], max(entrant.threads for entrant in entrants))
        for name, entrants in members.items()
    }


def _family_name(recipe: Recipe, study: Study) -> str:
    if not recipe.method.uses_base_learner:
        return recipe.name
    if recipe.base_learner == study.entrants["c45"].recipe.base_learner:
        return SHARED
    if recipe.plugin is None:
        return f"{SHARED}-c45"
    return f"{SHARED}-{fingerprint(asdict(recipe.plugin))}"
