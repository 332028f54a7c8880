"""costbench diff"""

from pathlib import Path

import numpy as np
import pandas as pd

from costbench.experiment.results import read_table
from costbench.experiment.tables import SUMMARY_TABLES


def run(first: Path, second: Path, tolerance: float) -> int:
    differing = 0
    for file in (f"{name}.csv" for name in SUMMARY_TABLES):
        if difference := _difference(read_table(first / file), read_table(second / file), tolerance):
            print(f"{file}: {difference}")
            differing += 1
    print(f"{len(SUMMARY_TABLES) - differing} of {len(SUMMARY_TABLES)} tables agree within {tolerance:g}.")
    return 1 if differing else 0


def _difference(first: pd.DataFrame, second: pd.DataFrame, tolerance: float) -> str | None:
    if len(first) != len(second):
        return f"{len(first)} rows against {len(second)}"
    for column in first.columns.intersection(second.columns):  # A later release may add columns.
        ours, theirs = first[column], second[column]
        if ours.dtype.kind in "if" and theirs.dtype.kind in "if":
            unequal = ~np.isclose(ours, theirs, rtol=tolerance, atol=1e-12, equal_nan=True)
        else:
            unequal = (ours != theirs).to_numpy()
        if unequal.any():
            row = unequal.argmax()
            values = f"{str(ours[row])[:30]} against {str(theirs[row])[:30]}"
            return f"{unequal.sum()} row(s) differ in {column}, first on line {row + 2}: {values}"
    return None
