"""The types of config values. `--config` passes nested numbers and booleans as text, so text is accepted."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from costbench.common.errors import InputError, check_choice

MAX_SETTINGS = 200  # in one grid
# YAML reads these as text unless they have both a point and a signed exponent, which no user means.
_WITH_EXPONENT = re.compile(r"[-+]?(\d+(_\d+)*\.?\d*|\.\d+)[eE][-+]?\d{1,3}")
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?")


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


def one_of(kind: str, *known: str) -> BeforeValidator:
    """A validator for a name among the `known`."""
    return BeforeValidator(lambda value: check_choice(value, kind, known))


def check_new_name(name: str, taken: Iterable[str]) -> None:
    """Raise InputError unless `name` can be given to a new data set, cost model or method."""
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,39}", name, re.ASCII):
        raise InputError("a name is part of file names: use at most 40 letters, digits, _ and -.")
    if name.lower() in {other.lower() for other in taken}:
        raise InputError("that name is taken. Choose another.")


def none_for(word: str) -> BeforeValidator:
    """A validator that reads one word as no value."""
    return BeforeValidator(lambda value: None if value == word else value)


def whole(least: int, most: int) -> BeforeValidator:
    """A validator for a whole number within bounds."""

    def check(value: Any) -> int:
        number = _as_whole(value)
        if number is None or not least <= number <= most:
            raise InputError(f"expected a whole number from {least} to {most:,}, not {value!r}.")
        return number

    return BeforeValidator(check)


def _as_whole(value: Any) -> int | None:
    """1000 for any of 1000, "1000", "1e3" and 1000.0, and None for what is no whole number."""
    text = str(value)
    if not (_PLAIN_NUMBER.fullmatch(text) or _WITH_EXPONENT.fullmatch(text)):
        return None
    number = Decimal(text)  # A float would round a large seed.
    return int(number) if number == int(number) else None


def _as_limit(value: Any) -> Any:
    """A count such as 5e2 as a whole number. Any other spelling is left to the reader of limits."""
    count = _as_whole(value) if _WITH_EXPONENT.fullmatch(str(value)) else None
    return value if count is None else count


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


def _with_numbers(value: Any) -> Any:
    """The value with each text such as 1e-9 as a number, at any depth."""
    if isinstance(value, dict):
        return {key: _with_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_numbers(item) for item in value]
    is_number = isinstance(value, str) and _WITH_EXPONENT.fullmatch(value)
    return float(value) if is_number else value


def _as_grid(value: Any) -> dict[str, list[Any]]:
    grid = _with_numbers(_as_mapping(value))
    for name, values in grid.items():
        if not isinstance(values, list) or not values:
            raise InputError(f"expected a list of values for {name}, not {values!r}.")
    if (size := math.prod(map(len, grid.values()))) > MAX_SETTINGS:
        raise InputError(f"that is {size:,} settings, and the limit is {MAX_SETTINGS}.")
    return grid


def _as_folder(value: Any) -> str:
    if not str(value).strip() or set(str(value)) & set("{}") or str(value).startswith("-"):
        raise InputError(f"expected a folder name without braces or a leading dash, not {value!r}.")
    return Path(str(value)).as_posix()  # as Snakemake spells paths on every system


ANY_DATASET = "default"  # the key for all other data sets, where a value may differ by data set
BY_DATASET = BeforeValidator(lambda value: value if isinstance(value, dict) else {ANY_DATASET: value})
LISTED = BeforeValidator(_as_texts)
KEYED = BeforeValidator(_as_mapping)
Text = Annotated[str, BeforeValidator(str)]
Texts = Annotated[list[str], LISTED]
Range = Annotated[tuple[float, float], BeforeValidator(_as_range)]
Folder = Annotated[str, BeforeValidator(_as_folder)]
Params = Annotated[dict[str, Any], BeforeValidator(lambda value: _with_numbers(_as_mapping(value)))]
Grid = Annotated[dict[str, list[Any]], BeforeValidator(_as_grid)]
Limits = Annotated[dict[str, Annotated[Any, BeforeValidator(_as_limit)]], KEYED]
DecimalMark = Annotated[str, one_of("decimal mark", ".", ",")]
