"""The user's own marks for a missing value, in each spelling that a column of any type may give them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from costbench.readers.calendars import MONTHS
from costbench.readers.numbers import numbers_among, values_by_mark

_MOST_ZEROS = 18  # A database pads its decimals with up to so many.
_DAY_AND_CLOCK = re.compile(r"(?P<day>[^ :]+?)(?:[ T:](?P<clock>\d\d?:\d\d(?::\d\d)?).*)?")
_DAY_FORMATS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d%b%Y")


class Marks(NamedTuple):
    """What to look for in a column."""

    texts: tuple[str, ...]  # in lower case
    numbers: tuple[float, ...]
    dates: str  # a pattern that both Python and Arrow read, or nothing if no mark is a date


@cache
def marks_of(markers: tuple[str, ...]) -> Marks:
    """`-999` is also `-999.0` and `-999,00`, and `9999-12-31` is any time on `31/12/9999`."""
    numbers = numbers_among(markers)
    texts = [marker.strip().lower() for marker in markers]
    texts += [text for number in numbers for text in _spellings(number)]
    patterns = []
    for marker in markers:
        match = _DAY_AND_CLOCK.fullmatch(marker.strip())
        if match and (day := _day_of(match["day"])):
            patterns.append(_day_pattern(day) + _clock_pattern(match["clock"] or ""))
            numbers.append(float(_in_digits(day)))
    dates = f"(?i)^(?:{'|'.join(patterns)})$" if patterns else ""
    return Marks(tuple(texts), tuple(numbers), dates)


def _spellings(number: float) -> list[str]:
    """With either decimal mark, and any padding. `999,000` is left out, since it may be thousands."""
    whole, _, fraction = f"{Decimal(repr(abs(number))):f}".partition(".")
    fraction = fraction.rstrip("0")
    wholes = [whole, ""] if whole == "0" else [whole]
    fractions = [fraction + "0" * n_zeros for n_zeros in range(not fraction, _MOST_ZEROS + 1)]
    digits = [f"{before}{mark}{after}" for before in wholes for mark in ".," for after in fractions]
    digits = [text for text in digits if len(values_by_mark(text)) == 1] + ([] if fraction else [whole])
    signs: Sequence[str] = ("-{}", "\u2212{}", "{}-") if number < 0 else ("{}", "+{}")
    return [repr(number), *(sign.format(text) for sign in signs for text in digits)]


def _day_of(text: str) -> date | None:
    """The date that a mark names, if it can be only one."""
    days = set()
    for day_format in ("%Y%m%d",) if re.fullmatch(r"\d{8}", text) else _DAY_FORMATS:
        with suppress(ValueError):
            days.add(datetime.strptime(re.sub(r"[/.]", "-", text), day_format).date())
    return days.pop() if len(days) == 1 else None


def _day_pattern(when: date) -> str:
    year, month, day = f"{when.year:04}", f"0?{when.month}", f"0?{when.day}"
    name = f"{MONTHS[when.month - 1]}[a-z]*"
    orders = [(year, month, day)]
    if when.day > len(MONTHS) or when.day == when.month:  # Otherwise one of these is another date.
        orders += [(day, month, year), (month, day, year)]
    spellings = ["[-/.]".join(order) for order in orders]
    spellings += ["[-/., ]*".join(order) for order in [(day, name, year), (name, day, year)]]
    return f"(?:{'|'.join([*spellings, _in_digits(when)])})"


def _clock_pattern(clock: str) -> str:
    """A mark without a time of day, or at midnight, stands for its whole day."""
    return f"[ T:]0?{clock.removeprefix('0')}.*" if clock.strip("0:") else r"(?:[ T:,]+\d\d?[:.]\d\d.*)?"


def _in_digits(day: date) -> str:
    return day.isoformat().replace("-", "")
