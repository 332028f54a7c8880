"""How an analyst's table was read, in words, for its owner to check."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from costbench.columns.labelled import LabelledTable
from costbench.common.errors import counted, listing
from costbench.problems.problem import Column, Kind

_NUMERIC, _HOURS, _NOMINAL = "Numeric columns", "Times and durations, in hours", "Nominal columns"
_DERIVED = {Kind.DATE: "Dates", Kind.TEXT: "Free text", Kind.CODE: "Codes with many values"}
_KINDS = (_NUMERIC, _HOURS, _NOMINAL, *_DERIVED.values())


def describe_table(labelled: LabelledTable) -> list[str]:
    """Its rows, classes, kinds of column and missing cells, a line for each."""
    data, has_outcome = labelled.dataset, labelled.problem.has_outcome
    y = data.y[has_outcome]
    blank = "" if has_outcome.all() else f" It is blank in {counted(int((~has_outcome).sum()), 'row')}."
    lines = [f"{len(data.y):,} rows. Classes of {labelled.target}: {counts_of(y, data.classes)}.{blank}"]
    if (weights := labelled.problem.weights) is not None:
        shares = np.bincount(y, weights[has_outcome]) / weights[has_outcome].sum()
        weighted = (f"{name} {100 * x:.3g}%" for name, x in zip(data.classes, shares, strict=True))
        lines.append(f"Once weighted: {', '.join(weighted)}.")
    by_kind = defaultdict(list)
    for column in data.columns:
        by_kind[_kind_of(column, labelled)].append(column.name)
    lines += [
        f"{kind} ({len(by_kind[kind])}): {listing(by_kind[kind])}." for kind in _KINDS if kind in by_kind
    ]
    if labelled.unused:
        lines.append(f"Not used to predict: {listing(labelled.unused)}.")
    missing = np.isnan(data.X).sum(axis=0)
    missing_cells = [
        f"{n:,} in {column.name!r}" for column, n in zip(data.columns, missing, strict=True) if n
    ]
    return [*lines, f"Missing cells: {', '.join(missing_cells) or 'none'}."]


def counts_of(labels: np.ndarray, names: Sequence[object]) -> str:
    """How many rows have each name, as in "bad 137, good 463"."""
    counts = np.bincount(labels, minlength=len(names))
    return ", ".join(f"{name} {n:,}" for name, n in zip(names, counts, strict=True))


def _kind_of(column: Column, labelled: LabelledTable) -> str:
    if column.is_numeric:
        return _HOURS if column.name in labelled.form.dates else _NUMERIC
    return _NOMINAL if column.kind is None else _DERIVED[column.kind]
