"""Running work in threads that behave as the calling thread does."""

import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    """`work` on each item, in order. scikit-learn's config belongs to a thread, so each gets the caller's."""
    if threads == 1:  # Ctrl-C reaches only this thread.
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads, initializer=_config_copier()) as pool:
        return list(pool.map(work, items))


def one_blas_thread() -> AbstractContextManager[object]:
    """On matrices as small as ours, more threads only spin, and their number would change the last digits."""
    return _blas().limit(limits=1)


@cache
def _blas() -> Any:
    """Finding the libraries takes longer than a small fit."""
    import scipy.linalg  # noqa: F401 (It brings a BLAS of its own.)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _config_copier() -> Callable[[], None] | None:
    """What gives a new thread this thread's config."""
    if "sklearn" not in sys.modules:  # Then nobody has changed it, and importing it would take seconds.
        return None
    import sklearn

    config = sklearn.get_config()
    return lambda: sklearn.set_config(**config)
