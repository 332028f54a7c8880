"""costbench evaluate: what a saved model cost on newly labelled rows."""

import sys
from pathlib import Path
from typing import Any

from costbench.analyst.api import run_evaluation
from costbench.analyst.evaluate.monitoring import Checking
from costbench.analyst.options import Units
from costbench.analyst.report.out_folder import OUTPUTS
from costbench.cli.terminal import say, warn


def run(
    model: Path,
    data: Path,
    out: Path,
    per_year: float | None,
    currency: str | None,
    command_line: str,
    **checking: Any,
) -> None:
    result = run_evaluation(model, data, Checking(**checking), Units(per_year, currency), out, command_line)
    warn(result.warnings)
    say(str(result).split("\n"))
    say([f"Wrote {', '.join(OUTPUTS['evaluate'])} to {out}"], sys.stderr)
