"""The hash of a user's code: the source of all local files that it may run, and its libraries' releases."""

import ast
import re
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata, util
from pathlib import Path
from types import ModuleType

from costbench.common.files import sha256
from costbench.common.user_code import UserCode
from costbench.workflow.planning.fingerprint import (
    code_fingerprint,
    fingerprint,
    imported_names,
    module_files,
    reachable,
    syntax_tree,
)

_INSTALLED = {"site-packages", "dist-packages"}
_IMPORTS_BY_NAME = re.compile(rb"import_module|__import__|spec_from_file_location|run_path|run_module")
_OUR_LIBRARY = ("estimators.cost_sensitive", "estimators.recommended", "evaluation.metrics")


def user_fingerprint(code: UserCode) -> str:
    """A hash of the code's module, and of the other files that the config says it depends on."""
    sources, libraries = _dependencies(code.module())
    return fingerprint(sorted(sources.values()), libraries, [sha256(file) for file in code.other_files()])


def local_sources(code: UserCode) -> dict[str, str]:
    """By path, the checksum that each of the code's local files had when it was fingerprinted."""
    return _dependencies(code.module())[0]


@cache
def _dependencies(module: ModuleType) -> tuple[dict[str, str], str]:
    """The checksums of a module's local files, and a hash of its libraries."""
    search = _ImportSearch()
    first = list(search.files_of(module.__name__))
    own = Path(getattr(module, "__file__", None) or "")
    is_ours = module.__name__.partition(".")[0] == "costbench"
    if own.is_file() and not _INSTALLED & set(own.parts) and not is_ours:
        first.append(own)
    sources = {str(file): sha256(file) for file in sorted(reachable(first, search.imports_of))}

    packages = {name.partition(".")[0] for name in search.names}
    libraries = {
        library for package in packages - {"costbench"} for library in _libraries_by_module().get(package, ())
    }
    # Our package's top level imports these late, so they have to be named.
    ours = {*_OUR_LIBRARY} if "costbench" in packages else set()
    ours |= {name.removeprefix("costbench.") for name in search.names if name.startswith("costbench.")}
    return sources, fingerprint(_releases(libraries), code_fingerprint(*sorted(ours)))


@dataclass
class _ImportSearch:
    """Follows imports through local files, and keeps every absolute name that it meets."""

    names: set[str] = field(default_factory=set)

    def files_of(self, name: str) -> Iterator[Path]:
        self.names.add(name)
        for root in _local_roots(name.partition(".")[0]):
            yield from module_files(root, name)

    def imports_of(self, file: Path) -> Iterator[Path]:
        for name, level in imported_names(file):
            yield from module_files(file.parents[level - 1], name) if level else self.files_of(name)
        if _IMPORTS_BY_NAME.search(file.read_bytes()):
            yield from self._might_import(file)

    def _might_import(self, file: Path) -> Iterator[Path]:
        """A name that is put together at run time may be any module of a package that the file mentions."""
        if (file.parent / "__init__.py").is_file():
            yield from file.parent.rglob("*.py")
        constants = (node.value for node in ast.walk(syntax_tree(file)) if isinstance(node, ast.Constant))
        for text in (value for value in constants if isinstance(value, str) and len(value) < 200):
            if text.endswith(".py"):
                yield from (path for path in (Path(text).absolute(), file.parent / text) if path.is_file())
            elif (package := text.partition(".")[0]).isidentifier():
                yield from self.files_of(package)
                for root in _local_roots(package):
                    yield from (root / package).rglob("*.py")


def _local_roots(package: str) -> list[Path]:
    """The folders that hold a top-level module, unless it is ours, Python's or an installed library's."""
    if package == "costbench" or package in sys.stdlib_module_names:
        return []
    try:
        spec = util.find_spec(package)
    except ValueError:  # A module that was made from a file has no spec.
        return []
    places = [] if spec is None else spec.submodule_search_locations or [spec.origin or ""]
    is_library = package in _libraries_by_module()
    roots = [
        Path(place).parent for place in places if not (is_library and _INSTALLED & set(Path(place).parts))
    ]
    # Python's own list of its modules leaves out `test`.
    return [root for root in roots if root != Path(sysconfig.get_path("stdlib"))]


@cache
def _libraries_by_module() -> dict[str, list[str]]:
    """By top-level module, the installed libraries that provide it."""
    return dict(metadata.packages_distributions())


def _releases(libraries: set[str]) -> list[str]:
    """A hash for each of the libraries, and for each one that they need in turn."""
    found: dict[str, str] = {}
    waiting = list(libraries)
    while waiting:
        name = re.sub(r"[-_.]+", "-", waiting.pop()).lower()
        if name not in found and name != "costbench":
            found[name], requirements = _release(name)
            waiting += requirements
    return sorted(found.values())


@cache
def _release(library: str) -> tuple[str, list[str]]:
    """A hash of a library's version and files, and the names of those that it needs.

    The files count since one's own library is often installed again without a new version.
    """
    try:
        installed = metadata.distribution(library)
    except metadata.PackageNotFoundError:  # It is needed on other platforms only.
        return "", []
    listed = (installed.read_text("RECORD") or "").splitlines()
    # Scripts and the installer's own notes differ between two installs of one release.
    files = sorted(line for line in listed if ",sha256=" in line and not re.match(r"\.\./|.*-info/", line))
    needed = [line for line in installed.requires or [] if not re.search(r"\bextra\s*==", line)]
    return fingerprint(library, installed.version, files), [re.split(r"[^\w.-]", line)[0] for line in needed]
