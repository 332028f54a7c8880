"""Which of a date's numbers is the year, the month and the day, and which century a short year is in."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta

import numpy as np

from costbench.columns.date_parsing.layouts import ORDERS
from costbench.columns.date_parsing.written import ADVICE, EPOCH, Cell, WrittenDay
from costbench.readers.calendars import DAY, SPREADSHEET_DAYS_ZERO

YEAR = timedelta(days=366)
_YEAR_AND_MONTH = re.compile(r"(19|20)\d\d[.,](0?[1-9]|1[012])")
_MONTH_AND_YEAR = re.compile(r"(0?[1-9]|1[012])\.(19|20)\d\d")
# What databases and other programs write for "none" or "never": the days from which they count, the ends
# of their calendars, and all days outside `REAL_YEARS`.
PLACEHOLDERS = (
    *(date(1582, 10, 14), date(1601, 1, 1), date(1677, 9, 21), date(1753, 1, 1), date(1800, 1, 1)),
    *SPREADSHEET_DAYS_ZERO,
    *(date(2079, 6, 6), date(2099, 12, 31), date(2199, 12, 31), date(2262, 4, 11)),
)
REAL_YEARS = range(1001, 2999)
POSIX_LAST_YEAR = 2068  # of those that two digits stand for
_WIDTHS = {"6": {"y": 2, "m": 2, "d": 2}, "8": {"y": 4, "m": 2, "d": 2}}

Reading = dict[WrittenDay, date]
# From a column's days and their order: the last of the hundred years that its two-digit years stand for.
Century = Callable[[Collection[WrittenDay], str], int]


def readings_of(cells: Mapping[WrittenDay, Cell], century: Century) -> dict[str, Reading]:
    """The dates under each order that fits all of the days. If none does, it raises an InputError.

    All days must have the same fields. Where a spreadsheet has turned only some cells of a column into
    dates, it has most likely swapped their days and months.
    """
    if not cells:
        return {"": {}}
    usual = usual_day(cells)
    alike = [day for day in cells if day.fields == usual.fields]
    attempts: dict[str, Reading] = {}
    for order in ORDERS[usual.fields]:
        last_year = century(alike, order) if has_short_year(usual.fields, order) else 0
        attempts[order] = {}
        for day in cells:
            found = date_of(day, order, last_year) if day.fields == usual.fields else _as_placeholder(day)
            if found is None:
                break
            attempts[order][day] = found
    if complete := {order: dates for order, dates in attempts.items() if len(dates) == len(cells)}:
        return complete
    n_read = max(map(len, attempts.values()))
    cell = list(cells.values())[n_read]
    like = f" like {cells[usual].text!r}" if cell != cells[usual] else ""
    raise cell.error(f"cannot read {cell.text!r} as a date{like}. {ADVICE}")


def are_dotted_months(texts: Sequence[str]) -> bool:
    """Whether all are written as 2024.3, or all as 3.2024."""
    return any(all(map(way.fullmatch, texts)) for way in (_MONTH_AND_YEAR, _YEAR_AND_MONTH))


def readings_of_digits(texts: Sequence[str], width: int) -> Iterator[tuple[str, str, list[date]]]:
    """The fields, the order and the dates, for each way in which nearly all are dates of `width` digits."""
    fields = str(width)
    if not all(text.isdecimal() and len(text) <= width for text in texts):
        return
    for order in ORDERS.get(fields, ()):
        found = (date_of(WrittenDay(fields, (int(text),)), order, POSIX_LAST_YEAR) for text in texts)
        dates = list(filter(None, found))
        # A slip of the pen must not turn the whole column into numbers, which sort otherwise.
        if len(dates) >= 0.9 * len(texts):
            yield fields, order, dates


def usual_day(days: Collection[WrittenDay]) -> WrittenDay:
    """The first day that is no placeholder, since those may be spelt in their own way."""
    return next((day for day in days if not _as_placeholder(day)), next(iter(days)))


def likeliest(readings: dict[str, Reading]) -> dict[str, Reading]:
    """The readings, without those that the dates themselves speak against."""
    if len(readings) == 1:
        return readings
    if "ym" in readings:  # Otherwise 201203 would be one of many dates that all start with 20.
        return {"ym": readings["ym"]}
    if "ys" in readings:  # Only a week that Stata lacks shows that 2024w9 is not Stata's.
        return {"ys": readings["ys"]}
    for order, dates in readings.items():
        # The firsts of many months, and not the first twelve days of every January.
        if order != "ymd" and all(own.day == 1 for own in dates.values()) and len(set(dates.values())) > 12:
            return {order: dates}
    if "ymd" not in readings:
        return readings
    # Taking the day for the year spreads the rows over decades. The year is far more often last than first.
    year_last = {order: dates for order, dates in readings.items() if order != "ymd"}
    first, last = span_of(readings["ymd"].values()), min(span_of(own.values()) for own in year_last.values())
    if first > 3 * last or first > max(last, 20 * YEAR):
        return year_last
    return {"ymd": readings["ymd"]} if last > max(3 * first + YEAR, 20 * YEAR) else readings


def refuse_two_readings(
    cells: Mapping[WrittenDay, Cell], one: Reading, other: Reading, more: str = ""
) -> None:
    """Refuse the first cell on which two readings differ. `more` is a further sentence on the cause."""
    for day, cell in cells.items():
        if one[day] != other[day]:
            first = "the day or the month" if one[day].year == other[day].year else "the day or the year"
            raise cell.error(
                f"{cell.text!r} is ambiguous: {one[day]} or {other[day]}. "
                f"No row shows whether {first} comes first. {more}{ADVICE}"
            )


def refuse_ambiguous_october(cells: Mapping[WrittenDay, Cell], is_whole_table: bool = True) -> None:
    """A program that takes 2023.10 for a number saves it as 2023.1, which is January.

    A whole table that ends before November has no October to lose. A few new rows may be of any month.
    """
    if not all(_YEAR_AND_MONTH.fullmatch(cell.text) for cell in cells.values()):
        return
    by_month = {cell.text[5:]: cell for cell in cells.values()}
    if "1" in by_month and "10" not in by_month and (by_month.keys() & {"11", "12"} or not is_whole_table):
        cell = by_month["1"]
        raise cell.error(f"{cell.text!r} is ambiguous: January, or October without its last 0. {ADVICE}")


def date_of(day: WrittenDay, order: str, last_year: int) -> date | None:
    """The date, if there is such a one. It is the first day of a week, a month or a quarter."""
    if not day.fields:
        return EPOCH
    parts = parts_of(day, order)
    year = parts["y"]
    if has_short_year(day.fields, order):
        year = last_year - (last_year - year) % 100
    with suppress(ValueError, OverflowError):
        if "w" in parts:
            return _in_iso_week(year, parts["w"], parts.get("d"))
        if "s" in parts:
            return date(year, 1, 1) + timedelta(weeks=parts["s"] - 1) if 1 <= parts["s"] <= 52 else None
        found = date(year, 3 * parts["q"] - 2 if "q" in parts else parts["m"], parts.get("d", 1))
        if day.fields not in _WIDTHS or 1850 <= year <= 2100 or year == date.max.year:
            return found
        # Without separators, only the year shows that the digits are a date.
        is_end_of_year = (found.month, found.day) in ((1, 1), (12, 31))
        return found if day.fields == "8" and is_end_of_year and is_placeholder(found) else None
    return None


def parts_of(day: WrittenDay, order: str) -> dict[str, int]:
    """A day's numbers, by their letters in `order`."""
    if day.fields not in _WIDTHS:
        return dict(zip(order, day.numbers, strict=True))
    (rest,) = day.numbers
    widths = _WIDTHS["8" if order == "ym" else day.fields]
    parts = {}
    for letter in reversed(order):
        rest, parts[letter] = divmod(rest, 10 ** widths[letter])
    return parts


def has_short_year(fields: str, order: str) -> bool:
    """Whether the year has two digits."""
    return order != "ym" if fields == "6" else fields not in ("", "8") and "Y" not in fields


def is_placeholder(day: date) -> bool:
    return day in PLACEHOLDERS or day.year not in REAL_YEARS


def are_placeholders(seconds: np.ndarray) -> np.ndarray:
    """As `is_placeholder`, for seconds since 1970."""
    days = np.floor(seconds / DAY)
    first, last = ((date(year, 1, 1) - EPOCH).days for year in (REAL_YEARS.start, REAL_YEARS.stop))
    return (days < first) | (days >= last) | np.isin(days, [(day - EPOCH).days for day in PLACEHOLDERS])


def span_of(dates: Collection[date]) -> timedelta:
    """From the first date that is no placeholder to the last."""
    real = [own for own in dates if not is_placeholder(own)]
    return max(real) - min(real) if real else timedelta()


def _as_placeholder(day: WrittenDay) -> date | None:
    for order in ORDERS[day.fields]:
        found = None if has_short_year(day.fields, order) else date_of(day, order, 0)
        if found and is_placeholder(found):
            return found
    return None


def _in_iso_week(year: int, week: int, weekday: int | None) -> date:
    """Other calendars have a week 0, 53 or 54 where ISO's has none. Those keep their order."""
    if weekday is None and week == 0:
        return date.fromisocalendar(year, 1, 1) - timedelta(days=1)
    if weekday is None and date(year, 12, 28).isocalendar().week < week <= 54:
        return date.fromisocalendar(year + 1, 1, 1) - timedelta(days=56 - week)
    return date.fromisocalendar(year, week, 1 if weekday is None else weekday)
