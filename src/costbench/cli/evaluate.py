"""costbench evaluate: what a saved model cost on newly labelled rows."""

import sys
from pathlib import Path

from costbench.analyst.api import run_evaluation
from costbench.analyst.options import Options
from costbench.analyst.report.out_folder import output_names
from costbench.cli.terminal import say, warn


def run(model: Path, data: Path, out: Path, options: Options) -> None:
    result = run_evaluation(model, data, options, out)
    warn(result.warnings)
    say(str(result).split("\n"))
    say([f"Wrote {', '.join(output_names('evaluate', options))} to {out}"], sys.stderr)
