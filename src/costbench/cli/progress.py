"""How far a run has come, about how long the rest will take, and showing that."""

import os
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from statistics import fmean
from typing import TextIO, cast

from rich import progress as bars
from rich.console import Console
from rich.file_proxy import FileProxy

# These take from seconds to hours, so only the run's own jobs can tell how long.
_LONG_RULES = (
    "train",
    "measure_coverage",
    "bag_synthetic_domains",
    "vary_columns",
    "measure_log_coverage",
    "rank_on_logs",
    "run_experiment",
)
_ENOUGH_JOBS = 3

# The drawing comes last, too late to be learnt, but takes much the same time in every study.
_DRAW = "draw"
_SECONDS_FOR_ALL_DRAWING = 30
_SECONDS_FOR_A_SHORT_JOB = 1

_SECONDS_BETWEEN_UPDATES = 0.5
_LEAST_SECONDS_APART = 5
_SECONDS_OF_SILENCE = 30


class Progress:
    """The jobs of one run, timed by a clock that counts seconds. Several threads may use it."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.total = 0
        self.done = 0
        self.failed: set[int] = set()  # the jobs that have failed, and have not been started again
        self._clock = clock
        self._began = clock()
        self._waiting: Counter[str] = Counter()
        self._running: dict[int, tuple[str, float]] = {}  # by job id: its kind, and when it started
        self._durations: defaultdict[str, list[float]] = defaultdict(list)
        self._most_at_once = 1
        self._lock = threading.Lock()

    @property
    def elapsed(self) -> float:
        """The seconds since the run began."""
        return self._clock() - self._began

    def expect(self, jobs_by_rule: Mapping[str, int]) -> None:
        """Take note of the jobs to run, before any has started."""
        for rule, count in jobs_by_rule.items():
            self.total += count
            self._waiting[_kind(rule)] += count

    def start(self, job: int, rule: str) -> None:
        """A job has started, for the first time or again."""
        with self._lock:
            self.failed.discard(job)
            if job not in self._running:  # One whose output is missing is started again with no failure.
                self._waiting[_kind(rule)] -= 1
            self._running[job] = _kind(rule), self._clock()
            self._most_at_once = max(self._most_at_once, len(self._running))

    def finish(self, job: int) -> None:
        """A job has succeeded."""
        with self._lock:
            self.done += 1
            if job in self._running:  # An executor need not announce a job's start.
                kind, started = self._running.pop(job)
                self._durations[kind].append(self._clock() - started)

    def fail(self, job: int) -> None:
        """A job has failed. It waits again, for a retry that may never come."""
        with self._lock:
            self.failed.add(job)
            if job in self._running:  # Snakemake repeats each failure at the end.
                kind, _ = self._running.pop(job)
                self._waiting[kind] += 1

    def seconds_left(self) -> float | None:
        """None while there is no basis, and after a failure, which leaves an unknown part undone.

        It can be off by a factor of two.
        """
        if self.failed or not self.done:
            return None
        if any(self._waiting[kind] > 0 and len(self._durations[kind]) < _ENOUGH_JOBS for kind in _LONG_RULES):
            return None
        kinds = set(self._waiting) - {_DRAW}
        computing = [seconds for kind in kinds for seconds in self._jobs_left(kind)]
        unknown = [s for kind in _LONG_RULES if not self._durations[kind] for s in self._jobs_left(kind)]
        if unknown and max(unknown) >= self._side_by_side(computing):
            return None  # The end waits for a job like none that has finished.
        return self._side_by_side(computing) + self._side_by_side(self._jobs_left(_DRAW))

    def summary(self) -> str:
        """Such as "12 of 40 jobs done in 25 s, about 2 min left"."""
        text = f"{self.done} of {self.total} jobs done in {_duration(self.elapsed)}"
        with self._lock:
            left = self.seconds_left()
        if left is None:
            return text
        return f"{text}, about {_duration(max(5, 5 * round(left / 5)))} left"

    def _jobs_left(self, kind: str) -> list[float]:
        """The seconds that each unfinished job of a kind still needs."""
        ages = [self._clock() - started for other, started in self._running.values() if other == kind]
        usual = fmean(self._durations[kind] or [self._first_guess(kind)])
        # A job that has outlasted its kind is taken to need half as long again.
        running = [max(usual - age, age / 2) for age in ages]
        # Short jobs finish first, so the finished ones alone would promise too much.
        lengths = self._durations[kind] + [age + left for age, left in zip(ages, running, strict=True)]
        return running + [fmean(lengths or [usual])] * self._waiting[kind]

    def _first_guess(self, kind: str) -> float:
        if kind != _DRAW:
            return _SECONDS_FOR_A_SHORT_JOB
        n_jobs = self._waiting[kind] + sum(other == kind for other, _ in self._running.values())
        return _SECONDS_FOR_ALL_DRAWING / max(n_jobs, 3)  # One job is at most one of three questions.

    def _side_by_side(self, jobs: Sequence[float]) -> float:
        """The seconds that jobs of these lengths take together."""
        return max([sum(jobs) / self._most_at_once, *jobs])


def _kind(rule: str) -> str:
    """Jobs of one kind are taken to be alike."""
    return _DRAW if "draw_" in rule else rule


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


@contextmanager
def showing(progress: Progress) -> Iterator[TextIO]:
    """Show progress on standard error: one live line on a terminal, and a few lines anywhere else.

    It gives a file for other messages, which reaches the user even while standard error is redirected.
    """
    descriptor = os.dup(sys.stderr.fileno())
    with ExitStack() as stack:
        stack.enter_context(suppress(BrokenPipeError))  # from closing the file, if nobody reads it
        screen = stack.enter_context(
            os.fdopen(descriptor, "w", buffering=1, encoding=sys.stderr.encoding, errors="backslashreplace")
        )
        console = Console(file=screen, soft_wrap=True)
        if not (screen.isatty() and console.is_interactive):
            stack.enter_context(_repeating(Milestones(progress, screen).update))
            yield screen
            return
        columns = bars.BarColumn(20), bars.TextColumn("{task.description}")
        bar = bars.Progress(
            *columns,
            console=console,
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        task = bar.add_task("", total=progress.total)

        def update() -> None:
            bar.update(task, completed=progress.done, description=progress.summary(), refresh=True)

        stack.enter_context(bar)
        stack.enter_context(_repeating(update))
        yield cast(TextIO, FileProxy(console, screen))  # Its lines go above the bar.


@contextmanager
def _repeating(update: Callable[[], None]) -> Iterator[None]:
    """Call a function at short intervals, on a thread of its own."""
    has_ended = threading.Event()

    def repeat() -> None:
        while not has_ended.wait(_SECONDS_BETWEEN_UPDATES):
            update()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        has_ended.set()
        thread.join()


class Milestones:
    """A line for each tenth of the jobs, and one when the run has doubled in age without any."""

    def __init__(self, progress: Progress, file: TextIO) -> None:
        self._progress = progress
        self._file = file
        self._tenths = 0
        self._said_at = 0.0

    def update(self) -> None:
        """Print a line if one is due."""
        progress = self._progress
        tenths = 10 * progress.done // progress.total
        silence = progress.elapsed - self._said_at
        has_advanced = tenths > self._tenths and silence >= _LEAST_SECONDS_APART
        is_overdue = silence >= max(_SECONDS_OF_SILENCE, self._said_at)
        if (has_advanced or is_overdue) and progress.done < progress.total:
            print(progress.summary(), file=self._file)
            self._tenths = tenths
            self._said_at = progress.elapsed
