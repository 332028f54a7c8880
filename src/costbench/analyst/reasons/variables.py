"""The columns that can bear on a decision, each with the values that it had in training."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.overlap import Overlap
from costbench.analyst.model.profile import ColumnProfile
from costbench.analyst.reasons.numbers import Distribution, RoundNumbers
from costbench.columns.date_parsing.forms import DateForm
from costbench.common.errors import InputError
from costbench.common.names import positions
from costbench.learners.derived.dates import days_to_the_decision
from costbench.methods.contracts import ByExpectedCost
from costbench.problems.problem import Column, Kind
from costbench.problems.rare_levels import RARE
from costbench.readers.calendars import DAY
from costbench.readers.coding import number_of

MAX_COLUMNS = 1_000
LEVEL_DISTANCE = 2.0  # standard deviations: as far apart as the two sides of a coin
_N_DATES = 29  # So many steps fall on all weekdays, months and times of day.
_ANY_YEAR = 2020


@dataclass(frozen=True)
class Variable:
    """One of the user's columns, with values that stand for its training rows."""

    column: Column
    values: np.ndarray  # in order, as a case holds them. The last may be NaN, for a blank.
    shares: np.ndarray  # [value]
    is_target: np.ndarray  # [value]: whether a change may lead to it
    median: float = np.nan  # The next three are for a numeric column.
    deviation: float = np.nan
    round_numbers: RoundNumbers | None = None
    counts_from: int | None = None  # for a date: the variable with the time of the decision

    @cached_property
    def n_known(self) -> int:
        """How many of `values` are not blank."""
        return int(np.count_nonzero(~np.isnan(self.values)))

    @cached_property
    def typical(self) -> float:
        """The median as a round number, or NaN if the column has none."""
        return self.round_numbers.nearest(np.array(self.median)).item() if self.round_numbers else np.nan

    def distances(self, own: np.ndarray, new: np.ndarray) -> np.ndarray:
        """The size of each change, in standard deviations."""
        if not self.column.is_numeric:
            return np.full(np.broadcast(own, new).shape, LEVEL_DISTANCE)
        from_blank = LEVEL_DISTANCE + np.abs(new - self.median) / self.deviation
        return np.where(np.isnan(own), from_blank, np.abs(new - own) / self.deviation)


def formula_columns(model: CostModel) -> list[str]:
    """The columns of the cost formulas, if the model decides by each row's own costs."""
    reads_them = isinstance(model.decider, ByExpectedCost) and model.decider.averaged is None
    return model.costs.columns if reads_them else []


def variables_of(model: CostModel, n_steps: int) -> list[Variable]:
    """The model's columns, and then those that only its cost formulas use."""
    names = formula_columns(model)
    found = positions(names, [column.name for column in model.columns])
    columns = [*model.columns, *(Column(name) for name, at in zip(names, found, strict=True) if at < 0)]
    if len(columns) > MAX_COLUMNS:
        raise InputError(
            f"reasons: the model has {len(columns):,} columns, and reasons can be found for at most "
            f"{MAX_COLUMNS:,}. Run compare with fewer."
        )
    profiles = model.profile.columns if model.profile else {}
    day_counts = {
        feature.column: (feature.until, profiles.get(counted.name))
        for counted, feature in days_to_the_decision(model.features, model.columns).items()
    }
    variables = []
    for position, column in enumerate(columns):
        trained = profiles.get(column.name)
        until, days = day_counts.get(position, (None, None))
        if model.overlap and model.is_overlay and position == len(model.columns) - 1:
            variable = _of_todays_decision(column, model.overlap)
        elif column.levels is not None:
            variable = _of_levels(column, trained, is_in_formula=position in found)
        elif days is not None and len(days.values):
            variable = _fixed(column, -DAY * days.values[::-1], np.diff(days.shares, prepend=0)[::-1])
            variable = replace(variable, counts_from=until)
        elif column.kind is Kind.DATE:
            variable = _fixed(column, _dates(model.form.dates.get(column.name, DateForm())))
        elif column.kind:  # A model keeps no texts or codes. A blank one has no effect, as a new one has.
            variable = _fixed(column, np.array([np.nan]))
        elif trained is None:
            raise _unknown_values(model, column)
        else:
            variable = _of_numbers(column, trained, n_steps, is_time=column.name in model.form.dates)
        variables.append(_with_blanks(variable, trained.missing if trained else 0.0))
    return variables


def _fixed(column: Column, values: np.ndarray, shares: np.ndarray | None = None) -> Variable:
    """A variable that no change is proposed to."""
    shares = np.full(len(values), 1 / len(values)) if shares is None else shares
    return Variable(column, values, shares, np.zeros(len(values), bool))


def _of_todays_decision(column: Column, overlap: Overlap) -> Variable:
    """A model that amends today's decisions is compared only on those that it may change."""
    has_choice = overlap.is_open.sum(axis=1) > 1
    return _fixed(column, np.flatnonzero(has_choice if has_choice.any() else ~has_choice).astype(float))


def _of_levels(column: Column, trained: ColumnProfile | None, is_in_formula: bool) -> Variable:
    levels = column.levels or ()
    if not levels or (trained and not len(trained.values)):
        return _fixed(column, np.array([np.nan]))
    if trained is None:  # as for a baseline column
        variable = _fixed(column, np.arange(len(levels), dtype=float))
    else:
        variable = _fixed(column, trained.values, trained.shares)
    names = [str(levels[int(code)]) for code in variable.values]
    is_target = [name != RARE and not (is_in_formula and np.isnan(number_of(name))) for name in names]
    return replace(variable, is_target=np.array(is_target))


def _of_numbers(column: Column, trained: ColumnProfile, n_steps: int, is_time: bool) -> Variable:
    if len(trained.values) < 2:
        return replace(_fixed(column, np.array([trained.median])), median=trained.median)
    distribution = Distribution(trained)
    values, shares = distribution.grid(n_steps)
    is_target = distribution.round_numbers.allows(values) & (not is_time)
    return Variable(
        column, values, shares, is_target, trained.median, distribution.deviation, distribution.round_numbers
    )


def _dates(form: DateForm) -> np.ndarray:
    """Moments that are spread evenly over the training years."""
    first, last = form.years or (_ANY_YEAR, _ANY_YEAR)
    start, stop = ((day - date(1970, 1, 1)).days for day in (date(first, 1, 1), date(last, 12, 31)))
    steps = np.arange(_N_DATES)
    weeks = np.floor((stop - start) / 7 * steps / _N_DATES)
    days = start + 7 * weeks + steps % 7 + (steps * 12 % _N_DATES) / _N_DATES
    return np.sort(form.starts(np.round(days * DAY)))


def _with_blanks(variable: Variable, share: float) -> Variable:
    if not share or variable.n_known < len(variable.values):
        return variable
    return replace(
        variable,
        values=np.append(variable.values, np.nan),
        shares=np.append(variable.shares * (1 - share), share),
        is_target=np.append(variable.is_target, False),
    )


def _unknown_values(model: CostModel, column: Column) -> InputError:
    cause = "its costs did not use that column" if model.profile else "it is from an earlier release"
    return InputError(
        f"reasons: the model does not know the usual values of {column.name!r}, since {cause}. "
        "A reason compares a case with those. Run compare again, for a model that can give reasons."
    )
