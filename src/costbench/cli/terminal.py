"""What the commands share: talking to their user, and ending in good order when told to stop."""

import re
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")

_STOPPING = ("SIGTERM", "SIGHUP", "SIGBREAK")  # Windows lacks the second, and only it has the third.


def say(lines: Iterable[str], file: TextIO | None = None) -> None:
    """Print lines with control characters escaped, so that a name in a file cannot steer the terminal."""
    for line in lines:
        escaped = _CONTROL_CHARACTER.sub(lambda control: repr(control[0])[1:-1], line)
        print(escaped, file=file)


def warn(warnings: Iterable[str]) -> None:
    """Print warnings to standard error."""
    say((f"Warning: {warning}" for warning in warnings), sys.stderr)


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
