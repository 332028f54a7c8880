"""Threads: a parallel map that Ctrl-C can stop, and a limit on the threads of BLAS."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from threading import Event, Lock, Thread
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# One for each caller that this thread works for, set once that caller no longer waits for the result.
_CANCEL_EVENTS: ContextVar[tuple[Event, ...]] = ContextVar("cancel_events", default=())
_GRACE_SECONDS = 1.0  # for threads to reach a checkpoint, before their caller leaves without them


class _Cancelled(BaseException):
    """Ends a thread's work. Like KeyboardInterrupt, it is no fault of the method that it passes through."""


def map_in_threads(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
) -> list[Result]:
    """`work(item)` for each item, in the items' order.

    After an error or Ctrl-C, each thread stops at its next `checkpoint`.
    """

    def run(item: Item) -> Result:
        checkpoint()
        return work(item)

    with _run_in_threads(run, items, threads) if threads > 1 else nullcontext(map(run, items)) as results:
        return list(results)


def checkpoint() -> None:
    """Stop this thread if its work was cancelled. Long loops call it, since Ctrl-C reaches no worker."""
    if any(event.is_set() for event in _CANCEL_EVENTS.get()):
        raise _Cancelled


@contextmanager
def _run_in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Iterator[Result]]:
    """Yields the results in order. A ThreadPoolExecutor would keep a stopped process alive to end a fit."""
    tasks: list[tuple[Item, Future[Result]]] = [(item, Future()) for item in items]
    unclaimed = iter(tasks)
    cancelled = Event()
    events = (*_CANCEL_EVENTS.get(), cancelled)
    sklearn = sys.modules.get("sklearn")  # Importing it would take seconds, for a config that nobody changed.
    config = sklearn.get_config() if sklearn else {}

    def serve() -> None:
        _CANCEL_EVENTS.set(events)
        if sklearn:
            sklearn.set_config(**config)  # Each thread has its own.
        for item, future in unclaimed:
            try:
                future.set_result(work(item))
            except BaseException as error:
                future.set_exception(error)

    workers = [Thread(target=serve, daemon=True) for _ in tasks[:threads]]
    try:
        for worker in workers:
            worker.start()
        yield (future.result() for _, future in tasks)
    finally:
        cancelled.set()
        deadline = time.monotonic() + _GRACE_SECONDS
        for worker in filter(Thread.is_alive, workers):
            worker.join(max(deadline - time.monotonic(), 0))


class _BlasLimit:
    """Limits BLAS to one thread. That is process-wide, so the first fit sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._n_fits = 0
        self._limit = ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        """On matrices as small as ours, more threads only spin, and would change the last digits."""
        with self._lock:
            if not self._n_fits:
                self._limit.enter_context(_blas().limit(limits=1))
            self._n_fits += 1
        try:
            yield
        finally:
            with self._lock:
                self._n_fits -= 1
                if not self._n_fits:
                    self._limit.close()


one_blas_thread = _BlasLimit().held


@cache
def _blas() -> Any:
    """The BLAS libraries' controller. Finding them takes longer than a small fit, so it is cached."""
    import scipy.linalg  # noqa: F401 (It brings a BLAS of its own.)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
