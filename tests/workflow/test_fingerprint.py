"""Which edits make the study train again."""

import os
import shutil
import subprocess
import sys

import pytest
from support import DEFAULT_CONFIG, ROOT, write

from costbench.workflow.__main__ import main as run_step
from costbench.workflow.planning.plan import Plan

STEPS = {step: f"workflow.steps.{step}" for step in ("prepare", "sample", "train", "score", "write_findings")}
MODULES = STEPS | {"figure": "study.findings.matrices.figures"}


def printed(code, folder, *arguments, **environment):
    command = [
        sys.executable,
        "-B",
        "-c",
        f"from costbench.workflow.planning.user_fingerprint import *\n{code}",
        *arguments,
    ]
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
        ("common/errors.py", "# a comment\n", set()),
        ("trees/c45/splits.py", "EDITED = 1\n", {"train", "score"}),
        ("learners/pool/kernels.py", "EDITED = 1\n", {"train", "score"}),
        ("trees/__init__.py", "EDITED = 1\n", {"train", "score"}),
        ("data/download.py", "EDITED = 1\n", set()),
        ("study/experiments/savings.py", "EDITED = 1\n", {"score"}),
        ("study/findings/plotting/style.py", "EDITED = 1\n", {"figure"}),
        ("study/findings/writing/findings.md.jinja", "Edited.\n", {"write_findings"}),
    ]:
        append(package / file, text)
        after = printed(code, tmp_path)
        assert {
            name for name, old, new in zip(MODULES, before, after, strict=True) if old != new
        } == affected, file
        before = after


@pytest.mark.parametrize(
    ("file", "steps"),
    [
        ("study/results/tables.py", ["sample"]),
        ("methods/contracts.py", []),
        ("problems/splits.py", ["prepare", "sample"]),
    ],
)
def test_the_steps_before_training_depend_on_no_later_step_s_code(tmp_path, file, steps):
    package = shutil.copytree(
        ROOT / "src/costbench", tmp_path / "costbench", ignore=shutil.ignore_patterns("__pycache__")
    )
    early = ["prepare", "sample"]
    code = f"print(*map(code_fingerprint, {[STEPS[step] for step in early]}))"
    before = printed(code, tmp_path)
    append(package / file, "EDITED = 1\n")
    after = printed(code, tmp_path)
    assert [step for step, old, new in zip(early, before, after, strict=True) if old != new] == steps


def test_the_stored_outline_of_a_file_changes_no_fingerprint(tmp_path):
    package = shutil.copytree(
        ROOT / "src/costbench", tmp_path / "costbench", ignore=shutil.ignore_patterns("__pycache__")
    )
    code = "print(code_fingerprint('workflow.steps.record'))"
    parsed = printed(code, tmp_path)
    assert printed(code, tmp_path) == parsed
    stored = package / "common/__pycache__/files.outline.json"
    stored.write_bytes(stored.read_bytes()[:-9])
    assert printed(code, tmp_path) == parsed


# Each change is made within one process, which forgets all that it had cached.
CHANGES = """
import sys
from costbench.workflow.planning import fingerprint as shared
from costbench.workflow.planning import user_fingerprint as module

def current():
    for home in (shared, module):
        for function in vars(home).values():
            getattr(function, "cache_clear", int)()
    return user_fingerprint(UserCode(sys.argv[1], depends_on=["weights"]))

for file in sys.argv[2:]:
    before = current()
    with open(file, "a") as opened:
        opened.write("library.py,sha256=other,1\\n" if file.endswith("RECORD") else "1\\n")
    if current() != before:
        print(file)
"""
COUNTED = {
    "mylib/__init__.py": "from .core import Mine\n",
    "mylib/core.py": "import library, loose\nclass Mine:\n    def fit(self):\n        import late\n",
    "late.py": "import importlib\nimportlib.import_module(f'parts.{name}')\n",
    "parts/deep/one.py": "",
    "weights/a.json": "",
    "site-packages/loose.py": "",
    "site-packages/library.dist-info/METADATA": "Name: library\nRequires-Dist: Its_Base>=1\n"
    "Requires-Dist: optional; extra == 'more'\nVersion: 1.",
    "site-packages/library.dist-info/RECORD": "library.py,sha256=one,1\n",
    "site-packages/its_base.dist-info/METADATA": "Name: its-base\nVersion: 1.",
}
IGNORED = {
    "mylib/unused.py": "",
    "site-packages/optional.dist-info/METADATA": "Name: optional\nVersion: 1.",
}


@pytest.mark.parametrize("estimator", ["method.py:Mine", "mylib.Mine"])
def test_a_plugin_depends_on_all_that_it_may_run_and_on_nothing_else(tmp_path, estimator):
    others = {"method.py": "from mylib import Mine\n", "site-packages/library.py": ""}
    for name, text in (COUNTED | IGNORED | others).items():
        write(tmp_path / name, text)
    changed = printed(
        CHANGES, tmp_path, estimator, *COUNTED, *IGNORED, PYTHONPATH=str(tmp_path / "site-packages")
    )
    assert changed == list(COUNTED)


def test_a_job_refuses_code_that_was_edited_after_the_run_began(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    file = write(tmp_path / "mine.py", "from sklearn.naive_bayes import GaussianNB\n")
    config = {"datasets": ["iris"], "methods": ["m"], "custom_methods": {"m": f"{file}:GaussianNB"}}
    plan = Plan(DEFAULT_CONFIG | config, ROOT / "config/catalogue.tsv")
    settings = plan.settings_for("train", plan.training_wildcards("iris")[-1])
    append(file, "EDITED = 1\n")
    assert run_step("train", settings) == 2
    assert "mine.py changed while the study ran" in capsys.readouterr().err
