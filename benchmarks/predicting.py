"""`costbench predict` on long files, against a copy of the same file by pandas.read_csv and to_csv."""

import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.common import Findings, Usage, measure, synthetic_set
from costbench import CostMatrix, compare

SIZES = (250_000, 1_000_000)
_COPY = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"


def run() -> Findings:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        costs = CostMatrix([[0, 1], [5, 0]], classes=["0", "1"])
        result = compare(_table(2_000), "y", costs, methods=["logistic"], save="logistic", folds=2)
        result.model.save(folder / "model.skops")

        yield "`predict` on 100 rows, which is its imports", str(_predict(folder, 100))
        for n_rows in SIZES:
            ours = _predict(folder, n_rows)
            theirs = measure([sys.executable, "-c", _COPY, "new.csv", "copy.csv"], folder)
            yield (
                f"`predict` on {n_rows:,} rows by 20, against a copy by pandas",
                f"{ours}, against {theirs}",
            )


def _predict(folder: Path, n_rows: int) -> Usage:
    _table(n_rows).drop(columns="y").to_csv(folder / "new.csv", index=False)
    arguments = ["predict", "model.skops", "new.csv", "--out", "out.csv"]
    return measure([sys.executable, "-m", "costbench", *arguments], folder)


def _table(n_rows: int) -> pd.DataFrame:
    data = synthetic_set(n_rows)
    return pd.DataFrame(data.X, columns=[column.name for column in data.columns]).assign(y=data.y)
