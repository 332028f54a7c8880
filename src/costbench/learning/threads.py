"""Running work in threads that behave as the calling thread does."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from threading import Event, Lock
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# One for each caller that this thread works for, set once that caller no longer waits for the result.
_GIVEN_UP: ContextVar[tuple[Event, ...]] = ContextVar("given_up", default=())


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

    with ExitStack() as stack:
        coming: Iterator[Result] = map(run, items)
        if threads > 1:
            given_up = Event()
            pool = stack.enter_context(ThreadPoolExecutor(threads, initializer=_thread_starter(given_up)))
            stack.callback(given_up.set)
            coming = pool.map(run, items)
        results = []
        for result in coming:
            results.append(result)
            one_done()
        return results


def checkpoint() -> None:
    """Long work calls this now and then, since Ctrl-C reaches only the main thread."""
    if any(event.is_set() for event in _GIVEN_UP.get()):
        raise _Abandoned


def _thread_starter(given_up: Event) -> Callable[[], None]:
    """What makes a new thread work for this one, and gives it this one's scikit-learn config."""
    events = (*_GIVEN_UP.get(), given_up)
    sklearn = sys.modules.get("sklearn")  # Importing it would take seconds, for a config that nobody changed.
    config = sklearn.get_config() if sklearn else {}

    def start() -> None:
        _GIVEN_UP.set(events)
        if sklearn:
            sklearn.set_config(**config)

    return start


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
