"""Reading and typing a table of 200,000 rows by 22, against pandas.read_csv."""

import csv
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.common import Findings
from costbench.columns.labelled import label_sheet
from costbench.problems.problem import Dataset
from costbench.readers.formats import read_sheet

N_ROWS = 200_000
ROUNDS = 7  # Each side's best counts, because a shared machine's speed comes and goes.
# By name: how pandas writes the file, and what it must be told to read it back.
FORMS = {
    "plain": ({}, {}),
    "with quotes and NA, as R writes it": ({"quoting": csv.QUOTE_NONNUMERIC, "na_rep": "NA"}, {}),
    "with semicolons and decimal commas": ({"sep": ";", "decimal": ","}, {"sep": ";", "decimal": ","}),
}


def run() -> Findings:
    pa.set_cpu_count(os.cpu_count())  # The other parts run on one thread. Here both sides may use all.
    table = _table()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, (writing, reading) in FORMS.items():
            table.to_csv(path, index=False, **writing)
            counts = _read(path).counts()
            assert (counts["rows"], counts["attributes"], counts["nominal"]) == (N_ROWS, 21, 5)
            sides = partial(_read, path), partial(pd.read_csv, path, **reading)
            rounds = [[_timed(side) for side in sides] for _ in range(ROUNDS)]
            (wall, cpu), (their_wall, their_cpu) = np.min(rounds, axis=0)
            in_seconds = f"{wall:.2f} s against {their_wall:.2f} s"
            yield (
                f"Reading a CSV, {name}",
                f"{wall / their_wall:.1f} ({in_seconds}); in CPU time {cpu / their_cpu:.1f}",
            )


def _timed(work: Callable[[], object]) -> tuple[float, float]:
    """On the clock, and in CPU time."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def _read(path: Path) -> Dataset:
    return label_sheet(read_sheet(path, ["outcome"]), "outcome").dataset


def _table() -> pd.DataFrame:
    """Ten columns of decimals, half of them with gaps, six of whole numbers, five of words and a label."""
    rng = np.random.default_rng(0)
    columns = {}
    for j in range(10):
        values = rng.normal(scale=10 ** (j % 4), size=N_ROWS).round(2 + j // 2 * 2)
        columns[f"decimal{j}"] = np.where(rng.random(N_ROWS) < 0.03 * (j % 2), np.nan, values)
    for j in range(6):
        columns[f"whole{j}"] = rng.integers(0, 10 ** (j + 1), N_ROWS)
    for j in range(5):
        columns[f"word{j}"] = rng.choice([f"level {i}" for i in range(3 + 10 * j)], N_ROWS)
    return pd.DataFrame(columns | {"outcome": rng.choice(["bad", "good"], N_ROWS)})
