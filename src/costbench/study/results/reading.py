"""Reading a results folder's files. One that is missing, damaged or not a study's is refused by name.

A table that has lost only whole rows can pass unnoticed.
"""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from costbench.common.errors import InputError, listing
from costbench.common.files import from_cell
from costbench.study.results.tables import (
    ADDED_TABLES,
    COLUMNS,
    NEEDED_BY,
    OPTIONAL_TABLES,
    SYNTHETIC,
    required_columns,
)

_NAMES = (
    "dataset",
    "cost_model",
    "method",
    "first",
    "second",
    "label",
    "decisions",
    "action",
    "data",
    "folds",
    "costs",
    "parameter",
    "value",
    "experiment",
    "outcome",
    "best_action",
)
# The other columns that need not hold numbers.
_WORDS = {"subset", "added", "towards", "domain", "learner", "kind"}
_WORDS |= {"logging", "estimator", "baseline", "policy", "form"}
# What run.json has had in every release, by its part.
_RECORD_KEYS = {"config": ("matrices", "folds", "repeats", "bags"), "datasets": ()}
_FORMAT_1_QUESTIONS = ("votes", "matrices", "methods")  # It always asked these, and did not record them.


def read_table(path: Path, required: Sequence[str] | None = None) -> pd.DataFrame:
    """A result table, with its usual columns or else the `required`. Names stay text, however they look.

    A table that is absent counts as empty if it is optional, or if none of the study's questions needs it.
    """
    if not path.exists() and (is_optional(path) or _is_unneeded(path)):
        return pd.DataFrame(columns=COLUMNS[path.stem])
    _check_exists(path)
    try:
        content = path.read_bytes()
        _check_rows(content, required_columns(path.stem) if required is None else required)
        table = pd.read_csv(
            io.BytesIO(content),
            converters=dict.fromkeys(_NAMES, from_cell),
            keep_default_na=False,
            na_values=[""],
        )
        _check_numbers(table, COLUMNS[path.stem])
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: damaged, or not a study's table: {str(error).strip()}.") from None
    return table


def is_optional(path: Path) -> bool:
    """Whether any results may lack this table, or it is newer than the release its folder may be from."""
    if path.stem in OPTIONAL_TABLES:
        return True
    if path.stem not in ADDED_TABLES:
        return False
    return not (path.parent / "run.json").exists() or "format" not in read_record(path.parent)


def _is_unneeded(path: Path) -> bool:
    """Whether the folder's run.json shows that the study has no use for this table."""
    if path.stem not in NEEDED_BY or not (path.parent / "run.json").exists():
        return False
    record = read_record(path.parent)
    if path.stem in SYNTHETIC and not record["config"].get("synthetic", True):
        return True
    if path.stem == "smoothing" and "bagcost_laplace" not in record["config"].get("methods", []):
        return True
    return NEEDED_BY[path.stem].isdisjoint(questions_in(record))


def read_record(folder: Path) -> dict[str, Any]:
    """The folder's run.json."""
    path = folder / "run.json"
    _check_exists(path)
    try:
        record = json.loads(path.read_bytes())
        _check_record(record)
    except ValueError as error:
        raise InputError(f"{path}: damaged, or not a study's record: {error}.") from None
    return record


def questions_in(record: dict[str, Any]) -> list[str]:
    """What a study asks, from its run.json."""
    return list(record["config"].get("questions", _FORMAT_1_QUESTIONS))


def _check_exists(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path}: no such file. Is {path.parent} a study's results folder?")


def _check_rows(content: bytes, required: Sequence[str]) -> None:
    """pandas would fill a row that was cut off with missing values."""
    rows = csv.reader(io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline=""))
    header = next(rows, [])
    if lacking := [column for column in required if column not in header]:
        raise ValueError(f"it lacks the column(s) {listing(lacking)}")
    for row in filter(None, rows):
        if len(row) != len(header):
            raise ValueError(f"line {rows.line_num} has {len(row)} cell(s), and the header {len(header)}")
    if not content.endswith(b"\n"):
        raise ValueError(f"line {rows.line_num} has no line end, and so seems to be cut off")


def _check_numbers(table: pd.DataFrame, columns: Sequence[str]) -> None:
    for column in table.columns.intersection(columns).difference([*_NAMES, *_WORDS]):
        cells = table[column].dropna()
        if cells.dtype.kind in "bif":
            continue
        is_number = pd.to_numeric(cells, errors="coerce").notna()
        for row, cell in cells[~is_number & ~cells.isin(["True", "False"])].items():
            raise ValueError(f"line {row + 2} has {cell[:30]!r} in the column {column!r}")


def _check_record(record: Any) -> None:
    for part, keys in _RECORD_KEYS.items():
        if not (isinstance(record, dict) and isinstance(record.get(part), dict)):
            raise ValueError(f"it lacks {part!r}")
        if lacking := [key for key in keys if key not in record[part]]:
            raise ValueError(f"its {part} lacks {listing(lacking)}")
