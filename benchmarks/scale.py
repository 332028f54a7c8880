"""Large data sets, many matrices, and threads."""

import math
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.common import Findings, catalogue_set, first_fold, run_study, seconds, synthetic_set
from costbench import BagCost
from costbench.learners.training import Training
from costbench.problems.problem import Problem
from costbench.trees.c45.fit import warm_up


def run() -> Findings:
    warm_up()
    for name in ("letter", "adult"):
        training = first_fold(catalogue_set(name)).training
        yield (
            f"One fit on a fold of {name}",
            f"{seconds(partial(training.learner.fit, training.data.y), 5):.3f} s",
        )

    times = []
    for n_rows in (10_000, 100_000, 1_000_000):
        data = synthetic_set(n_rows)
        fit = partial(Training(Problem(data), 0).learner.fit, data.y)
        taken, depth = seconds(fit, 3), fit().counts[1:].sum() / n_rows
        yield f"One fit, {n_rows:,} rows by 20", f"{taken:.3f} s; a row's mean depth is {depth:.0f}"
        times.append(taken)
    yield "A fit's time from 10,000 to 1,000,000 rows", f"n^{math.log(times[-1] / times[0], 100):.2f}"

    data = synthetic_set(100_000)
    one, two = (seconds(partial(BagCost(n_jobs=n).fit, data.X, data.y), 1, time.perf_counter) for n in (1, 2))
    yield "BagCost on 100,000 rows, two threads against one", f"{one / two:.2f}x"

    with tempfile.TemporaryDirectory() as folder:
        settings = [
            "--until",
            "score",
            "--config",
            "datasets=[german-credit,vehicle]",
            "cost_models=[uniform]",
        ]
        few, many = (run_study(Path(folder, str(n)), 1, *settings, f"matrices={n}") for n in (300, 3000))
    yield "3,000 matrices against 300: CPU time", f"{many.cpu / few.cpu:.1f} times"
    yield (
        "3,000 matrices against 300: largest process",
        f"{many.megabytes:.0f} MB against {few.megabytes:.0f} MB",
    )
