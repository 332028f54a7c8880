"""What a date says: its weekday, month and hour, and how long before the decision it was."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costbench.common.parts import part
from costbench.learners.derived.features import Features
from costbench.problems.problem import Column, DatePart
from costbench.readers.calendars import DAY, FIRST_WEEKDAY, HOUR

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
MEAN_YEAR = 365.2425 * DAY
_BETWEEN = (DatePart.DAYS_BEFORE, DatePart.WHOLE_DAYS_BEFORE)


@part("date_feature", "column", "date_part", "until")
@dataclass(frozen=True)
class DateFeature:
    """One part of a date. It learns nothing from the rows."""

    column: int
    date_part: int  # a `DatePart`
    until: int | None  # the column with the time of the decision

    @property
    def reads(self) -> dict[str, int]:
        return {"column": self.column} | ({} if self.until is None else {"until": self.until})

    @property
    def is_cyclic(self) -> bool:
        return self.date_part in (DatePart.WEEKDAY, DatePart.MONTH, DatePart.HOUR)

    def __call__(self, X: np.ndarray, columns: Sequence[Column]) -> np.ndarray:
        seconds = X[:, self.column]
        if self.date_part == DatePart.DAYS_BEFORE:
            return (X[:, self.until] - seconds)[:, None] / DAY
        if self.date_part == DatePart.WHOLE_DAYS_BEFORE:
            return (X[:, self.until] // DAY - seconds // DAY)[:, None]
        return calendar_part(seconds, DatePart(self.date_part))[:, None]

    def describe(self, columns: Sequence[Column], classes: Sequence[str]) -> list[Column]:
        name = columns[self.column].name
        if self.until is not None:
            return [Column(f"the number of days from {name} to {columns[self.until].name}")]
        described = {
            DatePart.WEEKDAY: Column(f"the weekday of {name}", _WEEKDAYS),
            DatePart.MONTH: Column(f"the month of {name}", _MONTHS),
            DatePart.HOUR: Column(f"the hour of {name}"),
            DatePart.YEAR: Column(f"the year of {name}"),
        }
        return [described[DatePart(self.date_part)]]

    def is_sound(self, n_values: int) -> bool:
        return (self.date_part in _BETWEEN) == (self.until is not None)


def date_features(columns: Sequence[Column], position: int) -> list[DateFeature]:
    """The features that a column of dates asks for."""
    column, names = columns[position], [column.name for column in columns]
    return [
        DateFeature(position, int(each), names.index(column.until) if each in _BETWEEN else None)
        for each in column.date_parts
    ]


def days_to_the_decision(features: object, columns: Sequence[Column]) -> dict[Column, DateFeature]:
    """Those of a model's features that count days. Unlike the dates, they should stay as in training."""
    derived = features.derived if isinstance(features, Features) else ()
    counts = [each for each in derived if isinstance(each, DateFeature) and each.until is not None]
    return {each.describe(columns, ())[0]: each for each in counts}


def calendar_part(seconds: np.ndarray, date_part: DatePart) -> np.ndarray:
    """One part of each date. Monday, January and midnight are 0, and a year has a fraction."""
    if date_part == DatePart.WEEKDAY:
        return (seconds // DAY + FIRST_WEEKDAY) % 7
    if date_part == DatePart.HOUR:
        return seconds % DAY // HOUR
    if date_part == DatePart.YEAR:
        return 1970 + seconds / MEAN_YEAR
    days = np.nan_to_num(seconds // DAY).astype(np.int64).astype("datetime64[D]")
    return np.where(np.isnan(seconds), np.nan, days.astype("datetime64[M]").astype(np.int64) % 12)
