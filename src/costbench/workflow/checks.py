"""Reading one config value. `--config` passes nested numbers and booleans as text, so text is accepted."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from costbench.errors import InputError, unknown


@contextmanager
def at(place: str) -> Iterator[None]:
    """Say where in the config an error arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def whole(value: Any, least: int, most: int) -> int:
    if not re.fullmatch(r"-?\d+", str(value)) or not least <= int(value) <= most:
        raise InputError(f"expected a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)


def flag(value: Any) -> bool:
    return choice(str(value).lower(), "value", ["true", "false"]) == "true"


def choice(value: Any, kind: str, known: Iterable[str]) -> str:
    if str(value) not in (known := list(known)):
        raise unknown(kind, value, known)
    return str(value)


def texts(value: Any) -> list[str]:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    if not isinstance(value, list | tuple):
        raise InputError(f"expected a list, not {value!r}.")
    return [str(item) for item in value]


def selection(value: Any, kind: str, known: Iterable[str]) -> list[str]:
    """The chosen names in the order of `known`, so that the order in a config changes no table."""
    known = list(known)
    chosen = {choice(name, kind, known) for name in texts(value)}
    if not chosen:
        raise InputError(f"list at least one {kind}.")
    return [name for name in known if name in chosen]


def span(value: Any) -> tuple[float, float]:
    try:
        low, high = map(float, texts(value))
    except ValueError:
        low = high = math.nan
    if not -1e100 <= low <= high <= 1e100:
        raise InputError(f"expected a range [low, high], not {value!r}.")
    return low, high


def mapping(value: Any, keys: Iterable[str] | None = None, required: Iterable[str] = ()) -> dict[str, Any]:
    value = {} if value is None else value
    if not isinstance(value, dict):
        raise InputError(f"expected keys and values, not {value!r}.")
    for key in value if keys is not None else ():
        choice(key, "key", keys or ())
    for key in required:
        if value.get(key) is None:
            raise InputError(f"the key {key!r} is missing.")
    return {str(key): item for key, item in value.items()}


def new_name(name: str, taken: Iterable[str]) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,39}", name, re.ASCII):
        raise InputError("a name is part of file names: use at most 40 letters, digits, _ and -.")
    if name.lower() in {other.lower() for other in taken}:
        raise InputError("that name is taken. Choose another.")
    return name
