"""costbench predict: decide new rows with a saved model."""

import sys
from pathlib import Path

from costbench.analyst.model.cost_model import load_model
from costbench.analyst.model.table_file import format_of, write_table, write_text_table
from costbench.analyst.options import Options
from costbench.cli.terminal import say, warn
from costbench.common.files import check_outputs
from costbench.costs.matrix import CostMatrix


def run(model: Path, data: Path, out: Path | None, costs: Path | None, options: Options) -> None:
    check_outputs([out] if out else [], filter(None, [model, data, costs]))
    if out is not None:
        format_of(out)
    loaded = load_model(model, options.allow)
    if costs is not None:
        stated = CostMatrix.read(costs, rows=options.rows, classes=options.classes, decimal=options.decimal)
        loaded = loaded.with_costs(stated)
    # Any fault comes to light here, so nothing is written for a file that has one.
    parts, warnings = loaded.score_in_parts(data, options)
    warn(warnings)
    if loaded.prices and not options.limit:
        say(loaded.prices.describe(loaded.limits), sys.stderr)
    if out is None:
        write_text_table(sys.stdout, parts, guard=not options.raw)
    else:
        write_table(out, parts, guard=not options.raw)
