"""The options of `compare`, with their defaults and bounds. The command and the function share them."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from costbench.common.errors import InputError

DEFAULT_METHODS = ("rules", "c45", "weighting", "metacost", "bagcost", "logistic", "forest", "recommended")
BOUNDS = {"folds": (2, 1000), "bags": (1, 10_000), "seed": (0, 2**32 - 1), "jobs": (1, 1000)}
MAX_PER_YEAR = 1e15
MAX_CURRENCY_LENGTH = 20


@dataclass(frozen=True)
class Reading:
    """How to read the data and the costs. The fields are `compare`'s options of the same names."""

    target: str
    drop: Sequence[str] = ()
    nominal: Sequence[str] = ()
    trust: Sequence[str] = ()
    group: str | bool | None = None  # None has it found, and False turns that off
    decimal: str | None = None
    rows: str | None = None
    classes: Sequence[str] = ()
    limit: Any = None
    header: Sequence[str] = ()
    missing: Sequence[str] = ()
    time: str | bool | None = None
    test: Any = None
    weight: str | None = None
    shares: Any = None
    baseline: str | None = None
    scores: Any = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        for option, value in (("group", self.group), ("time", self.time)):
            if value is True:
                raise InputError(f"{option} takes a column's name, or False. Without it, one is looked for.")


@dataclass(frozen=True)
class Units:
    """How to quote money: in which currency, and for how many cases a year."""

    per_year: float | None = None
    currency: str | None = None

    def __post_init__(self) -> None:
        per_year = self.per_year
        if per_year is not None and not (isinstance(per_year, Real) and 1 <= per_year <= MAX_PER_YEAR):
            raise InputError(f"per_year is a number of cases, from 1 to {MAX_PER_YEAR:g}, not {per_year!r}.")
        currency = self.currency
        if currency is not None and not (isinstance(currency, str) and len(currency) <= MAX_CURRENCY_LENGTH):
            raise InputError(f"currency is a short name or a sign, such as EUR or $, not {currency!r}.")


@dataclass(frozen=True)
class Running:
    """How to run a comparison. But for `units` and `command`, the fields are options of the same names."""

    folds: int | None = None
    bags: int = 50
    seed: int = 0
    jobs: int | None = None
    save: str | None = None
    units: Units = Units()
    command: str = ""  # as the report records it

    def __post_init__(self) -> None:
        for name, (least, most) in BOUNDS.items():
            value = getattr(self, name)
            if value is None and name in ("folds", "jobs"):
                continue
            if not (isinstance(value, Integral) and least <= int(value) <= most):
                raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
