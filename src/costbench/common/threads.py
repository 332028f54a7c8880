"""Running work in threads that behave as the calling thread does."""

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
_GIVEN_UP: ContextVar[tuple[Event, ...]] = ContextVar("given_up", default=())
_PATIENCE = 1.0  # seconds for threads to reach a checkpoint, before their caller leaves without them


class _Abandoned(BaseException):
    """Ends a thread's work. Like KeyboardInterrupt, it is no fault of the method that it passes through."""


def map_in_threads(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    one_done: Callable[[], object] = lambda: None,
) -> list[Result]:
    """`work` on each item, in order. After an error or Ctrl-C, each thread stops at a `checkpoint`."""

    def run(item: Item) -> Result:
        checkpoint()
        return work(item)

    results = []
    with _started(run, items, threads) if threads > 1 else nullcontext(map(run, items)) as coming:
        for result in coming:
            results.append(result)
            one_done()
    return results


def checkpoint() -> None:
    """Long work calls this now and then, since Ctrl-C reaches only the main thread."""
    if any(event.is_set() for event in _GIVEN_UP.get()):
        raise _Abandoned


@contextmanager
def _started(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Iterator[Result]]:
    """The results as they come. A ThreadPoolExecutor would keep a stopped process alive to finish a fit."""
    tasks: list[tuple[Item, Future[Result]]] = [(item, Future()) for item in items]
    unclaimed = iter(tasks)
    given_up = Event()
    events = (*_GIVEN_UP.get(), given_up)
    sklearn = sys.modules.get("sklearn")  # Importing it would take seconds, for a config that nobody changed.
    config = sklearn.get_config() if sklearn else {}

    def serve() -> None:
        _GIVEN_UP.set(events)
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
        given_up.set()
        deadline = time.monotonic() + _PATIENCE
        for worker in filter(Thread.is_alive, workers):
            worker.join(max(deadline - time.monotonic(), 0))


class _BlasLimit:
    """The limit holds for the whole process. So the first fit sets it, and only the last one lifts it."""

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
    """Finding the libraries takes longer than a small fit."""
    import scipy.linalg  # noqa: F401 (It brings a BLAS of its own.)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
