"""The process that compiles C4.5 during a first run."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from support import write

from costbench.trees import first_run
from costbench.trees.c45.fit import tiny_tree
from costbench.trees.cache_names import AWAITED
from costbench.trees.first_run import compiling_meanwhile

START = "from costbench.trees import first_run as f; f._has_second_core = lambda: True\n"


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(first_run, "_has_second_core", lambda: True)


def started_by(block):
    before = set(psutil.Process().children())
    with block:
        return set(psutil.Process().children()) - before


def test_it_ends_with_its_block(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "new"))
    (child,) = started_by(compiling_meanwhile())
    assert not child.is_running()
    assert not AWAITED


def test_none_is_started_unless_it_would_help(tmp_path, monkeypatch):
    tiny_tree()
    assert not started_by(compiling_meanwhile())
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    assert not started_by(compiling_meanwhile(is_wanted=False))
    # A file in a folder's place stops even root from writing there.
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(write(tmp_path / "file", "") / "cache"))
    assert not started_by(compiling_meanwhile())


def test_it_does_not_outlive_a_killed_parent(tmp_path):
    program = START + "with f.compiling_meanwhile(): print(flush=True); input()"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], env=environment, **pipes) as parent:
        parent.stdout.readline()
        (child,) = psutil.Process(parent.pid).children()
        parent.kill()
    with suppress(psutil.NoSuchProcess):
        while child.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.05)
    assert not any(tmp_path.rglob("*.nbc"))  # It ended without finishing.


@pytest.mark.slow  # It compiles every kernel.
def test_a_first_run_loads_what_the_other_process_compiled(tmp_path):
    program = START + (
        "from costbench.trees.c45 import fit\n"
        "with f.compiling_meanwhile(): tree = fit.tiny_tree()\n"
        "print(tree.n_leaves, len(fit._fit.stats.cache_hits), f._is_first_run())"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    said = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True, timeout=600)
    assert said.split() == ["2", "1", "False"]
