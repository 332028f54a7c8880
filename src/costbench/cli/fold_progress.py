"""Show a comparison's progress: one live line on a terminal, and a line for each fold anywhere else."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from costbench.cli.terminal import say

_FOLDS_AFTERWARDS = 3  # The refit and the worth of the columns take about as long as this many.


class FoldClock:
    """Counts folds, of which `at_once` run side by side, by a clock that counts seconds."""

    def __init__(self, total: int, at_once: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.total = total
        self.done = 0
        self._at_once = min(at_once, total)
        self._clock = clock
        self._began = clock()

    def advance(self) -> str:
        """Count a fold, and say where the comparison stands."""
        self.done += 1
        if self.done == self.total:
            return f"Fold {self.done} of {self.total} done. Refitting, and writing the report."
        rounds_done = math.ceil(self.done / self._at_once)
        rounds_left = math.ceil(self.total / self._at_once) - rounds_done + _FOLDS_AFTERWARDS
        seconds = (self._clock() - self._began) / rounds_done * rounds_left
        left = f"{math.ceil(seconds)} s" if seconds < 90 else f"{seconds / 60:.0f} min"
        return f"Fold {self.done} of {self.total} done; about {left} left."


@contextmanager
def showing_folds(total: int, at_once: int) -> Iterator[Callable[[], None]]:
    """Gives the function to call after each fold."""
    clock = FoldClock(total, at_once)
    console = Console(stderr=True)
    if not (sys.stderr.isatty() and console.is_interactive):
        yield lambda: say([clock.advance()], sys.stderr)
        return
    columns = bars.BarColumn(20), bars.TimeElapsedColumn(), bars.TextColumn("{task.description}")
    with bars.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("The first fold will tell how long it takes.", total=total + 1)
        yield lambda: bar.update(task, description=clock.advance(), advance=1)
