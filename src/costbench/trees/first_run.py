"""Sharing a first run's compiling with a second process.

Fitting C4.5 takes longer to compile than all other kernels together. So another process compiles it into
the cache, while this one imports, reads its input and compiles the rest. If that process fails, this one
compiles the kernel when it needs it, as any other run would.

Importing this module imports nothing slow, so that the second process can start at once.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Thread

from costbench.trees.cache_names import AWAITED, SOURCE_HASH

_C45 = Path(__file__).parent / "c45"
_KERNEL = f"_fit_{SOURCE_HASH}"
_PATIENCE = 300  # seconds


@contextmanager
def compiling_meanwhile(is_wanted: bool = True) -> Iterator[None]:
    """For a command that will fit C4.5. On a first run, a process that ends with this block compiles that."""
    process = _start() if is_wanted and _has_second_core() and _is_first_run() else None
    if process is None:
        yield
        return
    with process:
        try:
            AWAITED[_KERNEL] = partial(_wait_for, process)
            yield
        finally:
            AWAITED.pop(_KERNEL, None)
            process.kill()


def _wait_for(process: "subprocess.Popen[bytes]") -> None:
    from costbench.trees.warm_up import warm_up_all_but_c45_fitting

    warm_up_all_but_c45_fitting()
    gc.freeze()  # The collector would search the compiler's objects for the rest of the run.
    with suppress(subprocess.TimeoutExpired):
        process.wait(_PATIENCE)


def _has_second_core() -> bool:
    n_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (n_cores or 1) > 1


def _is_first_run() -> bool:
    """Whether the kernel is not in the cache and can be put there. Asking numba would mean importing it."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        folder, within = Path(chosen).absolute(), "*"
    else:
        folder, within = _C45 / "__pycache__", "."
    try:
        if any(folder.glob(f"{within}/fit.{_KERNEL}-*.nbc")):
            return False
        nearest = next(each for each in (folder, *folder.parents) if each.exists())
    except OSError:
        return False
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def _start() -> "subprocess.Popen[bytes] | None":
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # Its threads would only spin.
        )
    except OSError:  # There may be a limit on processes.
        return None


def _end_with_parent() -> None:
    """Standard input closes when the parent ends, even if that was killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    gc.disable()
    Thread(target=_end_with_parent, daemon=True).start()
    from costbench.trees.c45.fit import tiny_tree

    tiny_tree()
    os._exit(0)  # The parent is waiting, and freeing the compiler's objects takes a while.
