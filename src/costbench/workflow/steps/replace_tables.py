"""Move a run's new tables into the results folder, once all of them are whole."""

import shutil
from pathlib import Path

from costbench.common.errors import InputError
from costbench.study.results.tables import COLUMNS, WORK_INDEX


def run(stamp: Path, exported: Path, staged: Path, folder: Path) -> None:
    if not stamp.exists():
        raise InputError("this job has outlived its run, and another run has begun.")
    exported.unlink()  # It says that the matrices are staged, which a kill could now leave untrue.
    for earlier in folder.glob("matrices/*/*.csv"):  # Snakemake removes only those that it expects again.
        earlier.unlink()
    tables = [f"{name}.csv" for name in COLUMNS]
    matrices = [str(path.relative_to(staged)) for path in staged.glob("matrices/*/[!.]*.csv")]
    for name in (*tables, *matrices, WORK_INDEX, "run.json"):
        shutil.move(staged / name, folder / name)
    shutil.rmtree(staged, ignore_errors=True)  # A job of a killed run may still be writing there.
