"""When two spellings name the same class, level or column."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))(?:\.0+|,00?)")


def canonical(name: object) -> str:
    """The text of a name. `1`, `1.0` and `" 1"` are one, as are both ways to encode an accent."""
    text = unicodedata.normalize("NFC", str(name).strip())
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def loose(name: object) -> str:
    """Like `canonical`, but blind to letter case, spacing and how a number is padded."""
    text = " ".join(unicodedata.normalize("NFKC", canonical(name)).casefold().split())
    number = re.fullmatch(r"\+?(-?)0*(\d+)(?:[.,](\d*?)0*)?", text)
    return f"{number[1]}{number[2]}.{number[3] or ''}" if number else text


def positions(wanted: Iterable[object], among: Sequence[object]) -> list[int]:
    """Where each wanted name is in `among`, or -1. A loose match counts only when it is the only one."""
    verbatim = {str(name): i for i, name in enumerate(among)}
    exact = {canonical(name): i for i, name in enumerate(among)}
    similar: dict[str, int] = {}
    for i, name in enumerate(among):
        similar[loose(name)] = -1 if loose(name) in similar else i
    return [
        verbatim[str(name)]
        if str(name) in verbatim
        else exact.get(canonical(name), similar.get(loose(name), -1))
        for name in wanted
    ]
