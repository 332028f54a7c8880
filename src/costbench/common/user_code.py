"""Classes and functions that a config names, by import path or by file."""

import importlib
import re
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any

from costbench.common.errors import InputError, unknown

FILE_MODULE_PREFIX = "costbench_plugin_"  # so that a file's module shadows no package


@dataclass(frozen=True)
class UserCode:
    """A class or function, and its arguments. The fields are plain values, to be passed as JSON."""

    name: str  # package.module.Name, or path/to/file.py:Name
    params: dict[str, Any] = field(default_factory=dict)
    depends_on: list[str] = field(default_factory=list)  # files and folders that it reads

    def module(self) -> ModuleType:
        """Import its module, which runs the user's code."""
        where, _ = self._module_and_attribute()
        if str(Path.cwd()) not in sys.path:  # Last, so that a study's own files shadow no package.
            sys.path.append(str(Path.cwd()))
        try:
            return _module_from_file(where) if where.endswith(".py") else importlib.import_module(where)
        except Exception as error:
            raise InputError(f"cannot import {where!r}: {type(error).__name__}: {error}") from error

    def load(self, kind: str) -> Any:
        """The class or function itself. `kind` is what the error calls an unknown one."""
        module = self.module()
        where, attribute = self._module_and_attribute()
        if not hasattr(module, attribute):
            raise unknown(kind, attribute, (n for n in dir(module) if not n.startswith("_")), where)
        return getattr(module, attribute)

    def other_files(self) -> list[Path]:
        """The files that `depends_on` names, and those in the folders that it names."""
        files = []
        for path in map(Path, self.depends_on):
            if not path.exists():
                raise InputError(f"depends_on: there is no file or folder {str(path)!r}.")
            files += [file for file in [path, *sorted(path.rglob("*"))] if file.is_file()]
        return [file for file in files if "__pycache__" not in file.parts]

    def _module_and_attribute(self) -> tuple[str, str]:
        where, _, attribute = self.name.rpartition(":" if ":" in self.name else ".")
        return where, attribute


def module_name_of(file: PurePath) -> str:
    """What a saved model calls the module of a file."""
    return re.sub(r"[^\w-]|^-", "_", file.stem)


def first_line(error: Exception) -> str:
    """An error's type and the start of its message, without any character that a terminal would obey."""
    line = str(error).strip().partition("\n")[0][:200]
    return f"{type(error).__name__}: {''.join(filter(str.isprintable, line))}"


def _module_from_file(file: str) -> ModuleType:
    module = _run_file(Path(file).resolve())
    sys.modules[module.__name__] = module  # A file of the same name, in another folder, may have its place.
    return module


@cache
def _run_file(path: Path) -> ModuleType:
    name = FILE_MODULE_PREFIX + module_name_of(path)
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    sys.path.append(str(path.parent))  # As for a script, its neighbours can be imported.
    # From source, since cached bytecode misses an edit of the same size within the same second.
    exec(compile(path.read_bytes(), str(path), "exec"), module.__dict__)
    return module
