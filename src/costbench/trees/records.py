"""Named tuples that are passed by their address.

By value, one with twenty views is sixty arguments of every call, to be compiled and then to be copied.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, register_model

from costbench.trees.compiled import Typed, primitive


class Record(types.Type):
    """numba's type for the address of a named tuple. All that it allows is reading the fields by name."""

    def __init__(self, named_tuple: Any) -> None:
        self.named_tuple = named_tuple
        super().__init__(f"record({named_tuple})")

    def field(self, name: str) -> Any:
        """A field's type. A named tuple within is a record too."""
        kind = self.named_tuple[self.named_tuple.fields.index(name)]
        return Record(kind) if isinstance(kind, types.NamedTuple) else kind


@register_model(Record)
class _RecordModel(models.PrimitiveModel):
    def __init__(self, manager: Any, record: Record) -> None:
        super().__init__(manager, record, manager[record.named_tuple].get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = Record

    def generic_resolve(self, record: Record, name: str) -> Any:  # type: ignore[override]
        return record.field(name) if name in record.named_tuple.fields else None


@lower_getattr_generic(Record)
def _read(context: Any, builder: Any, record: Record, value: Any, name: str) -> Any:
    address = cgutils.gep_inbounds(builder, value, 0, record.named_tuple.fields.index(name))
    return address if isinstance(record.field(name), Record) else builder.load(address)


@primitive(in_python=lambda named_tuple: named_tuple)
def by_address(_typing_context: Any, named_tuple: Any) -> Typed:
    """A named tuple of views and numbers as a record. It lasts until the function that calls this returns."""

    def generate(context: Any, builder: Any, _: Any, args: list[Any]) -> Any:
        return cgutils.alloca_once_value(builder, args[0])

    return Record(named_tuple)(named_tuple), generate
