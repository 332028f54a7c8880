"""How the tree's kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

from costbench.tree.kernel_cache import KernelCache
from costbench.tree.notice import announce_compiling

Function = TypeVar("Function", bound=Callable[..., Any])

TOLERANCE = 1e-6
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))

announce_compiling()


def kernel(function: Function, **overrides: bool) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    # numba watches only the file that defines a kernel, so it would miss an edit to a helper.
    function.__qualname__ += "_" + hashlib.sha256(_SOURCES).hexdigest()[:8]
    options: dict[str, Any] = _OPTIONS | {"nogil": True} | overrides
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # With nowhere to write, each process compiles for itself.
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def filling_kernel(function: Function) -> Function:
    """A kernel that only fills the arrays that it is given, and so needs no reference counting."""
    return kernel(function, _nrt=False)


def helper(function: Function, **overrides: bool) -> Function:
    """Compile a function that only kernels call.

    Unless it allocates, reference counting is off: it would cost more than a small node's work.
    """
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "_nrt": False} | overrides
    return cast(Function, numba.njit(**options)(function))


def allocating_helper(function: Function) -> Function:
    """Compile a function that only kernels call, and that makes new arrays."""
    return helper(function, _nrt=True)


def inlined_helper(function: Function) -> Function:
    """For one that runs once per attribute and node, where passing the arrays is much of the work."""
    return helper(function, forceinline=True)


def as_arguments(*arrays: np.ndarray) -> list[np.ndarray]:
    """The arrays, contiguous and writable. A kernel would be compiled again for any other kind."""
    return [array if array.flags.carray else array.copy() for array in arrays]


@helper
def zero() -> int:
    """A literal 0 has a type of its own, for which a function that is given it would be compiled again."""
    return int(0.0)


@allocating_helper
def enlarged(array: np.ndarray, length: int) -> np.ndarray:
    """A copy with room for twice `length` entries along the first axis."""
    larger = np.empty((2 * length, *array.shape[1:]), array.dtype)
    source, target = array.reshape(-1), larger.reshape(-1)
    for i in range(source.size):
        target[i] = source[i]
    return larger
