"""numba's compiler, without the steps that our kernels do not need. Those would take half of its time.

numba has no public way to leave most of them out, so tests/trees guards the private names used here.
"""

import gc
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import llvmlite.binding as llvm
from numba import types
from numba.core.compiler import Compiler

from costbench.trees.views import View

_PLAIN_TYPES = (types.Number, types.Boolean, types.BaseTuple, types.SliceType, types.NoneType, View)

# Plain loops that allocate nothing have no use for these passes, of which the last frees variables.
_NEEDLESS = {
    "with_lifting",
    "inline_closure_likes",
    "rewrite_semantic_constants",
    "dead_branch_prune",
    "generic_rewrites",
    "make_function_op_code_to_jit_function",
    "inline_inlinables",
    "find_literally",
    "literal_unroll",
    "LiteralPropagation",
    "inline_overloads",
    "nopython_rewrites",
    "ir_legalization",
}


class _Compiler(Compiler):
    """What compiling a kernel and compiling a helper share."""

    @abstractmethod
    def optimise(self, library: Any) -> None:
        """Optimise a function's code, into which its helpers have been linked."""

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        if not self.state.flags.nrt:
            pipeline.passes = [
                (step, about) for step, about in pipeline.passes if step.name() not in _NEEDLESS
            ]
            pipeline.finalize()
        return [pipeline]

    def compile_extra(self, func: Callable[..., Any]) -> Any:
        library = self.state.targetctx.codegen().create_library(func.__qualname__)
        library.enable_object_caching()
        if not self.state.flags.nrt:  # Otherwise numba's own passes must drop needless reference counts.
            library._optimize_functions = partial(_simplify, library)
        library._optimize_final_module = partial(self.optimise, library)
        self.state.library = library
        return super().compile_extra(func)


class HelperCompiler(_Compiler):
    """Leaves optimising and machine code to the kernel. numba would repeat both for every caller."""

    def compile_extra(self, func: Callable[..., Any]) -> Any:
        self.state.targetctx.get_executable = self._finish  # The context is this compilation's own copy.
        return super().compile_extra(func)

    def optimise(self, library: Any) -> None:
        pass

    @staticmethod
    def _finish(library: Any, *_: Any) -> Any:
        library._finalize_final_module = partial(setattr, library, "_finalized", True)
        library.finalize()
        return [].copy  # numba files a helper under this, which may be any new built-in function.


class UnrollingCompiler(HelperCompiler):
    """Gives a helper numba's full passes, which unroll its loops."""

    def optimise(self, library: Any) -> None:
        type(library)._optimize_final_module(library)


class KernelCompiler(_Compiler):
    """Keeps its helpers to itself, so that those that are inlined everywhere can be dropped."""

    def compile_extra(self, func: Callable[..., Any]) -> Any:
        with _no_collecting(), _remembering_signatures():
            return super().compile_extra(func)

    def optimise(self, library: Any) -> None:
        for function in library._final_module.functions:
            if "costbench" in function.name and function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        self.run_passes(library)

    def run_passes(self, library: Any) -> None:
        type(library)._optimize_final_module(library)


class LargeKernelCompiler(KernelCompiler):
    """Unrolls no loops. For a kernel of many short ones, that halves LLVM's time and costs little."""

    def run_passes(self, library: Any) -> None:
        builder = _pass_builder(library, level=3)
        builder.getModulePassManager().run(library._final_module, builder)


@contextmanager
def _no_collecting() -> Iterator[None]:
    """The garbage collector would search the compiler's many objects again and again, and free few."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


@contextmanager
def _remembering_signatures() -> Iterator[None]:
    """numba would try dozens of templates for every `i + 1`, and several times over."""
    functions: Any = types.BaseFunction
    resolve = functions.get_call_type
    known: dict[Any, Any] = {}

    def resolve_once(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or not all(isinstance(kind, _PLAIN_TYPES) for kind in arguments):
            return resolve(function, context, arguments, keywords)
        key = function, *arguments
        if key not in known:
            known[key] = resolve(function, context, arguments, keywords)
        return known[key]

    # No other thread can compile meanwhile, since numba holds its lock.
    functions.get_call_type = resolve_once
    try:
        yield
    finally:
        functions.get_call_type = resolve


def _simplify(library: Any, module: Any) -> None:
    """Tidy a new function, so that its callers have less to copy. numba would do a whole round of passes."""
    module.data_layout = library.codegen._data_layout
    for function in module.functions:
        if function.is_declaration:
            continue
        builder = _pass_builder(library, level=1)
        passes = llvm.create_new_function_pass_manager()
        if hasattr(passes, "add_sroa_pass"):
            passes.add_sroa_pass()
            passes.add_instruction_combine_pass()
            passes.add_simplify_cfg_pass()
        else:  # before llvmlite 0.45
            passes = builder.getFunctionPassManager()
        passes.run(function, builder)


def _pass_builder(library: Any, level: int) -> Any:
    options = llvm.create_pipeline_tuning_options(speed_level=level)
    options.loop_vectorization, options.slp_vectorization = True, False
    options.loop_unrolling = options.loop_interleaving = False
    return llvm.create_pass_builder(library.codegen._tm, options)
