"""costbench compare: cross-validate methods on a user's data and costs, and save the cheapest."""

import sys
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from costbench.analyst.inputs import Reading, read_inputs
from costbench.analyst.options import OUTPUTS
from costbench.analyst.out_folder import check_out_folder
from costbench.analyst.setup import named_methods, set_up
from costbench.cli.terminal import say, warn

MAX_COST_LINES = 12


def run(
    data: Path,
    costs: Path,
    out: Path,
    methods: list[str] | None,
    folds: int | None,
    bags: int,
    seed: int,
    jobs: int,
    **reading: Any,
) -> None:
    asked = named_methods(methods)
    check_out_folder(out, [data, costs])
    inputs = read_inputs(data, costs, Reading(**reading))
    setup = set_up(inputs, asked, folds, bags, seed)
    say(inputs.describe_data(), sys.stderr)
    say((f"  {line}" for line in inputs.describe_costs()[:MAX_COST_LINES]), sys.stderr)
    warn(setup.warnings)

    from costbench.analyst import api  # Seconds of imports, which bad input should not have to wait for.

    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task("Cross-validating, then refitting", total=len(setup.splits) + 1)
        result = api.run(setup, jobs, out, fold_done=lambda: progress.advance(task))
        progress.advance(task)
    warn(result.warnings[len(setup.warnings) :])
    say(["", *str(result).split("\n")])
    say([f"Wrote {', '.join(OUTPUTS)} to {out}"], sys.stderr)
