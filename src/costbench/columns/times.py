"""Putting rows in order by a column of numbers, dates or times."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

import numpy as np

from costbench.columns.column_reader import ColumnReader
from costbench.common.errors import InputError
from costbench.readers.missing import is_missing_number
from costbench.readers.numbers import values_by_mark

_ADVICE = "Write all times as numbers, or all as 2024-03-31 or 2024-03-31 14:30."
_DATE_FORMATS: tuple[str, ...] = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%Y %b %d"),
    *("%d %m %y", "%m %d %y", "%y %m %d", "%d %b %y", "%b %d %y"),
    *("%Y %m", "%m %Y", "%b %Y", "%Y %b", "%b %y"),
    "",  # for times of day alone
)
_DIGIT_FORMATS = {6: ("%Y%m", "%d%m%y", "%m%d%y", "%y%m%d"), 8: ("%Y%m%d", "%d%m%Y", "%m%d%Y")}
_DATE_AND_CLOCK = re.compile(
    r"(.*?)(?:(?:^|[ t,]+|(?<=[a-z]\d\d):|(?<=[a-z]\d{4}):)(\d\d?)(:[\d:.]+) ?([ap]m)? ?(.*))?", re.DOTALL
)
_WEEKDAY_OR_ORDINAL = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? |(?<=\d)(st|nd|rd|th)\b")
_YEAR_AND_MONTH = re.compile(r"(19|20)\d\d[.,](0?[1-9]|1[012])")
_MONTH_AND_YEAR = re.compile(r"(0?[1-9]|1[012])\.(19|20)\d\d")
_YEAR = timedelta(days=366)
_LONGEST_WITHOUT_CENTURY = 25 * _YEAR  # A day that is taken for a year gives 30, and a counter 100.
_SAMPLE = 200  # distinct texts

CellError = Callable[[str, str], InputError]  # from a cell's text, and what is wrong with it


class Times(NamedTuple):
    """A column of times, with NaN where a row has none."""

    values: np.ndarray
    are_dates: bool  # The values are then seconds since 1970. Otherwise they are the file's own numbers.

    @property
    def ranks(self) -> np.ndarray:
        """Each row's place among the distinct times, from 0."""
        ranks = np.unique(self.values, return_inverse=True)[1]
        is_missing = np.isnan(self.values)
        return np.where(is_missing, np.nan, ranks) if is_missing.any() else ranks


def read_times(reader: ColumnReader, name: str, allow_missing: bool = False) -> Times:
    """A column as times. A cell that is none, or that can be read in two orders, raises an InputError."""
    cells = reader.sheet.cells[name]
    written = cells.distinct.texts.to_pylist()

    def cell_error(text: str, cause: str) -> InputError:
        row = cells.distinct.first_row(written.index(text))
        return InputError(f"{reader.sheet.place(name, row)}: {cause}")

    texts = [text for text in written if not is_missing_number(text)]
    if len(texts) < len(written) and not (allow_missing and texts):
        raise cell_error(next(filter(is_missing_number, written)), "the row has no time.")
    if values_by_mark(texts[0]) and not are_dates_in_digits(texts):
        return Times(reader.numbers(name, _ADVICE).values, are_dates=False)

    _refuse_ambiguous_october(texts, cell_error)
    datetimes = _datetimes(texts, cell_error)
    seconds = {}
    for text, when in datetimes.items():
        if (when.tzinfo is None) != (datetimes[texts[0]].tzinfo is None):
            raise cell_error(
                text, f"only one of {text!r} and {texts[0]!r} has a time zone. Give all or none."
            )
        seconds[text] = when.replace(tzinfo=when.tzinfo or UTC).timestamp()
    values = np.array([seconds.get(text, np.nan) for text in written])
    return Times(values[cells.distinct.codes], are_dates=True)


def are_dates_in_digits(texts: Sequence[str]) -> bool:
    """Whether distinct texts that look like numbers are dates, such as 20240331, 310324 or 2024.3."""
    sample = texts[:: 1 + len(texts) // _SAMPLE]
    if all(map(_MONTH_AND_YEAR.fullmatch, sample)):
        return True
    if all(map(_YEAR_AND_MONTH.fullmatch, sample)):
        return True
    width = max(map(len, sample))
    if not all(map(str.isdecimal, sample)):
        return False
    for date_format in _DIGIT_FORMATS.get(width, ()):
        dates = [found for text in sample if (found := _date_of(text.zfill(width), date_format))]
        # A slip of the pen must not turn the whole column into numbers, which sort otherwise.
        if len(dates) >= 0.9 * len(sample) and _is_plausible(dates, date_format):
            return True
    return False


def _refuse_ambiguous_october(texts: Sequence[str], cell_error: CellError) -> None:
    """A program that takes 2023.10 for a number saves it as 2023.1, which is January."""
    if not all(map(_YEAR_AND_MONTH.fullmatch, texts)):
        return
    by_month = {text[5:]: text for text in texts}
    if "1" in by_month and "10" not in by_month and by_month.keys() & {"11", "12"}:
        text = by_month["1"]
        raise cell_error(text, f"{text!r} is ambiguous: January, or October without its last 0. {_ADVICE}")


def _datetimes(texts: Sequence[str], cell_error: CellError) -> dict[str, datetime]:
    """All dates must be written in one way, and every way to read them must give the same order."""
    days, clocks, formats = {}, {}, _DATE_FORMATS
    if all(map(str.isdecimal, texts)):
        width = max(map(len, texts))
        days = {text: text.zfill(width) for text in texts}  # A spreadsheet drops a leading 0.
        formats = _DIGIT_FORMATS.get(width, formats)
    else:
        with suppress(ValueError):
            return {text: datetime.fromisoformat(text) for text in texts}
        for text in texts:
            try:
                days[text], clocks[text] = _day_and_clock(text)
            except ValueError:
                raise cell_error(text, f"cannot read the time of day in {text!r}. {_ADVICE}") from None

    distinct = list(dict.fromkeys(days.values()))
    dates, *others = _best_parses(distinct, formats)
    conflicting = [
        own for own in others if sorted(own, key=own.__getitem__) != sorted(own, key=dates.__getitem__)
    ]
    for text, day in days.items():
        if day not in dates:
            like = f" like {texts[0]!r}" if dates else ""
            raise cell_error(text, f"cannot read {text!r} as a date{like}. {_ADVICE}")
        if conflicting and conflicting[0][day] != dates[day]:
            raise cell_error(
                text,
                f"{text!r} is ambiguous: {dates[day]} or {conflicting[0][day]}. "
                f"No row shows whether the day or the month comes first. {_ADVICE}",
            )
    return {text: datetime.combine(dates[days[text]], clocks.get(text, time())) for text in texts}


def _best_parses(days: Sequence[str], formats: Sequence[str]) -> list[dict[str, date]]:
    """The days under each format that fits them all, or else as many as any one format fits."""
    attempts = [_read_while_possible(days, date_format) for date_format in formats]
    complete = [dates for dates in attempts if len(dates) == len(days)]
    if not complete:
        return [max(attempts, key=len)]
    # Taking the day for the year spreads the rows over decades.
    spans = [max(dates.values()) - min(dates.values()) for dates in complete]
    return [dates for dates, span in zip(complete, spans, strict=True) if span <= 3 * min(spans) + _YEAR]


def _day_and_clock(text: str) -> tuple[str, time]:
    """A cell's date as plain words, such as `31 mar 2024`, and its time of day."""
    match = _DATE_AND_CLOCK.fullmatch(text.lower())
    assert match  # Every part is optional.
    day, hour, rest, half, zone = match.groups(default="")
    words = re.findall(r"\d+|[^-/., \d]+", _WEEKDAY_OR_ORDINAL.sub("", day))
    day = _start_of_period(words) or " ".join(word[:3] if word.isalpha() else word for word in words) or day
    if not hour:
        return day, time()
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    offset = "Z" if zone in ("z", "utc", "gmt") else zone
    return day, time.fromisoformat(f"{hours:02}{rest}{offset}")


def _start_of_period(words: list[str]) -> str:
    """The first day of a week, month or quarter that is written as in 2024-W09, 2024m3 or Q1 2024."""
    text = " ".join(words)
    year, period = re.search(r"\b\d{4}\b", text), re.search(r"\b([wmq]) (\d\d?)\b", text)
    if len(words) != 3 or not year or not period:
        return ""
    number = int(period[2])
    if period[1] == "w":  # Calendars number the weeks differently, but all in the same order.
        return f"{date(int(year[0]), 1, 1) + timedelta(days=6 * number):%Y %m %d}"
    return f"{year[0]} {3 * number - 2 if period[1] == 'q' else number} 1"


def _read_while_possible(days: Sequence[str], date_format: str) -> dict[str, date]:
    """The days before the first that the format does not fit."""
    dates = {}
    for day in days:
        if not (found := _date_of(day, date_format)):
            break
        dates[day] = found
    return dates if dates and _is_plausible(list(dates.values()), date_format) else {}


def _date_of(day: str, date_format: str) -> date | None:
    try:
        return datetime.strptime(day, date_format).date()
    except ValueError:
        return None


def _is_plausible(dates: Sequence[date], date_format: str) -> bool:
    """Where the format leaves the century or the separators out, the dates themselves must bear it out."""
    if "%y" in date_format:
        return max(dates) - min(dates) <= _LONGEST_WITHOUT_CENTURY
    return " " in date_format or all(1900 <= day.year <= 2100 or day.year == 9999 for day in dates)
