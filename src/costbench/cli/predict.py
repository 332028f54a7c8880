"""costbench predict: decide new rows with a saved model."""

import sys
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from costbench.analyst.model import load_model
from costbench.cli.terminal import warn
from costbench.costs.matrix import CostMatrix
from costbench.files import check_outputs, csv_file, write_columns, write_rows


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
) -> None:
    check_outputs([out] if out else [], filter(None, [model, data, costs]))
    loaded = load_model(model)
    if costs is not None:
        loaded = loaded.with_costs(CostMatrix.read(costs, rows=rows, classes=classes, decimal=decimal))
    # Any fault comes to light here, so nothing is written for a file that has one.
    parts, warnings = loaded.score_in_parts(data, keep, decimal, limit, header, missing)
    warn(warnings)
    first = next(parts)
    with ExitStack() as stack:
        if out is None:
            file = sys.stdout
            write_rows(file, [list(first)], guard=not raw)
        else:
            file = stack.enter_context(csv_file(out, list(first), guard=not raw))
        for columns in chain([first], parts):
            write_columns(file, columns.values(), guard=not raw)
