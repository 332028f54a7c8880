"""How each database spells names, texts, numbers and patterns."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from fractions import Fraction

from costbench.common.errors import InputError

EXACT_DIGITS = 15  # A double holds every whole number of so many digits,
EXACT_POWER = 22  # and every power of ten up to this one.
_LARGEST_SHIFT = 62  # The largest power of two that is one of SQLite's integers.


class Dialect(ABC):
    """What differs between databases. The defaults are those that two of them share."""

    double = "DOUBLE PRECISION"
    least = "least"
    greatest = "greatest"
    character = "chr"

    def identifier(self, name: str) -> str:
        """The name of a table or a column."""
        if not name or "\0" in name:
            raise InputError(f"SQL cannot have the name {name!r}.")
        return '"' + name.replace('"', '""') + '"'

    def text(self, text: str) -> str:
        """A text. Characters that cannot be seen are given by number, so that no editor changes them."""
        if "\0" in text:
            raise InputError(f"SQL cannot hold the text {text!r}.")
        if text.isprintable():
            return self._quoted(text)
        pieces = (
            self._quoted(piece) if piece.isprintable() else f"{self.character}({ord(piece)})"
            for piece in re.findall(r"[ -~]+|.", text, re.DOTALL)
        )
        joined = " || ".join(pieces)
        return joined if len(text) == 1 else f"({joined})"

    def number(self, value: float) -> str:
        """A double, whose last bit the database may round otherwise."""
        value = float(value)
        if math.isinf(value):
            return self._infinity() if value > 0 else f"(-{self._infinity()})"
        digits = self._digits(abs(value))
        return f"(-{digits})" if value < 0 else digits

    def exact(self, value: float) -> str:
        """A double, to the last bit, as a threshold must be."""
        return self.number(value)

    def is_in(self, value: str, choices: Sequence[str]) -> str:
        """Whether a value is one of some literals. It is NULL for NULL, even if there are none."""
        return f"{value} IN ({', '.join(choices)})" if choices else f"{value} <> {value}"

    def as_text(self, cell: str) -> str:
        """A cell of any type as text, in which a number keeps all of its digits."""
        return f"CAST({cell} AS TEXT)"

    @abstractmethod
    def is_text(self, cell: str) -> str:
        """Whether the table stores a cell as text."""

    @abstractmethod
    def is_boolean(self, cell: str) -> str:
        """Whether the table stores a cell as a boolean."""

    @abstractmethod
    def matches(self, text: str, globs: Iterable[str]) -> str:
        """Whether a whole text fits any of some patterns, which have `*`, `?`, `[a-z]` and `[^a-z]`."""

    def hexadecimal(self, text: str) -> str:
        """A text's UTF-8, in digits and capitals."""
        return f"hex({text})"

    def _quoted(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def _infinity(self) -> str:
        return f"CAST('infinity' AS {self.double})"

    def _digits(self, value: float) -> str:
        return repr(value)


class SQLite(Dialect):
    """SQLite 3.35 or later, with its mathematical functions."""

    double = "REAL"
    least = "min"
    greatest = "max"
    character = "char"

    def exact(self, value: float) -> str:
        """SQLite misreads the last bit of some decimals. It divides whole numbers without fault."""
        value = float(value)
        if math.isinf(value) or (value.is_integer() and abs(value) < 10**EXACT_DIGITS):
            return self.number(value)
        decimal = Fraction(repr(value))
        for power in range(1, EXACT_DIGITS):
            whole = decimal * 10**power
            if whole.denominator == 1 and abs(whole) < 10**EXACT_DIGITS:
                return f"({whole}/1e{power})"
        fraction, exponent = math.frexp(value)
        n_steps, rest = divmod(abs(exponent - 53), _LARGEST_SHIFT)
        sign = "*" if exponent > 53 else "/"
        factors = "".join(f"{sign}{2**shift}" for shift in [rest, *[_LARGEST_SHIFT] * n_steps])
        return f"({int(fraction * 2**53)}*1.0{factors})"

    def is_text(self, cell: str) -> str:
        return f"typeof({cell}) IN ('text', 'blob')"

    def is_boolean(self, cell: str) -> str:
        return "1 = 0"

    def matches(self, text: str, globs: Iterable[str]) -> str:
        return "(" + " OR ".join(f"{text} GLOB {self.text(glob)}" for glob in globs) + ")"

    def _infinity(self) -> str:
        return "9e999"


class DuckDB(Dialect):
    """DuckDB, which works on a column at a time. It is slow to plan long expressions, and quick on lists."""

    double = "DOUBLE"

    def is_in(self, value: str, choices: Sequence[str]) -> str:
        if len(choices) < 5:  # It would make a join of a longer IN.
            return super().is_in(value, choices)
        return f"list_contains([{', '.join(choices)}], {value})"

    def is_text(self, cell: str) -> str:
        return f"(typeof({cell}) = 'VARCHAR' OR typeof({cell}) LIKE 'ENUM%')"

    def is_boolean(self, cell: str) -> str:
        return f"typeof({cell}) = 'BOOLEAN'"

    def matches(self, text: str, globs: Iterable[str]) -> str:
        return f"regexp_full_match({text}, {self.text('(?s)' + _as_regex(globs))})"

    def numbers(self, values: Iterable[float]) -> str:
        """A list of doubles, each to the last bit."""
        return f"CAST('[{','.join(repr(float(value)) for value in values)}]' AS DOUBLE[])"

    def _digits(self, value: float) -> str:
        digits = repr(value)
        return digits if "e" in digits else f"{digits}e0"  # Without an exponent it is a DECIMAL.


class Postgres(Dialect):
    """PostgreSQL 12 or later."""

    def as_text(self, cell: str) -> str:
        return f'CAST({cell} AS TEXT) COLLATE "C"'  # so that the server's locale changes nothing

    def is_text(self, cell: str) -> str:
        return f"pg_typeof({cell}) IN ('text'::regtype, 'varchar'::regtype, 'bpchar'::regtype)"

    def is_boolean(self, cell: str) -> str:
        return f"pg_typeof({cell}) = 'boolean'::regtype"

    def matches(self, text: str, globs: Iterable[str]) -> str:
        return f"({text} ~ {self.text(f'^(?:{_as_regex(globs)})$')})"

    def hexadecimal(self, text: str) -> str:
        return f"""upper(encode(convert_to({text}, 'UTF8'), 'hex') COLLATE "C")"""

    def _quoted(self, text: str) -> str:
        # In an ordinary literal, what a backslash means depends on a setting.
        quoted = super()._quoted(text)
        return "E" + quoted.replace("\\", "\\\\") if "\\" in text else quoted

    def _digits(self, value: float) -> str:
        return f"{value!r}::float8"  # Otherwise it is a NUMERIC.


def _as_regex(globs: Iterable[str]) -> str:
    def translated(token: re.Match[str]) -> str:
        return {"*": ".*", "?": ".", ".": "[.]"}.get(token[0], token[0])

    return "|".join(re.sub(r"\[[^]]+\]|[*?.]", translated, glob) for glob in globs)


DIALECTS: dict[str, Dialect] = {"sqlite": SQLite(), "duckdb": DuckDB(), "postgres": Postgres()}
