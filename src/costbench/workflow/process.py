"""Snakemake as a child process: its output line by line, and a clean stop for it and its jobs."""

import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, Self

# Killed, Snakemake leaves the folder locked. On Slurm it may need three minutes to stop by itself.
_SECONDS_TO_STOP = 240
_SECONDS_OF_ECHO = 2  # `make` and `timeout` pass on a signal that this process has had already.
_SECONDS_TO_WAIT = 0.5


class Line(NamedTuple):
    """A line of output, with its line end."""

    data: bytes
    is_stdout: bool

    @property
    def text(self) -> str:
        return self.data.decode(errors="replace").rstrip("\r\n")


class Snakemake:
    """A context in which Snakemake runs.

    It has a session of its own. A signal thus reaches it and all of its jobs exactly once, from here,
    whether that signal was sent to this process or to its whole group. A later signal kills them.
    """

    def __init__(self, arguments: Sequence[str]) -> None:
        self.stopped_by: int | None = None  # a signal's number
        self._command = [sys.executable, "-m", "snakemake", *arguments]
        self._interrupted_at: float | None = None

    def __enter__(self) -> Self:
        stopping = [signal.SIGINT, signal.SIGTERM, signal.SIGQUIT]
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # It is ignored under nohup.
            stopping.append(signal.SIGHUP)
        self._handlers = {number: signal.signal(number, self._ask_to_stop) for number in stopping}
        self._process = subprocess.Popen(
            self._command,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": "1"},
            start_new_session=True,
        )
        self._handlers[signal.SIGTSTP] = signal.signal(signal.SIGTSTP, self._suspend)
        return self

    def __exit__(self, *_: object) -> None:
        if self._process.poll() is None:  # The reader has failed, as on a full disk or a closed pipe.
            self._ask_to_stop(signal.SIGINT)
            for _line in self.output():
                pass
        if self.stopped_by:
            self._send(signal.SIGKILL)
        self._process.__exit__(None, None, None)
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    @property
    def status(self) -> int:
        """The exit status, as a shell gives it."""
        status = -self.stopped_by if self.stopped_by else self._process.wait()
        return status if status >= 0 else 128 - status

    def output(self) -> Iterator[list[Line]]:
        """The new lines, at least twice a second, until Snakemake has ended."""
        with selectors.DefaultSelector() as selector:
            for pipe in filter(None, [self._process.stdout, self._process.stderr]):
                selector.register(pipe, selectors.EVENT_READ, bytearray())
            while True:
                self._enforce_stop()
                # The pipes' end is no sign: a job may have left a process that holds them open.
                has_ended = self._process.poll() is not None
                ready = selector.select(0 if has_ended else _SECONDS_TO_WAIT)
                if has_ended and not ready:
                    return
                yield [line for key, _ in ready for line in self._read(selector, key)]

    def _read(self, selector: selectors.BaseSelector, key: selectors.SelectorKey) -> list[Line]:
        chunk = os.read(key.fd, 2**16)
        lines = (bytes(key.data) + chunk).splitlines(keepends=True)
        is_cut = chunk and not chunk.endswith(b"\n")
        key.data[:] = lines.pop() if is_cut else b""
        if not chunk:
            selector.unregister(key.fileobj)
        return [Line(line, key.fileobj is self._process.stdout) for line in lines]

    def _ask_to_stop(self, number: int, _frame: object = None) -> None:
        self.stopped_by = self.stopped_by or number
        self._kill_after(_SECONDS_OF_ECHO)

    def _enforce_stop(self) -> None:
        if self.stopped_by and self._interrupted_at is None:
            self._send(signal.SIGINT)  # After SIGTERM, Snakemake would wait for its jobs to finish.
            self._interrupted_at = time.monotonic()
        self._kill_after(_SECONDS_TO_STOP)

    def _kill_after(self, seconds: float) -> None:
        if self._interrupted_at is not None and time.monotonic() - self._interrupted_at > seconds:
            self._send(signal.SIGKILL)

    def _suspend(self, *_: object) -> None:
        """Ctrl-Z pauses the jobs too."""
        self._send(signal.SIGSTOP)
        signal.raise_signal(signal.SIGSTOP)
        self._send(signal.SIGCONT)

    def _send(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)
