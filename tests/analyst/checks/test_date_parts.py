"""What each date may tell a model, and the question about one that lies after the decision."""

import numpy as np
import pandas as pd
import pytest
from support import days_from, gaussian_cases, set_up_for

from costbench import InputError
from costbench.problems.problem import DatePart

RNG = np.random.default_rng(0)
APPLIED = days_from("2022-03-01", RNG.integers(720, size=600))
HOURS = pd.to_timedelta(RNG.integers(24 * 60, size=600), "min")
LAG = pd.to_timedelta(RNG.integers(1, 900, size=600), "D")
BIRTHS = days_from("1950-01-01", RNG.integers(18_000, size=600))
WEEKDAY, MONTH, HOUR, YEAR, DAYS, WHOLE_DAYS = DatePart


def setup_of(columns, **options):
    return set_up_for(gaussian_cases(600, 1).assign(**columns), **options)


@pytest.mark.parametrize(
    ("columns", "options", "parts"),
    [
        ({"applied": APPLIED + HOURS}, {}, {"applied": {WEEKDAY, MONTH, HOUR}}),
        # Within one year, the month would only say how recent a row is.
        ({"applied": days_from("2022-03-01", np.arange(600) // 3)}, {}, {"applied": {WEEKDAY}}),
        ({"applied": days_from("2022-03-01", np.arange(600) // 100)}, {}, {}),
        ({"applied": APPLIED, "born": BIRTHS}, {}, {"applied": {WEEKDAY, MONTH}, "born": {WHOLE_DAYS}}),
        ({"applied": APPLIED, "born": BIRTHS}, {"drop": ["applied"]}, {}),
        ({"born": BIRTHS}, {}, {"born": {YEAR}}),
        ({"applied": APPLIED}, {"time": False}, {"applied": {WEEKDAY, MONTH}}),
        (
            {"applied": days_from("2022-03-01", np.arange(600) // 100), "born": BIRTHS},
            {},
            {"applied": set(), "born": {WHOLE_DAYS}},
        ),
        (
            {"applied": APPLIED + HOURS, "signup": APPLIED - LAG + HOURS[::-1]},
            {},
            {"applied": {WEEKDAY, MONTH, HOUR}, "signup": {WEEKDAY, MONTH, HOUR, DAYS}},
        ),
        ({"zq": APPLIED.where(np.arange(600) % 3 == 0)}, {}, {}),
        ({"last_seen": APPLIED.where(np.arange(600) % 3 == 0)}, {}, {"last_seen": {WEEKDAY, MONTH, YEAR}}),
        ({"payment_date": APPLIED, "refund_date": APPLIED + LAG / 100}, {}, {}),
        ({"time_to_close": HOURS}, {}, {}),
        ({"time_to_close": HOURS}, {"trust": ["time_to_close"]}, {"time_to_close": set()}),
        (
            {"order_date": APPLIED, "account_created": APPLIED - (LAG / 30).floor("D")},
            {},
            {"order_date": {WEEKDAY, MONTH}, "account_created": {WEEKDAY, MONTH, WHOLE_DAYS}},
        ),
        # The days to a later event are how long the case lasted.
        ({"closed": APPLIED, "born": BIRTHS}, {}, {}),
        ({"cancelled": APPLIED.where(np.arange(600) % 3 == 0)}, {}, {}),
        (
            {"applied": APPLIED, "extracted": days_from("2025-01-01", np.zeros(600))},
            {},
            {"applied": {WEEKDAY, MONTH}},
        ),
    ],
)
def test_the_parts_of_each_date(columns, options, parts):
    predictors = setup_of(columns, **options).inputs.labelled.dataset.columns
    assert {column.name: set(column.date_parts) for column in predictors if column.name in columns} == parts


@pytest.mark.parametrize("options", [{}, {"time": "applied"}, {"time": False}, {"drop": ["applied"]}])
def test_a_date_after_the_decision_is_asked_about(options):
    columns = {"applied": APPLIED, "last_seen": (APPLIED - LAG).where(np.arange(600) != 6, APPLIED + LAG)}
    with pytest.raises(
        InputError, match=r"'last_seen'.* by 'applied', in 1 row, such as row 7.*--drop.*--trust"
    ):
        setup_of(columns, **options)
    assert "last_seen" in setup_of(columns, **options, trust=["last_seen"]).inputs.labelled.form.dates
    dropped = options | {"drop": ["last_seen", *options.get("drop", [])]}
    assert "last_seen" in setup_of(columns, **dropped).inputs.labelled.unused


def test_a_moment_is_not_after_its_own_day_nor_after_itself_in_another_zone():
    assert setup_of({"applied": APPLIED, "last_seen": APPLIED + HOURS}).inputs.roles.questions == []
    applied = (APPLIED + HOURS).tz_localize("UTC")
    columns = {"applied": applied, "last_seen": applied.tz_convert("Asia/Tokyo")}
    assert setup_of(columns).inputs.roles.questions == []


@pytest.mark.parametrize("name", ["closed_at", "paid_on", "updatedAt"])
def test_a_later_date_in_unix_seconds_is_asked_about(name):
    with pytest.raises(InputError, match=f"'{name}' may give the answer away"):
        setup_of({"applied": APPLIED, name: (APPLIED + LAG - pd.Timestamp(0)).total_seconds().astype(int)})


def test_another_event_on_the_decisions_own_day_is_asked_about():
    with pytest.raises(InputError, match="'checked_at' may give the answer away"):
        setup_of({"applied": APPLIED, "checked_at": APPLIED + HOURS})
    with pytest.raises(InputError, match="'refund_date' may give the answer away: its date may be after"):
        setup_of({"applied": APPLIED + HOURS, "refund_date": APPLIED.where(np.arange(600) % 3 == 0)})


def test_durations_and_times_of_day_are_hours():
    inputs = setup_of({"waited": 3 * HOURS, "opens": (APPLIED + HOURS).strftime("%H:%M")}).inputs
    hours = HOURS.total_seconds().to_numpy() / 3600
    assert inputs.labelled.dataset.X[:, -2:] == pytest.approx(np.c_[3 * hours, hours])
    assert "Times and durations, in hours (2): 'waited', 'opens'." in inputs.describe_data()


def test_durations_among_words_are_levels():
    inputs = setup_of({"delivery": RNG.choice(["same day", "1 day", "2 days"], 600)}).inputs
    assert inputs.labelled.dataset.columns[-1].levels == ("1 day", "2 days", "same day")


def test_dates_that_can_be_read_in_two_ways_do_not_predict():
    either_way = [f"{row % 12 + 1}/{row // 60 + 1}/2020" for row in range(600)]
    setup = setup_of({"applied": APPLIED, "signup": either_way})
    assert "signup" in setup.inputs.labelled.unused
    assert any("Left out column 'signup'" in each and "ambiguous" in each for each in setup.warnings)
