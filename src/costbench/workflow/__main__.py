"""Run one step: `python -m costbench.workflow STEP SETTINGS_AS_JSON --name PATH... --name PATH...`."""

import argparse
import gc
import json
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, get_type_hints

from costbench.common.errors import InputError
from costbench.common.files import sha256

# These libraries would each take the whole machine, and not only the job's threads.
_THREAD_LIMITS = [
    *(f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")),
    "VECLIB_MAXIMUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
]


def main(step: str, settings: str, *options: str) -> int:
    """Call the step's `run` with the settings and the files as keyword arguments."""
    parser = argparse.ArgumentParser(prog=f"costbench.workflow {step}", allow_abbrev=False)
    parser.add_argument("--threads", type=int, default=1)
    limit_threads(parser.parse_known_args(options)[0].threads)
    run = import_step(step).run
    _keep_freed_memory()
    arguments = json.loads(settings)
    try:
        _check_unchanged(arguments.pop("unchanged", {}))
        run(**arguments, **_parse_options(parser, get_type_hints(run), options))
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    return 0


def limit_threads(threads: int) -> None:
    """Set the threads of the numerical libraries, which must not have been imported yet."""
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, str(threads)))


def import_step(step: str) -> ModuleType:
    """Import a step's module. What that makes lasts as long as the job, so it is never collected."""
    gc.disable()
    try:
        return import_module(f"costbench.workflow.steps.{step}")
    finally:
        gc.freeze()
        gc.enable()


def _keep_freed_memory() -> None:
    """Allocate and free one large block, which is never touched.

    Linux's allocator keeps freed blocks for reuse only up to the size of the largest freed so far. Without
    this one, it would fetch each working array from the system anew.
    """
    bytes(30_000_000)


def _check_unchanged(checksums: dict[str, str]) -> None:
    """Refuse a user's code that was edited during the run, since the data sets would get different code."""
    for path, checksum in checksums.items():
        if not Path(path).is_file() or sha256(path) != checksum:
            raise InputError(f"{path} changed while the study ran. Run it again.")


def _parse_options(
    parser: argparse.ArgumentParser, hints: dict[str, Any], options: Sequence[str]
) -> dict[str, Any]:
    """Each parameter that is a path, or a list of paths, is an option, and so is `threads`."""
    for name, hint in hints.items():
        if hint == Path:
            parser.add_argument(f"--{name}", type=Path, required=True)
        elif hint == list[Path]:
            parser.add_argument(f"--{name}", type=Path, nargs="*", default=[])
    return {name: value for name, value in vars(parser.parse_args(options)).items() if name in hints}


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
