"""`costbench predict` on one row against importing pandas, and on long files against a copy by pandas."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import Findings, Usage, measure, synthetic_set
from costbench import CostMatrix, compare

SIZES = (250_000, 1_000_000)
# Each method, and its training rows. A model of more rows takes longer to open.
ONE_ROW_MODELS = (
    ("recommended", 2_000),
    ("bagcost", 2_000),
    ("logistic", 2_000),
    ("rules", 2_000),
    ("recommended", 30_000),
)
REPEATS = 5
_COPY = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"


def run() -> Findings:
    yield from one_row()
    yield from long_files()


def one_row() -> Findings:
    """Whole processes in turn, for models of numbers, a date, a code and a text, with costs by row."""
    costs = CostMatrix([[0, "0.1 * amount"], ["0.5 * amount", 0]], classes=["0", "1"])
    commands = (["-m", "costbench", "predict", "model.skops", "new.csv"], ["-c", "import pandas"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for method, n_rows in ONE_ROW_MODELS:
            table = _mixed_table(n_rows)
            result = compare(table, "y", costs, methods=[method], save=method, folds=2)
            result.model.save(folder / "model.skops")
            table.drop(columns="y").head(1).to_csv(folder / "new.csv", index=False)
            seconds = [
                [measure([sys.executable, *command], folder).cpu for command in commands]
                for _ in range(REPEATS)
            ]
            ours, theirs = np.median(seconds, axis=0)
            yield (
                f"`predict` on one row with `{method}` of {n_rows:,} rows, against importing pandas",
                f"{ours / theirs:.1f} times: {ours:.2f} CPU s, against {theirs:.2f}",
            )


def long_files() -> Findings:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        costs = CostMatrix([[0, 1], [5, 0]], classes=["0", "1"])
        result = compare(_table(2_000), "y", costs, methods=["logistic"], save="logistic", folds=2)
        result.model.save(folder / "model.skops")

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


def _mixed_table(n_rows: int) -> pd.DataFrame:
    """With an amount, and a date, a code and a text that each say a little of the label."""
    table, rng = _table(n_rows), np.random.default_rng(0)
    by_date, by_code, by_text = table["y"].to_numpy() ^ (rng.random((3, n_rows)) < 0.3)
    words = ["rang", "about", "the", "fee", "and", "asked", "for", "a", "new", "card"]
    return table.assign(
        amount=rng.integers(100, 10_000, n_rows),
        opened=np.datetime64("2024-01-01") + 7 * rng.integers(100, size=n_rows) + 5 * by_date,
        postcode=[f"{'NS'[side]}W{rng.integers(100)}" for side in by_code],
        remark=[" ".join([*rng.choice(words, 6), "late" if is_late else "paid"]) for is_late in by_text],
    )
