"""model.skops. Loading runs no code from the file, and keeps only numbers and registered parts.

A new kind of part needs no new format. Any other change to what is stored needs a new FORMAT_VERSION,
and a migration from the one before.
"""

import hashlib
import json
import pkgutil
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import skops.io

from costbench import learners
from costbench.analyst.model.migrations import MIGRATIONS
from costbench.analyst.model.prices import Prices
from costbench.analyst.model.profile import Profile, Promise
from costbench.analyst.model.screening import Fallback
from costbench.columns.column_reader import TableForm
from costbench.common.errors import InputError
from costbench.common.files import atomic
from costbench.common.parts import UnknownPartError, as_plain, from_plain, parts_within
from costbench.common.size_limits import MAX_BYTES
from costbench.costs.limits import read_limits
from costbench.costs.matrix import CostMatrix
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
        "profile": model["profile"] and model["profile"].as_plain(),
        "promise": model["promise"] and model["promise"].as_plain(),
        "fallback": model["fallback"].as_plain(),
        "prices": model["prices"] and model["prices"].as_plain(),
        "decider": as_plain(model["decider"]),
    }
    stored["checksum"] = _checksum(stored)
    with atomic(path) as draft:
        skops.io.dump(stored, draft, compression=zipfile.ZIP_DEFLATED, compresslevel=1)


def read(path: Path) -> dict[str, Any]:
    """The fields of a `CostModel`, from a file of any released format."""
    check_file(path)
    for learner in pkgutil.walk_packages(learners.__path__, "costbench.learners."):
        import_module(learner.name)  # Each registers its own parts.
    import_module("costbench.methods.user_scores")
    import_module("costbench.analyst.current_policy")

    # A file that cannot be opened, or a kernel that cannot be compiled, is no sign of damage.
    with path.open("rb") as file, _blaming(path):
        with zipfile.ZipFile(file) as archive:
            n_bytes = sum(entry.file_size for entry in archive.infolist())
        if n_bytes > 8 * MAX_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {8 * MAX_BYTES:,} bytes")
        stored = skops.io.load(file)
        version = stored["format_version"]
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"{path}: the model has format version {version}. Upgrade costbench to open it.")
    with _blaming(path):
        current = stored
        for migrate in MIGRATIONS[version - 1 :]:
            current = migrate(current)
        fields = _fields(current)
    with _blaming(path, (ValueError, TypeError, LookupError, AttributeError, ArithmeticError)):
        _check_fit(fields)
        if version >= 5 and stored.pop("checksum") != _checksum(stored):
            raise ValueError("its contents have changed since it was saved")
    return fields


@contextmanager
def _blaming(path: Path, errors: Any = Exception) -> Iterator[None]:
    """Damage can surface as any error of zipfile, json, numpy or skops."""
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
    """Of all that is stored, so that any change shows, and not only one that breaks the model."""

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
        "profile": stored["profile"] and Profile.from_plain(stored["profile"]),
        "promise": stored["promise"] and Promise.from_plain(stored["promise"]),
        "fallback": Fallback.from_plain(stored["fallback"]),
        "prices": stored["prices"] and Prices.from_plain(stored["prices"]),
        "decider": from_plain(stored["decider"]),
    }


def _check_fit(fields: Mapping[str, Any]) -> None:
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
    """Every C4.5 tree within a part that is given rows of so many columns."""
    if isinstance(part, Tree) and not part.is_well_formed(n_columns, part.counts.shape[-1]):
        raise ValueError("a tree's nodes do not fit together")
    if isinstance(part, WithLevelEffects):
        n_columns += sum(column.effects.shape[1] for column in part.columns)
    for inner in parts_within(part):
        _check_trees(inner, n_columns)
