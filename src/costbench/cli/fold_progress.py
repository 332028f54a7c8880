"""How far a comparison has come, and how long it has left."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from threading import Lock

from numba.core.event import install_recorder
from rich import progress as bars
from rich.console import Console

from costbench.analyst.compare.folds import Step
from costbench.analyst.compare.setup import Setup
from costbench.cli.terminal import say

_FINISHING = "Refitting, and writing the report"
_SECONDS_TO_WRITE = 1.5  # for the report's imports and the files


class FoldClock:
    """Counts the steps of the folds, of which `at_once` run side by side.

    Time is taken to grow with the training rows: `sizes` has each fold's, and `afterwards` those on which the
    chosen method is trained again, for the saved model and the report.
    """

    def __init__(self, sizes: Sequence[int], afterwards: int, n_methods: int, at_once: int) -> None:
        self._sizes = sizes
        self._afterwards = afterwards
        self._n_methods = n_methods
        self._at_once = min(at_once, len(sizes))
        self._seconds: dict[int, list[float]] = defaultdict(list)  # by fold, for each of its methods

    def advance(self, step: Step, has_compiled: bool = False) -> str | None:
        """Count a step. At the end of a fold, or always if there is only one, say where the work stands."""
        seconds = self._seconds[step.fold]
        seconds.append(step.seconds)
        n_folds = len(self._sizes)
        if len(seconds) < self._n_methods:
            return (
                f"Method {len(seconds)} of {self._n_methods} done: {step.method}." if n_folds == 1 else None
            )
        left = [fold for fold in range(n_folds) if len(self._seconds[fold]) < self._n_methods]
        done = "All methods done" if n_folds == 1 else f"Fold {n_folds - len(left)} of {n_folds} done"
        if has_compiled and step.fold < self._at_once:
            return f"{done}. The time went on compiling, which only a first run needs."
        # Which method will be chosen is not known yet. The slowest often is.
        finish = max(seconds) * self._afterwards / self._sizes[step.fold] + _SECONDS_TO_WRITE
        if not left:
            return f"{done}. {_FINISHING}: about {_as_time(finish)}."
        a_row = sum(seconds) / self._sizes[step.fold]
        work = [max(a_row * self._sizes[fold] - sum(self._seconds[fold]), 0) for fold in left]
        remaining = max(sum(work) / self._at_once, *work) + finish
        return f"{done}; about {_as_time(remaining)} left."


def _as_time(seconds: float) -> str:
    return f"{math.ceil(seconds)} s" if seconds < 90 else f"{seconds / 60:.0f} min"


def _rows_trained_afterwards(setup: Setup) -> int:
    """The training rows of the saved model and of the report's, but for those that a kept fold spares."""
    if setup.splits_to_keep:
        return 0 if setup.split_plan.has_test_file else len(setup.final_rows)
    return len(setup.final_rows) + sum(int(split.train.sum()) for split in setup.split_plan.few_splits)


@contextmanager
def showing_progress(setup: Setup) -> Iterator[Callable[[Step], None]]:
    """Gives the function to call after each step, from any thread."""
    sizes = [int(split.train.sum()) for split in setup.splits]
    afterwards = _rows_trained_afterwards(setup)
    n_methods = len(setup.trained_methods)
    clock, lock = FoldClock(sizes, afterwards, n_methods, setup.cores), Lock()
    console = Console(stderr=True)
    is_live = sys.stderr.isatty() and console.is_interactive
    text = bars.TextColumn("{task.description}", markup=False)
    bar = bars.Progress(bars.BarColumn(20), bars.TimeElapsedColumn(), text, console=console, transient=True)
    task = bar.add_task("Training.", total=len(sizes) * n_methods + 1)

    def step_done(step: Step) -> None:
        with lock:
            message = clock.advance(step, bool(compilations.buffer))
            if is_live:
                bar.update(task, description=message, advance=1)
            elif message:
                say([message], sys.stderr)

    with install_recorder("numba:compile") as compilations, bar if is_live else nullcontext():
        yield step_done
