"""Snakemake as a child process: its output line by line, and a clean stop for it and its jobs."""

import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO, NamedTuple, Self

from costbench.workflow.runner.process_group import start_group, stopping_signals

# Killed, Snakemake leaves the folder locked. On Slurm it may need three minutes to stop by itself.
_SECONDS_TO_STOP = 240
_SECONDS_OF_ECHO = 2  # `make` and `timeout` pass on a signal that this process has had already.
_SECONDS_TO_WAIT = 0.5
_SECONDS_FOR_LAST_LINES = 2


class Line(NamedTuple):
    """A line of output, with its line end."""

    data: bytes
    is_stdout: bool

    @property
    def text(self) -> str:
        return self.data.decode(errors="replace").rstrip("\r\n")


class Snakemake:
    """A context in which Snakemake runs. A signal interrupts it and its jobs, and a later one kills them."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.stopped_by: int | None = None  # a signal's number
        self._command = [sys.executable, "-m", "snakemake", *arguments]
        self._interrupted_at: float | None = None
        self._lines: queue.Queue[Line | None] = queue.Queue()  # None marks the end of a pipe.
        self._readers: list[threading.Thread] = []

    def __enter__(self) -> Self:
        self._handlers = {number: signal.signal(number, self._ask_to_stop) for number in stopping_signals()}
        environment = os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
        self._process = start_group(self._command, environment)
        for number, handler in self._process.signal_handlers().items():
            self._handlers[number] = signal.signal(number, handler)
        # Threads, since Windows cannot wait for one of several pipes.
        for pipe in (self._process.stdout, self._process.stderr):
            self._readers.append(threading.Thread(target=self._read, args=(pipe,), daemon=True))
            self._readers[-1].start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._process.poll() is None:  # The reader has failed, as on a full disk or a closed pipe.
            self._ask_to_stop(signal.SIGINT)
            for _line in self.output():
                pass
        if self.stopped_by:
            self._process.kill_all()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    @property
    def status(self) -> int:
        """The exit status, as a shell gives it."""
        status = -self.stopped_by if self.stopped_by else self._process.wait()
        return status if status >= 0 else 128 - status

    def output(self) -> Iterator[list[Line]]:
        """The new lines, at least twice a second, until Snakemake has ended."""
        while self._process.poll() is None:
            self._enforce_stop()
            yield self._new_lines(_SECONDS_TO_WAIT)
        for reader in self._readers:
            reader.join(_SECONDS_FOR_LAST_LINES)  # A job may have left a process that holds the pipes open.
        yield self._new_lines(0)

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            for data in pipe:
                for line in data.splitlines(keepends=True):  # A progress bar ends its lines with CR.
                    self._lines.put(Line(line, pipe is self._process.stdout))
        self._lines.put(None)

    def _new_lines(self, seconds: float) -> list[Line]:
        """All lines that have come, after waiting at most `seconds` for the first or for a pipe's end."""
        lines = []
        with suppress(queue.Empty):
            lines.append(self._lines.get(timeout=seconds))
        lines += [self._lines.get() for _ in range(self._lines.qsize())]
        return [line for line in lines if line is not None]

    def _ask_to_stop(self, number: int, _frame: object = None) -> None:
        self.stopped_by = self.stopped_by or number
        self._kill_after(_SECONDS_OF_ECHO)

    def _enforce_stop(self) -> None:
        if self.stopped_by and self._interrupted_at is None:
            self._process.interrupt_all()  # After SIGTERM, Snakemake would wait for its jobs to finish.
            self._interrupted_at = time.monotonic()
        self._kill_after(_SECONDS_TO_STOP)

    def _kill_after(self, seconds: float) -> None:
        if self._interrupted_at is not None and time.monotonic() - self._interrupted_at > seconds:
            self._process.kill_all()
