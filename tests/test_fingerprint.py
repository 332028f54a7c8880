"""Which edits make the study train again."""

import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT, write

STEPS = {step: f"workflow.steps.{step}" for step in ("prepare", "sample", "train", "score", "write_findings")}
MODULES = STEPS | {"figure": "figures.degeneracy"}


def printed(code, folder, **environment):
    command = [sys.executable, "-B", "-c", f"from costbench.workflow.fingerprint import *; {code}"]
    return subprocess.check_output(
        command, cwd=folder, env=os.environ | environment, text=True, timeout=300
    ).split()


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def test_an_edit_changes_the_fingerprint_of_only_the_steps_that_use_it(tmp_path):
    package = shutil.copytree(
        ROOT / "src/costbench", tmp_path / "costbench", ignore=shutil.ignore_patterns("__pycache__")
    )
    code = f"print(*map(code_fingerprint, {list(MODULES.values())}))"
    before = printed(code, tmp_path)
    for file, text, affected in [
        ("errors.py", "# a comment\n", set()),
        ("tree/splits.py", "EDITED = 1\n", {"train"}),
        ("learners/svm.py", "EDITED = 1\n", {"train"}),
        ("tree/__init__.py", "EDITED = 1\n", {"train"}),
        ("study/savings.py", "EDITED = 1\n", {"score"}),
        ("figures/style.py", "EDITED = 1\n", {"figure"}),
        ("reports/findings.md.jinja", "Edited.\n", {"write_findings"}),
    ]:
        append(package / file, text)
        after = printed(code, tmp_path)
        assert {
            name for name, old, new in zip(MODULES, before, after, strict=True) if old != new
        } == affected, file
        before = after


@pytest.mark.parametrize("estimator", ["method.py:Mine", "mylib.Mine"])
def test_a_plugin_depends_on_its_own_packages_and_on_its_libraries_versions(tmp_path, estimator):
    write(tmp_path / "method.py", "from mylib import Mine\n")
    write(tmp_path / "mylib/__init__.py", "from .core import Mine\n")
    write(tmp_path / "mylib/core.py", "import library\nclass Mine: pass\n")
    write(tmp_path / "mylib/unused.py", "")
    site = tmp_path / "site-packages"
    write(site / "library.py", "")
    write(site / "library.dist-info/top_level.txt", "library\n")
    about = write(site / "library.dist-info/METADATA", "Name: library\nVersion: 1.0\n")
    code = "from costbench.study.plugins import Plugin; "
    code += f"print(plugin_fingerprint(Plugin({estimator!r}).module()))"

    seen = [printed(code, tmp_path, PYTHONPATH=str(site))]

    def changes(edit):
        edit()
        seen.append(printed(code, tmp_path, PYTHONPATH=str(site)))
        return seen[-1] != seen[-2]

    assert changes(lambda: append(tmp_path / "mylib/core.py", "K = 2\n"))
    assert changes(lambda: about.write_text("Name: library\nVersion: 1.1\n"))
    assert not changes(lambda: append(tmp_path / "mylib/unused.py", "K = 2\n"))
