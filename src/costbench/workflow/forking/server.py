"""Fork a process for each job that a client sends: `python -m costbench.workflow.forking.server DESCRIPTOR`.

The server only loads code, the first time that a step needs it. All work is done in the copies, so no job can
change what another sees.
"""

import gc
import marshal
import multiprocessing
import os
import socket
import sys
from contextlib import suppress
from functools import cache
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from costbench.workflow.__main__ import import_step, limit_threads, main

assert sys.platform != "win32"  # for the type checker


class Server:
    """The jobs that are running, and the socket at which more arrive."""

    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        self._jobs: dict[socket.socket, BaseProcess] = {}  # by the connection to its client

    def serve(self) -> None:
        """Start jobs until Ctrl-C, or until Snakemake ends and so closes our input. Then see them out."""
        with self._listener, suppress(KeyboardInterrupt):
            while sys.stdin not in (ready := self._wait(sys.stdin, self._listener)):
                if self._listener in ready:
                    self._start_job(self._listener.accept()[0])
        while self._jobs:
            self._wait()

    def _wait(self, *files: Any) -> list[Any]:
        """Wait until a job or its client ends, or one of the `files` can be read. Return what is ready."""
        ready = wait([*files, *self._jobs, *(job.sentinel for job in self._jobs.values())])
        for client, job in list(self._jobs.items()):
            if client in ready:  # It sends nothing more, so it has been killed.
                job.kill()
            if client in ready or job.sentinel in ready:
                del self._jobs[client]
                job.join()
                with client, suppress(ConnectionError):
                    client.sendall(str(job.exitcode).encode())
                job.close()
        return ready

    def _start_job(self, client: socket.socket) -> None:
        streams: list[int] = []
        try:
            streams = socket.recv_fds(client, 1, 2)[1]
            with client.makefile("rb") as request:
                command, folder, environment = marshal.load(request)
            sys.orig_argv = list(command)
            arguments = command[command.index("costbench.workflow") + 1 :]
            load(arguments[0])
            job = multiprocessing.get_context("fork").Process(
                target=self._run_job, args=(client, streams, folder, environment, arguments)
            )
            job.start()
            self._jobs[client] = job
        except (EOFError, OSError):  # The client was killed, or there is no room for another process.
            client.close()
        finally:
            for stream in streams:
                os.close(stream)

    def _run_job(
        self,
        client: socket.socket,
        streams: list[int],
        folder: str,
        environment: dict[str, str],
        arguments: tuple[str, ...],
    ) -> None:
        """In the copy: take the client's place, and run the step."""
        for inherited in (self._listener, client, *self._jobs):  # Or clients would miss the server's end.
            inherited.close()
        for descriptor, stream in enumerate(streams, 1):
            os.dup2(stream, descriptor)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        sys.exit(main(*arguments))


@cache
def load(step: str) -> None:
    """Import a step, and call its `preload` if it has one."""
    with suppress(Exception):  # The job will meet the same error, and has a log for it.
        module = import_step(step)
        if hasattr(module, "preload"):
            module.preload()
    gc.freeze()  # A job that collected these objects would have to copy their memory.


if __name__ == "__main__":
    limit_threads(1)
    own_socket = socket.socket(fileno=int(sys.argv[1]))
    address = Path(own_socket.getsockname())
    Server(own_socket).serve()
    address.unlink(missing_ok=True)  # Snakemake cannot if it was killed.
    address.parent.rmdir()
