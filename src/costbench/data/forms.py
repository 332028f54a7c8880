"""The record of how a training table was written, by which a saved model reads new rows."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class NumberForm:
    """How one column's numbers were written."""

    decimal: str = ""  # empty if nothing showed it
    unit: str = ""  # a currency, a percent sign or nothing
    stored: bool = False  # The file held them as numbers, and not as text.


@dataclass(frozen=True)
class TableForm:
    """How a table was written. Its nominal columns need no more than their levels."""

    numbers: dict[str, NumberForm] = field(default_factory=dict)  # by column
    missing: tuple[str, ...] = ()  # the user's own marks
    header: tuple[str, ...] = ()  # the names that a file without a header was given
    separator: str = ""

    def as_plain(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "TableForm":
        numbers = {
            str(name): NumberForm(str(form["decimal"]), str(form["unit"]), bool(form["stored"]))
            for name, form in plain["numbers"].items()
        }
        missing = tuple(map(str, plain["missing"]))
        return cls(numbers, missing, tuple(map(str, plain["header"])), str(plain["separator"]))
