"""The format of model.skops. It holds only numbers and known parts, and runs no code that is not allowed.

A user's own estimator is the one thing that is not plain. own/saving.py stores it, and is imported only then.

A new kind of part needs no new format. Any other change to what is stored needs a new FORMAT_VERSION,
and a migration from the one before. That includes the fields of the records in profile.py and prices.py.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from costbench.analyst.model import plain_archive
from costbench.analyst.model.migrations import MIGRATIONS
from costbench.analyst.model.part_modules import import_parts_of
from costbench.analyst.model.prices import Prices
from costbench.analyst.model.profile import Fallback, LogSummary, Profile, Promise
from costbench.analyst.model.soundness import check_answers, check_structure
from costbench.columns.table_form import TableForm
from costbench.common.errors import InputError, NotAllowedError
from costbench.common.files import atomic
from costbench.common.parts import CannotSaveError, UnknownPartError, as_plain, from_plain
from costbench.common.size_limits import MAX_BYTES
from costbench.common.user_code import first_line
from costbench.costs.limits import read_limits
from costbench.costs.matrix import CostMatrix
from costbench.evaluation.intervals import Interval
from costbench.problems.problem import Column
from costbench.readers.text import check_file

FORMAT_VERSION = 7
_OWN_ESTIMATOR = "own_estimator"  # the part that stands in the decider's place
_FAULTS_OF_CONTENT = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError)


def write(model: Mapping[str, Any], path: Path) -> None:
    """Save the fields of a `CostModel`."""
    stored = {
        "format_version": FORMAT_VERSION,
        "method": model["method"],
        "target": model["target"],
        "columns": [column.as_plain() for column in model["columns"]],
        "carried": model["carried"],
        "costs": model["costs"].as_plain(),
        "limits": list(model["limits"].items()),
        "has_probabilities": model["has_probabilities"],
        "form": model["form"].as_plain(),
        "profile": model["profile"] and _plain_profile(model["profile"]),
        "promise": model["promise"] and _plain_promise(model["promise"]),
        "fallback": vars(model["fallback"]),
        "prices": model["prices"] and _plain_prices(model["prices"]),
        **_plain_decider(model),
        "log": model["log"] and vars(model["log"]),
        "overlap": as_plain(model["overlap"]),
    }
    stored["checksum"] = _checksum(stored)
    with atomic(path) as draft:
        plain_archive.dump(stored, draft)


def _plain_decider(model: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return {"decider": as_plain(model["decider"]), "features": as_plain(model["features"])}
    except CannotSaveError:
        from costbench.analyst.model.own.saving import StoredEstimator

        return {"decider": {"part": _OWN_ESTIMATOR} | StoredEstimator.of(model).as_plain(), "features": None}


def _plain_profile(profile: Profile) -> dict[str, Any]:
    columns = [[name, *astuple(column)[:-1], list(column.bounds)] for name, column in profile.columns.items()]
    return vars(profile) | {"columns": columns}


def _plain_promise(promise: Promise) -> dict[str, Any]:
    plain = dict(vars(promise))
    for name, value in plain.items():
        if isinstance(value, Interval):
            plain[name] = list(map(float, value))
    per_year, currency = astuple(promise.units)
    return plain | {"units": [per_year and float(per_year), currency]}


def _plain_prices(prices: Prices) -> dict[str, Any]:
    return vars(prices) | {"by_action": list(prices.by_action.items())}


def read(path: Path, allow: Sequence[str] = ()) -> dict[str, Any]:
    """The fields of a `CostModel`, from a file of any released format."""
    stored = _read_plain(path)
    if _has_own_estimator(stored):
        return _read_own(path, stored, allow)
    with _reporting_damage(path):
        fields = _fields(_migrated(stored))
    # A kernel that cannot be compiled is no sign of damage.
    with _reporting_damage(path, _FAULTS_OF_CONTENT):
        check_structure(fields)
        if stored["format_version"] >= 5:
            _verify_checksum(stored)
        check_answers(fields)
    return fields


def names_to_allow(path: Path) -> list[str]:
    """What `allow` must name to open a model's file. This runs no code that the file names."""
    stored = _read_plain(path)
    if not _has_own_estimator(stored):
        return []
    from costbench.analyst.model.own.saving import StoredEstimator

    with _reporting_damage(path):
        return StoredEstimator.from_plain(stored["decider"]).names_to_allow


def _read_plain(path: Path) -> dict[str, Any]:
    check_file(path)
    # A file that cannot be opened is no sign of damage.
    with path.open("rb") as file, _reporting_damage(path):
        stored = plain_archive.load(file, max_bytes=8 * MAX_BYTES)
        version = stored["format_version"]
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"{path}: the model has format version {version}. Upgrade costbench to open it.")
    return stored


def _migrated(stored: dict[str, Any]) -> dict[str, Any]:
    for migrate in MIGRATIONS[stored["format_version"] - 1 :]:
        stored = migrate(stored)
    return stored


def _has_own_estimator(stored: Mapping[str, Any]) -> bool:
    decider = stored.get("decider")
    return isinstance(decider, dict) and str(decider.get("part")) == _OWN_ESTIMATOR


def _read_own(path: Path, stored: dict[str, Any], allow: Sequence[str]) -> dict[str, Any]:
    from costbench.analyst.model.own.saving import StoredEstimator

    with _reporting_damage(path):
        _verify_checksum(stored)
        current = _migrated(stored)
        fields = _fields(current | {"decider": None})
        estimator = StoredEstimator.from_plain(current["decider"])
        needed = estimator.names_to_allow
    with _reporting_damage(path):
        try:
            return estimator.open(fields, needed, allow)
        except InputError as error:
            refusal = error
    kind = NotAllowedError if isinstance(refusal, NotAllowedError) else InputError
    raise kind(f"{path}: {refusal}") from refusal


@contextmanager
def _reporting_damage(path: Path, errors: Any = Exception) -> Iterator[None]:
    """Turn errors into an InputError. Damage can surface as any error of zipfile, json, numpy or skops."""
    try:
        yield
    except (MemoryError, ImportError):
        raise
    except UnknownPartError as error:
        raise InputError(
            f"{path}: the model has a part of a later release, {error}. Upgrade costbench to open it."
        ) from None
    except plain_archive.LaterSkopsError as error:
        raise InputError(f"{path}: a later release of skops wrote this model. {error}") from None
    except errors as error:
        raise InputError(f"{path}: damaged, or not a costbench model ({first_line(error)}).") from error


def _verify_checksum(stored: dict[str, Any]) -> None:
    if stored.pop("checksum") != _checksum(stored):
        raise ValueError("its contents have changed since it was saved")


def _checksum(stored: Mapping[str, Any]) -> str:
    """A hash of all that is stored, so that any change shows, and not only one that breaks the model."""

    def as_json(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            in_order = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
            return [value.shape, hashlib.sha256(in_order.tobytes()).hexdigest()]
        return value.item()

    return hashlib.sha256(json.dumps(stored, default=as_json).encode()).hexdigest()


def _fields(stored: dict[str, Any]) -> dict[str, Any]:
    import_parts_of([stored["decider"], stored["features"], stored["overlap"]])
    columns = tuple(Column.from_plain(*column) for column in stored["columns"])
    costs = CostMatrix.from_plain(stored["costs"])
    limits = read_limits(dict(stored["limits"]), costs.actions)
    return {
        "method": str(stored["method"]),
        "target": str(stored["target"]),
        "columns": columns,
        "carried": tuple(map(str, stored["carried"])),
        "costs": costs,
        "limits": {str(action): str(limit) for action, limit in limits.items()},
        "has_probabilities": bool(stored["has_probabilities"]),
        "form": TableForm.from_plain(stored["form"]),
        "profile": _as_type(Profile | None, stored["profile"]),
        "promise": _as_type(Promise | None, stored["promise"]),
        "fallback": _as_type(Fallback, stored["fallback"]),
        "prices": _as_type(Prices | None, stored["prices"]),
        "decider": from_plain(stored["decider"]),
        "features": from_plain(stored["features"]),
        "log": _as_type(LogSummary | None, stored["log"]),
        "overlap": from_plain(stored["overlap"]),
    }


def _as_type(kind: Any, stored: Any) -> Any:
    """A stored value, converted to its declared type. One that does not fit raises an error."""
    if isinstance(kind, UnionType):  # X | None
        return None if stored is None else _as_type(get_args(kind)[0], stored)
    if kind in (str, int, float, bool):
        return kind(stored)
    if kind is np.ndarray:
        return np.asarray(stored, float)
    if get_origin(kind) is list:
        return [_as_type(get_args(kind)[0], item) for item in stored]
    if get_origin(kind) is dict:  # Each entry is stored as a name, and then a value or a record's fields.
        _, value_kind = get_args(kind)
        return {str(name): _as_type(value_kind, rest if len(rest) > 1 else rest[0]) for name, *rest in stored}
    # A record's fields are stored by name, or in order.
    field_kinds = get_type_hints(kind)
    values = [stored[name] for name in field_kinds] if isinstance(stored, dict) else stored
    return kind(*(_as_type(*pair) for pair in zip(field_kinds.values(), values, strict=True)))
