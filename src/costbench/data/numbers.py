"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5 and 1 234,5."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cached_property

NO_NUMBER = frozenset(["", "?", "na", "n/a", "n.a.", "nan", "null", "none", "#n/a", "<na>"])
_PATTERNS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} '\u2019]\d{{3}})+)"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_DECORATED = re.compile(r"[-+(]?[$€£¥]? ?[-+]?[.,]?\d[\d., ]*[$€£¥%)-]?|[+-]?(inf|infinity|∞)", re.IGNORECASE)


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("\u2212", "-")


def readings(text: str) -> dict[str, float]:
    """The value of `text` under each decimal mark that can read it."""
    text = _plain(text)
    return {
        mark: float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(",", "."))
        for mark, pattern in _PATTERNS.items()
        if pattern.fullmatch(text)
    }


def resembles_number(text: str) -> bool:
    """Also true of `$5`, `12%` and `inf`, which must not quietly become levels."""
    return bool(_DECORATED.fullmatch(_plain(text)) or readings(text))


def marks_shown_by(texts: Iterable[str]) -> set[str]:
    """The decimal marks of those texts that can be read in one way only."""
    found = (readings(text) for text in texts if "," in text or "." in text)
    return {mark for reading in found if len(reading) == 1 for mark in reading}


class NumberStyle:
    """Settles what 1,234 or 1.234 means in one file, or refuses to."""

    def __init__(self, texts: Iterable[str], separator: str, decimal: str | None) -> None:
        """`texts` are all of the file's cells. They are read only if a number is ambiguous."""
        self._texts, self._separator, self._decimal = texts, separator, decimal

    @cached_property
    def _file_marks(self) -> set[str]:
        return marks_shown_by(self._texts)

    def reads_as_python(self, dotted: Collection[str]) -> bool:
        """Whether a column's numbers with a point, all of which Python can read, are sure to mean that."""
        if self._decimal:
            return self._decimal == "."
        return not len(dotted) or any(len(readings(text)) < 2 for text in dotted)

    def parse(self, text: str, column_marks: set[str]) -> float:
        """Raises ValueError, with the cause."""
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
