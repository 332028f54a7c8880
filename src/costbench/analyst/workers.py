"""Running a comparison's folds side by side."""

import multiprocessing
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from sklearn.utils.parallel import Parallel

from costbench.learning.threads import one_blas_thread


def in_threads(jobs: Iterable[Any], at_once: int) -> Iterator[Any]:
    """Yields the results of `delayed` jobs in order. Our own methods release Python's lock as they work."""
    with one_blas_thread():
        yield from Parallel(at_once, backend="threading", return_as="generator")(jobs)


def in_processes(jobs: Iterable[Any], at_once: int) -> Iterator[Any]:
    """The same for any code. The processes end with the one that started them, however that one ends."""
    reading_end, _ = _lifeline()
    yield from Parallel(at_once, return_as="generator", initializer=_watch_parent, initargs=(reading_end,))(
        jobs
    )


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
