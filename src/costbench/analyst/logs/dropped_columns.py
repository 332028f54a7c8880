"""A log's dropped columns. One may have borne on the past decisions, or have been measured after them.

Estimated propensities must allow for the first kind, and must not for the second. The table cannot tell the
two apart, so the user marks the first with `trust`.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from costbench.analyst.checks.table import values_of
from costbench.analyst.inputs import Inputs
from costbench.columns.column_reader import ColumnReader
from costbench.evaluation.logs.balance import Balance
from costbench.evaluation.logs.overlap import Log
from costbench.problems.problem import Column, Dataset


def trusted_columns(inputs: Inputs) -> list[str]:
    """The dropped columns that were known in deciding."""
    return sorted(inputs.table.dropped & inputs.table.trusted)


def with_columns(data: Dataset, reader: ColumnReader, names: Iterable[str]) -> Dataset:
    """The predictors, and some more columns of the same rows."""
    for column, values in _read(reader, names):
        data = data.with_column(column, values)
    return data


def dropped_confounders(inputs: Inputs, log: Log) -> list[str]:
    """The other dropped columns that can predict the action, beyond the log's propensities."""
    names = sorted(inputs.table.dropped - inputs.table.trusted - inputs.table.assigned)
    balance = Balance(log.problem, log.propensities)
    columns = _read(ColumnReader(inputs.labelled.sheet, inputs.options.decimal), names)
    return [column.name for column, values in columns if balance.within(values, column.levels, len(names))]


def _read(reader: ColumnReader, names: Iterable[str]) -> Iterator[tuple[Column, np.ndarray]]:
    for name in names:
        values, levels = values_of(reader, name)
        yield Column(name, None if levels is None else tuple(levels)), values
