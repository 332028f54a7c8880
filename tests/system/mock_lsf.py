"""A stand-in for LSF: `python mock_lsf.py FOLDER bsub|bjobs|bkill ...`, with its records in FOLDER.

It runs each job at once, in the background. The first group job that it gets dies of SIGKILL as soon as it
has written a file, as if it had run out of memory.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

RECORDS = Path(sys.argv[1])


def bsub(*words):
    parser = argparse.ArgumentParser()
    for option in ("-J", "-n", "-W", "-M", "-R", "-oo"):
        parser.add_argument(option, required=True)
    request = vars(parser.parse_args(words))
    earlier = [json.loads(path.read_text()) for path in RECORDS.glob("*.json")]
    job = str(101 + len(earlier))
    is_doomed = "GROUP" in request["J"] and not any(other["killed"] for other in earlier)
    (RECORDS / f"{job}.json").write_text(json.dumps(request | {"killed": is_doomed}))
    (RECORDS / f"{job}.sh").write_text(sys.stdin.read())
    with Path(request["oo"].replace("%J", job)).open("w") as log:
        command = [sys.executable, __file__, RECORDS, "execute", job]
        subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
    print(f"Job <{job}> is submitted to default queue <normal>.")


def execute(job):
    process = subprocess.Popen(["sh", RECORDS / f"{job}.sh"], process_group=0)
    (RECORDS / f"{job}.pid").write_text(str(process.pid))
    if json.loads((RECORDS / f"{job}.json").read_text())["killed"]:
        while process.poll() is None and not any(Path().glob("results/work/*/*/*.npz")):
            time.sleep(0.02)
        bkill(job)
    state = "EXIT" if process.wait() else "DONE"
    (RECORDS / f"{job}.{state}").touch()


def bjobs(*words):
    states = [state for state in ("DONE", "EXIT") if (RECORDS / f"{words[-1]}.{state}").exists()]
    print(*states or ["RUN"])


def bkill(*jobs):
    for job in jobs:
        with suppress(ProcessLookupError):
            os.killpg(int((RECORDS / f"{job}.pid").read_text()), signal.SIGKILL)


if __name__ == "__main__":
    {command.__name__: command for command in (bsub, execute, bjobs, bkill)}[sys.argv[2]](*sys.argv[3:])
