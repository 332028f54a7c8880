"""Limits on how often an action may be taken, such as "at most 500 calls"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from costbench.common.errors import InputError, unknown
from costbench.common.names import canonical, named_values, positions


@dataclass(frozen=True)
class Limit:
    """At most a number of rows (``500``), or a share of them (``5%``)."""

    text: str

    @classmethod
    def of(cls, value: object) -> "Limit":
        text = canonical(value).replace(" ", "")
        is_count = re.fullmatch(r"\d{1,15}", text)
        is_share = re.fullmatch(r"\d{1,3}(\.\d{1,12})?%", text) and Fraction(text[:-1]) <= 100
        # 1.000 is a thousand to some, and `canonical` would make it 1.
        if not (is_count or is_share) or re.fullmatch(r"\d+\.000", str(value).strip()):
            raise InputError(
                f"a limit is a number of rows, such as 500, or a share, such as 5%, not {value!r}."
            )
        return cls(text)

    @property
    def is_share(self) -> bool:
        return self.text.endswith("%")

    def share(self, n_rows: int) -> Fraction:
        """The limit as an exact share of `n_rows` rows."""
        if self.is_share:
            return Fraction(self.text[:-1]) / 100
        return Fraction(int(self.text), max(n_rows, 1))

    def __str__(self) -> str:
        return self.text


def read_limits(
    given: Mapping[Any, Any] | Sequence[str] | str | None, actions: Sequence[Any]
) -> dict[Any, Limit]:
    """Limits by action, from ``{"call": 500}`` or ``["call=500"]``, with names spelt as in `actions`."""
    advice = "limits: name the action too: write ACTION=500 or ACTION=5%"
    limits = {}
    for name, value in named_values(given, "=", advice):
        (position,) = positions([name], actions)
        if position < 0:
            raise unknown("action", name, map(str, actions), "limits")
        if actions[position] in limits:
            raise InputError(f"limits: the action {name!r} is limited twice.")
        limits[actions[position]] = Limit.of(value)
    return limits
