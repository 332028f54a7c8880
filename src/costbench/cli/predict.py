"""costbench predict: decide new rows with a saved model."""

import sys
from itertools import chain
from pathlib import Path

from costbench.analyst.model import load_model
from costbench.cli.terminal import warn
from costbench.costs.matrix import CostMatrix
from costbench.files import check_outputs, csv_file, write_rows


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
    scores, warnings = loaded.score(
        data, keep=keep, decimal=decimal, limits=limit, header=header, missing=missing
    )
    warn(warnings)
    names = list(scores.columns)
    lines = scores.itertuples(index=False, name=None)
    if out is None:
        write_rows(sys.stdout, chain([names], lines), guard=not raw)
    else:
        with csv_file(out, names, guard=not raw) as file:
            write_rows(file, lines, guard=not raw)
