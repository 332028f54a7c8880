"""Worker processes that end with the process that started them, however that one ends."""

import multiprocessing
import os
import threading
from contextlib import suppress
from functools import cache
from typing import Any

from sklearn.utils.parallel import Parallel


def worker_pool(n_jobs: int) -> Parallel:
    """A pool that yields its results in order, as they come."""
    reading_end, _ = _lifeline()
    return Parallel(n_jobs, return_as="generator", initializer=_watch_parent, initargs=(reading_end,))


@cache
def _lifeline() -> tuple[Any, Any]:
    """A pipe that is never written to. The system closes it when this process ends, even by SIGKILL.

    One serves all pools, since joblib keeps its workers between them.
    """
    return multiprocessing.Pipe(duplex=False)


def _watch_parent(lifeline: Any) -> None:
    threading.Thread(target=_exit_when_closed, args=(lifeline,), daemon=True).start()


def _exit_when_closed(lifeline: Any) -> None:
    with suppress(EOFError):
        lifeline.recv_bytes()
    os._exit(1)  # sys.exit would end only this thread.
