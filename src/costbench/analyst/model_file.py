"""model.skops. Loading runs no code from the file, and keeps only numbers and the parts listed here.

Models are stored as plain dicts of arrays under fixed names, so that moving a class breaks no file. Any
change to what is stored needs a new FORMAT_VERSION, and a migration from every earlier one.
"""

import zipfile
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import skops.io

from costbench.analyst.model import CostModel
from costbench.analyst.portable import Boosted, Forest, KernelMachine, Linear, Portable
from costbench.analyst.tree_sum import TreeSum
from costbench.costs.matrix import CostMatrix
from costbench.data.dataset import Column
from costbench.data.limits import MAX_BYTES, check_limit
from costbench.data.text import check_file
from costbench.errors import InputError
from costbench.experiment.methods import METHODS
from costbench.learning.bagging import Bag
from costbench.learning.calibration import Calibrated
from costbench.learning.encoding import Encoder
from costbench.learning.models import Constant
from costbench.tree.model import Tree

FORMAT_VERSION = 1
_PARTS: dict[str, Any] = {
    "bag": Bag,
    "boosted": Boosted,
    "calibrated": Calibrated,
    "constant": Constant,
    "encoder": Encoder,
    "forest": Forest,
    "kernel_machine": KernelMachine,
    "linear": Linear,
    "portable": Portable,
    "tree": Tree,
    "tree_sum": TreeSum,
}
_NAMES = {part: name for name, part in _PARTS.items()}


def save_model(model: CostModel, path: Path) -> None:
    stored = {
        "format_version": FORMAT_VERSION,
        "method": model.method,
        "target": model.target,
        "columns": [[column.name, column.levels] for column in model.columns],
        "carried": model.carried,
        "classes": model.costs.classes,
        "costs": model.costs.values,
        "fitted": _as_plain(model.fitted),
    }
    skops.io.dump(stored, path, compression=zipfile.ZIP_DEFLATED, compresslevel=1)


def load_model(path: Path | str) -> CostModel:
    """Open a model that `costbench compare` saved. A damaged or foreign file raises `InputError`."""
    path = Path(path)
    check_file(path)
    try:
        with zipfile.ZipFile(path) as archive:
            check_limit(path, sum(entry.file_size for entry in archive.infolist()), 8 * MAX_BYTES, "bytes")
        stored = skops.io.load(path)
        if (version := stored["format_version"]) > FORMAT_VERSION:
            raise InputError(f"{path}: the model has format version {version}. Upgrade costbench to open it.")
        columns = tuple(Column(*column) for column in stored["columns"])
        costs = CostMatrix(stored["costs"], stored["classes"])
        fitted = _from_plain(stored["fitted"], len(columns), len(costs.classes))
        fitted.probabilities(np.full((1, len(columns)), np.nan))
        return CostModel(
            METHODS[stored["method"]].name, stored["target"], columns, stored["carried"], costs, fitted
        )
    except InputError:
        raise
    except Exception as error:  # Damage can surface as any error of zipfile, json, numpy or skops.
        cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0][:200]}"
        raise InputError(f"{path}: damaged, or not a costbench model ({cause}).") from error


def _as_plain(value: Any) -> Any:
    if type(value) in _NAMES:
        return {"part": _NAMES[type(value)]} | {
            f.name: _as_plain(getattr(value, f.name)) for f in fields(value)
        }
    return [_as_plain(item) for item in value] if isinstance(value, list) else value


def _from_plain(value: Any, n_columns: int, n_classes: int) -> Any:
    if isinstance(value, list):
        return [_from_plain(item, n_columns, n_classes) for item in value]
    if not isinstance(value, dict):
        # skops would also let functions and estimators through.
        if not isinstance(value, int | float) and not (
            type(value) is np.ndarray and value.dtype.kind in "iuf"
        ):
            raise TypeError(f"a model holds no {type(value).__name__}")
        return value
    contents = {
        name: _from_plain(item, n_columns, n_classes) for name, item in value.items() if name != "part"
    }
    part = _PARTS[value["part"]](**contents)
    if isinstance(part, Tree) and not part.is_well_formed(n_columns, n_classes):
        raise ValueError("a tree's nodes do not fit together")
    return part
