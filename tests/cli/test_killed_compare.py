"""A compare that is killed leaves nothing behind."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from support import EXAMPLES, Study, costbench

from costbench.analyst.compare.result import ComparisonResult

ARGUMENTS = ["compare", EXAMPLES / "loans.csv", "--target", "outcome", "--costs", EXAMPLES / "costs.csv"]
ARGUMENTS += ["--methods", "constant", "--folds", "2"]
# Each fold tells the test that it has begun, and never ends. Its connection closes when its worker is gone.
HELD_COMPARE = """
import signal, socket, sys
from costbench.analyst.compare import folds
from costbench.cli.main import main

def held(*_, address={address!r}):
    with socket.create_connection(address) as connection:
        connection.send(b"!")
        connection.recv(1)

folds._run_split = held
signal.signal(signal.SIGINT, signal.default_int_handler)  # A test run may pass on "ignore".
signal.signal(signal.SIGHUP, signal.SIG_DFL)
sys.exit(main())
"""


@pytest.mark.parametrize(
    "number",
    [
        signal.SIGKILL,
        *(pytest.param(n, marks=pytest.mark.slow) for n in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)),
    ],
)
@pytest.mark.parametrize(
    "methods", ["constant", "sklearn.dummy.DummyClassifier"], ids=["threads", "processes"]
)
def test_the_workers_end_with_the_main_process(tmp_path, number, methods):
    with ExitStack() as stack:
        gate = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        gate.settimeout(Study.TIMEOUT)
        program = HELD_COMPARE.format(address=gate.getsockname())
        command = [sys.executable, "-c", program, *ARGUMENTS, "--jobs", "2", "--out", tmp_path]
        command += ["--methods", methods]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True)
        stack.callback(Study.stop, process)
        workers = [stack.enter_context(gate.accept()[0]) for _ in range(2)]
        for worker in workers:
            worker.settimeout(Study.TIMEOUT)
            assert worker.recv(1) == b"!"

        process.send_signal(number)
        assert [worker.recv(1) for worker in workers] == [b"", b""]
        process.communicate(timeout=Study.TIMEOUT)  # Its helpers hold the pipe too, so they have ended.
    assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_during_the_writing_leaves_no_draft(tmp_path, monkeypatch, request, number):
    def interrupted(_result, drafts):
        drafts["summary.csv"].write_text("half")
        assert signal.getsignal(number) != signal.SIG_DFL  # The signal would end the test run.
        os.kill(os.getpid(), number)

    before = signal.signal(number, signal.SIG_DFL)
    request.addfinalizer(lambda: signal.signal(number, before))
    monkeypatch.setattr(ComparisonResult, "_write", interrupted)
    with pytest.raises(SystemExit, match=str(128 + number)):
        costbench(*ARGUMENTS, "--out", tmp_path)
    assert list(tmp_path.iterdir()) == []
    assert signal.getsignal(number) == signal.SIG_DFL
