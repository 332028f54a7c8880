"""The README's `compare` with an empty cache of kernels, as after installing, against the next run."""

import sys
import tempfile
from statistics import median

from benchmarks.common import ROOT, Findings, Usage, measure

ROUNDS = 3


def run() -> Findings:
    rounds = [_first_and_second() for _ in range(ROUNDS)]
    for clock, name in (("wall", "wall time"), ("cpu", "CPU time")):
        firsts, seconds = ([getattr(usage, clock) for usage in runs] for runs in zip(*rounds, strict=True))
        ratio = median(first / second for first, second in zip(firsts, seconds, strict=True))
        result = f"{ratio:.1f}x ({median(firsts):.1f} s against {median(seconds):.1f} s)"
        yield f"The first `compare` against the second, in {name}", result


def _first_and_second() -> tuple[Usage, Usage]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "costbench", "compare", str(ROOT / "examples/loans.csv")]
        command += ["--target", "outcome", "--costs", str(ROOT / "examples/costs.csv")]
        first, second = (
            measure([*command, "--out", f"{folder}/{name}"], NUMBA_CACHE_DIR=f"{folder}/cache")
            for name in ("first", "second")
        )
    return first, second
