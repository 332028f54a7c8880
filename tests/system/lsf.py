"""A study through profiles/lsf, on a mock scheduler that kills a job. Run it with `make test-lsf`."""

import json
import os
import shlex
import sys
from pathlib import Path

from support import Study, write

MOCK = Path(__file__).with_name("mock_lsf.py")
SMALL = {"datasets": ["two"], "methods": ["constant", "bagcost"], "cost_models": ["uniform"]}


def test_a_killed_job_is_tried_again_with_more_and_the_tables_are_a_local_run_s(tmp_path, monkeypatch):
    local = Study(tmp_path / "local", **SMALL)
    local.make_tables()

    records = tmp_path / "lsf"
    for name in ("bsub", "bjobs", "bkill"):
        command = shlex.join([sys.executable, str(MOCK), str(records), name])
        write(records / name, f'#!/bin/sh\nexec {command} "$@"\n').chmod(0o755)
    monkeypatch.setenv("PATH", f"{records}:{os.environ['PATH']}")

    cluster = Study(tmp_path / "my study", **SMALL)
    # `make` puts the environment in the study's folder, so Python's path has the space too.
    (cluster.folder / ".venv").symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(cluster.folder / ".venv/bin/python"))
    cluster.run("tables", "--profile", "profiles/lsf", "--seconds-between-status-checks", "1")

    assert cluster.tables() == local.tables()
    assert len(cluster.table("costs")) > 0
    requests = [json.loads(path.read_text()) for path in sorted(records.glob("*.json"))]
    killed, retried = [request for request in requests if "GROUP" in request["J"]]
    assert killed["killed"]
    assert int(retried["M"].removesuffix("MB")) == 2 * int(killed["M"].removesuffix("MB"))
    assert int(retried["W"]) == 2 * int(killed["W"])
