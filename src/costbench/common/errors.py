"""The error that means "fix your input", and helpers that word errors and warnings."""

import difflib
from collections.abc import Iterable, Sequence
from warnings import warn

WORKSHEET_LINES = (
    2**32
)  # In a workbook of several sheets, the lines of the nth that is read start at n times this.
MANY_CLASSES = "So many classes usually mean that the target is a number or an identifier."


class InputError(ValueError):
    """A fault in a user's file, config or arguments. The message names the place and the cause."""


def issue_warnings(warnings: Iterable[str]) -> None:
    """Issue warnings. Call it straight from a public function, so that they point at the user's line."""
    for warning in warnings:
        warn(warning, stacklevel=3)


class NotAllowedError(InputError):
    """A saved model holds code that the user has not allowed."""


def listing(names: Iterable[object], most: int = 30) -> str:
    """Names quoted and joined for a message. Those beyond the first `most` are only counted."""
    shown = [repr(str(name)) for name in names]
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def counted(count: int, thing: str) -> str:
    """A number of things, as in "1 row" or "1,200 rows"."""
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def row_name(unit: str, line: int, worksheets: Sequence[str] = ()) -> str:
    """A row as a message names it: "line 7", or "row 7 of sheet 'May'"."""
    position, number = divmod(int(line), WORKSHEET_LINES)
    return f"{unit} {number} of sheet {worksheets[position - 1]!r}" if position else f"{unit} {number}"


def unknown(kind: str, name: object, known: Iterable[str], place: str = "") -> InputError:
    """The error for a name that is not among `known`, suggesting the nearest."""
    known = list(known)
    by_lower = {choice.lower(): choice for choice in known}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower, n=1)
    hint = f"Did you mean {by_lower[nearest[0]]!r}? " if nearest else ""
    prefix = f"{place}: " if place else ""
    return InputError(f"{prefix}unknown {kind} {str(name)!r}. {hint}The choices are {listing(known, 45)}.")


def check_choice(value: object, kind: str, known: Iterable[str]) -> str:
    """`value` as text, if it is one of the `known` names."""
    known = list(known)
    if str(value) not in known:
        raise unknown(kind, value, known)
    return str(value)
