"""`costbench compare` with its default methods: small, with many classes, and with many rows.

On large tables it is also set against the same run with `recommended` alone.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.common import ROOT, Findings, Usage, catalogue_set, measure
from benchmarks.real_columns import postcodes
from costbench.problems.frames import decode_frame
from costbench.trees.warm_up import warm_up

N_ROWS = 30_000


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

        for kind, write in LARGE_TABLES.items():
            yield (
                f"`compare` against `recommended` alone, on {kind}",
                against_recommended(folder, write(folder)),
            )


def against_recommended(folder: Path, arguments: list[Path | str]) -> str:
    default, alone = _compare(folder, arguments), _compare(folder, [*arguments, "--methods", "recommended"])
    return (
        f"{default.cpu / alone.cpu:.2f} times the CPU time ({default.cpu:.0f} s against {alone.cpu:.0f}), "
        f"and {default.wall / alone.wall:.2f} times the wall time"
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


def _write_noise(folder: Path) -> list[Path | str]:
    """Both actions cost the same on average, so no method is behind."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(N_ROWS, 12)).round(3)).add_prefix("x")
    table["outcome"] = np.where(rng.random(N_ROWS) < 1 / 6, "bad", "good")
    table.to_csv(folder / "noise.csv", index=False)
    return [folder / "noise.csv", ROOT / "examples/costs.csv"]


def _wide_table() -> pd.DataFrame:
    """A weak signal among numbers, postcodes and mostly blank levels, on which C4.5 is slowest."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N_ROWS, 40)).round(3)
    table = pd.DataFrame(X).add_prefix("x").assign(postcode=postcodes(N_ROWS, False, rng, 3_000)["postcode"])
    log_odds = 0.4 * X[:, 0] + 0.3 * X[:, 1] * X[:, 2] - 2
    log_odds += 0.4 * rng.normal(size=3_000)[table["postcode"].factorize()[0]]
    for column in range(6):
        levels = rng.integers(20, size=N_ROWS)
        log_odds += 0.2 * rng.normal(size=20)[levels]
        table[f"answer{column}"] = np.where(
            rng.random(N_ROWS) < 0.7, None, np.char.add("a", levels.astype(str))
        )
    return table.assign(outcome=np.where(rng.random(N_ROWS) < expit(log_odds), "bad", "good"))


def _write_wide(folder: Path) -> list[Path | str]:
    _wide_table().to_csv(folder / "wide.csv", index=False)
    return [folder / "wide.csv", ROOT / "examples/costs.csv"]


def _write_wide_with_test_file(folder: Path) -> list[Path | str]:
    """With one split, the trial is the largest share of the work."""
    table, n_trained = _wide_table(), N_ROWS * 4 // 5
    table[:n_trained].to_csv(folder / "train.csv", index=False)
    table[n_trained:].to_csv(folder / "test.csv", index=False)
    return [folder / "train.csv", ROOT / "examples/costs.csv", "--test", folder / "test.csv"]


LARGE_TABLES = {
    "30,000 rows of noise": _write_noise,
    "30,000 rows by 47, with postcodes": _write_wide,
    "the same with a test file": _write_wide_with_test_file,
}
