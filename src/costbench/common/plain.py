"""Dataclasses that are passed to a Snakemake job as JSON."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Plain:
    """A base for dataclasses with JSON fields. The JSON records which subclass it is."""

    def as_plain(self) -> dict[str, Any]:
        return {"type": type(self).__name__} | asdict(self)

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Self:
        """The reverse of `as_plain`. Call it on the direct parent of the object's class."""
        types = {subclass.__name__: subclass for subclass in cls.__subclasses__()}
        return types[plain["type"]](**{name: value for name, value in plain.items() if name != "type"})
