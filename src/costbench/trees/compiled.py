"""How the trees' kernels are compiled and cached."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import intrinsic

from costbench.trees.cache_names import SOURCE_HASH
from costbench.trees.kernel_cache import KernelCache
from costbench.trees.pipeline import HelperCompiler, KernelCompiler, LargeKernelCompiler, UnrollingCompiler
from costbench.trees.uncompiled import TOLERANCE as TOLERANCE
from costbench.trees.uncompiled import as_arguments as as_arguments

NOTICE = "costbench is compiling its trees. That takes up to a minute, once for each installation."

Function = TypeVar("Function", bound=Callable[..., Any])
Typed = tuple[Any, Callable[..., Any]]  # a primitive's signature, and the function that writes its code

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


class CompilingNotice(event.Listener):
    """Logs the notice when this process first compiles code of ours. Loading from the cache is silent."""

    def __init__(self) -> None:
        self._is_said = False

    def on_start(self, event: event.Event) -> None:
        if not self._is_said and event.data["dispatcher"].py_func.__module__.startswith("costbench."):
            self._is_said = True
            logging.getLogger("costbench").warning(NOTICE)

    def on_end(self, event: event.Event) -> None:
        pass


def announce_compiling() -> None:
    """From now on, in this process."""
    event.register("numba:compile", CompilingNotice())


announce_compiling()


def kernel(function: Function, **overrides: Any) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    function.__qualname__ += f"_{SOURCE_HASH}"
    options: dict[str, Any] = _OPTIONS | {"nogil": True, "pipeline_class": KernelCompiler} | overrides
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # With nowhere to write, each process compiles for itself.
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def filling_kernel(function: Function) -> Function:
    """A kernel that only fills the arrays that it is given, and so needs no reference counting."""
    return kernel(function, _nrt=False)


def large_kernel(function: Function) -> Function:
    """A filling kernel with so many loops that unrolling them would keep the first run waiting."""
    return kernel(function, _nrt=False, pipeline_class=LargeKernelCompiler)


def helper(function: Function, **overrides: Any) -> Function:
    """Compile a function that only kernels call.

    Unless it allocates, reference counting is off: it would cost more than a small node's work.
    """
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "_nrt": False} | overrides
    options.setdefault("forceinline", False)  # It would be inherited from the first caller.
    options.setdefault("pipeline_class", HelperCompiler)
    return cast(Function, numba.njit(**options)(function))


def allocating_helper(function: Function) -> Function:
    """Compile a function that only kernels call, and that makes new arrays."""
    return helper(function, _nrt=True)


def unrolled_helper(function: Function) -> Function:
    """For one of a `large_kernel` whose tiny loop does gain from being unrolled."""
    return helper(function, pipeline_class=UnrollingCompiler)


def inlined_helper(function: Function) -> Function:
    """For one that runs once per attribute and node, where passing the arrays is much of the work."""
    return helper(function, forceinline=True)


def primitive(in_python: Callable[..., Any]) -> Callable[[Callable[..., Typed]], Callable[..., Any]]:
    """Declare a function that writes its own LLVM code. With NUMBA_DISABLE_JIT, `in_python` stands in."""
    return lambda typer: in_python if vars(numba.config)["DISABLE_JIT"] else intrinsic(typer)


@primitive(in_python=lambda: None)
def never_inline(_typing_context: Any) -> Typed:
    """Called first in a helper, to keep it a function of its own.

    A tight loop then has the registers to itself, and LLVM is spared one huge function, on which it is slow.
    """

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        builder.function.attributes.add("noinline")
        return context.get_dummy_value()

    return numba.void(), generate


@helper
def zero() -> int:
    """A literal 0 has a type of its own, for which a function that is given it would be compiled again."""
    return int(0.0)
