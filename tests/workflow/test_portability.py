"""Nothing but a cluster needs Unix. The tests run on Unix, so they take away what Windows lacks."""

import ast
import json
import os
import re
import subprocess
import sys

import pytest
from support import ROOT, Study, costbench, write

from costbench.workflow.snakefile import Command, escape_json_for_cmd

UNIX_MODULES = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "select", "selectors", "termios", "tty"}
WITHOUT_UNIX = """
import os, signal, sys
from costbench.cli.main import main

del os.killpg, signal.SIGHUP, signal.SIGQUIT, signal.SIGKILL, signal.SIGTSTP, signal.SIGSTOP, signal.SIGCONT
sys.exit(main(["run", "--cores", "1"]))
"""
LONGEST_COMMAND = 8191  # characters, in cmd.exe


def source_nodes():
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            yield path, node


def needs_unix(node):
    if isinstance(node, ast.Import):
        return any(alias.name in UNIX_MODULES for alias in node.names)
    return isinstance(node, ast.ImportFrom) and node.module in UNIX_MODULES


def lacks_an_encoding(node):
    """Whether it opens a text file in the system's encoding, which on Windows is not UTF-8."""
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
        return False
    words = [argument.value for argument in node.args if isinstance(argument, ast.Constant)]
    opens_text = node.func.attr == "open" and len(words) == len(node.args) and "b" not in "".join(words)
    is_text = opens_text or node.func.attr == "write_text" or (node.func.attr == "read_text" and not words)
    return is_text and "encoding" not in [keyword.arg for keyword in node.keywords]


def test_the_source_imports_no_unix_module_and_names_every_encoding():
    faults = [(path, node) for path, node in source_nodes() if needs_unix(node) or lacks_an_encoding(node)]
    assert [f"{path}:{node.lineno}" for path, node in faults] == []


def test_run_needs_no_process_groups_and_no_unix_signals(tmp_path):
    job = f"{sys.executable} -c 'import sys; sys.exit(chr(233))'"
    write(tmp_path / "Snakefile", f"rule fails:\n    shell: {job!r}\n")
    command = [sys.executable, "-c", WITHOUT_UNIX]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, timeout=Study.TIMEOUT)
    assert done.returncode == 1
    assert "é" in done.stderr.decode("cp1252").splitlines()


def test_a_command_for_cmd_exe_has_no_operator_and_closes_its_quotes(monkeypatch):
    settings = {"label": 'a "b & <c> | 5% ^!', "path": "C:\\data\\", "cost": "x < 1"}
    assert json.loads(escape_json_for_cmd(json.dumps(settings))) == settings
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys, "executable", r"C:\Program Files\python.exe")
        line = str(Command("train", json.dumps(settings)))
    assert line.startswith(r'"C:\Program Files\python.exe" -P -m costbench.workflow train "{\"label\": ')
    assert not set(line) & set("&|<>^%!'")
    assert line.count('"') % 2 == 0


@pytest.mark.slow
def test_the_default_study_runs_only_python_and_in_commands_that_cmd_exe_can_hold(tmp_path):
    assert costbench("init", tmp_path) == 0
    dry_run = [sys.executable, "-m", "snakemake", "--dry-run", "--printshellcmds"]
    done = subprocess.run(dry_run, cwd=tmp_path, capture_output=True, text=True, timeout=Study.TIMEOUT)
    commands = re.findall(r"^Shell command: (?!None)(.*)", done.stdout + done.stderr, re.MULTILINE)
    assert len(commands) > 100
    for command in commands:
        assert all(" -m costbench.workflow " in part for part in command.split("&&"))
        # On Windows each quote of the settings gets a backslash, and each word at most two quotes.
        assert len(command) + command.count('"') + 2 * command.count(" ") < LONGEST_COMMAND
