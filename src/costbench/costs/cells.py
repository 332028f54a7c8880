"""One cell of a cost table: a number, or a formula over columns."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from costbench.common.errors import InputError
from costbench.costs.formula import Formula
from costbench.problems.problem import SideColumns
from costbench.readers.missing import is_missing_number
from costbench.readers.numbers import as_numeral, resembles_number

LARGEST_COST = 1e100
ANY_OTHER = "anything else"  # In place of a class: every outcome that is not named. A file writes *.
Cell = float | Formula
# These would parse as sums.
_RANGE_OR_DATE = re.compile(r"[\d.,]+(-[\d.,]+)+|(\d+/)?\d\d?/(19|20)\d\d|\d+/\d+/\d+")


def parse_cell(value: Any, read_number: Callable[[str], float] = float, decimal_comma: bool = False) -> Cell:
    """A number, or a Formula if the text uses a column. Raises ValueError with the cause."""
    if isinstance(value, Formula):
        return value
    if not isinstance(value, str):
        return float(value)
    text = value.strip()
    if not text:
        raise ValueError("the cell is empty")
    numeral = as_numeral(text)
    is_name = numeral and numeral.may_be_code and " " not in text and not text[0].isdecimal()  # as R2 is
    if is_missing_number(text) or (resembles_number(text) and not is_name):
        return read_number(text)
    if _RANGE_OR_DATE.fullmatch(text):
        raise ValueError(f"{text!r} looks like a range or a date. Put spaces around a sign that is meant")
    formula = Formula.parse(text, read_number, decimal_comma)
    return formula if formula.columns else float(formula.evaluate({}))


def action_phrase(action: Any, classes: Sequence[Any], show: Callable[[Any], str] = str) -> str:
    """Taking an action, as in "predicting good" for a class or "choosing refer" for any other."""
    verb = "predicting" if action in classes else "choosing"
    return f"{verb} {show(action)}"


def cost_phrase(action: Any, actual: Any, classes: Sequence[Any], show: Callable[[Any], str] = repr) -> str:
    """Which cell is meant, as in "predicting 'good' when it is 'bad'"."""
    outcome = actual if actual == ANY_OTHER else show(actual)
    return f"{action_phrase(action, classes, show)} when it is {outcome}"


def plain_cell(cell: Cell) -> float | str:
    """A number, or a formula's text."""
    return str(cell) if isinstance(cell, Formula) else cell


def row_costs(formula: Formula, side: SideColumns, phrase: str) -> np.ndarray:
    """A formula's cost for each row. The first row whose cost is missing or infinite is refused."""
    for name in formula.columns:
        for row in np.flatnonzero(~np.isfinite(side.values[name]))[:1]:
            fault = "missing" if np.isnan(side.values[name][row]) else "infinite"
            raise InputError(
                f"{side.place(row)}: the value of {name!r} is {fault}, and the cost of {phrase} needs it."
            )
    costs = formula.evaluate(side.values)
    for row in np.flatnonzero(~(np.abs(costs) <= LARGEST_COST))[:1]:
        fault = "not a number" if np.isnan(costs[row]) else f"infinite, or above {LARGEST_COST:g}"
        raise InputError(f"{side.place(row)}: the cost of {phrase}, {formula}, is {fault}.")
    return costs
