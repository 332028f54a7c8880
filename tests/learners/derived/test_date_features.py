"""The parts of a date, against Python's own calendar."""

from datetime import UTC, datetime

import numpy as np
import pytest

from costbench.learners.derived.dates import calendar_part, date_features
from costbench.problems.problem import Column, DatePart, Kind


def seconds(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


def test_calendar_parts_before_and_after_1970():
    moments = np.random.default_rng(0).integers(-2 * 10**9, 4 * 10**9, 500).astype(float)
    dates = np.array(moments, "datetime64[s]").tolist()
    assert calendar_part(moments, DatePart.WEEKDAY).tolist() == [date.weekday() for date in dates]
    assert calendar_part(moments, DatePart.MONTH).tolist() == [date.month - 1 for date in dates]
    assert calendar_part(moments, DatePart.HOUR).tolist() == [date.hour for date in dates]
    years = [date.year + (date.timetuple().tm_yday - 0.5) / 365.25 for date in dates]
    assert calendar_part(moments, DatePart.YEAR) == pytest.approx(years, abs=0.01)


@pytest.mark.parametrize("date_part", [DatePart.WEEKDAY, DatePart.MONTH, DatePart.HOUR, DatePart.YEAR])
def test_a_missing_date_has_no_parts(date_part):
    assert np.isnan(calendar_part(np.array([np.nan]), date_part)).all()


def test_days_before_the_decision():
    parts = (DatePart.DAYS_BEFORE, DatePart.WHOLE_DAYS_BEFORE)
    columns = [
        Column("ordered", kind=Kind.DATE),
        Column("seen", kind=Kind.DATE, date_parts=parts, until="ordered"),
    ]
    X = np.array([[seconds("2024-03-01 06:00"), seconds("2024-02-28 18:00")]])
    exact, whole = date_features(columns, 1)
    assert (exact(X, columns).item(), whole(X, columns).item()) == (1.5, 2)
    assert exact.describe(columns, ()) == [Column("the number of days from seen to ordered")]
