"""How far a run has come, and about how long the rest will take."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

# These take from seconds to hours, so only the run's own jobs can tell how long.
_LONG = ("train", "measure_coverage", "bag_synthetic_domains")
_ENOUGH_JOBS = 3

# The drawing comes last, too late to be learnt, but takes much the same time in every study.
_DRAW = "draw"
_SECONDS_FOR_ALL_DRAWING = 30
_SECONDS_FOR_A_SHORT_JOB = 1


class Progress:
    """The jobs of one run, timed by a clock that counts seconds."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.total = 0
        self.done = 0
        self._clock = clock
        self._began = clock()
        self._waiting: Counter[str] = Counter()
        self._running: dict[str, tuple[str, float]] = {}  # by job id: its kind, and when it started
        self._durations: defaultdict[str, list[float]] = defaultdict(list)
        self._most_at_once = 1
        self._has_failed = False

    @property
    def elapsed(self) -> float:
        return self._clock() - self._began

    def expect(self, rule: str, n_jobs: int) -> None:
        self.total += n_jobs
        self._waiting[_kind(rule)] += n_jobs

    def start(self, job: str, rule: str) -> None:
        self._waiting[_kind(rule)] -= 1
        self._running[job] = _kind(rule), self._clock()
        self._most_at_once = max(self._most_at_once, len(self._running))

    def finish(self, job: str) -> None:
        self.done += 1
        if job in self._running:  # A rule with a `message` does not announce its start.
            kind, started = self._running.pop(job)
            self._durations[kind].append(self._clock() - started)

    def fail(self, job: str) -> None:
        """The job waits again, for a retry that may never come."""
        if job in self._running:
            kind, _ = self._running.pop(job)
            self._waiting[kind] += 1
        self._has_failed = True

    def retry(self) -> None:
        self._has_failed = False

    def seconds_left(self) -> float | None:
        """None while there is no basis, and after a failure, which leaves an unknown part undone."""
        if self._has_failed or not self.done:
            return None
        if any(self._waiting[kind] > 0 and len(self._durations[kind]) < _ENOUGH_JOBS for kind in _LONG):
            return None
        kinds = set(self._waiting) - {_DRAW}
        computing = [seconds for kind in kinds for seconds in self._jobs_left(kind)]
        unknown = [s for kind in _LONG if not self._durations[kind] for s in self._jobs_left(kind)]
        if unknown and max(unknown) >= self._side_by_side(computing):
            return None  # The end waits for a job like none that has finished.
        return self._side_by_side(computing) + self._side_by_side(self._jobs_left(_DRAW))

    def summary(self) -> str:
        """Such as "12 of 40 jobs done in 25 s, about 2 min left"."""
        text = f"{self.done} of {self.total} jobs done in {_duration(self.elapsed)}"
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
