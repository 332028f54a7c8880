"""Putting rows in order by a column of numbers, dates or times."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime, time

import numpy as np

from costbench.data.columns import ColumnReader
from costbench.data.missing import is_missing_number
from costbench.data.numbers import readings
from costbench.errors import InputError

_ADVICE = "Write all times as numbers, or all as 2024-03-31 or 2024-03-31 14:30."
# A year of two digits is in none, since its century is unknown. The empty one is for times of day alone.
_DATE_FORMATS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%Y %m", "%m %Y", "%b %Y", "")
_DATE_AND_CLOCK = re.compile(r"(.*?)(?:(?:^|[ t,]+)(\d\d?)(:[\d:.]+) ?([ap]m)? ?(.*))?", re.DOTALL)
_WEEKDAY_OR_ORDINAL = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? |(?<=\d)(st|nd|rd|th)\b")
_ENDS_IN_YEAR = re.compile(r"\d\d?(\.|\d\d)(19|20)\d\d")  # As numbers, 03.2024 and 31032024 sort wrongly.

Refusal = Callable[[str, str], InputError]  # from a cell's text, and what is wrong with it


def read_times(reader: ColumnReader, name: str) -> np.ndarray:
    """Each row's rank among the column's distinct times, from 0."""
    cells = reader.sheet.cells[name].to_list()
    texts = list(dict.fromkeys(cells))

    def refusal(text: str, cause: str) -> InputError:
        return InputError(f"{reader.sheet.place(name, cells.index(text))}: {cause}")

    for text in texts:
        if is_missing_number(text):
            raise refusal(text, "the row has no time.")
    if readings(texts[0]) and not all(map(_ENDS_IN_YEAR.fullmatch, texts)):
        return np.unique(reader.numbers(name, _ADVICE).values, return_inverse=True)[1]

    moments = _moments(texts, refusal)
    for text, moment in moments.items():
        if (moment.tzinfo is None) != (moments[texts[0]].tzinfo is None):
            raise refusal(text, f"only one of {text!r} and {texts[0]!r} has a time zone. Give all or none.")
    ranks = {moment: rank for rank, moment in enumerate(sorted(set(moments.values())))}
    return np.array([ranks[moments[text]] for text in cells])


def _moments(texts: Sequence[str], refusal: Refusal) -> dict[str, datetime]:
    """All dates must be written in one way, and there must be only one way to read them."""
    with suppress(ValueError):
        return {text: datetime.fromisoformat(text) for text in texts}

    days, clocks = {}, {}
    for text in texts:
        try:
            days[text], clocks[text] = _day_and_clock(text)
        except ValueError:
            raise refusal(text, f"cannot read the time of day in {text!r}. {_ADVICE}") from None
    distinct = list(dict.fromkeys(days.values()))
    attempts = [_read_while_possible(distinct, date_format) for date_format in _DATE_FORMATS]
    dates, other = sorted(attempts, key=len, reverse=True)[:2]
    for text, day in days.items():
        if day not in dates:
            like = f" like {texts[0]!r}" if dates else ""
            raise refusal(text, f"cannot read {text!r} as a date{like}. {_ADVICE}")
        if len(other) == len(distinct) and other[day] != dates[day]:
            raise refusal(
                text,
                f"{text!r} is ambiguous: {dates[day]} or {other[day]}. No row shows whether the day or "
                f"the month comes first. {_ADVICE}",
            )
    return {text: datetime.combine(dates[days[text]], clocks[text]) for text in texts}


def _day_and_clock(text: str) -> tuple[str, time]:
    """A cell's date as plain words, such as `31 mar 2024`, and its time of day."""
    match = _DATE_AND_CLOCK.fullmatch(text.lower())
    assert match  # Every part is optional.
    day, hour, rest, half, zone = match.groups(default="")
    words = re.split(r"[-/., ]+", _WEEKDAY_OR_ORDINAL.sub("", day))
    day = " ".join(word[:3] if word.isalpha() else word for word in words if word) or day
    if not hour:
        return day, time()
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    offset = "Z" if zone in ("z", "utc", "gmt") else zone
    return day, time.fromisoformat(f"{hours:02}{rest}{offset}")


def _read_while_possible(days: Sequence[str], date_format: str) -> dict[str, date]:
    """The days before the first that the format does not fit."""
    dates = {}
    with suppress(ValueError):
        for day in days:
            dates[day] = datetime.strptime(day, date_format).date()
    return dates
