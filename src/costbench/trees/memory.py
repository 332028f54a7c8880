"""What kernels do with views beyond indexing: making, clearing, copying and prefetching."""

from functools import reduce
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from costbench.trees.compiled import Typed, primitive
from costbench.trees.views import View, as_integers, locate, new_view

_LINE_WORDS = 8  # in a line of the processor's cache


def _empty(_memory: np.ndarray, shape: Any, like: Any) -> np.ndarray:
    return np.empty(shape, like.dtype if isinstance(like, np.ndarray) else like)


def _n_bytes(context: Any, builder: Any, view: View, value: Any) -> Any:
    item_bytes = context.get_constant(types.intp, context.get_abi_sizeof(context.get_data_type(view.dtype)))
    return reduce(builder.mul, cgutils.unpack_tuple(builder, builder.extract_value(value, 1)), item_bytes)


@primitive(in_python=tuple)
def views(_typing_context: Any, arguments: Any) -> Typed:
    """A tuple of a kernel's arguments, with a view in place of each array. Those must be contiguous."""
    if any(isinstance(kind, types.Array) and kind.layout != "C" for kind in arguments):
        raise numba.TypingError("Only a contiguous array has a view.")
    kinds = [View(kind.dtype, kind.ndim) if isinstance(kind, types.Array) else kind for kind in arguments]

    def generate(context: Any, builder: Any, signature: Any, args: list[Any]) -> Any:
        values = cgutils.unpack_tuple(builder, args[0])
        for at, kind in enumerate(arguments):
            if isinstance(kind, types.Array):
                array = context.make_array(kind)(context, builder, values[at])
                shape = cgutils.unpack_tuple(builder, array.shape)
                values[at] = new_view(context, builder, kinds[at], array.data, shape)
        return context.make_tuple(builder, signature.return_type, values)

    return types.Tuple(kinds)(arguments), generate


@primitive(in_python=_empty)
def take(_typing_context: Any, memory: Any, shape: Any, like: Any) -> Typed:
    """An empty view that is taken from `memory`, with the dtype `like` or that of the view `like`.

    `memory` is of int64. Its first word counts those after it that are taken, even if there are not so many.
    So nothing that was taken may be touched unless that count is below `len(memory)`.
    """
    view = View(like.dtype, len(shape) if isinstance(shape, types.BaseTuple) else 1)

    def generate(context: Any, builder: Any, _: Any, args: list[Any]) -> Any:
        lengths, counter = as_integers(context, builder, shape, args[1]), builder.extract_value(args[0], 0)
        taken, word = builder.load(counter), ir.IntType(64)
        address = builder.gep(counter, [builder.add(taken, word(1))])
        address = builder.bitcast(address, context.get_data_type(view.dtype).as_pointer())
        value = new_view(context, builder, view, address, lengths)
        n_words = builder.udiv(_n_bytes(context, builder, view, value), word(8))
        builder.store(builder.add(taken, builder.add(n_words, word(_LINE_WORDS))), counter)
        return value

    return view(memory, shape, like), generate


@primitive(in_python=lambda view: view.fill(0))
def clear(_typing_context: Any, view: Any) -> Typed:
    """Fill a view with 0."""

    def generate(context: Any, builder: Any, _: Any, args: list[Any]) -> Any:
        cgutils.memset(
            builder, builder.extract_value(args[0], 0), _n_bytes(context, builder, view, args[0]), 0
        )
        return context.get_dummy_value()

    return types.none(view), generate


@primitive(in_python=lambda source, target: np.copyto(target[: len(source)], source))
def copy(_typing_context: Any, source: Any, target: Any) -> Typed:
    """Copy a view of one axis, front first, to the start of another. Most are too short for `memmove`."""

    def generate(context: Any, builder: Any, _: Any, args: list[Any]) -> Any:
        start, target_start = (builder.extract_value(view, 0) for view in args)
        with cgutils.for_range(builder, builder.extract_value(args[0], [1, 0])) as loop:
            builder.store(
                builder.load(builder.gep(start, [loop.index])), builder.gep(target_start, [loop.index])
            )
        return context.get_dummy_value()

    return types.none(source, source), generate


@primitive(in_python=lambda view, index: None)
def prefetch(_typing_context: Any, view: Any, index: Any) -> Typed:
    """Start to bring `view[index]` into the processor's cache."""

    def generate(context: Any, builder: Any, signature: Any, args: list[Any]) -> Any:
        address = builder.bitcast(locate(context, builder, signature, args)[0], cgutils.voidptr_t)
        for_reading, to_keep, is_data = map(cgutils.int32_t, (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, for_reading, to_keep, is_data])
        return context.get_dummy_value()

    return types.none(view, index), generate
