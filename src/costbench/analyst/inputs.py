"""Reading an analyst's data and costs, and checking them against each other before any training."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from costbench.costs.matrix import CostMatrix
from costbench.data.formats import read_sheet
from costbench.data.labelled import Labelled, label_sheet
from costbench.errors import InputError, listing
from costbench.names import positions


def read_inputs(
    data_path: Path,
    target: str,
    costs_path: Path,
    *,
    rows: str | None = None,
    classes: Sequence[str] = (),
    drop: Sequence[str] = (),
    nominal: Sequence[str] = (),
    group: str | None = None,
    decimal: str | None = None,
) -> tuple[Labelled, CostMatrix]:
    """The costs come back in the order and the spelling of the data's classes."""
    sheet = read_sheet(data_path, [target])
    declared = sheet.declared_levels.get(sheet.find(target, "target column"), [])
    costs = CostMatrix.read(costs_path, rows=rows, classes=classes or declared, decimal=decimal)
    labelled = label_sheet(
        sheet, target, drop=drop, nominal=nominal, group=group, decimal=decimal, spellings=costs.classes
    )
    present = labelled.dataset.classes
    # An ARFF header may declare a class that no row has.
    all_present = -1 in positions(costs.classes, declared)
    try:
        found = costs.locate(present, all_present=all_present)
    except InputError as error:
        where = ""
        if strangers := [
            name for name, at in zip(present, positions(present, costs.classes), strict=True) if at < 0
        ]:
            row = positions(strangers[:1], sheet.text(labelled.target).tolist()[::-1])[0]
            where = f" {strangers[0]!r} is first on {sheet.unit} {sheet.lines[::-1][row]}."
        raise InputError(
            f"{costs_path} and {data_path}, column {labelled.target!r}: {error}{where}"
        ) from None
    return labelled, CostMatrix(costs.values[np.ix_(found, found)], present)


def describe_data(labelled: Labelled) -> list[str]:
    """How the file was read, for its owner to check."""
    data = labelled.dataset
    counts = ", ".join(f"{name} {n:,}" for name, n in zip(data.classes, np.bincount(data.y), strict=True))
    lines = [f"{len(data.y):,} rows. Classes of {labelled.target}: {counts}."]
    if numeric := [column.name for column in data.columns if column.levels is None]:
        lines.append(f"Numeric columns ({len(numeric)}): {listing(numeric)}.")
    if nominal := [column.name for column in data.columns if column.levels is not None]:
        lines.append(f"Nominal columns ({len(nominal)}): {listing(nominal)}.")
    if labelled.unused:
        lines.append(f"Not used to predict: {listing(labelled.unused)}.")
    missing = np.isnan(data.X).sum(axis=0)
    gaps = [f"{n:,} in {column.name!r}" for column, n in zip(data.columns, missing, strict=True) if n]
    return [*lines, f"Missing cells: {', '.join(gaps) or 'none'}."]
