"""costbench compare"""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import Progress

from costbench.analyst import verdict
from costbench.analyst.inputs import describe_data, read_inputs
from costbench.cli.terminal import check_outputs, say, warn
from costbench.costs.words import cost_sentences, cost_warnings
from costbench.errors import InputError, unknown
from costbench.experiment.methods import METHODS
from costbench.files import atomic, write_csv

OUTPUTS = ("summary.csv", "report.html", "model.skops")
MAX_COST_LINES = 12


def run(
    data: Path,
    target: str,
    costs: Path,
    out: Path,
    methods: list[str],
    folds: int | None,
    bags: int,
    seed: int,
    jobs: int,
    **reading: Any,
) -> None:
    methods = [name.lower() for name in methods]
    for name in methods or [""]:
        if name not in METHODS:
            raise unknown("method", name, METHODS, "--methods")
    check_outputs((out / name for name in OUTPUTS), [data, costs])
    labelled, matrix = read_inputs(data, target, costs, **reading)
    units = len(labelled.dataset.y if labelled.groups is None else np.unique(labelled.groups))
    folds = folds or max(min(10, units), 2)
    if units < folds:
        raise InputError(
            f"{data}: {units} {'group(s)' if reading['group'] else 'rows'} are too few for {folds} folds."
        )
    warnings = [*labelled.warnings, *cost_warnings(matrix)]
    for name, count in zip(matrix.classes, np.bincount(labelled.dataset.y), strict=True):
        if count < folds:
            warnings.append(
                f"The class {name!r} has only {count} row(s), so the cost of its mistakes is poorly measured."
            )
    say(
        [*describe_data(labelled), *(f"  {line}" for line in cost_sentences(matrix)[:MAX_COST_LINES])],
        sys.stderr,
    )
    warn(warnings)

    # Seconds of imports, which bad input should not have to wait for.
    from costbench.analyst.comparison import compare
    from costbench.analyst.model import CostModel
    from costbench.analyst.model_file import save_model
    from costbench.analyst.report import render_report

    with ExitStack() as stack:  # All three files are written before any replaces an earlier one.
        summary, report, model = (stack.enter_context(atomic(out / name)) for name in OUTPUTS)
        summary.touch()  # A folder that cannot be written to should fail before the training.
        with Progress(console=Console(stderr=True)) as progress:
            task = progress.add_task("Cross-validating, then refitting", total=folds + 1)
            comparison = compare(
                labelled,
                matrix,
                methods,
                n_folds=folds,
                n_bags=bags,
                seed=seed,
                n_jobs=jobs,
                fold_done=lambda: progress.advance(task),
            )
            save_model(CostModel.fit(labelled, matrix, comparison.winner.method, bags, seed), model)
            progress.advance(task)
        about_methods = verdict.method_warnings(comparison)
        lines = [(outcome.method, *outcome.cost) for outcome in comparison.outcomes]
        write_csv(summary, ["method", "cost", "ci_low", "ci_high"], lines)
        report.write_text(render_report(comparison, data.name, warnings + about_methods), encoding="utf-8")

    warn(about_methods)
    say(["", *_aligned([verdict.RANKING_HEADER, *verdict.ranking(comparison)]), ""])
    say([*verdict.verdict(comparison), verdict.sensitivity(comparison)])
    say([f"Wrote {', '.join(OUTPUTS)} to {out}"], sys.stderr)


def _aligned(rows: list[list[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in rows]
