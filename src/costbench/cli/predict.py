"""costbench predict: decide new rows with a saved model."""

import sys
from pathlib import Path

from costbench.analyst.model.cost_model import load_model
from costbench.analyst.model.table_file import format_of, write_table, write_text_table
from costbench.cli.terminal import say, warn
from costbench.common.files import check_outputs
from costbench.costs.matrix import CostMatrix


def run(
    model: Path,
    data: Path,
    out: Path | None,
    keep: list[str],
    raw: bool,
    decimal: str | None,
    limit: list[str] | None,
    header: list[str],
    missing: list[str],
    costs: Path | None,
    rows: str | None,
    classes: list[str],
    force: bool,
) -> None:
    check_outputs([out] if out else [], filter(None, [model, data, costs]))
    if out is not None:
        format_of(out)
    loaded = load_model(model)
    if costs is not None:
        loaded = loaded.with_costs(CostMatrix.read(costs, rows=rows, classes=classes, decimal=decimal))
    # Any fault comes to light here, so nothing is written for a file that has one.
    parts, warnings = loaded.score_in_parts(data, keep, decimal, limit, header, missing, force)
    warn(warnings)
    if loaded.prices and not limit:
        say(loaded.prices.describe(loaded.limits), sys.stderr)
    if out is None:
        write_text_table(sys.stdout, parts, guard=not raw)
    else:
        write_table(out, parts, guard=not raw)
