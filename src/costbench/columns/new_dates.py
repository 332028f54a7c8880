"""Reading the dates of new rows as those of a model's training rows were read."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import islice

import numpy as np

from costbench.columns.column_reader import ColumnReader
from costbench.columns.date_parsing import counts, orders
from costbench.columns.date_parsing.centuries import last_year_around
from costbench.columns.date_parsing.forms import DateForm, Precision, written_precision, zone_names
from costbench.columns.date_parsing.moments import Moments, are_counts, read_counts, unclear_origin
from costbench.columns.date_parsing.orders import Reading
from costbench.columns.date_parsing.written import (
    ADVICE,
    SAMPLE,
    Cell,
    WrittenDates,
    WrittenDay,
    first_cells,
    is_no_time,
    refuse_mixed_zones,
)
from costbench.common.errors import counted
from costbench.readers.calendars import DAY
from costbench.readers.sheet import Sheet

_FINEST_FIRST = Precision.SECOND, Precision.DAY, Precision.WEEK, Precision.MONTH, Precision.QUARTER
_FIRST = {"dmy": "day", "mdy": "month"}
_YEARS_IN_USE = 10  # New rows are within so many years after the training rows.
_YEARS_ASTRAY = 25  # Numbers that land further from the training rows count something else.


class NewDates:
    """A column of dates in new rows, which come as `sheets`, one below the other.

    The whole column settles how it is written, so a row's value does not depend on the block that it is in.
    """

    def __init__(self, name: str, trained: DateForm, sheets: Sequence[Sheet]) -> None:
        self._name = name
        self._trained = trained
        self._sheets = sheets
        self.n_missing = 0
        self._warnings: list[str] = []
        # The first cell that has one (True), and the first that has none (False).
        self._by_clock: dict[bool, Cell] = {}
        self._by_zone: dict[bool, Cell] = {}
        self._offsets: set[int] = set()
        self._n_without_clock = 0
        self._are_all_midnight = True
        self._first_shortened: Cell | None = None  # to the start of its week, month or quarter

    def read(self, block: ColumnReader) -> np.ndarray:
        """Each cell's seconds, in the zone and with the precision of training, or NaN."""
        if self._origin:
            moments = Moments.of_numbers(block, self._name, read_counts(block, self._name), self._origin)
        else:
            dates = self._dates
            moments = Moments.of_text(WrittenDates(block.sheet, self._name), dates)
        if self._trained.precision == Precision.HOURS:
            seconds = self._lengths(block.sheet, moments)
        else:
            seconds = moments.real_seconds(int(self._trained.first_year or 0))
        self._note(block.sheet, moments, seconds)

        seconds = self._trained.in_own_zone(seconds, moments.offsets)
        starts = self._trained.starts(seconds)
        for row in np.flatnonzero(seconds - starts >= DAY)[:1]:
            self._first_shortened = self._first_shortened or Cell.at(block.sheet, self._name, row)
        return starts

    def finish(self) -> Iterator[str]:
        """The warnings. If the rows lack something that training had, it raises an InputError."""
        warnings = [*self._warnings, *self._check_clocks(), *self._check_zones()]
        if cell := self._first_shortened:
            period = self._trained.precision
            warnings.append(f"{cell.text!r} counts as the start of its {period}, as in training.")
        return (f"Column {self._name!r}: {warning}" for warning in warnings)

    @cached_property
    def _origin(self) -> str:
        """What the column's numbers count, or nothing if it spells its dates out."""
        if not are_counts(list(islice(self._telling_texts(), SAMPLE)), self._trained.fields):
            return ""
        low, high, cell = np.inf, -np.inf, None
        for sheet in self._sheets:
            numbers = read_counts(ColumnReader(sheet), self._name)
            for row in np.flatnonzero(~np.isnan(numbers))[:1]:
                cell = cell or Cell.at(sheet, self._name, row)
                low, high = min(low, np.nanmin(numbers)), max(high, np.nanmax(numbers))
        if cell and self._trained.precision == Precision.HOURS:
            raise cell.error(f"{cell.text!r} is a number, but the training rows had times such as 14:30:00.")
        if cell is None:  # All are placeholders, in whichever unit.
            return counts.SPREADSHEET
        for origin in filter(None, (self._trained.origin, counts.origin_of(low, high))):
            if self._could_be_ends(counts.seconds_of(np.array([low, high]), origin)):
                return origin
        raise unclear_origin(cell)

    def _could_be_ends(self, ends: np.ndarray) -> bool:
        """Whether the new rows could run from one of these two moments to the other."""
        # In too small a unit, all numbers fall around January 1970, which is near enough to most births.
        if ((ends % DAY != 0) & (np.abs(ends) < 31 * DAY)).all():
            return False
        first, last = 1970 + ends / counts.YEAR
        first_trained, last_trained = self._trained.years or (first, last)
        return bool(last >= first_trained - _YEARS_ASTRAY and first <= last_trained + _YEARS_ASTRAY)

    def _telling_texts(self) -> Iterator[str]:
        """The cells, without those that are the same in every spelling."""
        for sheet in self._sheets:
            texts = (text.as_py() for text in sheet.cells[self._name].distinct.texts)
            yield from (text for text in texts if text.strip("09") and not is_no_time(text))

    @cached_property
    def _dates(self) -> Reading:
        """The date of each day that the column has."""
        cells: dict[WrittenDay, Cell] = {}
        for sheet in self._sheets:
            cells |= WrittenDates(sheet, self._name).days(cells)
        if not cells:
            return {}
        orders.refuse_ambiguous_october(cells, is_whole_table=False)
        now = date.today().year
        last_year = last_year_around(*(self._trained.years or (now, now)), self._name)
        readings = orders.readings_of(cells, lambda days, order: last_year)
        usual = orders.usual_day(cells)
        order = self._order_among(readings, cells, usual.fields)
        if not orders.is_placeholder(readings[order][usual]):
            self._refuse_coarser(written_precision(order), cells[usual])
        trained = self._trained
        if usual.fields == trained.fields and {order, trained.order} == _FIRST.keys():
            self._warnings.append(
                f"its dates show that the {_FIRST[order]} comes first. "
                f"In training the {_FIRST[trained.order]} did."
            )
        return readings[order]

    def _order_among(self, readings: dict[str, Reading], cells: dict[WrittenDay, Cell], fields: str) -> str:
        """The order of training if the spelling is that of training, or else the one that the cells show."""
        trained = self._trained
        if trained.precision in (Precision.MONTH, Precision.QUARTER):
            firsts = {o: dates for o, dates in readings.items() if all(d.day == 1 for d in dates.values())}
            readings = firsts or readings
        is_as_trained = trained.is_spelling_of([day for day in cells if day.fields == fields])
        if is_as_trained and trained.order in readings:
            return trained.order
        is_swapped = trained.order in _FIRST and bool(readings.keys() & _FIRST.keys())
        if is_as_trained and trained.order and not is_swapped:  # 31/02/24 is a slip, and no day in 2031.
            for day, cell in cells.items():
                if day.fields == fields and not _fits(day, trained.order):
                    raise cell.error(f"cannot read {cell.text!r} as a date like those of training. {ADVICE}")

        first_year, last_year = trained.years or (0, 0)
        near = {
            order: dates
            for order, dates in readings.items()
            if all(first_year <= own.year <= last_year + _YEARS_IN_USE for own in dates.values())
        }
        (order, dates), *others = orders.likeliest(near or readings).items()
        for _, other in others:
            orders.refuse_two_readings(cells, dates, other, "The training rows do not settle it. ")
        return order

    def _refuse_coarser(self, written: Precision, cell: Cell) -> None:
        trained = Precision(self._trained.precision)
        if trained == Precision.HOURS:
            return
        if written == Precision.HOURS:
            raise cell.error(f"{cell.text!r} has no date, but the training rows had dates.")
        if written != Precision.DAY and _FINEST_FIRST.index(written) > _FINEST_FIRST.index(trained):
            had = "dates with a time of day" if trained == Precision.SECOND else f"{trained}s"
            raise cell.error(f"{cell.text!r} is only a {written}, but the training rows had {had}.")

    def _lengths(self, sheet: Sheet, moments: Moments) -> np.ndarray:
        """The rows' times of day or durations."""
        is_dated = ~np.isnan(moments.seconds) & (moments.seconds != moments.clocks)
        for row in np.flatnonzero(is_dated & ~moments.are_on_a_day_zero)[:1]:
            cell = Cell.at(sheet, self._name, row)
            raise cell.error(f"{cell.text!r} is a date, but the training rows had times or durations alone.")
        return np.where(is_dated, moments.seconds % DAY, moments.seconds)

    def _note(self, sheet: Sheet, moments: Moments, seconds: np.ndarray) -> None:
        """Keep what `finish` needs of a block."""
        has_date = ~np.isnan(seconds)
        self.n_missing += int((~has_date).sum())
        for firsts, values in ((self._by_clock, moments.clocks), (self._by_zone, moments.offsets)):
            for is_given, cell in first_cells(sheet, self._name, values, has_date).items():
                firsts.setdefault(is_given, cell)
        self._offsets.update(map(int, np.unique(moments.offsets[has_date & ~np.isnan(moments.offsets)])))
        self._n_without_clock += int(np.isnan(moments.clocks[has_date]).sum())
        self._are_all_midnight &= not (seconds[has_date] % DAY).any()

    def _check_clocks(self) -> Iterator[str]:
        if self._trained.precision != Precision.SECOND or not self._by_clock:
            return
        without = self._by_clock.get(False)
        if without and self._are_all_midnight and not self._trained.midnight:
            raise without.error(
                f"{without.text!r} has no time of day, but the training rows had one. "
                "Write it as in 2024-03-31 14:30, or 2024-03-31 00:00 for midnight."
            )
        if self._are_all_midnight:
            yield "every row is at midnight, but training had times of day. Have they been cut off?"
        elif without and not self._trained.midnight:
            rows = counted(self._n_without_clock, "row")
            yield f"midnight is taken for {rows} without a time of day, such as {without.text!r}."

    def _check_zones(self) -> Iterator[str]:
        refuse_mixed_zones(list(self._by_zone.values()))
        trained = self._trained.offsets
        had_clocks = self._trained.precision in (Precision.SECOND, Precision.HOURS)
        if not self._by_zone or (self._are_all_midnight and not had_clocks):
            return
        (cell,) = self._by_zone.values()
        self._trained.refuse_utc(self._offsets, cell)
        had, new = zone_names(trained), zone_names(self._offsets.difference(trained))
        if trained and not self._offsets:
            yield f"{cell.text!r} has no time zone. It is read on the clock of training: {had}."
        elif new and not trained:
            yield f"training had no time zone, so {cell.text!r} is taken by its own clock."
        elif new and len(trained) == 1:
            yield f"times at {new} are converted to {had}, as in training."
        elif new:
            yield f"times at {new} are taken by their own clocks, as were those at {had} in training."


def _fits(day: WrittenDay, order: str) -> bool:
    return orders.date_of(day, order, orders.POSIX_LAST_YEAR) is not None
