"""Dates, times and durations in Stata, SAS and SPSS, which only a display format tells from numbers.

pyreadstat's own conversion is not used. It knows few of the formats, and takes 36 hours for 12 o'clock.
"""

import re
from collections.abc import Callable

import numpy as np

from costbench.readers.calendars import DAY

Conversion = Callable[[np.ndarray], np.ndarray]  # from floats without NaN to numpy's dates or durations

_1960 = np.datetime64("1960-01-01", "us")
_1582 = np.datetime64("1582-10-14", "us")
_FIRST, _LAST = np.datetime64("0001-01-01", "us"), np.datetime64("9999-12-31T23:59:59", "us")
_MOST_SECONDS = 1e12  # beyond the calendar, but within 64 bits of microseconds
# The months that came after a leap second.
_LEAPS = np.array(
    [f"{year}-07" for year in (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)]
    + [f"{year}-01" for year in (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)],
    "datetime64[us]",
)

# A SAS format may show only a part of its value: DTDATE shows the date of a moment.
_SAS_MOMENT = re.compile(
    r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(B|E|IS)8601(DT|DN|DZ|DX|LX)|NLDATM\w*|\w{3}DFDT"
)
_SAS_DATE = re.compile(
    r"DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(B|E|IS)8601DA|NLDATE\w*|(WEEK|WORD)DAT[EX]"
    r"|DAY|DOWNAME|JULDAY|JULIAN|MONNAME|MONTH|MONYY|QTRR?|WEEKDAY|WEEK[UVW]|YEAR|YYMON|YYWEEK[UVW]"
    r"|MINGUO|NENGO|\w{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)"
)
_SAS_TIME = re.compile(r"TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|(B|E|IS)8601(TM|TZ|TX|LZ)|NLTIM(E|AP)")
_SPSS_MOMENT = re.compile(r"[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR")
_SPSS_TIME = re.compile(r"[DM]?TIME")


def stata_conversion(display: str, numbers: np.ndarray) -> Conversion | None:
    """None for a format that is no date's. A week, month, quarter, half or year becomes its first day."""
    match = re.match(r"%-?(?:t([cCdwmqhy])|d)(.*)", display)
    if not match:
        return None
    unit, details = match[1] or "d", match[2]
    shows_only_clock = details and not re.search(r"[CcYyDdNnJj]|[Mm]on", details)
    if unit in "cC" and shows_only_clock and (np.abs(numbers) < 366_000 * DAY).all():
        return lambda milliseconds: _duration(milliseconds / 1000)
    conversions: dict[str, Conversion] = {
        "c": lambda milliseconds: _moment(milliseconds / 1000, decimals=3),
        "C": lambda milliseconds: _moment(_without_leap_seconds(milliseconds / 1000), decimals=3),
        "d": _day,
        "w": lambda weeks: _month(weeks // 52 * 12) + _duration(np.floor(weeks % 52) * 7 * DAY),
        "m": _month,
        "q": lambda quarters: _month(np.floor(quarters) * 3),
        "h": lambda halves: _month(np.floor(halves) * 6),
        "y": lambda years: _month((np.floor(years) - 1960) * 12),
    }
    return conversions[unit]


def sas_conversion(display: str, numbers: np.ndarray) -> Conversion | None:
    """None for a format that is no date's."""
    name = format_name(display)
    if _SAS_DATE.fullmatch(name):
        return _day
    # These two show the clock of a moment too.
    is_moment = name in ("TOD", "TIMEAMPM") and (numbers > 366 * DAY).any()
    if is_moment or _SAS_MOMENT.fullmatch(name):
        return _moment
    return _duration if _SAS_TIME.fullmatch(name) else None


def spss_conversion(display: str, numbers: np.ndarray) -> Conversion | None:
    """None for a format that is no date's. WKDAY and MONTH are for the numbers 1 to 7 and 1 to 12."""
    name = format_name(display)
    if _SPSS_MOMENT.fullmatch(name):
        return lambda seconds: _moment(seconds, _1582, decimals=5)
    return _duration if _SPSS_TIME.fullmatch(name) else None


def format_name(display: str) -> str:
    """A SAS or SPSS format without its width: `DATETIME` for `datetime22.3`."""
    return re.sub(r"\d*(\.\d*)?$", "", display.strip().upper())


def converted(numbers: np.ndarray, conversion: Conversion) -> np.ndarray:
    """A column's dates or durations. One beyond the years 1 to 9999 becomes the nearest within them."""
    is_given = np.isfinite(numbers)
    times = conversion(np.where(is_given, numbers, 0))
    if times.dtype.kind == "M":
        times = np.clip(times, _FIRST, _LAST)
    return np.where(is_given, times, np.array("NaT", times.dtype))


def _duration(seconds: np.ndarray, decimals: int = 6) -> np.ndarray:
    """`decimals` is how many of them the format can hold, beyond which is the float's rounding."""
    fraction, whole = np.modf(np.clip(seconds, -_MOST_SECONDS, _MOST_SECONDS))
    microseconds = np.rint(fraction.round(decimals) * 1e6).astype(np.int64)
    return (whole.astype(np.int64) * 10**6 + microseconds).astype("timedelta64[us]")


def _moment(seconds: np.ndarray, origin: np.datetime64 = _1960, decimals: int = 6) -> np.ndarray:
    return origin + _duration(seconds, decimals)


def _day(days: np.ndarray) -> np.ndarray:
    return _moment(np.floor(np.clip(days, -_MOST_SECONDS, _MOST_SECONDS)) * DAY)


def _month(months: np.ndarray) -> np.ndarray:
    steps = np.floor(np.clip(months, -1e6, 1e6)).astype(np.int64)
    return (_1960.astype("datetime64[M]") + steps.astype("timedelta64[M]")).astype("datetime64[us]")


def _without_leap_seconds(seconds: np.ndarray) -> np.ndarray:
    """A leap second itself becomes the second before it."""
    starts = (np.sort(_LEAPS) - _1960) / np.timedelta64(1, "s") + np.arange(len(_LEAPS))
    return seconds - np.searchsorted(starts, seconds, side="right")
