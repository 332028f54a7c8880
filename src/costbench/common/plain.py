"""Typed settings that travel to a job as JSON."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Plain:
    """The base of a family of dataclasses whose fields JSON can hold."""

    def as_plain(self) -> dict[str, Any]:
        return {"type": type(self).__name__} | asdict(self)

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Self:
        """The direct subclass that `plain` names."""
        types = {subclass.__name__: subclass for subclass in cls.__subclasses__()}
        return types[plain["type"]](**{name: value for name, value in plain.items() if name != "type"})
