"""The names that `import costbench` offers."""

import ast
import subprocess
import sys
from pathlib import Path

import costbench


def test_type_checkers_see_the_names_that_programs_get():
    tree = ast.parse(Path(costbench.__file__).read_text())
    (for_checkers,) = (node.body for node in tree.body if isinstance(node, ast.If))
    imported = {alias.asname: node.module for node in for_checkers for alias in node.names}
    assert imported == {name: getattr(costbench, name).__module__ for name in costbench.__all__}


def test_importing_the_package_imports_none_of_its_modules():
    code = "import sys, costbench; print([name for name in sys.modules if name.startswith('costbench.')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
