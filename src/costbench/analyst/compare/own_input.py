"""Giving a user's own estimator the table as they would pass it, or numbers if it cannot take that."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from costbench.analyst.inputs import Inputs
from costbench.columns.labelled import LabelledTable
from costbench.columns.predictors import distinct_values
from costbench.common.errors import InputError, listing
from costbench.common.names import positions
from costbench.common.parts import CannotSaveError
from costbench.common.user_code import first_line
from costbench.learners.training import Training
from costbench.methods.contracts import Decider, Method
from costbench.problems.frames import is_date
from costbench.problems.problem import NO_OUTCOME, Column, Dataset, Kind
from costbench.problems.texts import Texts
from costbench.readers.formats import as_frame, is_path

_TRIAL_ROWS = 200
_TRIAL_ROWS_OF_A_CLASS = 10


class _Trial(NamedTuple):
    """A method that has learnt and decided a few rows."""

    decider: Decider
    X: Any  # those rows, as it takes them
    costs: np.ndarray  # [action, class]: their mean


def as_the_user_has_it(labelled: LabelledTable, data: Any) -> Dataset:
    """The predictors, each with an example of its type in the user's frame, or as pandas reads a file."""
    given_columns = {}
    if not is_path(data):  # The sheet may start with the frame's index.
        frame = as_frame(data)
        names = list(labelled.sheet.cells)[-frame.shape[1] :]
        given_columns = {name: series for name, (_, series) in zip(names, frame.items(), strict=True)}
    own_rows = labelled.sheet.rows_by_file()[0]  # A test table's rows follow these.
    X, columns = labelled.dataset.X.copy(), []
    for position, column in enumerate(labelled.dataset.columns):
        if column.name not in given_columns:
            columns.append(replace(column, example=_as_pandas_reads(column)))
            continue
        given = given_columns[column.name].iloc[labelled.rows[own_rows]]
        if _was_parsed(column, given):  # The user's own code will want to parse it.
            texts, X[:, position] = distinct_values(labelled.sheet.cells[column.name])
            column = Column(column.name, kind=Kind.CODE, texts=Texts(texts))
        columns.append(replace(column, example=_example_from(given, column, X[own_rows, position])))
    return replace(labelled.dataset, X=X, columns=tuple(columns))


def _was_parsed(column: Column, given: pd.Series) -> bool:
    """Whether a frame's text was read as numbers or dates, or its numbers as dates."""
    is_text = types.infer_dtype(given) == "string"
    return (column.is_numeric and is_text) or (column.kind is Kind.DATE and not is_date(given))


def _example_from(given: pd.Series, column: Column, values: np.ndarray) -> pd.Series | None:
    if column.levels is None:
        return given.iloc[:0]
    codes, first_rows = np.unique(values, return_index=True)
    has_each_level = np.count_nonzero(~np.isnan(codes)) == len(column.levels)  # A test table may add some.
    return given.iloc[first_rows[: len(column.levels)]] if has_each_level else _as_pandas_reads(column)


def _as_pandas_reads(column: Column) -> pd.Series | None:
    """Levels that are numbers are categorical, so that no estimator takes them for a quantity."""
    if column.levels is None and column.kind is not Kind.CODE:
        return None
    texts = pd.Series(column.levels if column.texts is None else column.texts.values, dtype=str)
    if texts.str.fullmatch(r"0|-?[1-9]\d{0,14}").all():
        return texts.astype(int) if column.texts else texts.astype(int).astype("category")
    return texts.str.lower() == "true" if texts.str.lower().isin(["true", "false"]).all() else texts


def on_an_input_that_works(method: Method, inputs: Inputs, table: Dataset) -> tuple[Method, list[str]]:
    """The method or else its `otherwise`, by a trial on a few rows, and warnings.

    The trial also shows whether it can be saved. If neither works, the method stays, so that its own error
    is the one that the user sees.
    """
    if method.is_built_in:
        return method, []
    attempt = partial(_trial, inputs, table, _trial_rows(table))
    first = attempt(method)
    if isinstance(first, _Trial):
        return _with_saving_tried(method, first, inputs)
    if method.otherwise is None or not isinstance(second := attempt(method.otherwise), _Trial):
        _refuse_absent_columns(method, first, inputs)
        return method, []
    warning = (
        f"{method.name} cannot take the table as a DataFrame ({first_line(first)}), so it gets an array of "
        "standardised numbers."
    )
    other, of_saving = _with_saving_tried(method.otherwise, second, inputs)
    return other, [warning, *of_saving] if method.takes_table else of_saving


def _with_saving_tried(method: Method, trial: _Trial, inputs: Inputs) -> tuple[Method, list[str]]:
    """The method, knowing whether it can be saved, and a warning if not, or if its file would hold rows."""
    from costbench.analyst.model.own.inspection import keeps_rows
    from costbench.analyst.model.own.saving import check_can_be_saved

    try:
        check_can_be_saved(*trial)
    except CannotSaveError as cause:
        save = inputs.options.save
        if save is not None and positions([save], [method.name]) == [0]:
            raise InputError(f"save: {method.name} cannot be saved: {cause}.") from cause
        warning = f"{method.name} can be compared, but not saved to a file: {cause}."
        return replace(method, can_be_saved=False), [warning]
    if keeps_rows(trial.decider, len(trial.X)):
        return method, [
            f"{method.name} keeps training rows. If it is saved, treat its file as you would the data."
        ]
    return method, []


def _refuse_absent_columns(method: Method, error: Exception, inputs: Inputs) -> None:
    said = f"{error} {error.__cause__}"
    if absent := [name for name in inputs.labelled.unused if repr(name) in said]:
        remarks = [*inputs.warnings, *inputs.roles.sentences]
        causes = "".join(f"{remark} " for remark in remarks if any(repr(name) in remark for name in absent))
        raise InputError(
            f"methods: {method.name} needs {listing(absent)}, but gets only the predictors. "
            f"{causes}To predict from a column all the same, name it with --nominal."
        ) from error


def _trial_rows(data: Dataset) -> np.ndarray:
    """A few rows, which have each class, and a blank of each column that has any."""
    rows = np.random.default_rng(0).permutation(len(data.y))
    of_classes = [rows[data.y[rows] == label][:_TRIAL_ROWS_OF_A_CLASS] for label in range(len(data.classes))]
    chosen = np.unique(np.concatenate([rows[:_TRIAL_ROWS], np.isnan(data.X).argmax(axis=0), *of_classes]))
    return chosen[data.y[chosen] != NO_OUTCOME]


def _trial(inputs: Inputs, table: Dataset, rows: np.ndarray, method: Method) -> _Trial | Exception:
    """The method after it has learnt and decided some rows, or else what went wrong."""
    problem = replace(inputs.labelled.problem, data=table).for_training(rows)
    costs = inputs.costs.for_rows(rows)
    to_input, training = Training(problem, seed=0).for_method(method.takes_table)
    try:
        with warnings.catch_warnings(action="ignore"):
            decider, X = method.fit(training, costs), to_input(problem.data.X, table.columns)
            decider.decide(X, costs)
    except Exception as error:  # The user's code may raise anything.
        return error
    return _Trial(decider, X, costs.averaged().only[0])
