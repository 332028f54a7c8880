"""What the kernels' cache shares with `first_run.py`, which must not wait for numba to be imported."""

import hashlib
from collections.abc import Callable
from pathlib import Path

_SOURCES = sorted(Path(__file__).parent.rglob("*.py"))
# It ends each kernel's name. numba watches only the kernel's own file, and would miss an edit to a helper.
SOURCE_HASH = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:8]

# By the name of a kernel that another process is compiling: a function that waits for it.
AWAITED: dict[str, Callable[[], None]] = {}
