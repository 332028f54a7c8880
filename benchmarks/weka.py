"""Weka as a black box, on a warm JVM."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import default_folds
from costbench.problems.problem import Dataset

JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))


def write_arff(data: Dataset, path: Path) -> None:
    def levels(count: int) -> str:
        return "{" + ",".join(map(str, range(max(count, 1)))) + "}"

    kinds = ["numeric" if column.levels is None else levels(len(column.levels)) for column in data.columns]
    header = [f"@attribute a{j} {kind}" for j, kind in enumerate([*kinds, levels(len(data.classes))])]
    rows = (
        ",".join("?" if np.isnan(v) else f"{v:.15g}" for v in row)
        for row in np.column_stack([data.X, data.y])
    )
    path.write_text("\n".join(["@relation fold", *header, "@data", *rows, ""]))


@contextmanager
def warm_weka() -> Iterator[Callable[[str, str], float]]:
    """Yields a function from a task (`fit` or `methods`) and a default data set to CPU seconds."""
    if not JAR.exists():
        raise SystemExit("The peer is missing: apt-get install weka default-jdk-headless, or set WEKA_JAR.")
    command = ["java", "-cp", str(JAR), str(Path(__file__).with_name("WekaTimes.java"))]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as java,
    ):

        def seconds(task: str, name: str) -> float:
            assert java.stdin and java.stdout
            print(
                task, f"{folder}/{name}.train", f"{folder}/{name}.test", sep="\t", file=java.stdin, flush=True
            )
            return float(java.stdout.readline())

        for name, fold in default_folds().items():
            data = fold.training.data
            write_arff(data, Path(folder, f"{name}.train"))
            write_arff(
                replace(data, X=fold.test_rows, y=np.zeros(len(fold.test_rows))), Path(folder, f"{name}.test")
            )
        for name in default_folds():
            seconds("methods", name)  # 2,600 fits, for the JIT compiler
        yield seconds
