"""How the trees' kernels are compiled and cached."""

import hashlib
import logging
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.compiler import Compiler
from numba.extending import intrinsic

from costbench.trees.kernel_cache import KernelCache
from costbench.trees.uncompiled import TOLERANCE as TOLERANCE
from costbench.trees.uncompiled import as_arguments as as_arguments

NOTICE = "costbench is compiling its trees. That takes up to a minute, once for each installation."

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))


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


def kernel(function: Function, **overrides: bool) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    # numba watches only the file that defines a kernel, so it would miss an edit to a helper.
    function.__qualname__ += "_" + hashlib.sha256(_SOURCES).hexdigest()[:8]
    options: dict[str, Any] = _OPTIONS | {"nogil": True} | overrides
    compiled = numba.njit(pipeline_class=_KernelCompiler, **options)(function)
    with suppress(RuntimeError):  # With nowhere to write, each process compiles for itself.
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def filling_kernel(function: Function) -> Function:
    """A kernel that only fills the arrays that it is given, and so needs no reference counting."""
    return kernel(function, _nrt=False)


class _Compiler(Compiler):
    """numba's compiler with another last step. tests/trees/test_kernel_cache.py guards the private names."""

    @abstractmethod
    def optimise(self, library: Any) -> None:
        """Optimise a function's code, into which its helpers have been linked."""

    def compile_extra(self, func: Callable[..., Any]) -> Any:
        library = self.state.targetctx.codegen().create_library(func.__qualname__)
        library.enable_object_caching()
        library._optimize_final_module = partial(self.optimise, library)
        self.state.library = library
        return super().compile_extra(func)


class _HelperCompiler(_Compiler):
    """Leaves optimising to the kernel. numba would otherwise repeat it for each caller on the way there."""

    def optimise(self, library: Any) -> None:
        pass


class _KernelCompiler(_Compiler):
    """Keeps its helpers to itself, or the process that compiles would call their unoptimised originals."""

    def optimise(self, library: Any) -> None:
        for function in library._final_module.functions:
            if "costbench" in function.name and function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        type(library)._optimize_final_module(library)


def helper(function: Function, **overrides: bool) -> Function:
    """Compile a function that only kernels call.

    Unless it allocates, reference counting is off: it would cost more than a small node's work.
    """
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "_nrt": False} | overrides
    options.setdefault("forceinline", False)  # It would be inherited from the first caller.
    return cast(Function, numba.njit(pipeline_class=_HelperCompiler, **options)(function))


def allocating_helper(function: Function) -> Function:
    """Compile a function that only kernels call, and that makes new arrays."""
    return helper(function, _nrt=True)


def inlined_helper(function: Function) -> Function:
    """For one that runs once per attribute and node, where passing the arrays is much of the work."""
    return helper(function, forceinline=True)


@intrinsic
def never_inline(_typing_context: Any = None) -> tuple[Any, Callable[..., Any]]:
    """Called first in a helper with a tight loop, so that the loop has the registers to itself."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        builder.function.attributes.add("noinline")
        return context.get_dummy_value()

    return numba.void(), generate


if vars(numba.config)["DISABLE_JIT"]:  # The kernels then run as Python, which cannot call an intrinsic.
    never_inline = lambda: None  # type: ignore[assignment]  # noqa: E731


@helper
def zero() -> int:
    """A literal 0 has a type of its own, for which a function that is given it would be compiled again."""
    return int(0.0)
