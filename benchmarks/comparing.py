"""`costbench compare` with its default methods: small, with many classes, and with many rows."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import ROOT, Findings, Usage, catalogue_set, measure
from costbench.problems.frames import decode_frame
from costbench.trees.warm_up import warm_up


def run() -> Findings:
    warm_up()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        loans = [ROOT / "examples/loans.csv", ROOT / "examples/costs.csv", "--drop", "loan_id"]
        best_of_three = min(_compare(folder, loans).cpu for _ in range(3))
        yield "The README's `compare`", f"{best_of_three:.1f} CPU s"

        usage = _compare(folder, _write_many_classes(folder))
        yield "`compare` on 100 classes and 2,000 rows", str(usage)

        usage = _compare(folder, _write_many_rows(folder))
        yield (
            "`compare` on the 112,915 rows of give-me-credit",
            f"{usage.wall:.0f} s, with {usage}",
        )


def _compare(folder: Path, arguments: list[Path | str]) -> Usage:
    data, costs, *options = map(str, arguments)
    options += ["--target", "outcome", "--costs", costs, "--out", tempfile.mkdtemp(dir=folder)]
    return measure([sys.executable, "-m", "costbench", "compare", data, *options], folder)


def _write_many_classes(folder: Path) -> list[Path | str]:
    """Overlapping Gaussians in ten columns, with random costs."""
    rng, classes = np.random.default_rng(0), np.array([f"c{number}" for number in range(100)])
    y = np.arange(2_000) % len(classes)
    X = rng.normal(size=(len(classes), 10))[y] + rng.normal(scale=0.7, size=(len(y), 10))
    pd.DataFrame(X.round(4)).add_prefix("x").assign(outcome=classes[y]).to_csv(
        folder / "classes.csv", index=False
    )
    costs = [
        (predicted, actual, rng.integers(1, 10))
        for predicted in classes
        for actual in classes
        if predicted != actual
    ]
    pd.DataFrame(costs, columns=["predicted", "actual", "cost"]).to_csv(folder / "costs.csv", index=False)
    return [folder / "classes.csv", folder / "costs.csv"]


def _write_many_rows(folder: Path) -> list[Path | str]:
    data = catalogue_set("give-me-credit")
    decode_frame(data.X, data.columns).assign(outcome=data.y).to_csv(folder / "credit.csv", index=False)
    return [folder / "credit.csv", ROOT / "config/costs/give-me-credit.csv"]
