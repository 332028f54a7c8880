"""Giving a user's own estimator the table as they would pass it, or numbers if it cannot take that."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from costbench.analyst.inputs import Inputs
from costbench.columns.labelled import LabelledTable
from costbench.learners.training import Training
from costbench.methods.contracts import Method
from costbench.problems.problem import Dataset
from costbench.readers.formats import as_frame, is_path

_TRIAL_ROWS = 200
_TRIAL_ROWS_OF_A_CLASS = 10


def as_the_user_has_it(labelled: LabelledTable, data: Any) -> Dataset:
    """The predictors, each with an example of its type in the user's frame, or as pandas reads a file."""
    given_columns = {}
    if not is_path(data):  # The sheet may start with the frame's index.
        frame = as_frame(data)
        names = list(labelled.sheet.cells)[-frame.shape[1] :]
        given_columns = {name: series for name, (_, series) in zip(names, frame.items(), strict=True)}
    own_rows = labelled.sheet.rows_by_file()[0]  # A test table's rows follow these.
    columns = []
    for column, values in zip(labelled.dataset.columns, labelled.dataset.X.T, strict=True):
        example = None if column.levels is None else pd.Series(column.levels, dtype=str)
        if column.name in given_columns:
            given = given_columns[column.name].iloc[labelled.rows[own_rows]]
            codes, first_rows = np.unique(values[own_rows], return_index=True)
            if column.levels is None:
                example = given.iloc[:0]
            elif np.count_nonzero(~np.isnan(codes)) == len(column.levels):
                example = given.iloc[first_rows[: len(column.levels)]]
        columns.append(replace(column, example=example))
    return replace(labelled.dataset, columns=tuple(columns))


def on_an_input_that_works(method: Method, inputs: Inputs, table: Dataset) -> tuple[Method, list[str]]:
    """The method or else its `otherwise`, by a trial on a few rows, and a warning if it loses the table.

    If neither works, the method stays, so that its own error is the one that the user sees.
    """
    trial = partial(_trial, inputs, table, _trial_rows(table))
    if method.otherwise is None or not (fault := trial(method)) or trial(method.otherwise):
        return method, []
    warning = (
        f"{method.name} cannot take the table as a DataFrame ({fault}), so it gets an array of standardised "
        "numbers."
    )
    return method.otherwise, [warning] if method.takes_table else []


def _trial_rows(data: Dataset) -> np.ndarray:
    """A few rows, which have each class, and a blank of each column that has any."""
    rows = np.random.default_rng(0).permutation(len(data.y))
    of_classes = [rows[data.y[rows] == label][:_TRIAL_ROWS_OF_A_CLASS] for label in range(len(data.classes))]
    return np.unique(np.concatenate([rows[:_TRIAL_ROWS], np.isnan(data.X).argmax(axis=0), *of_classes]))


def _trial(inputs: Inputs, table: Dataset, rows: np.ndarray, method: Method) -> str:
    """What goes wrong when the method learns and decides some rows, or nothing."""
    problem = replace(inputs.labelled.problem, data=table).for_training(rows)
    costs = inputs.costs.for_rows(rows)
    to_input, training = Training(problem, seed=0).for_method(method.takes_table)
    try:
        with warnings.catch_warnings(action="ignore"):
            method.fit(training, costs).decide(to_input(problem.data.X, table.columns), costs)
    except Exception as error:  # The user's code may raise anything.
        first_line = str(error).strip().partition("\n")[0]
        return f"{type(error).__name__}: {first_line[:100]}"
    return ""
