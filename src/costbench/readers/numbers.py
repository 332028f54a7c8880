"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, $1,234.50, (1,234.50) and 12.5%."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

Edit = tuple[str, str]  # a piece of text, and what replaces it
PERCENT = "%"
LARGEST_EXACT = 2**53  # A float would lose the last digits of a longer whole number, such as an identifier.
INFINITE = re.compile(r"[+-]?(inf|infinity|∞)", re.IGNORECASE)

_CURRENCY_CODES = (
    "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW MXN "
    "MYR NGN NOK NZD PHP PKR PLN RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"
)
_CURRENCY = (
    rf"[A-Z]{{0,2}}\$|[¢-¥฿\u20a0-\u20c0円元]|{_CURRENCY_CODES.replace(' ', '|')}"
    r"|(?:[Kk]r|S?Fr|Rs|Rp)\.?|zł|Kč|Ft|lei"
)
_SAME_CURRENCY = {"EUR": "€", "USD": "$", "US$": "$", "GBP": "£", "INR": "₹"}
_POINT_CURRENCIES = ("$", "£", "¥", "₹")  # Where these are written, a comma separates the thousands.
_UNIT = re.compile(
    rf"(?P<sign>[-+(]?) *(?P<unit>{_CURRENCY}) *(?P<rest>.+)"
    rf"|(?P<number>.+?) *(?P<suffix>{_CURRENCY}|%)(?P<bracket>\)?)"
)
# By decimal mark. The other mark, a space or an apostrophe may separate the thousands, or India's lakhs.
_DIGITS = {
    mark: re.compile(
        rf"(?:\d+|[1-9]\d{{0,2}}(?:[{other} '\u2019]\d{{3}})+|[1-9]\d?(?:,\d\d)+[{other}]\d{{3}})"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_SIGNED = re.compile(r"[+-]?(?P<digits>[\d.,][\d., '\u2019]*)(?P<exponent>[eE][+-]?\d+)?", re.ASCII)
_NEARLY_A_NUMBER = re.compile(r"[-+(]?[$€£¥]? ?[-+]?[.,]?\d[\d., ]*[$€£¥%)-]?")


class StoredNumber(str):
    """A number that a file stores as a number, in Python's spelling. No decimal mark applies to it."""


@dataclass(frozen=True)
class Numeral:
    """A cell that is a number, and how to turn it, or any cell of its shape, into one that Python reads."""

    text: str
    unit: str  # a currency, `PERCENT` or nothing
    marks: tuple[str, ...]  # the decimal marks under which it can be read
    unit_edits: tuple[Edit, ...]  # These strip its unit and its brackets.

    @property
    def is_ambiguous(self) -> bool:
        """As 1,234 and 1.234 are."""
        return len(self.marks) == 2 and not {".", ","}.isdisjoint(_edited(self.text, self.unit_edits))

    @property
    def is_plain(self) -> bool:
        """Whether it has neither a unit nor brackets."""
        return not self.unit_edits

    def edits(self, mark: str) -> tuple[Edit, ...]:
        """The replacements that give Python's spelling, if `mark` is the decimal mark."""
        number = _edited(self.text, self.unit_edits)
        thousands = [
            (character, "") for character in ".,'\u2019 " if character in number and character != mark
        ]
        decimals = [(",", ".")] if mark == "," and "," in number else []
        return (*self.unit_edits, *thousands, *decimals)

    def value(self, mark: str) -> float:
        return float(_edited(self.text, self.edits(mark)))


def normalised(text: str) -> str:
    """The text with any script's digits, special spaces and the minus sign in their ASCII forms."""
    if text.isascii():
        return text
    if any(unicodedata.category(character) == "No" for character in text):
        return text  # 10² is not 102.
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    return "".join(str(unicodedata.decimal(character, character)) for character in text)


def as_numeral(text: str) -> Numeral | None:
    """The number that a cell's `normalised` text holds, or None."""
    number, unit = text, ""
    unit_edits: list[Edit] = []
    if not _SIGNED.fullmatch(text) and (with_unit := _UNIT.fullmatch(text)):
        unit = with_unit["unit"] or with_unit["suffix"]
        number = "".join(with_unit.groupdict("")[part] for part in ("sign", "rest", "number", "bracket"))
        unit_edits.append((unit, "e-2" if unit == PERCENT else ""))
    if unit and number == "-":  # an accountant's zero
        number = "0"
        unit_edits.append(("-", "0"))
    if number.startswith("(") and number.endswith(")"):  # an accountant's minus
        number = "-" + number[1:-1].strip(" ")
        unit_edits += [("(", "-"), (")", "")]

    signed = _SIGNED.fullmatch(number)
    if not signed or (signed["exponent"] and unit):
        return None
    marks = tuple(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(signed["digits"]))
    if not marks:
        return None
    return Numeral(text, _SAME_CURRENCY.get(unit, unit), marks, tuple(unit_edits))


def values_by_mark(text: str) -> dict[str, float]:
    """The value of a number without a unit, under each decimal mark that can read it."""
    numeral = as_numeral(normalised(text))
    return {mark: numeral.value(mark) for mark in numeral.marks} if numeral and numeral.is_plain else {}


def numbers_among(texts: Iterable[str]) -> list[float]:
    """Those of the texts that are numbers, as numbers. If one is ambiguous, a point is the decimal mark."""
    return [next(iter(found.values())) for found in map(values_by_mark, texts) if found]


def resembles_number(text: str) -> bool:
    """Whether the text is meant as a number. `inf` and `1,2,3` are, lest they quietly become levels."""
    text = normalised(text)
    return bool(_NEARLY_A_NUMBER.fullmatch(text) or INFINITE.fullmatch(text) or as_numeral(text))


def not_a_number(text: str) -> str:
    """The cause, for a message."""
    return f"{text[:60]!r} is {'infinite' if INFINITE.fullmatch(text) else 'not a number'}"


def marks_shown_by(numerals: Iterable[Numeral | None]) -> set[str]:
    """The decimal marks of those numerals that can be read in one way only."""
    return {numeral.marks[0] for numeral in numerals if numeral and len(numeral.marks) == 1}


class DecimalMarks:
    """The way that one file writes numbers. It settles what 1,234 or 1.234 means there, or refuses to."""

    def __init__(self, shown: Callable[[], set[str]], separator: str, given: str | None) -> None:
        """`shown` finds the marks that the whole file shows. `given` is the one that the user has named."""
        self._shown = shown
        self._separator = separator
        self.given = given

    @cached_property
    def in_file(self) -> set[str]:
        return self._shown()

    def mark_for(self, numeral: Numeral, in_column: set[str]) -> str:
        """The mark with which to read a numeral. Raises ValueError, with the cause, if that is not known.

        `in_column` are the marks that its own column shows. They go before the file's.
        """
        if self.given and self.given not in numeral.marks:
            raise ValueError(f"{numeral.text!r} is not a number with the decimal mark {self.given!r}")
        if not numeral.is_ambiguous:
            return numeral.marks[0]
        if mark := self.given or self._evident_mark(numeral, in_column):
            return mark
        raise ValueError(
            f"{numeral.text!r} is ambiguous: {numeral.value('.'):g} or {numeral.value(','):g}. "
            'Say which mark is the decimal one, with --decimal "." or --decimal ","'
        )

    def _evident_mark(self, numeral: Numeral, in_column: set[str]) -> str | None:
        shown = in_column or self.in_file
        has_comma = "," in numeral.text
        point_is_usual = self._separator not in (";", "\t")
        if len(shown) > 1:
            return None
        if shown == {","} and point_is_usual and not (has_comma or in_column):
            return None  # Such files use a point, and another column's comma does not outweigh that.
        if shown:
            return next(iter(shown))
        if numeral.unit in ("", PERCENT):
            return "." if point_is_usual and not has_comma else None
        if has_comma:  # Money has two decimals or none.
            return "." if point_is_usual or numeral.unit in _POINT_CURRENCIES else None
        return "." if point_is_usual and numeral.unit in _POINT_CURRENCIES else None


def _edited(text: str, edits: Iterable[Edit]) -> str:
    for old, new in edits:
        text = text.replace(old, new)
    return text
