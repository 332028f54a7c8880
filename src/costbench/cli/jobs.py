"""The child processes of `costbench run`: capturing what they print, and stopping them on a signal."""

import os
import signal
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Self, TextIO

import psutil

_STOPPING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")  # No system has them all.
_MARK = "COSTBENCH_RUN"  # a variable of the environment, which all processes of one run inherit
_SECONDS_OF_ECHO = 2  # `make` and `timeout` pass on a signal that this process has had already.
_SECONDS_TO_STOP = 90  # for jobs to clean up and for a cluster's to be cancelled, before all are killed
_SECONDS_FOR_LAST_LINES = 2


@contextmanager
def capturing_output(log: TextIO, on_stderr: Callable[[str], None]) -> Iterator[None]:
    """Send what this process and its children print to `log`.

    Each line of stderr goes to a function too, and so does a warning on stdout.
    """

    def on_stdout(line: str) -> None:
        if line.startswith("Warning: "):
            on_stderr(line)

    with (
        _piped(log, on_stdout) as output,
        _piped(log, on_stderr) as errors,
        _redirecting(1, output),
        _redirecting(2, errors),
        redirect_stdout(log),
        redirect_stderr(errors),
    ):
        yield


@contextmanager
def _piped(log: TextIO, on_line: Callable[[str], None]) -> Iterator[TextIO]:
    """A file of which each line goes to `log` and to a function."""
    read_end, write_end = os.pipe()

    def read() -> None:
        with os.fdopen(read_end, encoding="utf-8", errors="replace") as pipe:
            for line in pipe:
                with suppress(OSError, ValueError):  # A full or closed log must not block the writers.
                    log.write(line)
                on_line(line)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    with ExitStack() as stack:
        stack.callback(reader.join, _SECONDS_FOR_LAST_LINES)  # A job may leave a process that holds the pipe.
        yield stack.enter_context(
            os.fdopen(write_end, "w", buffering=1, encoding="utf-8", errors="backslashreplace")
        )


@contextmanager
def _redirecting(descriptor: int, file: TextIO) -> Iterator[None]:
    """Point a file descriptor, which child processes inherit, at a file."""
    original = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        yield
    finally:
        os.dup2(original, descriptor)
        os.close(original)


class Interruption:
    """A context in which any signal to stop acts as Ctrl-C does: on this process, and on all of its jobs.

    Left to itself, Snakemake waits for its jobs after a signal that reaches it alone. Interrupted, it cancels
    those on a cluster, and unlocks the folder. A later signal kills the jobs at once.
    """

    def __init__(self) -> None:
        self.signal: int | None = None  # the number of the first one
        self._received_at = 0.0
        self._deadline = threading.Timer(_SECONDS_TO_STOP, _kill_jobs)
        self._restore = ExitStack()

    def __enter__(self) -> Self:
        os.environ[_MARK] = uuid.uuid4().hex
        for name in _STOPPING_SIGNALS:
            number = getattr(signal, name, None)
            is_under_nohup = name == "SIGHUP" and number and signal.getsignal(number) == signal.SIG_IGN
            if number and not is_under_nohup:
                earlier = signal.signal(number, self._stop)
                self._restore.callback(signal.signal, number, earlier)
        return self

    def __exit__(self, *_: object) -> None:
        self._deadline.cancel()
        if self.signal:
            _kill_jobs()  # A job's own children may have outlived it.
        self._restore.close()

    def _stop(self, number: int, _frame: object) -> None:
        if self.signal is None:
            self.signal = number
            self._received_at = time.monotonic()
            self._deadline.start()
            _interrupt_jobs()
            raise KeyboardInterrupt
        if time.monotonic() - self._received_at > _SECONDS_OF_ECHO:
            _kill_jobs()
            raise KeyboardInterrupt


def _interrupt_jobs() -> None:
    if sys.platform != "win32":  # There, Ctrl-C reaches all processes of a console.
        for job in _jobs():
            with suppress(psutil.Error):  # It has ended already.
                job.send_signal(signal.SIGINT)


def _kill_jobs() -> None:
    for job in _jobs():
        with suppress(psutil.Error):
            job.kill()


def _jobs() -> set[psutil.Process]:
    """This process's descendants, and those of its group that were, until their parent ended."""
    this = psutil.Process()
    jobs = set(this.children(recursive=True))
    if sys.platform != "win32":
        for other in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if os.getpgid(other.pid) == os.getpgrp() and other.environ().get(_MARK) == os.environ[_MARK]:
                    jobs.add(other)
    return jobs - {this}
