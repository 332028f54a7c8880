"""The whole default study: against Weka, on more cores, and its share of start-up."""

import json
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import psutil

from benchmarks.common import CONFIG, Findings, Usage, default_folds, measure, run_study
from benchmarks.schedule import predicted_seconds, recorded_jobs
from benchmarks.weka import warm_weka
from costbench.trees.warm_up import warm_up
from costbench.workflow.forking import SERVERS, ForkServer, server_of

_EMPTY_JOBS = 50
_LOAD = """
import json, sys, time
from pathlib import Path
from costbench.workflow.forking.server import load

seconds = {}
for step in sys.argv[2:]:
    start = time.process_time()
    load(step)
    seconds[step] = time.process_time() - start
Path(sys.argv[1]).write_text(json.dumps(seconds))
"""


def loading_seconds(steps: list[str], folder: Path) -> dict[str, float]:
    """The CPU time that its fork server takes to load each step, after those before it."""
    seconds = {}
    for server in SERVERS:
        own_steps = [step for step in steps if server_of(step) == server]
        measure([sys.executable, "-c", _LOAD, str(folder / "loading.json"), *own_steps])
        seconds |= json.loads((folder / "loading.json").read_text())
    return seconds


def seconds_to_fork(steps: list[str]) -> float:
    """The CPU time of a job that does nothing: its shell, its client, and a copy of a full server."""
    server = ForkServer()
    server.start()
    process = psutil.Process(server.process.pid)

    def run_empty_jobs(names: list[str]) -> float:
        words = " ".join([*server.prefix, sys.executable, "-m", "costbench.workflow"])
        script = f'for step; do bash -c "{words} $step {{}} --help; true"; done'
        before = sum(process.cpu_times()[:4])
        clients = measure(["bash", "-c", script, "bash", *names], OMP_NUM_THREADS="1").cpu
        return clients + sum(process.cpu_times()[:4]) - before

    run_empty_jobs(steps)
    seconds = run_empty_jobs(["train"] * _EMPTY_JOBS) / _EMPTY_JOBS
    server.stop()
    return seconds


def late_import_seconds(folder: Path) -> float:
    """What the jobs imported for themselves, from the logs of a run with PYTHONPROFILEIMPORTTIME."""
    logs = "".join(log.read_text() for log in folder.glob("results/logs/**/*.log"))
    return sum(map(int, re.findall(r"^import time: +(\d+)", logs, re.MULTILINE))) / 1e6


def scheduling(folder: Path, one: Usage, two: Usage) -> Findings:
    """`folder` has the run on one core."""
    jobs = recorded_jobs(folder)
    steps = list(dict.fromkeys(job.step for job in jobs))
    loading = loading_seconds(steps, folder)
    on_two, on_eight = (predicted_seconds(jobs, one.wall, loading, cores) for cores in (2, 8))
    yield (
        "The study, two cores against one",
        f"{one.wall / two.wall:.2f}x ({two.wall:.0f} s against {one.wall:.0f} s; predicted {on_two:.0f} s)",
    )
    yield "The study, eight cores against one, predicted", f"{one.wall / on_eight:.1f}x ({on_eight:.1f} s)"

    parts = {
        "Snakemake": one.own_cpu,
        "the fork servers' imports": sum(loading.values()),
        f"starting {len(jobs)} jobs": len(jobs) * seconds_to_fork(steps),
        "their own imports": late_import_seconds(folder),
    }
    listed = ", ".join(f"{name} {seconds:.1f} s" for name, seconds in parts.items())
    share = sum(parts.values()) / one.cpu
    yield "Share of starting jobs, importing and Snakemake itself", f"{share:.0%} ({listed})"


def run() -> Findings:
    warm_up()
    with warm_weka() as weka:  # This also fills the download cache.
        sample = np.median([sum(weka("methods", name) for name in default_folds()) for _ in range(3)])
    scaled = sample * CONFIG["folds"] * CONFIG["matrices"] * len(CONFIG["cost_models"])
    yield "Weka, one fold and one matrix of every set", f"{sample:.1f} CPU s, scaled to {scaled / 3600:.1f} h"
    with tempfile.TemporaryDirectory() as folder:
        two = run_study(Path(folder, "two"), 2)
        one = run_study(Path(folder, "one"), 1, PYTHONPROFILEIMPORTTIME="1")
        yield "The study's CPU time against Weka's", f"{scaled / two.cpu:.0f}x ({two.cpu:.0f} CPU s)"
        yield from scheduling(Path(folder, "one"), one, two)
    yield "The study's largest process", f"{two.megabytes:.0f} MB"
