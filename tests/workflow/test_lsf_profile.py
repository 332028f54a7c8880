"""The LSF profile's commands, run as the executor runs them, against canned replies."""

import os
import shlex
import shutil
import subprocess
from types import SimpleNamespace

import pytest
import yaml
from support import ROOT, write

PROFILE = yaml.safe_load((ROOT / "profiles/lsf/config.yaml").read_text())


@pytest.fixture
def study(tmp_path, monkeypatch):
    """The current folder: a path with a space, and a profile that is not executable."""
    folder = tmp_path / "my study"
    shutil.copytree(ROOT / "profiles/lsf", folder / "profiles/lsf", copy_function=shutil.copyfile)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", f"{folder / 'bin'}:{os.environ['PATH']}")
    return folder


def fake(study, name, out="", err="", status=0):
    """A command that notes its arguments and its input, and gives a fixed reply."""
    lines = [
        "#!/bin/sh",
        'printf "%s\\n" "$@" > arguments',
        "cat > input",
        f"printf %s {shlex.quote(out)}",
        f"printf %s {shlex.quote(err)} >&2",
        f"exit {status}",
    ]
    write(study / "bin" / name, "\n".join(lines)).chmod(0o755)


def shell(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def submit(study, job="true"):
    script = write(study / ".snakemake/job.sh", job)
    resources = SimpleNamespace(mem_mb=1200, runtime=90)
    command = PROFILE["cluster-generic-submit-cmd"].format(rule="train", threads=2, resources=resources)
    return shell(f'{command} "{script}"')


def status():
    return shell(f"{PROFILE['cluster-generic-status-cmd']} '123'")


def test_a_job_asks_for_megabytes_on_one_host_and_only_its_id_is_printed(study):
    fake(study, "bsub", "Project <7> is charged.\nJob <123> is submitted to queue <normal>.\n")
    assert submit(study).stdout == "123\n"
    words = (study / "arguments").read_text().splitlines()
    assert dict(zip(words[::2], words[1::2], strict=True)) == {
        "-J": "costbench.train",
        "-n": "2",
        "-W": "90",
        "-M": "1200MB",
        "-R": "span[hosts=1] rusage[mem=1200MB]",
        "-oo": ".snakemake/lsf_logs/%J.log",
    }
    assert (study / ".snakemake/lsf_logs").is_dir()


def test_the_job_finds_a_python_whose_path_has_a_space(study):
    fake(study, "bsub", "Job <123> is submitted to queue <normal>.\n")
    python = write(study / "bin/python", '#!/bin/sh\necho "$@"')
    python.chmod(0o755)
    submit(study, f"cd '{study}' && {python} -m snakemake --cores 1 && exit 0 || exit 1")
    assert shell("sh input").stdout == "-m snakemake --cores 1\n"


@pytest.mark.parametrize("reply", [{"err": "No such queue", "status": 255}, {"out": "No such queue"}])
def test_a_refused_job_gives_the_reason_and_no_id(study, reply):
    fake(study, "bsub", **reply)
    result = submit(study)
    assert (bool(result.returncode), result.stdout) == (True, "")
    assert "No such queue" in result.stderr


@pytest.mark.parametrize(
    ("state", "answer"),
    [
        *((state, "running") for state in ("PEND", "RUN", "PSUSP", "USUSP", "SSUSP", "WAIT", "UNKWN")),
        ("DONE", "success"),
        ("EXIT", "failed"),
        ("ZOMBI", "failed"),
    ],
)
def test_each_state_has_its_answer(study, state, answer):
    fake(study, "bjobs", f"{state} \n", err="LSF is processing your request. Please wait ...\n")
    result = status()
    assert (result.stdout, result.stderr) == (f"{answer}\n", "")
    assert (study / "arguments").read_text().split()[-1] == "123"


@pytest.mark.parametrize(
    ("report", "answer"),
    [("Successfully completed.", "success"), ("Exited with exit code 137.", "failed"), (None, "failed")],
)
def test_a_forgotten_job_is_judged_by_its_report(study, report, answer):
    fake(study, "bjobs", err="Job <123> is not found\n", status=255)
    if report:
        write(study / ".snakemake/lsf_logs/123.log", f"Sender: LSF System\n\n{report}\n")
    assert status().stdout == f"{answer}\n"


def test_a_job_outlives_a_scheduler_that_does_not_answer(study):
    fake(study, "bjobs", err="Failed in an LSF library call\n", status=255)
    result = status()
    assert (result.returncode, result.stdout) == (0, "running\n")
    assert result.stderr.startswith("Warning: ")


def test_jobs_are_cancelled_without_a_shell(study):
    fake(study, "bkill")
    subprocess.run([PROFILE["cluster-generic-cancel-cmd"], "1", "2"], stdin=subprocess.DEVNULL, check=True)
    assert (study / "arguments").read_text().split() == ["1", "2"]
