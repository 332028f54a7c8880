"""Hashes of settings and of our source code. Snakemake cannot see an edit to an imported module; these do."""

import ast
import hashlib
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import NamedTuple

from costbench.common.files import sha256, write_text

_SOURCE_ROOT = Path(__file__).parents[3]
_PARSER = sys.version.encode() + Path(__file__).read_bytes()  # all else that decides a file's outline
_LEARNER_NAME = re.compile(rb'"(costbench\.learners\.[\w.]+)"')  # The table of methods imports these by name.


def reachable(first: Iterable[Path], imports_of: Callable[[Path], Iterable[Path]]) -> set[Path]:
    """The `first` files, and all that they import, however indirectly."""
    found = set(first)
    waiting = list(found)
    while waiting:
        new = set(imports_of(waiting.pop())) - found
        found |= new
        waiting += new
    return found


@cache
def module_files(root: Path, name: str) -> list[Path]:
    """What importing a dotted name under `root` runs: each package's __init__.py, and the module."""
    package, _, last = name.rpartition(".")
    folder = root.joinpath(*package.split("."))
    found = module_files(root, package) if package else []
    if not folder.is_dir():  # The name is that of something in a module.
        return found
    candidates = [folder / f"{last}{end}" for end in ("/__init__.py", ".py", *EXTENSION_SUFFIXES)]
    if last == "*":  # A package's __all__ may name any of its modules.
        candidates += folder.glob("*.py")
    return found + [file for file in candidates if file.is_file()]


@cache
def imported_names(file: Path) -> list[tuple[str, int]]:
    """The dotted names in a file's import statements, each with the number of dots before it."""
    found = []
    for node in statements(syntax_tree(file)):
        if isinstance(node, ast.Import):
            found += [(alias.name, 0) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            found += [(prefix + alias.name, node.level) for alias in node.names]
    return found


def statements(node: ast.AST) -> Iterator[ast.AST]:
    """The node and the statements in it that can run. Leaving out expressions makes it ten times faster."""
    yield node
    for_types_only = isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"
    for block in ["orelse"] if for_types_only else ["body", "orelse", "handlers", "finalbody", "cases"]:
        for child in getattr(node, block, ()):
            yield from statements(child)


@cache
def syntax_tree(file: Path) -> ast.Module:
    """A file's syntax tree. A compiled module has an empty one, as has a broken file that may never run."""
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def fingerprint(*parts: object) -> str:
    """A short hash of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:12]


@cache
def code_fingerprint(*modules: str) -> str:
    """A hash of some of our modules, such as `trees.warm_up`, all of ours that they import, and templates.

    Comments, docstrings and layout change no result, so they do not count.
    """
    first = [file for module in modules for file in module_files(_SOURCE_ROOT, f"costbench.{module}")]
    files = reachable(first, _our_imports)
    folders = {file.parent for file in files}
    templates = {template for folder in folders for template in folder.glob("*.jinja")}
    return fingerprint(sorted(_outline(file).code for file in files), sorted(map(sha256, templates)))


class _Outline(NamedTuple):
    """What a fingerprint needs of one of our files."""

    code: str  # a hash
    imports: list[str]  # the dotted names of ours


@cache
def _our_imports(file: Path) -> list[Path]:
    return [source for name in _outline(file).imports for source in module_files(_SOURCE_ROOT, name)]


@cache
def _outline(file: Path) -> _Outline:
    """It is kept beside the bytecode, since parsing all files would hold up each start of Snakemake."""
    stored = file.parent / "__pycache__" / f"{file.stem}.outline.json"
    source = file.read_bytes()
    origin = hashlib.sha256(source + _PARSER).hexdigest()
    with suppress(OSError, ValueError, KeyError, TypeError):
        return _Outline(*json.loads(stored.read_bytes())[origin])

    names = [name for name, _ in imported_names(file) if name.startswith("costbench.")]
    names += [name.decode() for name in _LEARNER_NAME.findall(source)]
    outline = _Outline(_code_hash(file), names)
    with suppress(OSError):  # With nowhere to write, each process parses for itself.
        if file.read_bytes() == source:  # It may have been edited meanwhile.
            write_text(stored, json.dumps({origin: outline}))
    return outline


def _code_hash(file: Path) -> str:
    tree = syntax_tree(file)
    for node in statements(tree):
        if not isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            continue
        if ast.get_docstring(node, clean=False):
            del node.body[0]
    return hashlib.sha256(ast.dump(tree, annotate_fields=False).encode()).hexdigest()
