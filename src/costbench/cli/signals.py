"""Ending a command in good order when it is told to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_STOPPING = ("SIGTERM", "SIGHUP", "SIGBREAK")  # Windows lacks the second, and only it has the third.


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """Within the block, a signal to stop raises SystemExit, so that drafts and workers are cleaned up."""
    may_set_handlers = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in _STOPPING if hasattr(signal, name)]
    with ExitStack() as stack:
        for number in numbers:
            if may_set_handlers and signal.getsignal(number) == signal.SIG_DFL:  # nohup ignores SIGHUP.
                signal.signal(number, _exit)
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield


def _exit(number: int, _frame: object) -> None:
    raise SystemExit(128 + number)
