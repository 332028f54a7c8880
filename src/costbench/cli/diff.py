"""costbench diff: compare two studies' result tables."""

from pathlib import Path

import numpy as np
import pandas as pd

from costbench.errors import InputError
from costbench.study.results import read_table
from costbench.study.tables import ADDED_COLUMNS, ADDED_TABLES, COLUMNS, SUMMARY_TABLES, TIME_COLUMN


def run(first: Path, second: Path, tolerance: float) -> int:
    if not 0 <= tolerance < np.inf:
        raise InputError(f"--tolerance must be a number of at least 0, not {tolerance}.")
    # A folder of an earlier release lacks these tables, which is no difference in the results.
    lacking = {
        name for name in ADDED_TABLES for folder in (first, second) if not (folder / f"{name}.csv").exists()
    }
    names = [name for name in SUMMARY_TABLES if name not in lacking]
    differing = 0
    for name in names:
        tables = [read_table(folder / f"{name}.csv") for folder in (first, second)]
        required = [column for column in COLUMNS[name] if column not in ADDED_COLUMNS.get(name, [])]
        if difference := _difference(tables[0], tables[1], required, tolerance):
            print(f"{name}.csv: {difference}")
            differing += 1
    print(f"{len(names) - differing} of {len(names)} tables agree within {tolerance:g}.")
    return 1 if differing else 0


def _difference(
    first: pd.DataFrame, second: pd.DataFrame, required: list[str], tolerance: float
) -> str | None:
    """The first way in which two tables differ. A column beyond the `required` may be in one alone."""
    if len(first) != len(second):
        return f"{len(first)} rows against {len(second)}"
    shared = first.columns.intersection(second.columns)
    for column in required:
        if column not in shared:
            return f"the column {column} is missing"
    for column in shared.difference([TIME_COLUMN], sort=False):
        ours = first[column]
        theirs = second[column]
        if ours.dtype.kind in "if" and theirs.dtype.kind in "if":
            unequal = ~np.isclose(ours, theirs, rtol=tolerance, atol=1e-12, equal_nan=True)
        else:
            unequal = (ours != theirs).to_numpy()
        if unequal.any():
            row = unequal.argmax()
            values = f"{str(ours[row])[:30]} against {str(theirs[row])[:30]}"
            return f"{unequal.sum()} row(s) differ in {column}, first on line {row + 2}: {values}"
    return None
