"""Reasons and changes in words. Each starts with a column's name."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from costbench.columns.column_reader import NumberForm
from costbench.columns.table_form import TableForm
from costbench.problems.problem import Column, Kind
from costbench.problems.rare_levels import RARE
from costbench.readers.calendars import HOUR
from costbench.readers.numbers import PERCENT

NO_CHANGE = "No change was found that would turn the decision"
_LONGEST_TEXT = 60  # characters
_DIGITS = 12


class Reason(NamedTuple):
    """A column that helped to bring about a decision."""

    column: str
    value: str
    sentence: str


def reason_for(
    column: Column, value: float, cell: str, form: TableForm, typical: float, action: str
) -> Reason:
    """A value that counts towards the decision, and more so than a `typical` one, unless that is NaN.

    `cell` is the value as the user wrote it.
    """
    text, comparison = value_as_text(column, value, form, cell), ""
    if not np.isnan(typical):
        side = "below" if value < typical else "above"
        comparison = f", {side} the typical {value_as_text(column, typical, form)}"
    return Reason(column.name, text, f"{column.name} is {text}{comparison}, which counts towards {action}")


def obstacle(column: Column, value: float, cell: str, form: TableForm, needed: float, other: str) -> Reason:
    """A value that keeps a case from the `other` action, for which it would have to be `needed`."""
    text = value_as_text(column, value, form, cell)
    fault = "stands in the way of"
    if column.is_numeric and not np.isnan(value):
        fault = "is too low for" if value < needed else "is too high for"
    return Reason(column.name, text, f"{column.name} is {text}, which {fault} {other}")


def change_as_text(new: Sequence[tuple[Column, float]], form: TableForm, action: str, competes: bool) -> str:
    """As in "income = 31000 and housing = own would give approve"."""
    settings = " and ".join(f"{column.name} = {value_as_text(column, value, form)}" for column, value in new)
    proviso = ", if the other rows stay as they are" if competes else ""
    return f"{settings} would give {action}{proviso}"


def value_as_text(column: Column, value: float, form: TableForm, cell: str = "") -> str:
    """A value as `predict` reads it, and the same however a file spells it. Only a long text is cut."""
    if column.levels is not None:
        level = None if np.isnan(value) else str(column.levels[int(value)])
        return level if level and level != RARE else cell.strip() or "blank"
    if np.isnan(value):
        return "blank"
    if column.kind is Kind.TEXT:
        text = " ".join(cell.split())
        return f'"{text}"' if len(text) <= _LONGEST_TEXT else f'"{text[:_LONGEST_TEXT]}..."'
    if column.kind is Kind.CODE:
        return cell.strip()
    if column.kind is Kind.DATE:
        moment = datetime(1970, 1, 1) + timedelta(seconds=round(value))
        return moment.isoformat(" ").removesuffix(" 00:00:00")
    if column.name in form.dates:
        minutes, seconds = divmod(round(abs(value) * HOUR), 60)
        return f"{'-' * (value < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return _number_as_text(value, form.numbers.get(column.name, NumberForm()))


def _number_as_text(value: float, form: NumberForm) -> str:
    """With the decimal mark and the unit of training, and without marks between the thousands."""
    if form.unit == PERCENT:
        return _number_as_text(float(f"{100 * value:.{_DIGITS}g}"), NumberForm(form.decimal)) + PERCENT
    digits = np.format_float_positional(abs(value), trim="-").replace(".", form.decimal or ".")
    sign = "-" if value < 0 else ""
    return f"{sign}{digits} {form.unit}" if form.unit[:1].isalpha() else f"{sign}{form.unit}{digits}"
