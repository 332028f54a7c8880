"""Stopping and pausing a child process and all that it starts, as far as the system has the means."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

Handler = Callable[[int, object], None]


def stopping_signals() -> list[int]:
    """The signals by which this system asks a process to stop."""
    names = ["SIGINT", "SIGTERM", "SIGQUIT", "SIGBREAK"]
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    hang_up = getattr(signal, "SIGHUP", None)
    if hang_up and signal.getsignal(hang_up) != signal.SIG_IGN:  # It is ignored under nohup.
        numbers.append(hang_up)
    return numbers


def start_group(command: list[str], env: dict[str, str]) -> "ProcessGroup":
    """Start a command, with pipes for its output."""
    if sys.platform != "win32" and hasattr(os, "killpg"):
        return _Session(command, env, start_new_session=True)
    return ProcessGroup(command, env)


class ProcessGroup(subprocess.Popen[bytes]):
    """A child process and its descendants, on this process's console. That is all that Windows offers."""

    def __init__(self, command: list[str], env: dict[str, str], start_new_session: bool = False) -> None:
        pipe = subprocess.PIPE
        super().__init__(command, stdout=pipe, stderr=pipe, env=env, start_new_session=start_new_session)

    def interrupt_all(self) -> None:
        """There is nothing to pass on, since Ctrl-C reaches all processes of a console."""

    def kill_all(self) -> None:
        self.kill()

    def signal_handlers(self) -> dict[int, Handler]:
        """What this process must handle for the group's sake."""
        return {}


if sys.platform != "win32":

    class _Session(ProcessGroup):
        """A group in a session of its own.

        A signal thus reaches its processes exactly once, from here, whether that signal was sent to this
        process or to this process's group.
        """

        def interrupt_all(self) -> None:
            self._send(signal.SIGINT)

        def kill_all(self) -> None:
            self._send(signal.SIGKILL)

        def signal_handlers(self) -> dict[int, Handler]:
            return {signal.SIGTSTP: self._suspend}

        def _suspend(self, *_: object) -> None:
            """Ctrl-Z pauses the jobs too."""
            self._send(signal.SIGSTOP)
            signal.raise_signal(signal.SIGSTOP)
            self._send(signal.SIGCONT)

        def _send(self, number: int) -> None:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, number)
