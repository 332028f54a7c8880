"""The record of how a training table was written, by which new rows are read."""

from dataclasses import asdict, dataclass, field
from typing import Any

from costbench.columns.column_reader import NumberForm
from costbench.columns.date_parsing.forms import DateForm
from costbench.readers.coding import Coding


@dataclass(frozen=True)
class TableForm:
    """How a table was written. Its nominal columns need no more than their levels."""

    numbers: dict[str, NumberForm] = field(default_factory=dict)  # by column
    missing: tuple[str, ...] = ()  # the user's own markers of a missing value
    header: tuple[str, ...] = ()  # the names that a file without a header was given
    separator: str = ""
    dates: dict[str, DateForm] = field(default_factory=dict)  # by column, with times of day and durations
    codings: dict[str, Coding] = field(default_factory=dict)  # value labels and missing codes, by column

    def as_plain(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "TableForm":
        numbers = {
            str(name): NumberForm(
                str(form["decimal"]), str(form["unit"]), bool(form["stored"]), bool(form["thousandths"])
            )
            for name, form in plain["numbers"].items()
        }
        dates = {
            str(name): DateForm(**{key: str(value) for key, value in form.items()})
            for name, form in plain["dates"].items()
        }
        codings = {str(name): Coding.from_plain(own) for name, own in plain["codings"].items()}
        missing = tuple(map(str, plain["missing"]))
        return cls(
            numbers, missing, tuple(map(str, plain["header"])), str(plain["separator"]), dates, codings
        )
