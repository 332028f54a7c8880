"""Arrays as the kernels see them: an address and a shape, and nothing else.

numba's own arrays have seven fields, count their references, and allow negative indices. The code for all
that took most of the time to compile, and passing them took much of a small node's time to run.

A view has `len` and `shape`. It takes whole indices, of which fewer than it has axes give a view, or one
slice. No index may be negative, and a slice must not start after it stops. NUMBA_BOUNDSCHECK=1 checks both.
`memory.py` has the functions that make views.
"""

import operator
from functools import reduce
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, make_attribute_wrapper, models, register_model


class View(types.Type):
    """numba's type for a view of a contiguous array."""

    def __init__(self, dtype: Any, ndim: int) -> None:
        self.dtype, self.ndim = dtype, ndim
        super().__init__(f"view({dtype}, {ndim}d)")

    def at(self, index: Any) -> Any:
        """The type of `view[index]`, or None if that is not allowed."""
        if index == types.slice2_type:
            return self
        indices = getattr(index, "types", [index])  # A tuple has several.
        if not all(isinstance(each, types.Integer) for each in indices):
            return None
        if len(indices) < self.ndim:
            return View(self.dtype, self.ndim - len(indices))
        return self.dtype if len(indices) == self.ndim else None


@register_model(View)
class _ViewModel(models.StructModel):
    def __init__(self, manager: Any, view: View) -> None:
        fields = [("start", types.CPointer(view.dtype)), ("shape", types.UniTuple(types.intp, view.ndim))]
        super().__init__(manager, view, fields)


make_attribute_wrapper(View, "shape", "shape")


@infer_global(len)
class _Length(AbstractTemplate):
    def generic(self, args: tuple[Any, ...], _: Any) -> Any:
        return types.intp(*args) if args and isinstance(args[0], View) else None


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    prefer_literal = True  # so that `as_integers` can refuse a -1

    def generic(self, args: tuple[Any, ...], _: Any) -> Any:
        view, index = args
        item = view.at(index) if isinstance(view, View) else None
        return None if item is None else item(view, index)


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    prefer_literal = True

    def generic(self, args: tuple[Any, ...], _: Any) -> Any:
        view, index, _value = args
        is_cell = isinstance(view, View) and view.at(index) == view.dtype
        return types.none(view, index, view.dtype) if is_cell else None


@lower_builtin(len, View)
def _length(context: Any, builder: Any, signature: Any, args: list[Any]) -> Any:
    return builder.extract_value(args[0], [1, 0])


@lower_builtin(operator.getitem, View, types.Integer)
@lower_builtin(operator.getitem, View, types.BaseTuple)
def _get(context: Any, builder: Any, signature: Any, args: list[Any]) -> Any:
    address, shape = locate(context, builder, signature, args)
    if shape:
        return new_view(context, builder, signature.return_type, address, shape)
    return context.unpack_value(builder, signature.return_type, address)


@lower_builtin(operator.setitem, View, types.Any, types.Any)
def _set(context: Any, builder: Any, signature: Any, args: list[Any]) -> Any:
    address, _ = locate(context, builder, signature, args)
    context.pack_value(builder, signature.args[0].dtype, args[2], address)
    return context.get_dummy_value()


@lower_builtin(operator.getitem, View, types.SliceType)
def _slice(context: Any, builder: Any, signature: Any, args: list[Any]) -> Any:
    view = signature.return_type
    length, *inner = (builder.extract_value(args[0], [1, axis]) for axis in range(view.ndim))
    start, stop = (builder.extract_value(args[1], field) for field in range(2))
    stop = builder.select(builder.icmp_signed("<", stop, length), stop, length)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, start, builder.add(stop, stop.type(1)))
    address = builder.gep(builder.extract_value(args[0], 0), [reduce(builder.mul, inner, start)])
    return new_view(context, builder, view, address, [builder.sub(stop, start), *inner])


def locate(context: Any, builder: Any, signature: Any, args: list[Any]) -> tuple[Any, list[Any]]:
    """The address of `view[index]`, and the lengths of the axes that are left."""
    indices = as_integers(context, builder, signature.args[1], args[1])
    shape = [builder.extract_value(args[0], [1, axis]) for axis in range(signature.args[0].ndim)]
    if context.enable_boundscheck:
        for index, length in zip(indices, shape, strict=False):
            cgutils.do_boundscheck(context, builder, index, length)
    offset = indices[0]
    for axis in range(1, len(shape)):
        offset = builder.mul(offset, shape[axis])
        if axis < len(indices):
            offset = builder.add(offset, indices[axis])
    return builder.gep(builder.extract_value(args[0], 0), [offset], inbounds=True), shape[len(indices) :]


def as_integers(context: Any, builder: Any, kind: Any, value: Any) -> list[Any]:
    """An index or a shape, with one integer for each axis."""
    if isinstance(kind, types.Integer):
        if getattr(kind, "literal_value", 0) < 0:
            raise numba.TypingError("A view takes no negative index.")
        return [context.cast(builder, value, kind, types.intp)]
    parts = zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
    return [integer for part in parts for integer in as_integers(context, builder, *part)]


def new_view(context: Any, builder: Any, view: View, address: Any, shape: list[Any]) -> Any:
    value = builder.insert_value(context.get_value_type(view)(ir.Undefined), address, 0)
    for axis, length in enumerate(shape):
        value = builder.insert_value(value, length, [1, axis])
    return value
