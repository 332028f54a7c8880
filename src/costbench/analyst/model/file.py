"""The format of model.skops. Loading runs no code from the file, and keeps only numbers and known parts.

A new kind of part needs no new format. Any other change to what is stored needs a new FORMAT_VERSION,
and a migration from the one before. That includes the fields of the records in profile.py and prices.py.
"""

import hashlib
import json
import pkgutil
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple
from importlib import import_module
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import skops.io

from costbench import learners
from costbench.analyst.model.migrations import MIGRATIONS
from costbench.analyst.model.prices import Prices
from costbench.analyst.model.profile import Fallback, Profile, Promise
from costbench.columns.column_reader import TableForm
from costbench.common.errors import InputError
from costbench.common.files import atomic
from costbench.common.parts import UnknownPartError, as_plain, from_plain, parts_within
from costbench.common.size_limits import MAX_BYTES
from costbench.costs.limits import read_limits
from costbench.costs.matrix import CostMatrix
from costbench.evaluation.intervals import Interval
from costbench.learners.pool.level_effects import WithLevelEffects
from costbench.methods.contracts import ByLabel
from costbench.problems.problem import Column
from costbench.readers.text import check_file
from costbench.trees.c45.model import Tree

FORMAT_VERSION = 5


def write(model: Mapping[str, Any], path: Path) -> None:
    """Save the fields of a `CostModel`."""
    stored = {
        "format_version": FORMAT_VERSION,
        "method": model["method"],
        "target": model["target"],
        "columns": [[column.name, column.levels] for column in model["columns"]],
        "carried": model["carried"],
        "costs": model["costs"].as_plain(),
        "limits": list(model["limits"].items()),
        "has_probabilities": model["has_probabilities"],
        "form": model["form"].as_plain(),
        "profile": model["profile"] and _plain_profile(model["profile"]),
        "promise": model["promise"] and _plain_promise(model["promise"]),
        "fallback": vars(model["fallback"]),
        "prices": model["prices"] and _plain_prices(model["prices"]),
        "decider": as_plain(model["decider"]),
    }
    stored["checksum"] = _checksum(stored)
    with atomic(path) as draft:
        skops.io.dump(stored, draft, compression=zipfile.ZIP_DEFLATED, compresslevel=1)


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


def read(path: Path) -> dict[str, Any]:
    """The fields of a `CostModel`, from a file of any released format."""
    check_file(path)
    for learner in pkgutil.walk_packages(learners.__path__, "costbench.learners."):
        import_module(learner.name)  # Each registers its own parts.
    import_module("costbench.methods.user_scores")
    import_module("costbench.analyst.current_policy")

    # A file that cannot be opened, or a kernel that cannot be compiled, is no sign of damage.
    with path.open("rb") as file, _reporting_damage(path):
        with zipfile.ZipFile(file) as archive:
            n_bytes = sum(entry.file_size for entry in archive.infolist())
        if n_bytes > 8 * MAX_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {8 * MAX_BYTES:,} bytes")
        stored = skops.io.load(file)
        version = stored["format_version"]
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"{path}: the model has format version {version}. Upgrade costbench to open it.")
    with _reporting_damage(path):
        current = stored
        for migrate in MIGRATIONS[version - 1 :]:
            current = migrate(current)
        fields = _fields(current)
    with _reporting_damage(path, (ValueError, TypeError, LookupError, AttributeError, ArithmeticError)):
        _check_consistency(fields)
        if version >= 5 and stored.pop("checksum") != _checksum(stored):
            raise ValueError("its contents have changed since it was saved")
    return fields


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
    except errors as error:
        first_line = str(error).partition("\n")[0][:200]
        raise InputError(
            f"{path}: damaged, or not a costbench model ({type(error).__name__}: {first_line})."
        ) from error


def _checksum(stored: Mapping[str, Any]) -> str:
    """A hash of all that is stored, so that any change shows, and not only one that breaks the model."""

    def as_json(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            in_order = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
            return [value.shape, hashlib.sha256(in_order.tobytes()).hexdigest()]
        return value.item()

    return hashlib.sha256(json.dumps(stored, default=as_json).encode()).hexdigest()


def _fields(stored: dict[str, Any]) -> dict[str, Any]:
    columns = tuple(
        Column(str(name), None if levels is None else tuple(levels)) for name, levels in stored["columns"]
    )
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
    }


def _as_type(kind: Any, stored: Any) -> Any:
    """A stored value, converted to its declared type. One that does not fit raises an error."""
    if isinstance(kind, UnionType):  # X | None
        return None if stored is None else _as_type(get_args(kind)[0], stored)
    if kind in (str, int, float, bool):
        return kind(stored)
    if kind is np.ndarray:
        return np.asarray(stored, float)
    if get_origin(kind) is dict:  # Each entry is stored as a name, and then a value or a record's fields.
        _, value_kind = get_args(kind)
        return {str(name): _as_type(value_kind, rest if len(rest) > 1 else rest[0]) for name, *rest in stored}
    # A record's fields are stored by name, or in order.
    field_kinds = get_type_hints(kind)
    values = [stored[name] for name in field_kinds] if isinstance(stored, dict) else stored
    return kind(*(_as_type(*pair) for pair in zip(field_kinds.values(), values, strict=True)))


def _check_consistency(fields: Mapping[str, Any]) -> None:
    """Raise an error unless the model can decide rows. Trees go first: compiled code checks no bounds."""
    decider, columns, costs = fields["decider"], fields["columns"], fields["costs"]
    n_actions, n_classes = len(costs.actions), len(costs.classes)
    _check_trees(decider, len(columns))
    last_levels = [len(column.levels) - 1 if column.levels else np.nan for column in columns]
    probabilities = decider.model.probabilities(np.array([last_levels, [np.nan] * len(columns)]))
    n_labels = probabilities.shape[1]

    fallback, profile, promise = fields["fallback"], fields["profile"], fields["promise"]
    shapes = [(fallback.class_shares, (n_classes,)), (fallback.costs, (n_actions, n_classes))]
    if promise:
        shapes += [(promise.class_shares, (n_classes,))]
        shapes += [(promise.action_shares, (n_actions,)), (promise.limit_shares, (n_actions,))]
    if isinstance(decider, ByLabel):
        shapes.append((decider.actions, (1, n_labels)))
        fits = set(decider.actions.flat) <= set(range(n_actions))
    else:
        shapes.append((decider.averaged, (1, 1, n_actions, n_classes)))
        fits = n_labels == n_classes and bool(np.isfinite(probabilities).all())
    if profile:
        fits &= profile.action_shares.shape in ((2, n_actions), (2, 0))
        for column in columns:
            if column.levels is not None and column.name in profile.columns:
                fits &= set(profile.columns[column.name].values) <= set(range(len(column.levels)))
    if not fits or any(array is not None and array.shape != shape for array, shape in shapes):
        raise ValueError("the model and its costs do not fit together")


def _check_trees(part: Any, n_columns: int) -> None:
    """Raise an error if a C4.5 tree in `part` is malformed. The part gets rows of `n_columns` columns."""
    if isinstance(part, Tree) and not part.is_well_formed(n_columns, part.counts.shape[-1]):
        raise ValueError("a tree's nodes do not fit together")
    if isinstance(part, WithLevelEffects):
        n_columns += sum(column.effects.shape[1] for column in part.columns)
    for inner in parts_within(part):
        _check_trees(inner, n_columns)
