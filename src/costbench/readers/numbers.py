"""Numbers as people write them: 1,234.5, 1.234,5, 1 234,5, R 1,234.50, (12.50), 12.50- and 12.5%."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from costbench.readers.currencies import CURRENCY, LIKE_CODES, POINT_CURRENCIES, SAME_CURRENCY

Edit = tuple[str, str]  # a piece of text, and what replaces it
PERCENT = "%"
CREDIT, DEBIT = "CR", "DR"
LARGEST_EXACT = 2**53  # A float would lose the last digits of a longer whole number, such as an identifier.
INFINITE = re.compile(r"[+-]?(inf|infinity|∞)", re.IGNORECASE)

_UNIT = re.compile(
    rf"(?P<sign>[-+(]?) *(?P<unit>{CURRENCY}) *(?P<rest>[-+(\d.,].*)"
    rf"|(?P<number>[-+()\d.,:/'\u2019 ]+?) *(?P<suffix>{CURRENCY}|%)(?P<bracket>\)?)"
)
# What may follow an amount. A plus needs cents before it, since `5+` is five or more.
_ENDING = re.compile(
    r"(?:(?<=\d)(?P<no_cents>[.,:/]--?)|(?P<minus>-)|(?<=[.,]\d\d)(?P<plus>\+)"
    r"|(?<![A-Za-z])(?P<side>(?:CR|DR|Cr|Dr|cr|dr)\.?))$"
)
# By decimal mark. The other mark, a space or an apostrophe may separate the thousands, or India's lakhs.
_DIGITS = {
    mark: re.compile(
        rf"(?:\d+|[1-9]\d{{0,2}}(?:[{other} '\u2019]\d{{3}})+{lakhs})(?:[{mark}]\d*)?|[{mark}]\d+",
        re.ASCII,
    )
    for mark, other, lakhs in [(".", ",", r"|[1-9]\d{0,2}(?:,\d\d)+,\d{3}"), (",", ".", "")]
}
_DASHES = str.maketrans("\u2010\u2012\u2013\u2014\u2212", "-----", "\u200e\u200f")  # and marks of direction
_SIGNED = re.compile(r"[+-]?(?P<digits>[\d.,][\d., '\u2019]*)(?P<exponent>[eE][+-]?\d+)?", re.ASCII)
_CENTS = re.compile(r"[.,]\d\d$")
_NEARLY_A_NUMBER = re.compile(r"[-+(]?[$€£¥]? ?[-+]?[.,]?\d[\d., ]*[$€£¥%)-]?")


class StoredNumber(str):
    """A number that a file stores as a number, in Python's spelling. No decimal mark applies to it."""


@dataclass(frozen=True)
class Numeral:
    """A cell that is a number, and how to turn it, or any cell of its shape, into one that Python reads."""

    text: str
    unit: str  # a currency, `PERCENT` or nothing
    marks: tuple[str, ...]  # the decimal marks under which it can be read
    unit_edits: tuple[Edit, ...]  # These strip its unit, its brackets and its ending.
    digits: str  # with their marks
    ending: str = ""  # a sign, `CREDIT` or `DEBIT` after the amount

    @property
    def sign(self) -> int:
        """The factor that its ending stands for. As in a ledger, a credit is negative."""
        return -1 if self.ending in ("-", CREDIT) else 1

    @property
    def whole_width(self) -> int:
        """How many digits it has, if it has neither a point nor a comma, and otherwise 0."""
        return 0 if "." in self.digits or "," in self.digits else sum(map(str.isdecimal, self.digits))

    @property
    def letters(self) -> str:
        """What it shares with a code such as `R51`, `4DR` or `2-`. Both sides count as `CREDIT`."""
        if self.unit:
            return self.unit if self.unit.rstrip(".") in LIKE_CODES else ""
        return {CREDIT: CREDIT, DEBIT: CREDIT, "-": "-"}.get(self.ending, "")

    @property
    def may_be_code(self) -> bool:
        """As `R5100`, `R 11`, `R10.9` and `4 DR` may. `R 510`, `R5,100` and `R 5.10` are amounts."""
        if self.letters in ("", "-"):
            return False
        is_apart = " " in self.text or self.letters == CREDIT
        if is_apart and _CENTS.search(self.digits):
            return False
        is_long = bool(re.match(r"[1-9]\d{0,2}\D?\d{3}|[1-9]\d\d", self.digits))
        return not (is_long and (is_apart or not self.digits.isdecimal()))

    @property
    def may_be_one_of_few_codes(self) -> bool:
        """As `RM 101`, `2-` and `10,000-` may too. `R 5,100` and `5.46-` are amounts even then."""
        if self.letters == "-":
            return not _CENTS.search(self.digits)
        return self.may_be_code or (bool(self.letters) and self.digits.isdecimal())

    @property
    def own_mark(self) -> str:
        """The decimal mark under which an ambiguous numeral has decimals."""
        return "," if "," in self.digits else "."

    @property
    def is_ambiguous(self) -> bool:
        """As 1,234 and 1.234 are."""
        return len(self.marks) == 2 and not self.whole_width

    @property
    def is_plain(self) -> bool:
        """Whether it has no unit, no brackets and no ending."""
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
        return self.sign * float(_edited(self.text, self.edits(mark)))


def normalised(text: str) -> str:
    """The text with any script's digits, special spaces and the minus sign in their ASCII forms."""
    if text.isascii():
        return text
    if any(unicodedata.category(character) == "No" for character in text):
        return text  # 10² is not 102.
    text = unicodedata.normalize("NFKC", text).translate(_DASHES)
    return "".join(str(unicodedata.decimal(character, character)) for character in text)


def as_numeral(text: str) -> Numeral | None:
    """The number that a cell's `normalised` text holds, or None."""
    number, unit, ending = text, "", ""
    edits: list[Edit] = []
    if not _SIGNED.fullmatch(text):
        number, ending, edits = _without_ending(text)
        if with_unit := _UNIT.fullmatch(number):
            unit = with_unit["unit"] or with_unit["suffix"]
            number = "".join(with_unit.groupdict("")[part] for part in ("sign", "rest", "number", "bracket"))
            if not edits:  # It may stand before the unit too.
                number, ending, edits = _without_ending(number)
            edits.append((unit, "e-2" if unit == PERCENT else ""))
            edits.sort(key=lambda edit: -len(edit[0]))  # Neither R nor DR may be cut out of CR or IDR.
    if unit and number == "-":  # an accountant's zero
        number = "0"
        edits.append(("-", "0"))
    if number.startswith("(") and number.endswith(")"):  # an accountant's minus
        number = "-" + number[1:-1].strip(" ")
        edits += [("(", "-"), (")", "")]

    signed = _SIGNED.fullmatch(number)
    if not signed or (signed["exponent"] and (unit or ending)) or (ending and number[0] in "+-"):
        return None
    marks = tuple(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(signed["digits"]))
    if not marks:
        return None
    return Numeral(text, SAME_CURRENCY.get(unit, unit), marks, tuple(edits), signed["digits"], ending)


def _without_ending(text: str) -> tuple[str, str, list[Edit]]:
    """An amount without what follows it, the `Numeral.ending`, and the edits that strip it.

    In `510.-`, `510,-`, `510:-` and `510/-` the dash is no minus. It stands for no cents.
    """
    found = _ENDING.search(text)
    if not found or not re.search(r"\d", text):
        return text, "", []
    amount = text[: found.start()].rstrip(" ")
    if found[0][1:2] == "r" and not re.search(r"([.,]\d\d|\d{3})$", amount):
        return text, "", []  # In India, `1.5 Cr` is crores.
    if found["no_cents"]:
        cents = f"{found[0][0]}00" if found[0][0] in ".," else ""
        return amount + cents, "", [(found[0], cents)]
    return amount, found[0].upper().rstrip("."), [(found[0], "")]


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


class AmbiguousNumberError(ValueError):
    """Nothing settles which of its two values a number such as 1.234 has."""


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

    def mark_for(self, numeral: Numeral, in_column: set[str], may_be_thousands: bool = False) -> str:
        """The mark with which to read a numeral. Raises ValueError, with the cause, if that is not known.

        `in_column` are the marks that its own column shows. They go before the file's.
        `may_be_thousands` says that the column's whole numbers speak against three decimals.
        """
        if self.given and self.given not in numeral.marks:
            raise ValueError(f"{numeral.text!r} is not a number with the decimal mark {self.given!r}")
        if not numeral.is_ambiguous:
            return numeral.marks[0]
        if self.given:
            return self.given
        mark = self._evident_mark(numeral, in_column)
        if mark and not (may_be_thousands and mark == numeral.own_mark):
            return mark
        raise AmbiguousNumberError(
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
            return "." if point_is_usual or numeral.unit in POINT_CURRENCIES else None
        return "." if point_is_usual and numeral.unit in POINT_CURRENCIES else None


def _edited(text: str, edits: Iterable[Edit]) -> str:
    for old, new in edits:
        text = text.replace(old, new)
    return text
