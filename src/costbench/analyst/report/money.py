"""Amounts and shares as text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from costbench.analyst.options import Units
from costbench.evaluation.intervals import Interval

_STEPS_IN_A_MARGIN = 4  # at least. So 0.318, give or take 0.155, is written 0.32.
_STEPS_IN_AN_EXACT_AMOUNT = 25  # With the above, that leaves it three digits.
_NOISE = 1e-6  # of a step. Anything less is a rounding error.


@dataclass(frozen=True)
class Money:
    """Writes the amounts of one report, with only the digits that its `margin` of error supports.

    An amount that is written with its range gets more digits if that range is narrower.
    """

    units: Units
    margin: float  # for one case

    @classmethod
    def for_ranges(cls, ranges: Sequence[Interval], units: Units) -> "Money":
        """With the margin of the first range that has one."""
        margins = [each.margin for each in ranges]
        margins += [abs(each.estimate) / _STEPS_IN_AN_EXACT_AMOUNT for each in ranges]
        return cls(units, next(filter(_is_a_margin, margins), 1.0))

    def fitted_to(self, interval: Interval) -> "Money":
        """The same, with the digits that another range supports."""
        return replace(self, margin=interval.margin) if _is_a_margin(interval.margin) else self

    def refined_by(self, interval: Interval) -> "Money":
        """The same, with more digits if a range supports them. With fewer, differences would look wrong."""
        return min(self, self.fitted_to(interval), key=lambda money: money.margin)

    def number(self, value: float, n_cases: float = 1) -> str:
        """What an amount for one case comes to, without the currency. Only 0 is written as 0."""
        amount, step = value * n_cases, self.margin * n_cases / _STEPS_IN_A_MARGIN
        if not math.isfinite(amount):
            return "any gain" if amount > 0 else "any loss"
        decimals = -math.floor(math.log10(step))
        if not round(amount, decimals) and abs(amount) > _NOISE * step:
            decimals = -math.floor(math.log10(abs(float(f"{amount:.0e}"))))
        return f"{round(amount, decimals) + 0.0:,.{max(decimals, 0)}f}"

    def span(self, interval: Interval) -> str:
        return f"{self.number(interval.low)} to {self.number(interval.high)}"

    def with_span(self, interval: Interval, n_cases: float = 1) -> str:
        """As in "1.2 (0.9 to 1.6)"."""
        estimate, low, high = (self.refined_by(interval).number(each, n_cases) for each in interval)
        return f"{estimate} ({low} to {high})"

    def with_currency(self, value: float) -> str:
        """An amount for one case, in the currency."""
        return self.total(value, 1)

    def per_case(self, value: float) -> str:
        """As in "EUR 1.25 a case"."""
        return f"{self.with_currency(value)} a case"

    def costs_or_earns(self, cost: float) -> str:
        """As in "costs EUR 1.25 a case". A cost below 0 is what a case earns."""
        return f"{'earns' if cost < 0 else 'costs'} {self.per_case(abs(cost))}"

    def saves_or_loses(self, saving: float) -> str:
        """As in "save EUR 1,200 a year", or "lose" it."""
        return f"{'lose' if saving < 0 else 'save'} {self.per_period(abs(saving))}"

    def quoted(self, value: float) -> str:
        """An amount for one case, as a reader wants it: for a year if that is known, and in the currency."""
        return self.total(value, self.units.per_year or 1)

    def quoted_span(self, interval: Interval) -> str:
        fitted = self.refined_by(interval)
        return f"{fitted.quoted(interval.low)} to {fitted.quoted(interval.high)}"

    def quoted_with_span(self, interval: Interval) -> str:
        """As in "EUR 1,200 (EUR 900 to EUR 1,600)"."""
        return f"{self.refined_by(interval).quoted(interval.estimate)} ({self.quoted_span(interval)})"

    def per_period(self, value: float) -> str:
        """As in "EUR 1,200 a year"."""
        return f"{self.quoted(value)} {self.period}"

    def per_period_with_span(self, interval: Interval) -> str:
        """As in "EUR 1,200 a year (EUR 900 to EUR 1,600)"."""
        return f"{self.refined_by(interval).per_period(interval.estimate)} ({self.quoted_span(interval)})"

    def total(self, value: float, n_cases: float) -> str:
        """What an amount for one case comes to for many."""
        number = self.number(value, n_cases)
        return self._add_currency(number) if math.isfinite(value) else number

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


def _is_a_margin(margin: float) -> bool:
    return 1e-12 < margin < math.inf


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
