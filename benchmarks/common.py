"""Data and measuring that the benchmarks share."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import psutil
import yaml

from costbench.cli.init import run as write_study
from costbench.data.catalogue import read_catalogue
from costbench.data.download import fetch
from costbench.data.load import load_source
from costbench.learners.training import Training
from costbench.problems.problem import Column, Dataset, Problem
from costbench.problems.splits import KFold, Split

ROOT = Path(__file__).parents[1]
CONFIG = yaml.safe_load((ROOT / "config/config.yaml").read_text())
FULL_CONFIG = yaml.safe_load((ROOT / "config/full.yaml").read_text())
Findings = Iterator[tuple[str, str]]  # what was measured, and the result


def catalogue_set(name: str) -> Dataset:
    source = read_catalogue(ROOT / "config/catalogue.tsv")[name]
    return load_source(source, fetch(source)).dataset


@dataclass(frozen=True)
class Fold:
    """One split of a data set, with its two sides taken out."""

    problem: Problem
    split: Split
    training: Training
    test_rows: np.ndarray


def first_fold(data: Dataset) -> Fold:
    problem = Problem(data)
    split = KFold(CONFIG["folds"]).split(problem, 0)[0]
    return Fold(problem, split, Training(problem.for_training(split.train), 0), data.X[split.test])


@cache
def default_folds() -> dict[str, Fold]:
    return {name: first_fold(catalogue_set(name)) for name in CONFIG["datasets"]}


def synthetic_set(n_rows: int) -> Dataset:
    """Twenty Gaussian columns, of which six decide a noisy label."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 20)).round(5)
    score = X[:, 0] + X[:, 1] * X[:, 2] + np.sin(2 * X[:, 3]) + 0.5 * X[:, 4] - 0.5 * np.abs(X[:, 5])
    y = (score + 0.5 * rng.normal(size=n_rows) > 0).astype(int)
    return Dataset(X, y, tuple(Column(f"x{j}") for j in range(20)), ("0", "1"))


def seconds(
    work: Callable[[], object], repeats: int = 1, clock: Callable[[], float] = time.thread_time
) -> float:
    """The median, by default in CPU time."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return float(np.median(times))


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float  # with all of its children
    own_cpu: float
    megabytes: float  # of the largest process

    def __str__(self) -> str:
        return f"{self.megabytes:,.0f} MB and {self.cpu:.1f} CPU s"


def measure(command: list[str], folder: Path = ROOT, **environment: str) -> Usage:
    # Through GNU time, because a direct child's peak memory would start at this process's own.
    timed = [shutil.which("time") or "/usr/bin/time", "--format", "%M", *command]
    start = time.perf_counter()
    process = subprocess.Popen(
        timed,
        cwd=folder,
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    own_cpu, before = 0.0, psutil.Process().cpu_times()
    while True:
        try:
            log = process.communicate(timeout=0.25)[1]
            break
        except subprocess.TimeoutExpired:
            with suppress(psutil.Error, IndexError):
                own_cpu = sum(psutil.Process(process.pid).children()[0].cpu_times()[:2])
    if process.returncode:
        raise SystemExit(log)
    cpu = sum(psutil.Process().cpu_times()[2:4]) - sum(before[2:4])
    return Usage(time.perf_counter() - start, cpu, own_cpu, int(log.split()[-1]) / 1000)


def run_study(folder: Path, cores: int, *arguments: str, **environment: str) -> Usage:
    """In a new folder, unless it has a study already."""
    if not (folder / "Snakefile").exists():
        with redirect_stdout(None):
            write_study(folder)
    command = [sys.executable, "-m", "snakemake", "--cores", str(cores), *arguments]
    return measure(command, folder, **environment)
