"""Hashes of settings and of our source code. Snakemake cannot see an edit to an imported module; these do."""

import ast
import hashlib
import json
import re
from functools import cache
from pathlib import Path

from costbench.files import sha256
from costbench.workflow.imports import files_along, imported_names, reachable, statements, syntax

_SOURCE_ROOT = Path(__file__).parents[2]
_LEARNER_NAME = re.compile(rb'"(costbench\.learners\.\w+)"')  # The table of methods imports these by name.


def fingerprint(*parts: object) -> str:
    """A short hash of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:12]


@cache
def code_fingerprint(*modules: str) -> str:
    """Of some of our modules, such as `figures.ranks`, all of ours that they import, and their templates.

    Comments, docstrings and layout change no result, so they do not count.
    """
    first = [file for module in modules for file in files_along(_SOURCE_ROOT, f"costbench.{module}")]
    files = reachable(first, _our_imports)
    folders = {file.parent for file in files}
    templates = {template for folder in folders for template in folder.glob("*.jinja")}
    return fingerprint(sorted(map(_code_hash, files)), sorted(map(sha256, templates)))


@cache
def _our_imports(file: Path) -> list[Path]:
    names = [name for name, _ in imported_names(file) if name.startswith("costbench.")]
    names += [name.decode() for name in _LEARNER_NAME.findall(file.read_bytes())]
    return [source for name in names for source in files_along(_SOURCE_ROOT, name)]


@cache
def _code_hash(file: Path) -> str:
    tree = syntax(file)
    for node in statements(tree):
        if not isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            continue
        if ast.get_docstring(node, clean=False):
            del node.body[0]
    return hashlib.sha256(ast.dump(tree, annotate_fields=False).encode()).hexdigest()
