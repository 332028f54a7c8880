"""The types of config values. `--config` passes nested numbers and booleans as text, so text is accepted."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from costbench.errors import InputError, unknown


class Section(BaseModel):
    """Keys and values. An unknown key is refused with the nearest known one, and an empty value is absent."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> dict[str, Any]:
        given = _as_mapping(given)
        for key in given:
            check_choice(key, "key", cls.model_fields)
        return {key: value for key, value in given.items() if value is not None}


@contextmanager
def at(*keys: str) -> Iterator[None]:
    """Say where in the config an error arose."""
    place = ["config", *keys]
    try:
        yield
    except InputError as error:
        raise InputError(f"{', '.join(place)}: {error}") from None
    except ValidationError as errors:
        first = errors.errors()[0]
        place += [part for part in first["loc"] if isinstance(part, str)]
        if first["type"] == "missing":
            cause = f"the key {place.pop()!r} is missing."
        else:
            cause = str(first.get("ctx", {}).get("error", first["msg"]))
        raise InputError(f"{', '.join(place)}: {cause}") from None


def check_choice(value: Any, kind: str, known: Iterable[str]) -> str:
    """`value` as text, if it is one of the `known` names."""
    known = list(known)
    if str(value) not in known:
        raise unknown(kind, value, known)
    return str(value)


def one_of(kind: str, *known: str) -> BeforeValidator:
    """A validator for a name among the `known`."""
    return BeforeValidator(lambda value: check_choice(value, kind, known))


def whole(least: int, most: int) -> BeforeValidator:
    """A validator for a whole number within bounds."""

    def check(value: Any) -> int:
        if not re.fullmatch(r"-?\d+", str(value)) or not least <= int(value) <= most:
            raise InputError(f"expected a whole number from {least} to {most:,}, not {value!r}.")
        return int(value)

    return BeforeValidator(check)


def _as_mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict | None):
        raise InputError(f"expected keys and values, not {value!r}.")
    return {str(key): item for key, item in (value or {}).items()}


def _as_texts(value: Any) -> list[str]:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    if not isinstance(value, list | tuple):
        raise InputError(f"expected a list, not {value!r}.")
    return [str(item) for item in value]


def _as_range(value: Any) -> tuple[float, float]:
    try:
        low, high = map(float, _as_texts(value))
    except ValueError:
        low = high = math.nan
    if not -1e100 <= low <= high <= 1e100:
        raise InputError(f"expected a range [low, high], not {value!r}.")
    return low, high


def _as_folder(value: Any) -> str:
    if not str(value).strip() or set(str(value)) & set("{}") or str(value).startswith("-"):
        raise InputError(f"expected a folder name without braces or a leading dash, not {value!r}.")
    return str(Path(str(value)))


LISTED = BeforeValidator(_as_texts)
KEYED = BeforeValidator(_as_mapping)
Text = Annotated[str, BeforeValidator(str)]
Texts = Annotated[list[str], LISTED]
Range = Annotated[tuple[float, float], BeforeValidator(_as_range)]
Folder = Annotated[str, BeforeValidator(_as_folder)]
DecimalMark = Annotated[str, one_of("decimal mark", ".", ",")]
