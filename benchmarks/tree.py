"""One C4.5 fit against J48, and the first compilation."""

import sys
import tempfile
from functools import partial
from statistics import geometric_mean

from benchmarks.common import Findings, default_folds, measure, seconds
from benchmarks.weka import warm_weka
from costbench.tree.warm_up import warm_up

ROUNDS = 9  # Each side's best counts, because a shared machine's speed comes and goes.


def run() -> Findings:
    warm_up()
    ratios = {}
    with warm_weka() as weka:
        for name, fold in default_folds().items():
            fit = partial(fold.training.learner.fit, fold.training.data.y)
            rounds = [(weka("fit", name), seconds(fit, 15)) for _ in range(ROUNDS)]
            ratios[name] = min(theirs for theirs, _ in rounds) / min(ours for _, ours in rounds)
    print({name: round(ratio, 1) for name, ratio in ratios.items()}, file=sys.stderr)
    worst = min(ratios, key=ratios.__getitem__)
    yield "One fit against J48, geometric mean", f"{geometric_mean(ratios.values()):.1f}x"
    yield "The same, on the worst set", f"{ratios[worst]:.1f}x ({worst})"
    with tempfile.TemporaryDirectory() as empty:
        compiling = measure([sys.executable, "-m", "costbench.tree.warm_up"], NUMBA_CACHE_DIR=empty)
    yield "First compilation", f"{compiling.wall:.0f} s"
