"""How many cases each row stands for: from a column of weights, or from the true shares of the classes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from costbench.columns.column_reader import ColumnReader, Rules
from costbench.common.errors import InputError, counted, listing, unknown
from costbench.common.names import named_values, positions
from costbench.problems.problem import NEVER_TESTED, Problem

_ROUNDING = 0.011  # Three shares of 33% will do.
_ADVICE = "It is the column of weights."
_RULES: Rules = {
    "the row has no weight": np.isnan,
    "a weight cannot be negative": lambda weights: weights < 0,
}
_EXAMPLE = "as in bad=0.07,good=0.93"


def rows_with_weight(reader: ColumnReader, name: str, warnings: list[str]) -> np.ndarray:
    """The positions of the rows that count, which is all but those of weight 0."""
    is_zero = reader.numbers(name, _ADVICE).values == 0
    if is_zero.all():
        raise InputError(f"{reader.sheet.source}, column {name!r}: all weights are 0.")
    if is_zero.any():
        first = reader.sheet.line_of(int(is_zero.argmax()))
        warnings.append(f"Left out {counted(int(is_zero.sum()), 'row')} of weight 0; the first is {first}.")
    return np.flatnonzero(~is_zero)


def read_weights(reader: ColumnReader, name: str) -> np.ndarray:
    """A column of weights, of which none may be missing or negative."""
    return reader.numbers(name, _ADVICE, _RULES).values


def read_shares(given: Mapping[Any, Any] | Sequence[str] | str, classes: Sequence[str]) -> np.ndarray:
    """Each class's share, from ``{"bad": 0.07}`` or ``"bad=7%"``. One class may be left to take the rest."""
    shares = np.full(len(classes), np.nan)
    for name, value in named_values(given, "=", f"shares: name each class and its share, {_EXAMPLE}"):
        (position,) = positions([name], classes)
        if position < 0:
            raise unknown("class", name, classes, "shares")
        if not np.isnan(shares[position]):
            raise InputError(f"shares: the class {name!r} is given twice.")
        shares[position] = _share(name, value)

    left_out = np.flatnonzero(np.isnan(shares))
    total = np.nansum(shares)
    if len(left_out) > 1:
        names = listing(classes[position] for position in left_out.tolist())
        raise InputError(f"shares: give all classes a share, or all but one. {names} have none.")
    adds_up = total < 1 if len(left_out) else abs(total - 1) <= _ROUNDING
    if not adds_up:
        raise InputError(f"shares: those of all classes must add up to 1, but these come to {total:.6g}.")
    shares[left_out] = 1 - total
    return shares / shares.sum()


def with_shares(problem: Problem, shares: np.ndarray) -> Problem:
    """The problem, weighted so that its classes have these shares. A test file is weighted on its own."""
    y = problem.data.y
    weights = problem.row_weights.copy()
    is_training = np.ones(len(y), bool) if problem.folds is None else problem.folds == NEVER_TESTED
    for rows in (is_training, ~is_training):
        totals = np.bincount(y[rows], weights[rows], len(shares))
        if rows.any() and not totals.all():
            absent = problem.data.classes[totals.argmin()]
            raise InputError(f"shares: no row has the class {absent!r}, so it cannot be given its share.")
        weights[rows] *= shares[y[rows]] * rows.sum() / totals[y[rows]]
    return replace(problem, weights=weights)


def _share(name: Any, value: Any) -> float:
    text = str(value).strip()
    with suppress(ValueError):
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        if 0 < share < 1:
            return share
    raise InputError(f"shares: that of {name!r} must lie between 0 and 1, {_EXAMPLE}, not {value!r}.")
