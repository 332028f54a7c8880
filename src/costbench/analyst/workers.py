"""Running a comparison's folds side by side."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import Any

from sklearn.utils.parallel import Parallel, delayed

from costbench.learning.threads import Item, Result, map_in_threads, one_blas_thread


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], at_once: int, one_done: Callable[[], object]
) -> list[Result]:
    """`work` on each item, in order. Our own methods release Python's lock as they work."""
    with one_blas_thread():
        return map_in_threads(work, items, at_once, one_done)


def in_processes(
    work: Callable[[Item], Result], items: Iterable[Item], at_once: int, one_done: Callable[[], object]
) -> list[Result]:
    """The same for any code. The processes end with the one that started them, however that one ends."""
    reading_end, _ = _lifeline()
    parallel = Parallel(at_once, return_as="generator", initializer=_watch_parent, initargs=(reading_end,))
    results = []
    for result in parallel(delayed(work)(item) for item in items):
        results.append(result)
        one_done()
    return results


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
