"""Hashes of settings and of source code. Snakemake cannot see an edit to an imported module; these do."""

import ast
import hashlib
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import metadata, util
from pathlib import Path
from types import ModuleType

_SOURCE_ROOT = Path(__file__).parents[2]
_LEARNER_NAME = re.compile(rb'"(costbench\.learners\.\w+)"')  # The table of methods imports these by name.
_INSTALLED = {"site-packages", "dist-packages"}


def fingerprint(*parts: object) -> str:
    """A short hash of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


@cache
def code_fingerprint(*modules: str) -> str:
    """Of some of our modules, such as `figures.ranks`, all of ours that they import, and their templates.

    Comments, docstrings and layout change no result, so they do not count.
    """
    first = [file for module in modules for file in _files_along(_SOURCE_ROOT, f"costbench.{module}")]
    files = _reachable(first, _our_imports)
    templates = {
        template for folder in {file.parent for file in files} for template in folder.glob("*.jinja")
    }
    return fingerprint(sorted(map(_code_hash, files)), sorted(map(_bytes_hash, templates)))


@cache
def plugin_fingerprint(module: ModuleType) -> str:
    """Of a user's module: the source of all local code that it imports, and the versions of its libraries."""
    packages = {module.__name__.partition(".")[0]}

    def local_imports(file: Path) -> Iterator[Path]:
        for name, level in _imports(file):
            if level:
                yield from _files_along(file.parents[level - 1], name)
                continue
            package = name.partition(".")[0]
            packages.add(package)
            for root in _local_roots(package):
                yield from _files_along(root, name)

    own = Path(getattr(module, "__file__", None) or "")
    first = [own] if own.suffix == ".py" and not _INSTALLED & set(own.parts) else []
    for root in _local_roots(module.__name__.partition(".")[0]):
        first += _files_along(root, module.__name__)
    sources = sorted(map(_bytes_hash, _reachable(first, local_imports)))
    versions = {
        name: metadata.version(name) for package in packages for name in _distributions().get(package, ())
    }
    ours = code_fingerprint("estimators.cost_sensitive", "estimators.recommended", "evaluation.metrics")
    return fingerprint(sources, versions, ours)


def _reachable(first: Iterable[Path], imports_of: Callable[[Path], Iterable[Path]]) -> set[Path]:
    found = set(first)
    waiting = list(found)
    while waiting:
        new = set(imports_of(waiting.pop())) - found
        found |= new
        waiting += new
    return found


@cache
def _our_imports(file: Path) -> list[Path]:
    names = (name for name, _ in _imports(file) if name.startswith("costbench."))
    return [source for name in names for source in _files_along(_SOURCE_ROOT, name)]


@cache
def _files_along(root: Path, name: str) -> list[Path]:
    """What importing a dotted name under `root` runs: each package's __init__.py, and the module."""
    parts = name.split(".")
    stems = [root.joinpath(*parts[:length]) for length in range(1, len(parts) + 1)]
    candidates = (file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py")))
    return [file for file in candidates if file.is_file()]


def _local_roots(package: str) -> list[Path]:
    """The folders that hold a top-level module, unless it is ours, Python's or an installed library's."""
    if package == "costbench" or package in sys.stdlib_module_names:
        return []
    try:
        spec = util.find_spec(package)
    except ValueError:  # A module that was made from a file has no spec.
        return []
    places = [] if spec is None else spec.submodule_search_locations or [spec.origin or ""]
    return [Path(place).parent for place in places if not _INSTALLED & set(Path(place).parts)]


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


@cache
def _imports(file: Path) -> list[tuple[str, int]]:
    """The dotted names that a file may import when it runs, each with the number of dots before it."""
    found = [(name.decode(), 0) for name in _LEARNER_NAME.findall(file.read_bytes())]
    for node in _statements(_syntax(file)):
        if isinstance(node, ast.Import):
            found += [(alias.name, 0) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            found += [(prefix + alias.name, node.level) for alias in node.names]
    return found


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """The node and the statements in it that can run. Leaving out expressions makes it ten times faster."""
    yield node
    for_types_only = isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"
    for block in ["orelse"] if for_types_only else ["body", "orelse", "handlers", "finalbody", "cases"]:
        for child in getattr(node, block, ()):
            yield from _statements(child)


@cache
def _syntax(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes())
    except SyntaxError:  # In a user's file that is imported late or never. Its bytes still count.
        return ast.Module([], [])


@cache
def _code_hash(file: Path) -> str:
    tree = _syntax(file)
    for node in _statements(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node, clean=False
        ):
            del node.body[0]
    return hashlib.sha256(ast.dump(tree, annotate_fields=False).encode()).hexdigest()


def _bytes_hash(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
