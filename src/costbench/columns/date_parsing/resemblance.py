"""Which cells are meant as dates, times or durations, where the file does not say.

It takes less than the parser can read, so that ratios, scores, versions, sizes and codes stay what they are.
"""

import re

from costbench.readers.calendars import MONTHS

_SHORT_MONTH = f"({'|'.join(MONTHS)})"
_MONTH = rf"{_SHORT_MONTH}[a-z]*\.?"
_YEAR = r"(19|20)\d\d"
_MONTH_NUMBER = r"(0?[1-9]|1[012])"
_PERIOD = r"(q[1-4]|[wm]\d\d?)"  # a quarter, a week or a month
_DAY_NUMBER = r"(0?[1-9]|[12]\d|3[01])"
_ORDINAL = r"\d\d?(st|nd|rd|th|\.)?"
_WEEKDAY = r"(\w+, |(mon|tue|wed|thu|fri|sat|sun)[a-z]* )"
_DAY = (
    rf"\d{{4}}(?P<a>[-/.])[01]?\d(?P=a)[0-3]?\d|\d\d?(?P<b>[-/.])\d\d?(?P=b)\d{{4}}|\d\d?\. \d\d?\. {_YEAR}"
    # With a short year, it must not be a version such as 1.2.10, or a bank's code such as 40-47-84.
    rf"|(?!\d+\.\d\.\d\d$)({_DAY_NUMBER}(?P<c>[-/.]){_DAY_NUMBER}(?P=c)\d\d"
    rf"|\d\d(?P<d>[-/.]){_MONTH_NUMBER}(?P=d)[0-3]\d)"
    rf"|{_YEAR}[-/]{_MONTH_NUMBER}|{_MONTH_NUMBER}[-/]{_YEAR}|{_YEAR}[-/ ]?{_MONTH}([-/ ]?\d\d?)?"
    rf"|{_YEAR}[-/ ]?{_PERIOD}|{_PERIOD}[-/ ]{_YEAR}|{_YEAR}-w\d\d-[1-7]|([1-4] q|\d\d? wk) {_YEAR}"
    rf"|{_WEEKDAY}?({_ORDINAL}[-/ ]{_MONTH}|{_MONTH}((-| +){_ORDINAL})?),?[-/ ](\d\d|\d{{4}})"
    rf"|\d\d?{_MONTH}(\d\d|\d{{4}})|{_SHORT_MONTH}{_YEAR}"  # Stata's and SAS's
)
_CLOCK = r"[ T,:]+\d\d?:\d\d.*|[ T-]\d\d?\.\d\d(\.\d\d.*)?| \d\d? ?[ap]m"
_WITHOUT_DAY = (
    r"\d\d?:[0-5]\d( ?[ap]\.?m\.?)?|\d\d? ?[ap]\.m\.|\d\d? [ap]m"
    r"|[-+]?(\d+[ .](?=\d\d:))?\d+:[0-5]\d:[0-5]\d([.,]\d+)?( ?[ap]\.?m\.?|Z| ?[-+]\d\d(:\d\d)?)?"
    r"|(-?\d+ years? )?(-?\d+ mons? )?-?\d+(\.\d+)? days?(,? [-+]?\d+:\d\d:\d\d(\.\d+)?)?"
    r"|(?-i:-?P((\d+Y)?(\d+M)?-?\d+D|(\d+Y)?(\d+M)?(-?\d+D)?T(-?[\d.]+[HMS])+))"
)
_DATE_OR_TIME = re.compile(
    rf"({_DAY})({_CLOCK})?|{_WITHOUT_DAY}|(?-i:NaT)"
    rf"|{_YEAR}[01]\d[0-3]\d(T[0-2]\d[0-5]\d([0-5]\d([.,]\d+)?)?(Z|[-+][\d:]+)?| \d\d?:\d\d.*)"
    rf"|{_WEEKDAY}{_MONTH} +\d\d? \d\d:\d\d:\d\d( [a-z]+| [-+]\d{{4}})? {_YEAR}",  # C's and Java's
    re.IGNORECASE,
)


def resembles_date(text: str) -> bool:
    """Whether a cell is written as a date, a time of day or a duration."""
    # Newer systems put a narrow space before PM.
    return bool(_DATE_OR_TIME.fullmatch(text if text.isascii() else re.sub(r"\s", " ", text)))
