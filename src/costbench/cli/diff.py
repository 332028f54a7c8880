"""costbench diff: compare two studies' result tables."""

from pathlib import Path

import numpy as np
import pandas as pd

from costbench.common.errors import InputError
from costbench.study.results.reading import is_optional, read_table
from costbench.study.results.tables import SUMMARY_TABLES, TIME_COLUMN, required_columns


def run(first: Path, second: Path, tolerance: float) -> int:
    if not 0 <= tolerance < np.inf:
        raise InputError(f"--tolerance must be a number of at least 0, not {tolerance}.")
    paths = [folder / f"{name}.csv" for name in SUMMARY_TABLES for folder in (first, second)]
    # An optional table that one folder lacks is no difference. One that no question needs is read as empty.
    lacking = {path.stem for path in paths if not path.exists() and is_optional(path)}
    names = [name for name in SUMMARY_TABLES if name not in lacking]
    differing = 0
    for name in names:
        required = required_columns(name)
        # Without its first column, it is some other table. The lack of a later one is a difference.
        tables = [read_table(folder / f"{name}.csv", required[:1]) for folder in (first, second)]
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
