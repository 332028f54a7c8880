"""Show a run's progress: one live line on a terminal, and a few lines anywhere else."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from costbench.cli.terminal import say
from costbench.workflow.runner.progress import Progress

_LEAST_SECONDS_APART = 5
_SECONDS_OF_SILENCE = 30


@contextmanager
def showing(progress: Progress) -> Iterator[Callable[[], None]]:
    """Gives a function that brings the display up to date. Lines for standard error go above the bar."""
    console = Console(stderr=True, soft_wrap=True)
    if not (sys.stderr.isatty() and console.is_interactive):
        yield Milestones(progress).update
        return
    columns = bars.BarColumn(20), bars.TextColumn("{task.description}")
    with bars.Progress(*columns, console=console, transient=True, refresh_per_second=2) as bar:
        task = bar.add_task("", total=progress.total)
        yield lambda: bar.update(task, completed=progress.done, description=progress.summary())


class Milestones:
    """A line for each tenth of the jobs, and one when the run has doubled in age without any."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._tenths = 0
        self._said_at = 0.0

    def update(self) -> None:
        progress = self._progress
        tenths = 10 * progress.done // max(progress.total, 1)  # --quiet leaves the total unknown.
        silence = progress.elapsed - self._said_at
        has_advanced = tenths > self._tenths and silence >= _LEAST_SECONDS_APART
        is_overdue = silence >= max(_SECONDS_OF_SILENCE, self._said_at)
        if (has_advanced or is_overdue) and progress.done < progress.total:
            say([progress.summary()], sys.stderr)
            self._tenths = tenths
            self._said_at = progress.elapsed
