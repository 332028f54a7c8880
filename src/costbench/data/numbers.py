"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5 and 1 234,5."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cached_property

NO_NUMBER = frozenset(["", "?", "na", "n/a", "n.a.", "nan", "null", "none", "#n/a", "<na>"])
# By decimal mark. The other mark, a space or an apostrophe may separate the thousands.
_PATTERNS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} '\u2019]\d{{3}})+)"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_DECORATED = re.compile(r"[-+(]?[$€£¥]? ?[-+]?[.,]?\d[\d., ]*[$€£¥%)-]?|[+-]?(inf|infinity|∞)", re.IGNORECASE)


def _normalised(text: str) -> str:
    """The text with full-width digits, special spaces and the minus sign in their ASCII forms."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("\u2212", "-")


def readings(text: str) -> dict[str, float]:
    """The value of `text` under each decimal mark that can read it."""
    text = _normalised(text)
    values = {}
    for mark, pattern in _PATTERNS.items():
        if pattern.fullmatch(text):
            ungrouped = re.sub(rf"[^\deE+\-{mark}]", "", text)
            values[mark] = float(ungrouped.replace(",", "."))
    return values


def resembles_number(text: str) -> bool:
    """Whether the text looks like a number. `$5`, `12%` and `inf` do, lest they quietly become levels."""
    return bool(_DECORATED.fullmatch(_normalised(text)) or readings(text))


def marks_shown_by(texts: Iterable[str]) -> set[str]:
    """The decimal marks of those texts that can be read in one way only."""
    marks: set[str] = set()
    for text in texts:
        if "," in text or "." in text:
            found = readings(text)
            if len(found) == 1:
                marks.update(found)
    return marks


class NumberStyle:
    """The way that one file writes numbers. It settles what 1,234 or 1.234 means there, or refuses to."""

    def __init__(self, texts: Iterable[str], separator: str, decimal: str | None) -> None:
        """`texts` are all of the file's cells. They are read only if a number is ambiguous."""
        self._texts = texts
        self._separator = separator
        self._decimal = decimal

    @cached_property
    def _file_marks(self) -> set[str]:
        return marks_shown_by(self._texts)

    def reads_as_python(self, dotted: Collection[str]) -> bool:
        """Whether a column's numbers with a point, all of which Python can read, are sure to mean that."""
        if self._decimal:
            return self._decimal == "."
        return not len(dotted) or any(len(readings(text)) < 2 for text in dotted)

    def parse(self, text: str, column_marks: set[str]) -> float:
        """The value of one cell. Raises ValueError, with the cause, if it has none or is ambiguous.

        `column_marks` are the decimal marks that the cell's column shows. They go before the file's.
        """
        found = readings(text)
        if self._decimal:
            found = {mark: value for mark, value in found.items() if mark == self._decimal}
        if not found:
            infinite = re.search(r"^[+-]?(inf|infinity|∞)$", text, re.IGNORECASE)
            raise ValueError(f"{text!r} is {'infinite' if infinite else 'not a number'}")
        values = set(found.values())
        if len(values) == 1:
            return values.pop()
        marks = column_marks or self._file_marks
        if "." in text and self._separator not in (";", "\t"):
            # Here a point is the rule, and a decimal comma elsewhere in a text file raises only a doubt.
            if "," not in (marks if self._separator else column_marks):
                return found["."]
        elif len(marks) == 1:
            return found[next(iter(marks))]
        raise ValueError(
            f"{text!r} is ambiguous: {found['.']:g} or {found[',']:g}. Say which mark is the decimal one, "
            "with --decimal . or --decimal ,"
        )
