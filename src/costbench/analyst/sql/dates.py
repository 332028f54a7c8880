"""Reading a cell as a date or a time, and the features of dates.

It is plain arithmetic on the cell's text, since no two databases share their functions for dates.
"""

import re
from collections.abc import Sequence
from datetime import date

from costbench.analyst.sql.cells import is_no_number
from costbench.analyst.sql.expressions import case
from costbench.analyst.sql.numbers import Reading
from costbench.analyst.sql.query import Query
from costbench.columns.date_parsing.forms import DateForm, Precision
from costbench.columns.date_parsing.orders import PLACEHOLDERS, REAL_YEARS
from costbench.columns.date_parsing.written import EPOCH
from costbench.learners.derived.dates import MEAN_YEAR, DateFeature
from costbench.problems.problem import DatePart
from costbench.readers.calendars import DAY, FIRST_WEEKDAY, HOUR, MINUTE
from costbench.readers.marks import marks_of

_TWO, _FOUR, _APART = "[0-9]" * 2, "[0-9]" * 4, "[./-]"
_NO_TIME = ("nat", "inf", "-inf", "infinity", "-infinity")
_LONG_AFTER_1970 = 1990  # If training's dates were, then the start of 1970 means "none".
_MARCH_OF_YEAR_0 = -719_468  # in days since 1970


def can_read(form: DateForm) -> bool:
    """Whether a query can take the dates as training did. It knows no time zones, and no Stata weeks."""
    return not form.offsets and form.order != "ys"


def read_hours(query: Query, text: str) -> Reading:
    """A time of day or a duration, in hours."""
    lowered = query.let(f"lower({text})", "spelling")
    padded = case([(query.dialect.matches(text, ["[0-9]:*"]), f"'0' || {text}")], text)
    hours = query.let(f"{_seconds(query, query.let(padded, 'clock'))} / {HOUR}", "hours")
    return Reading(hours, f"({hours} IS NULL AND NOT {is_no_number(query, lowered, _NO_TIME)})")


def read_date(query: Query, text: str, form: DateForm, marks: Sequence[str]) -> Reading:
    """A date's seconds since 1970, with the precision of training."""
    dialect = query.dialect
    lowered = query.let(f"lower({text})", "spelling")
    written = _year_first(query, lowered, form)
    year, month, day = (_digits(query, written, *place) for place in ((1, 4), (6, 2), (9, 2)))
    first = _first_of_month(query, year, month)
    days = query.let(f"{first} + {day} - 1", "days")
    clock = query.let(f"substr({written}, 12)", "clock")
    has_clock = f"substr({written}, 11, 1) IN (' ', 't')"
    time = query.let(case([(f"length({written}) = 10", 0), (has_clock, _seconds(query, clock))]), "seconds")

    next_first = _first_of_month(query, year, query.let(f"{month} + 1"))
    exists = f"{month} BETWEEN 1 AND 12 AND {day} >= 1 AND {days} < {next_first} AND {time} <= {DAY}"
    is_placeholder = dialect.is_in(days, [dialect.number(own) for own in _placeholders(marks)])
    is_placeholder += f" OR {year} NOT BETWEEN {REAL_YEARS[0]} AND {REAL_YEARS[-1]}"
    if int(form.first_year or 0) >= _LONG_AFTER_1970:
        is_placeholder += f" OR abs({days} * {DAY} + {time}) < {DAY}"
    is_missing = f"{is_no_number(query, lowered, _NO_TIME)} OR {is_placeholder}"
    starts = {
        Precision.SECOND: f"{days} * {DAY} + {time}",
        Precision.DAY: f"{days} * {DAY}",
        Precision.WEEK: f"({days} - {_weekday(query, days)}) * {DAY}",
        Precision.MONTH: f"{first} * {DAY}",
        Precision.QUARTER: f"{_first_of_month(query, year, f'(3 * floor(({month} - 1) / 3) + 1)')} * {DAY}",
    }
    seconds = query.let(case([(is_missing, "NULL"), (exists, starts[Precision(form.precision)])]), "seconds")
    is_unreadable = query.let(case([(f"{is_missing} OR {exists}", 0)], 1), "fault")
    return Reading(seconds, f"{is_unreadable} = 1")


def date_feature(query: Query, feature: DateFeature, row: Sequence[str]) -> str:
    """A part of a date, from the seconds that `row` has for each date."""
    seconds = row[feature.column]
    days = query.let(f"floor({seconds} / {DAY})", "days")
    if feature.until is not None:
        until = row[feature.until]
        is_whole = feature.date_part == DatePart.WHOLE_DAYS_BEFORE
        return query.let(f"floor({until} / {DAY}) - {days}" if is_whole else f"({until} - {seconds}) / {DAY}")
    parts = {
        DatePart.WEEKDAY: _weekday(query, days),
        DatePart.MONTH: _month(query, days),
        DatePart.HOUR: f"floor(({seconds} - {days} * {DAY}) / {HOUR})",
        DatePart.YEAR: f"1970 + {seconds} / {query.dialect.exact(MEAN_YEAR)}",
    }
    return query.let(parts[DatePart(feature.date_part)])


def _year_first(query: Query, text: str, form: DateForm) -> str:
    """A text that starts as 2024-03-31 does, or NULL. Training's own spelling is turned into that."""

    def joined(*starts: int) -> str:
        pieces = (
            f"substr({text}, {start}, {length})" for start, length in zip(starts, (4, 2, 2), strict=True)
        )
        return " || '-' || ".join(pieces)

    spellings = {f"{_FOUR}{_APART}{_TWO}{_APART}{_TWO}*": text}
    if form.fields == "nnY" and form.order:
        reordered = joined(7, 4, 1) if form.order == "dmy" else joined(7, 1, 4)
        spellings[f"{_TWO}{_APART}{_TWO}{_APART}{_FOUR}*"] = f"{reordered} || substr({text}, 11)"
    if (form.fields, form.order) == ("8", "ymd"):
        spellings[_FOUR * 2] = spellings[f"{_FOUR * 2}.0"] = joined(1, 5, 7)
    if form.precision in (Precision.MONTH, Precision.QUARTER):
        spellings[f"{_FOUR}[/-]{_TWO}"] = f"{text} || '-01'"
    branches = ((query.dialect.matches(text, [glob]), result) for glob, result in spellings.items())
    return query.let(case(branches), "spelling")


def _digits(query: Query, text: str, start: int, length: int) -> str:
    return query.let(f"CAST(substr({text}, {start}, {length}) AS {query.dialect.double})")


def _seconds(query: Query, clock: str) -> str:
    """The seconds of a text such as 14:30 or 14:30:05.25, or NULL for any other."""
    dialect = query.dialect
    minutes = f"{_TWO}:[0-5][0-9]"
    fits = dialect.matches(clock, [minutes, f"{minutes}:[0-5][0-9]", f"{minutes}:[0-5][0-9].[0-9]*"])
    is_clock = f"{fits} AND NOT {dialect.matches(clock, ['*.*[^0-9]*'])}"
    whole = query.let(
        case([(is_clock, case([(f"length({clock}) = 5", f"{clock} || ':00'")], clock))]), "clock"
    )
    hour, minute, second = (_digits(query, whole, *place) for place in ((1, 2), (4, 2), (7, 12)))
    return query.let(f"{hour} * {HOUR} + {minute} * {MINUTE} + {second}", "seconds")


def _first_of_month(query: Query, year: str, month: str) -> str:
    """In days since 1970. Years are counted from March, which puts the leap day last."""
    years = query.let(case([(f"{month} > 2", year)], f"{year} - 1"))
    months = case([(f"{month} > 2", f"{month} - 3")], f"{month} + 9")
    return query.let(f"{_first_of_march(years)} + floor((153 * {months} + 2) / 5)", "days")


def _first_of_march(year: str) -> str:
    leap_days = f"floor({year} / 4) - floor({year} / 100) + floor({year} / 400)"
    return f"(365 * {year} + {leap_days} - {-_MARCH_OF_YEAR_0})"


def _month(query: Query, days: str) -> str:
    """From 0 for January."""
    # The calendar strays less than two days from the mean year, so this is the year or the one after.
    year = query.let(f"floor(({days} + {2 - _MARCH_OF_YEAR_0}) / {query.dialect.number(MEAN_YEAR / DAY)})")
    this, before = _first_of_march(year), _first_of_march(f"({year} - 1)")
    into_year = f"({days} - {case([(f'{days} >= {this}', this)], before)})"
    from_march = query.let(f"floor((5 * {into_year} + 2) / {query.dialect.number(153)})")
    return case([(f"{from_march} < 10", f"{from_march} + 2")], f"{from_march} - 10")


def _weekday(query: Query, days: str) -> str:
    """From 0 for Monday."""
    return f"({days} + {FIRST_WEEKDAY} - 7 * floor(({days} + {FIRST_WEEKDAY}) / {query.dialect.number(7)}))"


def _placeholders(marks: Sequence[str]) -> list[int]:
    """The days that stand for a missing date, with those that the user has named."""
    found = marks_of(tuple(marks))
    digits = [f"{number:08.0f}" for number in found.numbers]
    named = [date.fromisoformat(own) for own in digits if found.dates and re.match(found.dates, own)]
    return [(day - EPOCH).days for day in [*PLACEHOLDERS, *named]]
