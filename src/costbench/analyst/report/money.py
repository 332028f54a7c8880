"""Amounts and shares as text."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from costbench.analyst.options import Units
from costbench.evaluation.intervals import Interval


@dataclass(frozen=True)
class Money:
    """Writes the amounts of one report, all with the same decimals."""

    units: Units
    decimals: int

    @classmethod
    def for_costs(cls, costs: Iterable[float], baseline: float, units: Units) -> "Money":
        """Decimals for three digits of the smallest nonzero cost, and at most four of the baseline's."""
        scale = min((abs(cost) for cost in costs if abs(cost) > 1e-12), default=1)
        scale = max(scale, abs(baseline) / 10)
        return cls(units, max(0, 2 - math.floor(math.log10(scale))))

    def number(self, value: float, sign: str = "") -> str:
        """An amount for one case, without the currency."""
        return f"{round(value, self.decimals) + 0.0:{sign},.{self.decimals}f}"

    def span(self, interval: Interval, sign: str = "") -> str:
        return f"{self.number(interval.low, sign)} to {self.number(interval.high, sign)}"

    def with_span(self, interval: Interval, sign: str = "") -> str:
        return f"{self.number(interval.estimate, sign)} ({self.span(interval, sign)})"

    def with_currency(self, value: float) -> str:
        """An amount for one case, in the currency."""
        return self._add_currency(self.number(value))

    def per_case(self, value: float) -> str:
        """As in "EUR 1.25 a case"."""
        return f"{self.with_currency(value)} a case"

    def quoted(self, value: float) -> str:
        """An amount for one case, as a reader wants it: for a year if that is known, and in the currency."""
        if self.units.per_year is None:
            return self.with_currency(value)
        return self.total(value, self.units.per_year)

    def quoted_span(self, interval: Interval) -> str:
        return f"{self.quoted(interval.low)} to {self.quoted(interval.high)}"

    def per_period(self, value: float) -> str:
        """As in "EUR 1,250 a year"."""
        return f"{self.quoted(value)} {self.period}"

    def per_period_with_span(self, interval: Interval) -> str:
        """As in "EUR 1,250 a year (EUR 900 to EUR 1,600)"."""
        return f"{self.per_period(interval.estimate)} ({self.quoted_span(interval)})"

    def total(self, value: float, n_cases: float) -> str:
        """What an amount for one case comes to for many."""
        return self._add_currency(three_digits(value * n_cases))

    @property
    def period(self) -> str:
        """What `quoted` amounts are for."""
        return "a case" if self.units.per_year is None else "a year"

    def _add_currency(self, number: str) -> str:
        currency = (self.units.currency or "").strip()
        if not currency:
            return number
        # A minus stays with the digits. Before the currency, a line could break after it and hide a loss.
        gap = " " if currency[-1].isalpha() else ""
        return f"{currency}{gap}{number}"


def three_digits(value: float) -> str:
    """A number rounded to three significant digits, and written in full."""
    rounded = float(f"{value:.3g}") + 0.0
    return f"{rounded:,.0f}" if abs(rounded) >= 100 else f"{rounded:g}"


def cases(count: float) -> str:
    """An expected number of cases, as a round whole number."""
    return three_digits(round(count))


def percent(share: float) -> str:
    """A share as text, with two digits even if it is small or nearly all."""
    distance = min(share, 1 - share)
    decimals = 0 if not 1e-9 < distance < 0.0995 else 1 - math.floor(math.log10(100 * distance) + 1e-9)
    return f"{100 * share:.{max(decimals, 0)}f}%"


def plain_number(value: float) -> str:
    """A value from a user's column, for a message."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
