"""costbench compare: cross-validate methods on a user's data and costs, and save the best."""

import sys
from pathlib import Path
from typing import Any

from costbench.analyst.contenders import named_methods
from costbench.analyst.inputs import read_inputs
from costbench.analyst.options import Reading, Running, Units
from costbench.analyst.out_folder import OUTPUTS, check_out_folder
from costbench.analyst.setup import set_up
from costbench.cli.fold_progress import showing_folds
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
    jobs: int | None,
    save: str | None,
    per_year: float | None,
    currency: str | None,
    command_line: str,
    **reading: Any,
) -> None:
    running = Running(folds, bags, seed, jobs, save, Units(per_year, currency), command_line)
    asked = named_methods(methods)
    check_out_folder(out, filter(None, [data, costs, reading["test"]]))
    inputs = read_inputs(data, costs, Reading(**reading))
    setup = set_up(inputs, asked, running)
    say(inputs.describe_data(), sys.stderr)
    say((f"  {line}" for line in inputs.describe_costs()[:MAX_COST_LINES]), sys.stderr)
    warn(setup.warnings)
    say([f"Comparing {len(setup.methods)} methods by {setup.folding.description}."], sys.stderr)

    from costbench.analyst import api  # Seconds of imports, which bad input should not have to wait for.

    with showing_folds(len(setup.splits), setup.cores) as fold_done:
        result = api.run(setup, out, fold_done)
    warn(result.warnings[len(setup.warnings) :])
    say(["", *str(result).split("\n")])
    say([f"Wrote {', '.join(OUTPUTS['compare'])} to {out}"], sys.stderr)
