"""What each of a study's methods is made of, in a form that travels to a job as JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from costbench.methods.built_in import METHODS
from costbench.methods.contracts import Method
from costbench.study.plugins import Plugin


@dataclass(frozen=True)
class Recipe:
    """A built-in method, a built-in method on a user's base learner, or a user's own method."""

    name: str
    built_in: str = ""
    plugin: Plugin | None = None  # With `built_in` it is the base learner, and otherwise the method itself.

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "Recipe":
        """The inverse of `dataclasses.asdict`."""
        return cls(plain["name"], plain["built_in"], Plugin(**plain["plugin"]) if plain["plugin"] else None)

    @property
    def method(self) -> Method:
        if self.plugin and not self.built_in:
            return self.plugin.as_method(self.name)
        return replace(METHODS[self.built_in], name=self.name)

    @property
    def base_learner(self) -> Plugin | None:
        """None stands for C4.5, or for a method that needs no base learner."""
        return self.plugin if self.built_in else None
