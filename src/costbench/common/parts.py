"""The file format of saved models: dataclasses marked `@part`, converted to and from dicts of arrays."""

from collections.abc import Callable
from dataclasses import fields
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args

import numpy as np

Part = TypeVar("Part", bound=type)


class CannotSaveError(Exception):
    """A model holds something that has no form as plain arrays."""


class UnknownPartError(Exception):
    """A stored model has a kind of part that this release lacks."""


_NAMES: dict[type, str] = {}
_KEYS: dict[type, tuple[str, ...]] = {}
_STORED_AS: dict[Any, Any] = {
    np.ndarray: np.ndarray,
    int: int,
    bool: int,
    float: int | float,
    NoneType: NoneType,
}


def part(name: str, *keys: str) -> Callable[[Part], Part]:
    """Let a dataclass be saved under `name`, with one key for each of its fields, in order.

    These strings are the file format, so they never change. A pickled estimator names the class and its
    fields themselves, so read estimators/old_pickles.py before you move or rename those.
    """

    def register(cls: Part) -> Part:
        if name in _NAMES.values() or len(keys) != len(fields(cls)):
            raise TypeError(f"The part {name!r} needs a name of its own, and one key for each field.")
        _NAMES[cls], _KEYS[cls] = name, keys
        return cls

    return register


def is_part(value: Any) -> bool:
    return type(value) in _NAMES


def is_plain(value: Any) -> bool:
    """Whether it is a part, a list, an array or a number, whatever it holds."""
    return is_part(value) or isinstance(value, list) or _is_numeric(value)


def unknown_parts(plain: Any) -> set[Any]:
    """The names of those parts in a stored value whose classes have not been imported, or do not exist."""
    if isinstance(plain, dict):
        return ({plain["part"]} - set(_NAMES.values())) | unknown_parts(list(plain.values()))
    return set().union(*map(unknown_parts, plain)) if isinstance(plain, list) else set()


def as_plain(value: Any, also: tuple[type, ...] = ()) -> Any:
    """A part as nested dicts, lists and numeric arrays. Values of the types in `also` stay as they are."""
    if name := _NAMES.get(type(value)):
        contents = (as_plain(inner, also) for inner in parts_within(value))
        return {"part": name} | dict(zip(_KEYS[type(value)], contents, strict=True))
    if isinstance(value, list):
        return [as_plain(item, also) for item in value]
    if not (_is_numeric(value) or isinstance(value, also)):
        raise CannotSaveError(f"it holds a {type(value).__name__}, which has no form as plain arrays")
    return value


def from_plain(value: Any, also: tuple[type, ...] = ()) -> Any:
    """The reverse of `as_plain`."""
    if isinstance(value, list):
        return [from_plain(item, also) for item in value]
    if isinstance(value, dict):
        cls = {name: cls for cls, name in _NAMES.items()}.get(value["part"])
        if cls is None:
            raise UnknownPartError(value["part"])
        contents = [from_plain(value[key], also) for key in _KEYS[cls]]
        for field, content in zip(fields(cls), contents, strict=True):
            if not _is_of(field.type, content):
                raise TypeError(f"{field.name!r} of a part {value['part']!r} is a {type(content).__name__}")
        return cls(*contents)
    if not (_is_numeric(value) or isinstance(value, also)):
        raise TypeError(f"a model holds no {type(value).__name__}")
    if isinstance(value, np.ndarray):  # Compiled code takes only this machine's order of bytes.
        return value.astype(value.dtype.newbyteorder("="), copy=False)
    return value


def _is_of(kind: Any, value: Any) -> bool:
    """Whether a value fits a field that is declared as a number or an array. Any value fits the others."""
    if isinstance(kind, UnionType):
        return any(_is_of(member, value) for member in get_args(kind))
    return isinstance(value, _STORED_AS.get(kind, object))


def parts_within(value: Any) -> list[Any]:
    """A part's field values, or a list's items. Any other value has none."""
    if is_part(value):
        return [getattr(value, field.name) for field in fields(value)]
    return value if isinstance(value, list) else []


def _is_numeric(value: Any) -> bool:
    return (
        value is None
        or isinstance(value, int | float)
        or (type(value) is np.ndarray and value.dtype.kind in "iuf" and value.itemsize <= 8)
    )
