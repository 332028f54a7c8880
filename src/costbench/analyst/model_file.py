"""model.skops. Loading runs no code from the file, and keeps only numbers and registered parts.

A new kind of part needs no new format. Any other change to what is stored needs a new FORMAT_VERSION,
and a migration from the one before.
"""

import pkgutil
import zipfile
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import skops.io

from costbench import learners
from costbench.analyst.drift import Profile
from costbench.analyst.promise import Promise
from costbench.costs.limits import read_limits
from costbench.costs.matrix import CostMatrix
from costbench.data.dataset import Column
from costbench.data.forms import TableForm
from costbench.data.limits import MAX_BYTES, check_limit
from costbench.data.text import check_file
from costbench.errors import InputError
from costbench.files import atomic
from costbench.learners.level_effects import WithLevelEffects
from costbench.methods.deciders import ByLabel, Decider
from costbench.parts import as_plain, from_plain, parts_within
from costbench.tree.model import Tree

FORMAT_VERSION = 4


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
        "decider": as_plain(model["decider"]),
    }
    with atomic(path) as draft:
        skops.io.dump(stored, draft, compression=zipfile.ZIP_DEFLATED, compresslevel=1)


def read(path: Path) -> dict[str, Any]:
    """The fields of a `CostModel`, from a file of any released format."""
    check_file(path)
    try:
        with zipfile.ZipFile(path) as archive:
            check_limit(path, sum(entry.file_size for entry in archive.infolist()), 8 * MAX_BYTES, "bytes")
        stored = skops.io.load(path)
        if (version := stored["format_version"]) > FORMAT_VERSION:
            raise InputError(f"{path}: the model has format version {version}. Upgrade costbench to open it.")
        for migrate in (_from_format_1, _from_format_2, _from_format_3)[version - 1 :]:
            stored = migrate(stored)
        return _fields(stored)
    except InputError:
        raise
    except Exception as error:  # Damage can surface as any error of zipfile, json, numpy or skops.
        first_line = str(error).partition("\n")[0][:200]
        raise InputError(
            f"{path}: damaged, or not a costbench model ({type(error).__name__}: {first_line})."
        ) from error


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had a square matrix, and left it to the method's name how the model decides."""
    method = stored["method"]
    by_label = method.startswith("metacost") or method in (
        "c45",
        "bagging",
        "weighting",
        "undersampling",
        "oversampling",
    )
    classes = stored["classes"]
    if by_label:
        decider = {"part": "by_label", "model": stored["fitted"], "actions": np.arange(len(classes))[None]}
    else:
        decider = {"part": "by_expected_cost", "model": stored["fitted"], "averaged": None}
    return stored | {
        "costs": {"values": stored["costs"], "classes": classes, "actions": classes, "otherwise": []},
        "limits": [],
        "has_probabilities": not by_label and method != "bagcost_hard",
        "decider": decider,
    }


def _from_format_2(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 2 did not record how the training table was written."""
    return stored | {"form": TableForm().as_plain()}


def _from_format_3(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 3 did not record what the training rows were like, nor what the model cost on held-out ones."""
    return stored | {"profile": None, "promise": None}


def _fields(stored: dict[str, Any]) -> dict[str, Any]:
    columns = tuple(Column(*column) for column in stored["columns"])
    costs = CostMatrix.from_plain(stored["costs"])
    limits = read_limits(dict(stored["limits"]), costs.actions)
    return {
        "method": str(stored["method"]),
        "target": stored["target"],
        "columns": columns,
        "carried": stored["carried"],
        "costs": costs,
        "limits": {str(action): str(limit) for action, limit in limits.items()},
        "has_probabilities": bool(stored["has_probabilities"]),
        "form": TableForm.from_plain(stored["form"]),
        "profile": stored["profile"] and Profile.from_plain(stored["profile"]),
        "promise": stored["promise"] and Promise.from_plain(stored["promise"]),
        "decider": _decider(stored["decider"], len(columns), costs),
    }


def _decider(plain: dict[str, Any], n_columns: int, costs: CostMatrix) -> Decider:
    """Built, and checked so far that compiled code, which checks no bounds, can safely run it."""
    for learner in pkgutil.iter_modules(learners.__path__):  # Each registers its own parts.
        import_module(f"{learners.__name__}.{learner.name}")
    import_module("costbench.methods.scores")

    decider = from_plain(plain)
    _check_trees(decider, n_columns)
    n_labels = decider.model.probabilities(np.full((1, n_columns), np.nan)).shape[1]
    if isinstance(decider, ByLabel):
        fits = decider.actions.shape == (1, n_labels) and set(decider.actions.flat) <= set(
            range(len(costs.actions))
        )
    else:
        shape = (1, 1, len(costs.actions), len(costs.classes))
        fits = n_labels == len(costs.classes) and (
            decider.averaged is None or decider.averaged.shape == shape
        )
    if not fits:
        raise ValueError("the model and its costs do not fit together")
    return decider


def _check_trees(part: Any, n_columns: int) -> None:
    """Every C4.5 tree within a part that is given rows of so many columns."""
    if isinstance(part, Tree) and not part.is_well_formed(n_columns, part.counts.shape[-1]):
        raise ValueError("a tree's nodes do not fit together")
    if isinstance(part, WithLevelEffects):
        n_columns += sum(column.effects.shape[1] for column in part.columns)
    for inner in parts_within(part):
        _check_trees(inner, n_columns)
