"""Reading an analyst's data and costs, and checking them against each other."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from costbench.costs.arrays import Costs
from costbench.costs.limits import Limit, read_limits
from costbench.costs.matrix import CostMatrix
from costbench.costs.words import cost_sentences, cost_warnings
from costbench.data.formats import read_sheet
from costbench.data.labelled import Labelled, label_sheet
from costbench.data.sheet import Sheet
from costbench.errors import InputError, listing
from costbench.names import canonical, positions


@dataclass(frozen=True)
class Reading:
    """How to read the data and the costs. The fields are `compare`'s options of the same names."""

    target: str
    drop: Sequence[str] = ()
    nominal: Sequence[str] = ()
    group: str | None = None
    decimal: str | None = None
    rows: str | None = None
    classes: Sequence[str] = ()
    limit: Any = None
    header: Sequence[str] = ()
    missing: Sequence[str] = ()


@dataclass(frozen=True)
class Inputs:
    """Data and costs that fit each other."""

    source: str  # the data's name, for a title
    labelled: Labelled
    stated: CostMatrix  # in the order and the spelling of the data's classes
    limits: dict[Any, Limit]
    costs: Costs  # the stated costs and limits, as numbers for the data's rows
    warnings: list[str]

    def describe_data(self) -> list[str]:
        """How the data was read, for its owner to check."""
        data = self.labelled.dataset
        counts = ", ".join(f"{name} {n:,}" for name, n in zip(data.classes, np.bincount(data.y), strict=True))
        lines = [f"{len(data.y):,} rows. Classes of {self.labelled.target}: {counts}."]
        if numeric := [column.name for column in data.columns if column.levels is None]:
            lines.append(f"Numeric columns ({len(numeric)}): {listing(numeric)}.")
        if nominal := [column.name for column in data.columns if column.levels is not None]:
            lines.append(f"Nominal columns ({len(nominal)}): {listing(nominal)}.")
        if self.labelled.unused:
            lines.append(f"Not used to predict: {listing(self.labelled.unused)}.")
        missing = np.isnan(data.X).sum(axis=0)
        gaps = [f"{n:,} in {column.name!r}" for column, n in zip(data.columns, missing, strict=True) if n]
        return [*lines, f"Missing cells: {', '.join(gaps) or 'none'}."]

    def describe_costs(self) -> list[str]:
        """The limits and the costs, in words."""
        limits = [f"{action} is limited to {limit} of the rows" for action, limit in self.limits.items()]
        return limits + cost_sentences(self.stated)


def as_sheet(data: Any, expected: Sequence[str], header: Sequence[str] = ()) -> Sheet:
    """A file or a DataFrame as a table. `expected` names help to find a file's header."""
    if isinstance(data, str | os.PathLike):
        return read_sheet(Path(data), expected, header)
    import pandas as pd

    from costbench.data.readers.frame import sheet_of
    from costbench.estimators.polars_tables import from_polars

    data = from_polars(data)
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"The data must be a DataFrame or a file's path, not a {type(data).__name__}.")
    if header:
        raise InputError("header is for a file without one. A DataFrame names its own columns.")
    return sheet_of(data, "the DataFrame")


def read_inputs(data: Any, costs: CostMatrix | Path | str, reading: Reading) -> Inputs:
    """`data` is a DataFrame or a path, and `costs` a CostMatrix or a path."""
    sheet = as_sheet(data, [reading.target], reading.header)
    declared = sheet.declared_levels.get(sheet.find(reading.target, "target column"), [])
    costs_source = "the costs" if isinstance(costs, CostMatrix) else str(costs)
    if isinstance(costs, str | os.PathLike):
        costs = CostMatrix.read(
            costs, rows=reading.rows, classes=reading.classes or declared, decimal=reading.decimal
        )
    if not isinstance(costs, CostMatrix):
        raise InputError("costs must be a cost file's path, or a CostMatrix(values, classes=[...]).")
    labelled = label_sheet(
        sheet,
        reading.target,
        drop=reading.drop,
        nominal=reading.nominal,
        group=reading.group,
        decimal=reading.decimal,
        missing=reading.missing,
        spellings=costs.classes,
        cost_columns=costs.columns,
    )

    present = labelled.dataset.classes
    all_declared = -1 not in positions(costs.classes, declared)  # ARFF may declare a class that no row has.
    try:
        stated = costs.for_classes(present, drop_absent=all_declared)
    except InputError as error:
        place = f"{costs_source} and {sheet.source}, column {labelled.target!r}"
        raise InputError(f"{place}: {error}{_first_unknown_label(sheet, labelled, costs)}") from None
    limits = read_limits(reading.limit, stated.actions)
    computed = stated.for_training(labelled.problem.side, labelled.dataset.y, limits)

    warnings = list(labelled.warnings)
    absent = [
        name for name, at in zip(costs.classes, positions(costs.classes, present), strict=True) if at < 0
    ]
    if absent and all_declared:
        warnings.append(f"No row has the declared class(es) {listing(absent)}, so they are never predicted.")
    if reading.classes and declared and positions(reading.classes, declared) != list(range(len(declared))):
        warnings.append(f"--classes overrides the order in the ARFF header, which is {listing(declared)}.")
    return Inputs(
        Path(sheet.source).name, labelled, stated, limits, computed, warnings + cost_warnings(computed)
    )


def _first_unknown_label(sheet: Sheet, labelled: Labelled, costs: CostMatrix) -> str:
    """Where to find a label that the costs lack."""
    for name in labelled.dataset.classes:
        if positions([name], costs.classes) == [-1]:
            for row, cell in enumerate(sheet.cells[labelled.target].to_list()):
                if canonical(cell) == name:
                    return f" {name!r} is first on {sheet.line_of(row)}."
    return ""
