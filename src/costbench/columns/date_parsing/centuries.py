"""Which hundred years a column's two-digit years stand for."""

import re
from collections.abc import Collection
from datetime import date

_BIRTH = re.compile(
    r"birth(?!weight)|geb(urt|oorte)|(?<!con)(?<!re)naiss|nas?cim|(?<![a-z])(born|d\.?o\.?b|yob|bday)(?![a-z])"
)
_SURELY_AHEAD = 15  # years. A column that ends within so many from now is of due dates, not of the 1930s.
_PERHAPS_AHEAD = 45  # as the end of a mortgage
_CLEAR_GAP = 10


def is_birth(name: str) -> bool:
    """Whether a column is named as a date or a year of birth."""
    return bool(_BIRTH.search(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).lower()))


def last_year_of(short_years: Collection[int], name: str) -> tuple[int, bool]:
    """The latest year of a column with these two-digit years, and whether it could as well be 100 later.

    The years are taken to be as close together as they can be. They lie in the past, unless they end soon.
    """
    now = date.today().year
    years = sorted({now - (now - year) % 100 for year in short_years})
    following = [*years[1:], years[0] + 100]
    gap, last = max((after - year, year) for year, after in zip(years, following, strict=True))
    first = last + gap - 100
    if not is_birth(name) and gap >= _CLEAR_GAP:
        if last + 100 <= now + _SURELY_AHEAD:
            return last + 100, False
        if last + 100 <= now + _PERHAPS_AHEAD and first + 100 <= now + _CLEAR_GAP:
            return last, True
    return (last if first >= 1900 else now), False


def last_year_around(first: int, last: int, name: str) -> int:
    """The end of the hundred years for new rows, if the training rows were from `first` to `last`."""
    around = (first + last) // 2 + 50
    return max(last, min(around, date.today().year) if is_birth(name) else around)
