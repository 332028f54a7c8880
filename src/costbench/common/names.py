"""Names that users write: when two spellings name the same class, level or column, and NAME=VALUE."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from costbench.common.errors import InputError

IDENTIFIER_NAME = re.compile(r"(?i:(.*[_ .-])?(id|uuid|key)|index|row|column 1|unnamed: 0)|.*[a-z](Id|ID)")
_TRUTH = {"true": True, "false": False, "1.": True, "0.": False}  # by `name_key`
_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))?(?:\.0+|,00?)")  # SPSS and Stata write 0 as .00.


def canonical(name: object) -> str:
    """A name in standard spelling. `1`, `1.0` and `" 1"` become equal, as do both encodings of an accent."""
    text = unicodedata.normalize("NFC", str(name).strip())
    whole = _WHOLE.fullmatch(text)
    return (whole[1] or "0") if whole else text


def name_key(name: object) -> str:
    """A key for matching names: like `canonical`, but blind to case, spacing and a number's padding."""
    text = " ".join(unicodedata.normalize("NFKC", canonical(name)).casefold().split())
    number = re.fullmatch(r"\+?([-\u2212]?)(?=[.,]?\d)0*(\d*)(?:[.,](\d*?)0*)?", text)
    if not number:
        return text
    sign, whole, fraction = number.groups(default="")
    return f"{'-' if sign else ''}{whole or 0}.{fraction}"


def truth(name: object) -> bool | None:
    """The boolean that a name such as TRUE, false, 1 or 0 stands for, or None for any other name."""
    return _TRUTH.get(name_key(name))


def positions(wanted: Iterable[object], among: Sequence[object]) -> list[int]:
    """Where each wanted name is in `among`, or -1. A loose match counts only when it is the only one."""
    verbatim = {str(name): i for i, name in enumerate(among)}
    exact = _unique_positions(map(canonical, among))
    similar = _unique_positions(map(name_key, among))

    def position(name: object) -> int:
        if str(name) in verbatim:
            return verbatim[str(name)]
        if canonical(name) in exact:
            return exact[canonical(name)]
        return similar.get(name_key(name), -1)

    return [position(name) for name in wanted]


def _unique_positions(keys: Iterable[str]) -> dict[str, int]:
    """Each key's position, or -1 if it has several."""
    found: dict[str, int] = {}
    for i, key in enumerate(keys):
        found[key] = -1 if key in found else i
    return found


def named_values(given: Any, separator: str, advice: str) -> list[tuple[Any, Any]]:
    """Names and their values, from a dict, a list such as ``["call=500"]``, or ``"call=500,mail=5%"``.

    Anything else raises an InputError that opens with the `advice`.
    """
    if given is None:
        return []
    if hasattr(given, "items"):
        return list(given.items())
    texts = given.split(",") if isinstance(given, str) else given
    if not isinstance(texts, Sequence):
        raise InputError(f"{advice}, not {given!r}.")
    pairs = []
    for text in texts:
        name, _, value = str(text).rpartition(separator)
        if not name:
            raise InputError(f"{advice}, not {text!r}.")
        pairs.append((name, value))
    return pairs
