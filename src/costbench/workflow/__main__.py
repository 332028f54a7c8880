"""Run one step: `python -m costbench.workflow STEP SETTINGS_AS_JSON --name PATH... --name PATH...`."""

import json
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from costbench.errors import InputError

# Every rule has one thread. These libraries would each take the whole machine.
_THREAD_LIMITS = [
    *(f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")),
    "VECLIB_MAXIMUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
]


def main(step: str, settings: str, *words: str) -> int:
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    run = import_module(f"costbench.workflow.steps.{step}").run
    arguments: dict[str, Any] = json.loads(settings)
    for word in words:
        if word.startswith("--"):
            name = word.removeprefix("--")
            arguments[name] = []
        elif run.__annotations__[name] is Path:
            arguments[name] = Path(word)
        else:
            arguments[name].append(Path(word))
    try:
        run(**arguments)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
