"""Run one step: `python -m costbench.workflow STEP SETTINGS_AS_JSON --name PATH... --name PATH...`."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, get_type_hints

from costbench.errors import InputError

# Every rule has one thread. These libraries would each take the whole machine.
_THREAD_LIMITS = [
    *(f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")),
    "VECLIB_MAXIMUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
]


def main(step: str, settings: str, *words: str) -> int:
    """Call the step's `run` with the settings and the files as keyword arguments."""
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    run = import_module(f"costbench.workflow.steps.{step}").run
    try:
        run(**json.loads(settings), **_files(step, run, words))
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    return 0


def _files(step: str, run: Callable[..., None], words: Sequence[str]) -> dict[str, Any]:
    """Each parameter that is a path, or a list of paths, is an option."""
    parser = argparse.ArgumentParser(prog=f"costbench.workflow {step}", allow_abbrev=False)
    for name, hint in get_type_hints(run).items():
        if hint in (Path, list[Path]):
            parser.add_argument(f"--{name}", type=Path, required=True, nargs=None if hint == Path else "*")
    return vars(parser.parse_args(words))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
