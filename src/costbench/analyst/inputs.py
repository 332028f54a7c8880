"""Reading an analyst's data and costs, and checking them against each other before any training."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from costbench.costs.matrix import CostMatrix
from costbench.data.formats import read_sheet
from costbench.data.labelled import Labelled, label_sheet
from costbench.data.sheet import Sheet
from costbench.errors import InputError, listing
from costbench.names import canonical, positions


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
        place = f"{costs_path} and {data_path}, column {labelled.target!r}"
        raise InputError(f"{place}: {error}{_stranger(sheet, labelled, costs)}") from None
    warnings = list(labelled.warnings)
    if absent := [name for i, name in enumerate(costs.classes) if i not in found]:
        warnings.append(f"No row has the declared class(es) {listing(absent)}, so they are never predicted.")
    if classes and declared and positions(classes, declared) != list(range(len(declared))):
        warnings.append(f"--classes overrides the order in the ARFF header, which is {listing(declared)}.")
    return replace(labelled, warnings=tuple(warnings)), CostMatrix(
        costs.values[np.ix_(found, found)], present
    )


def _stranger(sheet: Sheet, labelled: Labelled, costs: CostMatrix) -> str:
    """Where to find a label that the costs lack."""
    for name in labelled.dataset.classes:
        if positions([name], costs.classes) == [-1]:
            row = next(i for i, cell in enumerate(sheet.text(labelled.target)) if canonical(cell) == name)
            return f" {name!r} is first on {sheet.unit} {sheet.lines[row]}."
    return ""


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
