"""Which files a Python file may run, as far as its source shows."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path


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
def files_along(root: Path, name: str) -> list[Path]:
    """What importing a dotted name under `root` runs: each package's __init__.py, and the module."""
    parts = name.split(".")
    stems = [root.joinpath(*parts[:length]) for length in range(1, len(parts) + 1)]
    candidates = [
        Path(f"{stem}{end}") for stem in stems for end in ("/__init__.py", ".py", *EXTENSION_SUFFIXES)
    ]
    if parts[-1] == "*":  # A package's __all__ may name any of its modules.
        candidates += stems[-1].parent.glob("*.py")
    return [file for file in candidates if file.is_file()]


@cache
def imported_names(file: Path) -> list[tuple[str, int]]:
    """The dotted names in a file's import statements, each with the number of dots before it."""
    found = []
    for node in statements(syntax(file)):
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
def syntax(file: Path) -> ast.Module:
    """A file's syntax tree. A compiled module has an empty one, as has a broken file that may never run."""
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return ast.Module([], [])
