"""Choosing what each of a table's dates may tell a model, and asking about those after the decision."""

import numpy as np

from costbench.analyst.checks import column_names as named
from costbench.analyst.checks.dates import FEW_MISSING, are_years, may_be_the_time
from costbench.analyst.checks.table import Roles, Table
from costbench.columns.date_parsing.forms import NoLocalTimeError, Precision
from costbench.columns.dates import Dates, read_dates
from costbench.columns.predictors import Predictor, holds_hours
from costbench.common.errors import InputError, counted
from costbench.learners.derived.dates import calendar_part
from costbench.problems.problem import Column, DatePart, Kind
from costbench.readers.calendars import DAY

_CALENDAR = {
    Precision.SECOND: (DatePart.WEEKDAY, DatePart.MONTH, DatePart.HOUR),
    Precision.DAY: (DatePart.WEEKDAY, DatePart.MONTH),
}
_CYCLE_DAYS = {DatePart.WEEKDAY: 7, DatePart.MONTH: 365, DatePart.HOUR: 1}
_LONGEST_DAYS = {Precision.DAY: 1, Precision.WEEK: 7, Precision.MONTH: 31, Precision.QUARTER: 92}
_FEW_DURATIONS = 10  # So few were chosen from a list, as the speed of a delivery is, and not measured.
_UNCHECKED = "it may not be known when the decision is made. If it is, give --trust"


def date_predictors(table: Table, roles: Roles) -> dict[str, Predictor]:
    """The dates that may predict. It leaves out the others, and the durations of later events."""
    _leave_out_later_durations(table, roles)
    read = _readable_dates(table, roles)
    dates = {name: each for name, each in read.items() if each.form.precision != Precision.HOURS}
    decision = roles.decision if roles.decision in dates else None
    until = "" if decision is None or decision in table.dropped else decision

    columns = {name: Column(name) for name in read if name not in {*dates, roles.time}}
    for name, own in dates.items():
        if name in table.dropped:
            continue
        if name not in table.trusted and name != decision:
            if decision and _varies(own.seconds):
                _ask_if_later(table, roles, name, own, dates[decision])
            elif not decision and _may_be_later(name, own):
                roles.left_out[name] = _UNCHECKED
                continue
        if parts := _parts_of(table, roles, name, dates, until):
            columns[name] = Column(name, kind=Kind.DATE, date_parts=tuple(parts), until=until)
        else:
            roles.left_out[name] = "its dates tell nothing that would hold for later rows"

    if until and until not in columns and any(column.kind for column in columns.values()):
        columns[until] = Column(until, kind=Kind.DATE)
        del roles.left_out[until]
    return {name: Predictor.of_dates(column, read[name]) for name, column in columns.items()}


def _leave_out_later_durations(table: Table, roles: Roles) -> None:
    for name in table.unassigned_columns:
        if name in table.trusted or not (named.names_a_later_event(name) and holds_hours(table.reader, name)):
            continue
        if len(table.sample[name].levels or ()) > _FEW_DURATIONS:
            roles.left_out[name] = _UNCHECKED


def _parts_of(table: Table, roles: Roles, name: str, dates: dict[str, Dates], until: str) -> list[DatePart]:
    """What one of the `dates` may give. `until` is the column to count its days to, if there is one."""
    own = dates[name]
    if not _varies(own.seconds):
        return []
    parts = [] if named.is_birth(name) else _calendar_parts(own, is_forward=bool(roles.time))
    if until and name != until:
        has_hours = own.form.precision == dates[until].form.precision == Precision.SECOND
        parts.append(DatePart.DAYS_BEFORE if has_hours else DatePart.WHOLE_DAYS_BEFORE)
    elif not roles.time and not may_be_the_time(table, name):  # New rows will not lie beyond these.
        parts.append(DatePart.YEAR)
    return parts


def _readable_dates(table: Table, roles: Roles) -> dict[str, Dates]:
    """The values of the columns of dates. A year stays a number, and so does a count that orders no rows."""
    read = {}
    for name in roles.dates:
        is_unused = name in roles.left_out or (name in table.dropped and name != roles.decision)
        if is_unused or are_years(table.sample[name]):
            continue
        try:
            read[name] = read_dates(table.reader, name)
        except NoLocalTimeError:
            raise
        except InputError as cause:
            is_count = table.sample[name].levels is None
            if not is_count or (roles.time and not named.is_birth(name)):
                roles.left_out[name] = f"its dates cannot be read. {cause}".rstrip(".")
    return read


def _may_be_later(name: str, dates: Dates) -> bool:
    """Where there is no time of the decision to check a date against: by its name, or its blanks."""
    is_often_blank = np.isnan(dates.seconds).mean() > FEW_MISSING
    return named.names_a_later_event(name) or bool(is_often_blank and not named.names_an_earlier_event(name))


def _calendar_parts(dates: Dates, is_forward: bool) -> list[DatePart]:
    """The parts that vary. Forward in time they must come round again, or they would only say when."""
    known = dates.seconds[~np.isnan(dates.seconds)]
    return [
        each
        for each in _CALENDAR.get(Precision(dates.form.precision), (DatePart.MONTH,))
        if _varies(calendar_part(known, each))
        and not (is_forward and np.ptp(known) <= _CYCLE_DAYS[each] * DAY)
    ]


def _varies(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    return bool(len(known) and np.ptp(known))


def _ask_if_later(table: Table, roles: Roles, name: str, dates: Dates, decisions: Dates) -> None:
    """A decision that has no time of day lasts its whole day, week or month."""
    own, decided = dates.seconds, decisions.seconds
    if dates.offsets is not None and decisions.offsets is not None:
        own, decided = own - dates.offsets, decided - decisions.offsets
    n_days = _LONGEST_DAYS.get(Precision(decisions.form.precision))
    is_later = own >= decided + n_days * DAY if n_days else own > decided
    relation = "is after"
    is_known_before = named.names_an_earlier_event(name) or named.names_the_decision(name)
    may_be_later = (own > decided) | ((dates.form.precision == Precision.DAY) & (own + DAY > decided))
    # Where it is mostly on the decision's own day, one of the two lacks the time of day that would tell.
    if not (is_later.any() or is_known_before) and may_be_later.sum() > np.isfinite(own + decided).sum() / 2:
        is_later, relation = may_be_later, "may be after"
    if is_later.any():
        first = table.sheet.line_of(int(is_later.argmax()))
        roles.questions.append(
            f"Column {name!r} may give the answer away: its date {relation} the decision, by "
            f"{roles.decision!r}, in {counted(int(is_later.sum()), 'row')}, such as {first}. If it is filled "
            "in after the decision, leave it out with --drop. If it is known when the decision is made, as a "
            "due date is, say so with --trust. If the decision has another date, name that with --time."
        )
