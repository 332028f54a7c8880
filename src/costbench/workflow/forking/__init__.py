"""Starting a job on one machine as a copy of a process that has already imported the job's code.

Most of a study's jobs work for less time than it takes to import numba or Matplotlib. So Snakemake starts a
`server`, and puts the `client` before each job's command. Without a server, as on a cluster, a job runs the
same command in a new process.
"""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

_CLIENT = Path(__file__).with_name("client.py")
SERVERS = ("experiments", "reports")
_REPORTING_STEPS = ("aggregate", "draw", "write_findings")


def server_of(step: str) -> str:
    """A server starts no job while it loads code. The reports' takes seconds, so they have their own."""
    return "reports" if step in _REPORTING_STEPS else "experiments"


class ForkServer:
    """A server that lasts as long as the process that starts it."""

    def __init__(self) -> None:
        self.prefix: list[str] = []  # The words that hand a command to the server, once it has started.
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Start the server, unless that is impossible or turned off."""
        if os.environ.get("COSTBENCH_FORK") != "0":
            with suppress(OSError):  # The temporary folder may be full, or its path too long for a socket.
                self._listen()

    def stop(self) -> None:
        """Wait for the server, which ends once its input is closed and its jobs are done."""
        self.prefix = []
        if self.process:
            self.process.communicate()
            self.process = None

    def _listen(self) -> None:
        if sys.platform != "linux":  # Windows cannot fork, and macOS's libraries may crash after a fork.
            return
        folder = tempfile.mkdtemp(prefix="costbench-")  # Only this user can open it.
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        address = f"{folder}/socket"
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(address)
            listener.listen()  # Jobs can now queue up while the server starts.
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__name__}.server", str(listener.fileno())],
                pass_fds=[listener.fileno()],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        atexit.register(self.stop)
        self.prefix = [sys.executable, "-I", "-S", str(_CLIENT), address]
