"""A skops archive of plain values: dicts, lists, tuples, arrays, numbers, text and None.

skops can open what `dump` writes, and `load` can open such values that skops wrote. We do both ourselves,
because importing skops imports all of scikit-learn, which takes several times as long as a prediction.

The archive is a zip file. Its schema.json is a tree of nodes, and each array is a .npy file beside it.
A node also names a class, for skops to make. `load` only compares that name, and imports nothing.
"""

import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib.format import read_array, write_array

from costbench.common.parts import CannotSaveError

SCHEMA = "schema.json"
Node = dict[str, Any]

_WRITER: Node = {"protocol": 2, "_skops_version": "0.16.0"}  # the release of skops whose layout this is


class LaterSkopsError(Exception):
    """An archive cannot be opened, and a later release of skops wrote it. The message says what to do."""


def dump(whole: dict[str, Any], path: Path) -> None:
    """Write the values, whose dicts must have text as their keys."""
    arrays: dict[int, tuple[str, Any]] = {}
    schema = _node_of(whole, arrays) | _WRITER
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.values():
            with archive.open(name, "w", force_zip64=array.nbytes > zipfile.ZIP64_LIMIT // 2) as file:
                write_array(file, np.asarray(array), allow_pickle=False)
        archive.writestr(SCHEMA, json.dumps(schema))


def _node_of(value: Any, arrays: dict[int, tuple[str, Any]]) -> Node:
    """A value's node. Its arrays go into `arrays` by their ids, so that a shared one is stored once."""
    if type(value) is np.ndarray or isinstance(value, np.generic):
        name, _ = arrays.setdefault(id(value), (f"{len(arrays)}.npy", value))
        return _node("NdArrayNode", type(value), type="numpy", file=name)
    if isinstance(value, str | int | float | None):
        return _node("JsonNode", str, content=json.dumps(value), is_json=True)
    if isinstance(value, list):
        return _node("ListNode", list, content=[_node_of(item, arrays) for item in value])
    if isinstance(value, tuple):
        return _node("TupleNode", tuple, content=[_node_of(item, arrays) for item in value])
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        content = {key: _node_of(item, arrays) for key, item in value.items()}
        key_types = _node("ListNode", list, content=[_node("TypeNode", str)] * len(value))
        return _node("DictNode", dict, content=content, key_types=key_types)
    raise CannotSaveError(f"it holds a {type(value).__name__}, which has no form as plain arrays")


def _node(loader: str, kind: type, /, **fields: Any) -> Node:
    return {"__class__": kind.__name__, "__module__": kind.__module__, "__loader__": loader, **fields}


def load(file: IO[bytes], max_bytes: int) -> Any:
    """The values in an archive that unpacks to at most `max_bytes`. Damage can raise any error."""
    with zipfile.ZipFile(file) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > max_bytes:
            raise ValueError(f"it unpacks to more than the limit of {max_bytes:,} bytes")
        schema = json.loads(archive.read(SCHEMA))
        with blaming_a_later_skops(schema, _WRITER, "Upgrade costbench to open it."):
            if schema["protocol"] not in range(_WRITER["protocol"] + 1):
                raise ValueError("its protocol is unknown")
            return _value_of(schema, archive)


def _value_of(root: Node, archive: zipfile.ZipFile) -> Any:
    @cache  # However many nodes name an array, it takes its memory once.
    def array_in(name: str) -> np.ndarray:
        with archive.open(name) as file:
            return read_array(file, allow_pickle=False)

    def value_of(node: Node) -> Any:
        match node["__loader__"], node["__module__"], node["__class__"]:
            case "JsonNode", "builtins", "str":
                return json.loads(node["content"])
            case "ListNode", "builtins", "list":
                return [value_of(item) for item in node["content"]]
            case "TupleNode", "builtins", "tuple":
                return tuple(value_of(item) for item in node["content"])
            case "DictNode", "builtins", "dict":
                return {key: value_of(item) for key, item in node["content"].items()}
            case "NdArrayNode", "numpy", kind if node["type"] == "numpy":
                array = array_in(node["file"])
                return array if kind == "ndarray" else array.reshape(())[()]  # Any other is a scalar.
        raise TypeError(f"a model holds no {node['__class__']!r:.60}")

    return value_of(root)


@contextmanager
def blaming_a_later_skops(schema: Node, known: Node, advice: str) -> Iterator[None]:
    """Turn a refusal into a `LaterSkopsError`, if a later skops wrote `schema` than wrote `known`."""
    try:
        yield
    except (ValueError, TypeError):  # as a protocol, or a kind of node, is refused
        if _writer_of(schema) > _writer_of(known):
            raise LaterSkopsError(advice) from None
        raise


def _writer_of(schema: Node) -> tuple[int, list[int]]:
    return schema["protocol"], [int(number) for number in re.findall(r"\d+", schema["_skops_version"])]
