"""Finding the time of the decision, so that no model learns from later rows than it is tested on."""

import re
from contextlib import suppress
from itertools import combinations

import numpy as np

from costbench.analyst.checks import column_names as named
from costbench.analyst.checks.table import Roles, Table, Values
from costbench.columns.date_parsing.counts import have_times_of_day
from costbench.columns.predictors import holds_hours
from costbench.columns.times import Times, are_dates_in_digits
from costbench.common.errors import InputError, listing
from costbench.common.names import canonical
from costbench.readers.calendars import DAY
from costbench.readers.sheet import DATE

FEW_MISSING = 0.05  # of the rows. Every case had a decision, so its time is seldom missing.
LONGEST_HISTORY = 25  # years. Dates that span more, under a name that says nothing, are births.
SAME_ORDER = 0.95  # rank correlation
_YEAR = 365.25 * DAY  # seconds
_SPREADSHEET_DAYS = 32_874, 51_136  # 1990 to 2040, in a cell that has lost its date format
_FEWEST_UNNAMED = 10  # distinct numbers. Fewer may all read as dates by chance.
_WITH_A_DIGIT = re.compile(r".*\d.*")
_DAY_MONTH_AND_YEAR = re.compile(r"(19|20)\d\d(\D{1,2}[0-3]?\d){2}\D?|[0-3]?\d\.? \D{3,16} (19|20)\d\d")
TIME_OFF_HINT = "If the order of the rows in time does not matter, give --time none."


def find_time(table: Table, roles: Roles) -> None:
    """Find the column that has the time of the decision.

    Dates of birth do not count. Of several columns, it takes the one that is named for the decision.
    It asks if the dates cannot be read, can be ordered in two ways, or are often blank. Rows with a blank
    date are in no fold.
    """
    roles.dates = [name for name in table.unassigned_columns if _holds_dates(table, name)]
    if table.options.time is False:  # The rows are shuffled, but other dates are still held against it.
        with suppress(InputError):
            roles.decision = _choose_time(table, roles.dates)
    elif table.options.time is not None:
        roles.decision = roles.time = table.find(table.options.time, "time column")
        return
    else:
        try:
            roles.decision = roles.time = _choose_time(table, roles.dates)
        except InputError as question:
            roles.questions.append(f"{question} {TIME_OFF_HINT}")
        if roles.time:
            roles.sentences.append(
                f"Rows are tested forward in time, by {roles.time!r}. --time names another column, and "
                "--time none shuffles the rows."
            )
    if roles.decision and named.names_a_later_event(roles.decision):
        roles.decision = None  # It only puts the rows in order, for want of a better.


def _holds_dates(table: Table, name: str) -> bool:
    column = table.sample[name]
    if column.levels is not None:
        if holds_hours(table.reader, name):
            return False
        return table.reader.kind(name) == DATE or _are_unreadable_dates(name, column)
    known = np.unique(column.known)
    if len(known) < 2 or known[0] < 0:
        return False
    words = set(named.words_of(name))
    if are_years(column):
        return bool(words & {"year", "yr", "fy", "date"})
    if words & {"date", "datetime", "timestamp"} and known[0] >= 10_000:  # days or seconds since some start
        return True
    if named.is_called_a_date(name) and known[-1] > 31:  # a count of days, and no day of the month
        return True
    is_event = named.names_another_event(name) and named.naming_of(name) is named.Naming.UNKNOWN
    is_timely = named.names_a_time(name) or is_event
    if is_timely and all(1e9 <= known[at] / _unit(known[0]) < 4e9 for at in (0, -1)):
        return True
    if named.naming_of(name) is not named.Naming.UNKNOWN:
        return False
    may_be_days = _SPREADSHEET_DAYS[0] <= known[0] and known[-1] < _SPREADSHEET_DAYS[1]
    if may_be_days and (is_timely or have_times_of_day(known)):
        return True
    is_enough = named.names_a_time(name) or len(known) >= _FEWEST_UNNAMED or 190_001 <= known[0] < 210_000
    return bool(is_enough) and are_dates_in_digits([canonical(value) for value in known.tolist()])


def _are_unreadable_dates(name: str, column: Values) -> bool:
    """Whether it holds dates in an unknown spelling. They get a question, and must not pass for levels."""
    pattern = _WITH_A_DIGIT if named.is_called_a_date(name) else _DAY_MONTH_AND_YEAR
    return len(column.levels or ()) >= _FEWEST_UNNAMED and column.share_matching(pattern) > 0.9


def _unit(unix_time: float) -> float:
    """How many of a Unix time's units make a second: 1, 1000 or more."""
    return 1000.0 ** max(np.log10(unix_time + 1) // 3 - 3, 0)


def are_years(column: Values) -> bool:
    """Whether a column holds only whole numbers that could be years."""
    known = column.known
    return column.levels is None and bool(((known >= 1900) & (known <= 2100) & (known % 1 == 0)).all())


def may_be_the_time(table: Table, name: str) -> bool:
    """Whether a column of dates could be that of the decision."""
    column = table.sample[name]
    is_missing = np.isnan(column.values)
    if named.is_birth(name) or len(np.unique(column.known)) < 2:
        return False
    if named.names_the_decision(name):
        return True
    if are_years(column) or is_missing.mean() > (FEW_MISSING if named.names_another_event(name) else 0.5):
        return False
    try:
        times = table.times(name)
    except InputError:
        return True  # It is asked about if it is chosen.
    early, late = np.nanquantile(times.values, [0.01, 0.99])
    return not times.are_dates or late - early <= LONGEST_HISTORY * _YEAR


def _choose_time(table: Table, dates: list[str]) -> str | None:
    """The best of some columns of dates, if any will do. If the user must choose, it raises an InputError."""
    candidates = [name for name in dates if may_be_the_time(table, name)]
    preferences = (
        lambda name: not named.names_another_event(name),
        lambda name: not are_years(table.sample[name]),
        named.names_the_decision,
        lambda name: bool({"decided", "decision"} & set(named.words_of(name))),
        lambda name: name not in table.dropped,
    )
    for is_preferred in preferences:
        candidates = list(filter(is_preferred, candidates)) or candidates
    if not candidates:
        return None
    times = {name: _read_times(table, name) for name in candidates}
    if not all(_are_in_one_order(*pair) for pair in combinations(times.values(), 2)):
        raise InputError(
            f"The columns {listing(candidates)} hold dates. Which is the time of the decision? Name it with "
            "--time, so that no model learns from the future."
        )
    # Any of them would do. One that is later may be the outcome's.
    name = min(times, key=lambda name: np.nanmean(times[name].values))
    if (missing := np.isnan(times[name].values).mean()) > FEW_MISSING:
        raise InputError(
            f"Column {name!r} holds dates, but {missing:.0%} of the rows have none, and so cannot be tested "
            "forward in time. Fill them in, or name the time of the decision with --time."
        )
    return name


def _read_times(table: Table, name: str) -> Times:
    try:
        return table.times(name)
    except InputError as fault:
        raise InputError(f"Column {name!r} holds dates, but they cannot be put in order. {fault}") from None


def _are_in_one_order(first: Times, second: Times) -> bool:
    have_both = ~np.isnan(first.values + second.values)
    ranks = first.ranks[have_both], second.ranks[have_both]
    return all(len(np.unique(each)) > 1 for each in ranks) and np.corrcoef(ranks)[0, 1] >= SAME_ORDER
