"""The record of how a column of dates was written, which a saved model keeps."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from costbench.columns.date_parsing.written import Cell, WrittenDay
from costbench.common.errors import InputError
from costbench.readers.calendars import DAY, FIRST_WEEKDAY, HOUR

_STATAS_LAST_WEEK = 51  # from 0. It takes the year's remaining days.


class NoLocalTimeError(InputError):
    """Rows are in UTC, and the training rows had the local times of several zones."""


class Precision(StrEnum):
    """The finest thing that a column shows."""

    HOURS = "hours"  # times of day or durations, with no date
    SECOND = "second"  # dates with a time of day, unless all are at midnight
    DAY = "day"
    WEEK = "week"
    MONTH = "month"  # also where every date is the first of its month
    QUARTER = "quarter"


@dataclass(frozen=True)
class DateForm:
    """How a column of dates was written. A field is empty if it does not apply, or if nothing showed it."""

    precision: str = Precision.DAY.value
    fields: str = ""  # a key of `layouts.ORDERS`, such as nnY for 31/03/2024
    order: str = ""  # of those fields, such as dmy
    separators: str = ""  # all that were between the fields
    padding: str = ""  # "0" if March was always 03
    origin: str = ""  # what its numbers counted, as `counts.origin_of` names it
    first_year: str = ""
    last_year: str = ""
    zones: str = ""  # all offsets from UTC, in seconds and with spaces between them
    midnight: str = ""  # "usual" if many rows had no other time of day

    @property
    def offsets(self) -> list[int]:
        return [int(zone) for zone in self.zones.split()]

    @property
    def years(self) -> tuple[int, int] | None:
        return (int(self.first_year), int(self.last_year)) if self.first_year else None

    def is_spelling_of(self, days: Collection[WrittenDay]) -> bool:
        """Whether the program that wrote the column could have written these days."""
        return all(
            day.fields == self.fields
            and day.separator in self.separators
            and (day.is_padded or not self.padding)
            for day in days
        )

    def in_own_zone(self, seconds: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Other rows' seconds in the column's zone, if it had just one. Otherwise each keeps its clock."""
        if len(self.offsets) != 1:
            return seconds
        shifts = np.nan_to_num(self.offsets[0] - offsets)
        if self.precision == Precision.HOURS:
            return np.where(shifts == 0, seconds, (seconds + shifts) % DAY)
        if self.precision != Precision.SECOND:  # Midnight then stands for a day, in any zone.
            shifts[seconds % DAY == 0] = 0
        return seconds + shifts

    def refuse_utc(self, offsets: set[int], cell: Cell) -> None:
        """Refuse other rows that are all in UTC, if the column had local times. No offset gives theirs."""
        if offsets == {0} and len(self.offsets) > 1 and 0 not in self.offsets:
            raise NoLocalTimeError(
                f"{cell.place}: {cell.text!r} is in UTC, but the training rows had local times, at "
                f"{zone_names(self.offsets)}. Write the local time, as in 2024-03-31 14:30+02:00."
            )

    def starts(self, seconds: np.ndarray) -> np.ndarray:
        """The start of the day, the week, the month or the quarter that each moment is in."""
        if self.precision in (Precision.HOURS, Precision.SECOND):
            return seconds
        days = (np.nan_to_num(seconds) // DAY).astype(np.int64)
        if self.precision == Precision.WEEK and self.order == "ys":
            new_years = days.astype("datetime64[D]").astype("datetime64[Y]").astype("datetime64[D]")
            into_year = days - new_years.astype(np.int64)
            days -= into_year - 7 * np.minimum(into_year // 7, _STATAS_LAST_WEEK)
        elif self.precision == Precision.WEEK:
            days -= (days + FIRST_WEEKDAY) % 7
        elif self.precision != Precision.DAY:
            months = days.astype("datetime64[D]").astype("datetime64[M]")
            if self.precision == Precision.QUARTER:
                months -= months.astype(np.int64) % 3
            days = months.astype("datetime64[D]").astype(np.int64)
        return np.where(np.isnan(seconds), np.nan, days * DAY)


def written_precision(order: str) -> Precision:
    """The finest thing that a date with this order names."""
    if "d" in order:
        return Precision.DAY
    if "m" in order:
        return Precision.MONTH
    if "q" in order:
        return Precision.QUARTER
    return Precision.WEEK if order else Precision.HOURS


def zone_names(offsets: Collection[int]) -> str:
    """Offsets in seconds, for a message: `-05:00, UTC`."""

    def name(offset: int) -> str:
        hours, seconds = divmod(abs(offset), HOUR)
        return f"{'-' if offset < 0 else '+'}{hours:02}:{seconds // 60:02}" if offset else "UTC"

    return ", ".join(map(name, sorted(offsets)))
