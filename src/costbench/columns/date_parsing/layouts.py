"""Where the parts of a date, a time or a duration are in a cell's text.

No pattern here looks at the value of a digit. So one cell's layout holds for all cells of its shape.
"""

import re
from math import inf
from typing import NamedTuple

from costbench.readers.calendars import DAY, HOUR, MINUTE, MONTHS

# A date's fields are Y for four digits, n for one or two, b for a month's name, and the number of a month
# (m), a quarter (q), an ISO week (w) or one of Stata's weeks (s). 6 and 8 are so many digits in a row.
# For each series of fields, these are the orders in which it may give the year, the month and the day.
ORDERS: dict[str, tuple[str, ...]] = {
    "Ynn": ("ymd",),
    "nnY": ("dmy", "mdy"),
    "nnn": ("dmy", "mdy", "ymd"),
    "8": ("ymd", "dmy", "mdy"),
    "6": ("ym", "dmy", "mdy", "ymd"),
    "Ybn": ("ymd",),
    **dict.fromkeys(("nbY", "nbn"), ("dmy",)),
    **dict.fromkeys(("bnY", "bnn"), ("mdy",)),
    **dict.fromkeys(("Yn", "Yb", "Ym"), ("ym",)),
    **dict.fromkeys(("nY", "bY", "mY", "bn"), ("my",)),
    "Yq": ("yq",),
    "qY": ("qy",),
    "Yw": ("yw",),
    "wY": ("wy",),
    "Ywn": ("ywd",),
    "Ys": ("ys", "yw"),
    "": ("",),  # a time of day alone, or a duration
}

# Names that stand for several zones, such as IST and CST, are left out.
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2}
_ZONE_HOURS |= {"eest": 3, "jst": 9, "est": -5, "edt": -4, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_HALF_AND_ZONE = (
    rf"(?: *(?P<half>[ap])\.?m\b\.?)?(?: *(?P<zone>{'|'.join(_ZONE_HOURS)})\b)?"
    r"(?: *(?P<sign>[-+])(?P<zone_h>\d\d?)(?::?(?P<zone_m>\d\d)(?::(?P<zone_s>\d\d))?)?"
    r"(?: [a-z]{3,4}$| ?[\[(].*[\])]$)?)?"  # A zone's name adds nothing to its offset.
)
_CLOCKS = [
    re.compile(clock + _HALF_AND_ZONE)
    for clock in (
        r"(?:^|[ ,:]|(?<=\d)t)(?P<h>\d\d?):(?P<m>\d\d)(?::(?P<s>\d\d)(?:[.,:](?P<f>\d+))?)?",
        r"(?<=\d\d)[ t-](?P<h>\d\d?)\.(?P<m>\d\d)(?:\.(?P<s>\d\d)(?:[.,](?P<f>\d+))?)?",  # Oracle's and Db2's
        r"(?:(?<=\d)t|(?<=^\d{8})[ _]|(?<=^\d{4}-\d\d-\d\d) )"
        r"(?P<h>\d\d)(?:(?P<m>\d\d)(?:(?P<s>\d\d)(?:[.,](?P<f>\d+))?)?)?",
        r"(?:^|[ ,])(?P<h>\d\d?)(?= *[ap]\.?m\b)",
    )
]
_WEEKDAY_OR_ORDINAL = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? |(?<=\d)(st|nd|rd|th)\b")
_FIELD = re.compile(
    r"(?<![a-z])(?P<period>[wmq])[-/. ]?(?P<number>\d\d?)(?!\d)"
    r"|(?<!\d)(?P<spss_number>\d\d?) ?(?P<spss_period>q|wk)(?![a-z])"
    r"|(?P<digits>\d+)|(?P<word>[^-/., \d]+)"
)
_STATA_WEEK = re.compile(r"\d{4}w\d\d?")

# A month and a year are as long as PostgreSQL takes them to be.
_UNITS = {"year": 365.25 * DAY, "mon": 30 * DAY, "week": 7 * DAY, "day": DAY, "hour": HOUR}
_UNITS |= {"minute": MINUTE, "min": MINUTE, "second": 1, "sec": 1}
_AMOUNT = r"([-+]?)(\d+)(?:[.,](\d+))?"
_AMOUNT_IN_WORDS = re.compile(rf"{_AMOUNT} ?({'|'.join(_UNITS)})s?,? *")
_AMOUNT_IN_ISO = re.compile(rf"{_AMOUNT}([ymwdhs])")
_ISO_DURATION = re.compile(rf"-?p(?=.*\d)({_AMOUNT}[ymwd])*(t({_AMOUNT}[hms])+)?")
_ELAPSED = re.compile(
    r"(?P<sign>[-+]?)(?:(?P<d>\d{1,3}|(?<=[-+])\d+)[ .](?=\d\d:\d\d:))?"  # Oracle's, SPSS's and .NET's days
    r"(?P<h>\d+):(?P<m>\d\d)(?::(?P<s>\d\d)(?:[.,](?P<f>\d+))?)?"
)


class Term(NamedTuple):
    """Some digits that count towards a number of seconds."""

    digits: slice
    seconds: float  # for each one that they count
    most: float = inf


class Layout(NamedTuple):
    """How to read a cell. Its slices are of the cell's bytes."""

    fields: str = ""  # a key of `ORDERS`
    separator: str = ""  # between the fields
    day: tuple[slice | int, ...] = ()  # for each field its digits, or the month that it names
    clock: tuple[Term, ...] = ()  # the hours first, if there is a `half`
    half: str = ""  # "a" or "p" on a clock of twelve hours
    zone: tuple[Term, ...] = ()
    named_zone: float | None = None  # the seconds east to which `zone` adds, or None if there is no zone


def layout_of(cell: str) -> Layout | None:
    """A cell's layout, or None if it is no date, time or duration."""
    text = re.sub(r"\s", lambda space: " " * len(space[0].encode()), cell).lower()
    if not text.isascii():
        return None
    if terms := _duration(text):
        return Layout(clock=terms)
    clock = next(filter(None, (pattern.search(text) for pattern in _CLOCKS)), None)
    if clock is None:
        layout = _date(text, is_stata_week=bool(_STATA_WEEK.fullmatch(cell)))
        return layout if layout and layout.fields else None

    layout = _date(text[: clock.start()] + _blank(clock) + text[clock.end() :])
    if layout is None:
        return None
    half = clock["half"] or ""
    layout = layout._replace(clock=_clock_terms(clock, 1, 12 if half == "a" else 24), half=half)
    if not clock["zone"] and not clock["sign"]:
        return layout
    sign = -1 if clock["sign"] == "-" else 1
    zone = _terms(clock, sign, zone_h=(HOUR, 23), zone_m=(MINUTE, 59), zone_s=(1, 59))
    return layout._replace(zone=zone, named_zone=HOUR * _ZONE_HOURS.get(clock["zone"], 0))


def has_no_date(cell: str) -> bool:
    """Whether a cell is a time of day alone, or a duration."""
    layout = layout_of(cell)
    return layout is not None and not layout.fields


def _date(text: str, is_stata_week: bool = False) -> Layout | None:
    text = _WEEKDAY_OR_ORDINAL.sub(_blank, text)
    fields = ""
    day: list[slice | int] = []
    for match in _FIELD.finditer(text):
        if match["word"]:
            if match["word"][:3] not in MONTHS:
                return None
            fields += "b"
            day.append(1 + MONTHS.index(match["word"][:3]))
        elif match["digits"]:
            fields += _field_of_digits(len(match["digits"]), is_alone=match[0] == text.strip())
            day.append(slice(*match.span()))
        else:
            fields += "s" if is_stata_week else (match["period"] or match["spss_period"])[0]
            day.append(slice(*match.span("number" if match["period"] else "spss_number")))
    separator = re.search(r"[-/.]|$", text)
    assert separator
    return Layout(fields, separator[0], tuple(day)) if fields in ORDERS else None


def _field_of_digits(width: int, is_alone: bool) -> str:
    if is_alone:  # A spreadsheet drops the zeros at the start.
        return "6" if width <= 6 else "8" if width <= 8 else "?"
    return "n" if width <= 2 else "Y" if width == 4 else "?"


def _duration(text: str) -> tuple[Term, ...]:
    """The terms of a duration, or none. Each amount has its own sign, as in `-1 days +23:00:00`."""
    terms: list[Term] = []
    if _ISO_DURATION.fullmatch(text):
        for amount in _AMOUNT_IN_ISO.finditer(text):
            is_minutes = amount[4] == "m" and "t" in text[: amount.start()]
            unit = "min" if is_minutes else next(unit for unit in _UNITS if unit[0] == amount[4])
            terms += _amount_terms(amount, -_UNITS[unit] if text[0] == "-" else _UNITS[unit])
        return tuple(terms)
    end = 0
    while in_words := _AMOUNT_IN_WORDS.match(text, end):
        terms += _amount_terms(in_words, _UNITS[in_words[4]])
        end = in_words.end()
    if elapsed := _ELAPSED.fullmatch(text, end):
        return (*terms, *_clock_terms(elapsed, -1 if elapsed["sign"] == "-" else 1, inf))
    return tuple(terms) if end == len(text) else ()


def _amount_terms(amount: re.Match[str], unit: float) -> list[Term]:
    seconds = -unit if amount[1] == "-" else unit
    fraction = [Term(slice(*amount.span(3)), seconds * 0.1 ** len(amount[3]))] if amount[3] else []
    return [Term(slice(*amount.span(2)), seconds), *fraction]


def _clock_terms(clock: re.Match[str], sign: int, most_hours: float) -> tuple[Term, ...]:
    last_decimal = 10.0 ** -len(clock.groupdict().get("f") or "")
    return _terms(
        clock, sign, h=(HOUR, most_hours), m=(MINUTE, 59), s=(1, 60), f=(last_decimal, inf), d=(DAY, inf)
    )


def _terms(match: re.Match[str], sign: int, **groups: tuple[float, float]) -> tuple[Term, ...]:
    """A term for each group that has matched. `groups` has their seconds and their largest values."""
    return tuple(
        Term(slice(*match.span(group)), sign * seconds, most)
        for group, (seconds, most) in groups.items()
        if match.groupdict().get(group)
    )


def _blank(match: re.Match[str]) -> str:
    """Spaces in its place, so that the rest of the text stays where it is."""
    return " " * len(match[0])
