"""A job that the fork server runs must end as it would in a process of its own."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support import DEFAULT_CONFIG, ROOT, Study

from costbench.workflow.forking import ForkServer
from costbench.workflow.planning.plan import Plan

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Jobs are forked only on Linux.")
NO_PYTHON = "/no/such/python"  # A command that starts with this can run only on the server.


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("COSTBENCH_FORK", raising=False)
    server = ForkServer()
    server.start()
    yield server
    server.stop()


def start(prefix, folder, *arguments, python=NO_PYTHON, threads="1"):
    command = [*prefix, python, "-m", "costbench.workflow", *arguments]
    environment = os.environ | {"OMP_NUM_THREADS": threads}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=folder, env=environment, text=True, **pipes)


def ending(process):
    output, errors = process.communicate(timeout=Study.TIMEOUT)
    return process.returncode, output, errors


def record(prefix, folder, **options):
    """Run a job that writes its settings, and return those."""
    assert ending(start(prefix, folder, "record", '{"é": 1}', "--out", "out", **options)) == (0, "", "")
    return json.loads((folder / "out").read_text())


def held_job(server, folder):
    """A client and its job, which waits for a reader of the pipe that it is to write."""
    os.mkfifo(folder / "pipe")
    client = start(server.prefix, folder, "record", "{}", "--out", "pipe")
    while not (jobs := psutil.Process(server.process.pid).children()):
        assert client.poll() is None
        time.sleep(0.01)
    return client, jobs[0]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["record", "{}", "--help"], 0),
        (["record", '{"unchanged": {"mine.py": "0"}}', "--out", "out"], 2),
    ],
)
def test_a_job_prints_and_ends_as_a_new_process_does(server, tmp_path, arguments, status):
    forked = ending(start(server.prefix, tmp_path, *arguments))
    assert forked == ending(start([], tmp_path, *arguments, python=sys.executable))
    assert forked[0] == status


def test_a_step_that_cannot_be_imported_fails_alone(server, tmp_path):
    status, _, errors = ending(start(server.prefix, tmp_path, "absent", "{}"))
    assert status == 1
    assert "No module named 'costbench.workflow.steps.absent'" in errors
    assert record(server.prefix, tmp_path) == {"é": 1}


def test_a_job_with_more_threads_gets_a_new_process(server, tmp_path):
    assert "FileNotFoundError" in ending(start(server.prefix, tmp_path, "record", "{}", threads="2"))[2]
    assert record(server.prefix, tmp_path, python=sys.executable, threads="2") == {"é": 1}


def test_a_command_still_works_after_its_server_has_gone(server, tmp_path):
    prefix = server.prefix
    server.stop()
    assert not Path(prefix[-1]).parent.exists()
    assert record(prefix, tmp_path, python=sys.executable) == {"é": 1}


def test_a_killed_job_fails_its_client(server, tmp_path):
    client, job = held_job(server, tmp_path)
    job.kill()
    assert ending(client) == (128 + signal.SIGKILL, "", "Error: the job was ended by signal 9.\n")


def test_a_killed_client_takes_its_job_along(server, tmp_path):
    client, job = held_job(server, tmp_path)
    client.kill()
    ending(client)
    job.wait(Study.TIMEOUT)
    assert record(server.prefix, tmp_path) == {"é": 1}


def test_a_killed_server_fails_its_clients(server, tmp_path):
    client, _ = held_job(server, tmp_path)
    server.process.kill()
    server.process.wait()
    (tmp_path / "pipe").read_text()  # This lets the job end.
    status, _, errors = ending(client)
    assert status == 1
    assert "the fork server has ended" in errors


def test_it_can_be_turned_off(monkeypatch):
    monkeypatch.setenv("COSTBENCH_FORK", "0")
    server = ForkServer()
    server.start()
    assert (server.prefix, server.process) == ([], None)


def test_only_the_job_of_a_user_s_method_counts_as_running_user_code():
    mine = {"methods": ["bagcost", "mine"], "custom_methods": {"mine": "sklearn.naive_bayes.GaussianNB"}}
    plan = Plan(DEFAULT_CONFIG | mine | {"datasets": ["iris"]}, ROOT / "config/catalogue.tsv")
    found = {job["family"]: plan.runs_user_code("train", job) for job in plan.training_wildcards("iris")}
    assert (found["base-learner"], found["mine"]) == (False, True)
