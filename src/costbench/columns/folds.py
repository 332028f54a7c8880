"""The splits that a table brings with it: a test file, or a column of folds."""

import re

import numpy as np

from costbench.columns.column_reader import ColumnReader
from costbench.common.errors import InputError, listing
from costbench.common.size_limits import check_limit
from costbench.problems.problem import NEVER_TESTED, Problem
from costbench.readers.missing import is_missing_number
from costbench.readers.numbers import values_by_mark
from costbench.readers.sheet import Sheet

MAX_FOLDS = 1_000
_SIDES = {"train": NEVER_TESTED, "test": 0}


def read_folds(reader: ColumnReader, name: str | None, warnings: list[str]) -> np.ndarray | None:
    """Each row's fold, from the file that it is in or from the column `name`. None if there is neither."""
    sheet = reader.sheet
    if sheet.is_test is not None:
        for is_test, file in enumerate(sheet.files):
            if is_test not in sheet.is_test:
                raise InputError(f"{file}: no row has a label.")
        return np.where(sheet.is_test, _SIDES["test"], _SIDES["train"])
    if name is None:
        return None

    place = f"{sheet.source}, column {name!r}"
    values = list(reader.names(name))
    filled = [value for value in values if not is_missing_number(value)]
    if all(values_by_mark(value) or value.lower() in _SIDES for value in filled):
        values = filled  # Among other words, NA can be a name.
    check_limit(place, len(values), MAX_FOLDS, "folds", "Each distinct value is a fold.")
    values = _in_natural_order(values)
    folds = reader.codes(name, values)
    if (folds < 0).any():
        raise InputError(f"{sheet.place(name, int(folds.argmin()))}: the row has no fold.")

    words = {value.lower() for value in values}
    if words == set(_SIDES):
        return np.array([_SIDES[value.lower()] for value in values])[folds]
    if len(words) == 1:
        raise InputError(f"{place}: there is only one fold, {values[0]!r}. At least two are needed.")
    if any(word.startswith("train") for word in words):
        warnings.append(
            f"Column {name!r} has {listing(values)}, and each is tested as a fold. For one fixed split, "
            "it must have just 'train' and 'test'."
        )
    return folds


def check_folds(problem: Problem, sheet: Sheet, group: str | None, warnings: list[str]) -> None:
    """Hold a problem's own folds against its groups, times and classes. `sheet` has the same rows."""
    folds, times, data = problem.folds, problem.times, problem.data
    if folds is None:
        return
    train = folds == NEVER_TESTED
    is_fixed = train.any()
    if group and problem.groups is not None:
        first_rows = np.unique(problem.groups, return_index=True)[1][problem.groups]
        for row in np.flatnonzero(folds != folds[first_rows])[:1]:
            where = "among both the training and the test rows" if is_fixed else "in more than one fold"
            raise InputError(
                f"{sheet.place(group, row)}: the group {sheet.cells[group][row]!r} is {where}. "
                f"See also {sheet.place(group, first_rows[row])}."
            )
    if not is_fixed:
        if times is not None:
            raise InputError(
                f"{sheet.source}: folds would train on later rows than they test. With a time, the fold "
                "column must have just 'train' and 'test'."
            )
        return
    warnings += _early_test_rows(problem)
    if unseen := [data.classes[label] for label in np.setdiff1d(data.y[problem.has_outcome], data.y[train])]:
        warnings.append(f"Only test rows have the class(es) {listing(unseen)}, so no method can learn them.")


def _early_test_rows(problem: Problem) -> list[str]:
    """A warning if a fixed split with times tests on rows that are not later than it trains on."""
    times, train = problem.times, np.asarray(problem.folds) == NEVER_TESTED
    if times is None or not (n_early := (times[~train] <= times[train].max()).sum()):
        return []
    return [f"{n_early:,} of {(~train).sum():,} test rows are not later than all training rows."]


def _in_natural_order(values: list[str]) -> list[str]:
    """Numbers by their size, and other names with `fold2` before `fold10`."""
    if all(map(values_by_mark, values)):
        return sorted(values, key=lambda value: (next(iter(values_by_mark(value).values())), value))

    def pieces(value: str) -> list[int | str]:
        return [int(piece) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", value.lower())]

    return sorted(values, key=lambda value: (pieces(value), value))
