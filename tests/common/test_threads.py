"""Work in threads stops when its caller does, and leaves the process as it found it."""

import threading

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from costbench.common import threads
from costbench.common.threads import checkpoint, map_in_threads, one_blas_thread

_MOST_STEPS = 6_000  # a minute's worth, so that a fault does not hang the tests


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


@pytest.mark.parametrize("inner_threads", [1, 2])
def test_an_interrupt_ends_the_threads_and_those_that_they_started(inner_threads, monkeypatch):
    monkeypatch.setattr(threads, "_GRACE_SECONDS", 60)  # however busy the machine is
    is_busy, finished = threading.Event(), []

    def long_work(item):
        for _ in range(_MOST_STEPS):
            is_busy.set()
            checkpoint()
            threading.Event().wait(0.01)
        finished.append(item)

    def work(item):
        if item == 0:  # It reaches the caller where Ctrl-C would: in the wait for a result.
            is_busy.wait()
            raise KeyboardInterrupt
        return map_in_threads(long_work, "ab", inner_threads)

    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        map_in_threads(work, range(3), 2)
    assert not finished
    assert set(threading.enumerate()) <= before
    assert map_in_threads(abs, [-1, -2], 2) == [1, 2]


def test_an_error_does_not_wait_for_work_that_has_no_checkpoint():
    is_busy, may_end, finished = threading.Event(), threading.Event(), []

    def work(item):
        if item == 0:
            is_busy.wait()
            raise SystemExit("stop")
        is_busy.set()
        may_end.wait(60)
        finished.append(item)

    with pytest.raises(SystemExit, match="stop"):
        map_in_threads(work, range(2), 2)
    assert not finished
    may_end.set()


def test_each_item_is_worked_on_once_and_the_results_keep_their_order():
    seen = []
    assert map_in_threads(lambda item: seen.append(item) or -item, range(999), 8) == list(range(0, -999, -1))
    assert sorted(seen) == list(range(999))


def test_fits_that_overlap_give_blas_its_threads_back():
    with one_blas_thread():  # This loads every BLAS.
        pass
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        during = blas_threads()
        second.__exit__(None, None, None)
        assert (during, blas_threads()) == ({1}, before)
