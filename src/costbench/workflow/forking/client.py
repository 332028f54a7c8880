"""Have the server run a job's command, and end as that does: `python -I -S client.py ADDRESS COMMAND...`.

This starts once for every job, so it imports next to nothing. Even `socket` would add a third to its time.
"""

import _socket
import marshal
import os
import sys

assert sys.platform != "win32"  # for the type checker


def main(address: str, *command: str) -> int:
    """Return the job's exit status. If the server cannot take the job, this process becomes the job."""
    connection = _socket.socket(_socket.AF_UNIX)
    # Libraries fix their number of threads when they are imported, and the server's have one.
    has_one_thread = os.environ.get("OMP_NUM_THREADS") == "1"
    if not has_one_thread or connection.connect_ex(address):
        os.execv(command[0], command)

    try:
        status = _run(connection, command)
    except (ConnectionError, ValueError):
        print(
            "Error: the fork server has ended. Run the study again, if need be with COSTBENCH_FORK=0.",
            file=sys.stderr,
        )
        return 1
    if status < 0:
        print(f"Error: the job was ended by signal {-status}.", file=sys.stderr)
        return 128 - status
    return status


def _run(connection: _socket.socket, command: tuple[str, ...]) -> int:
    """Send this process's output streams, folder and environment with the command, and await the status."""
    streams = b"".join(descriptor.to_bytes(4, sys.byteorder) for descriptor in (1, 2))
    connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    connection.sendall(marshal.dumps((command, os.getcwd(), dict(os.environ))))  # noqa: PTH109
    try:
        return int(connection.recv(16))
    except KeyboardInterrupt:  # Ctrl-C reaches the job too, which needs a moment to remove its drafts.
        return int(connection.recv(16))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
