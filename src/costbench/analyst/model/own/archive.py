"""A skops archive of objects that are not plain, and the names of the classes and functions in it."""

import io
import json
import warnings
import zipfile
from collections.abc import Callable, Mapping
from typing import Any

import skops.io

from costbench.analyst.model.own.stand_ins import with_stand_ins
from costbench.analyst.model.own.trust import module_of, not_known_to_be_safe
from costbench.analyst.model.plain_archive import SCHEMA, blaming_a_later_skops
from costbench.common.user_code import FILE_MODULE_PREFIX


def dumps(whole: Any) -> bytes:
    """An archive that this process can open with `loads`."""
    return skops.io.dumps(with_stand_ins(whole))


def loads(archive: bytes) -> Any:
    """Open an archive. It trusts every name, so the caller must have had `names_to_allow` allowed."""
    with warnings.catch_warnings(action="ignore"):  # Each estimator would warn of another version.
        return skops.io.loads(archive, trusted=skops.io.get_untrusted_types(data=archive))


def for_other_processes(archive: bytes) -> bytes:
    """The archive in which a class from mine.py is mine.Class, as `import mine` would have it."""
    return _with_modules(archive, lambda module, _: module.removeprefix(FILE_MODULE_PREFIX))


def for_this_process(archive: bytes, entries: Mapping[str, str]) -> bytes:
    """The archive in which each allowed name leads to what its entry in `allow` names. It imports those."""
    modules: dict[str, str] = {}

    def find_module(module: str, attribute: str) -> str:
        name = f"{module}.{attribute}"
        if name in entries and name not in modules:
            modules[name] = module_of(entries[name])
        return modules.get(name, module)

    return _with_modules(archive, find_module) if entries else archive


def names_to_allow(archive: bytes) -> list[str]:
    """The names that are not known to be safe. This imports none of them."""
    with zipfile.ZipFile(io.BytesIO(archive)) as entries:
        # The model file compresses the whole, and its limit of size must hold for what is inside too.
        if sum(entry.file_size for entry in entries.infolist()) > len(archive):
            raise ValueError("its estimator is compressed twice")
    advice = "To open it, run: pip install --upgrade skops"
    with blaming_a_later_skops(_schema_of(archive), _schema_of(skops.io.dumps(None)), advice):
        untrusted = skops.io.get_untrusted_types(data=archive)
    return not_known_to_be_safe(untrusted)


def _schema_of(archive: bytes) -> dict[str, Any]:
    with zipfile.ZipFile(io.BytesIO(archive)) as entries:
        return json.loads(entries.read(SCHEMA))


def _with_modules(archive: bytes, find_module: Callable[[str, str], str]) -> bytes:
    """A copy, with what `find_module` returns for the module and the name of each class or function."""

    def moved(node: dict[str, Any]) -> dict[str, Any]:
        module, attribute = node.get("__module__"), node.get("__class__")
        if isinstance(module, str) and isinstance(attribute, str):
            node["__module__"] = find_module(module, attribute)
        return node

    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(copy, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(
                name, json.dumps(json.loads(content, object_hook=moved)) if name == SCHEMA else content
            )
    return copy.getvalue()
