"""Rows with dates are tested forward in time, by the date of the decision."""

import numpy as np
import pytest
from support import EVEN, ROOT, days_from, gaussian_cases, set_up_for

from costbench import InputError, compare
from costbench.problems.problem import DatePart

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CASES = ROOT / "tests/cases/promises"
DAYS = np.random.default_rng(0).integers(720, size=600)
APPLIED = days_from("2022-03-01", DAYS)
BIRTHS = days_from("1950-01-01", np.random.default_rng(1).integers(18_000, size=600))


def time_of(**columns):
    return set_up_for(gaussian_cases(600, 1).assign(**columns), trust=list(columns)).inputs.roles.time


def test_campaigns_that_never_return_are_no_saving_and_a_lasting_signal_is():
    rng = np.random.default_rng(0)
    table = gaussian_cases(600, 2).assign(applied=APPLIED, campaign=[f"K{day // 30}" for day in DAYS])
    crowds = np.where(rng.random(600) < rng.choice([0.15, 0.85], 24)[DAYS // 30], "bad", "good")
    for outcomes, time, is_shown in (
        (crowds, None, False),
        (crowds, False, True),
        (table["outcome"], None, True),
    ):
        result = compare(table.assign(outcome=outcomes), "outcome", EVEN, methods=["logistic"], time=time)
        assert (result.beats_baseline, result.verdict["time"]) == (
            is_shown,
            None if time is False else "applied",
        )


def test_a_saving_that_has_run_out_is_not_claimed():
    table = gaussian_cases(3300, 4).assign(applied=days_from("2020-01-01", np.arange(3300) // 4))
    table.loc[3000:, "a"] *= np.where(np.arange(300) % 5 < 3, -1, 1)
    result = compare(table, "outcome", EVEN, methods=["logistic"], folds=10)
    assert result.saving.estimate > 0.2
    assert (result.beats_baseline, result.model.method) == (False, "constant")
    assert "may have run out" in str(result)


@pytest.mark.parametrize(("late_share", "is_shown"), [(0.52, False), (0.75, True)])
def test_a_saving_that_has_fallen_must_show_in_the_latest_period(late_share, is_shown):
    """`a` tells the outcome of 85% of the earlier rows. Of the last 200, 104 right may well be luck."""
    place = np.arange(1200)
    is_right = place // 2 % 100 < np.where(place < 1000, 85, 100 * late_share)
    table = gaussian_cases(1200, 0).assign(applied=days_from("2020-01-01", place))
    table["outcome"] = np.where(place % 2, "bad", "good")
    table["a"] = (place % 2 == is_right).astype(int)
    result = compare(table, "outcome", EVEN, methods=["c45"])
    assert result.beats_baseline is is_shown


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%d.%m.%Y",
        "%m/%d/%y",
        "%d/%m/%y",
        "%d%b%Y",
        "%Y%m%d",
        "%d%m%y",
        "%Y%m",
        "%m/%Y",
        "%Y.%-m",
        "%G-W%V",
        "%b-%y",
    ],
)
def test_any_spelling_is_found_and_put_in_order(tmp_path, spelling):
    gaussian_cases(600, 1).assign(zq=APPLIED.strftime(spelling)).to_csv(tmp_path / "a.csv", index=False)
    setup = set_up_for(tmp_path / "a.csv")
    assert setup.inputs.roles.time == "zq"
    assert all(DAYS[split.train].max() < DAYS[split.test].min() for split in setup.splits)
    *numbers, dates = setup.split_plan.problem.data.columns
    assert [column.name for column in numbers] == ["a", "b", "c"]
    assert set(dates.date_parts) == {DatePart.MONTH} | ({DatePart.WEEKDAY} if "%d" in spelling else set())


@pytest.mark.parametrize(
    ("columns", "chosen"),
    [
        ({"zq": APPLIED.to_period("Q").astype(str)}, "zq"),
        ({"order_date": 45_000 + DAYS}, "order_date"),
        ({"applied": 45_000 + DAYS, "loan": 45_000 + 50 * DAYS}, "applied"),
        ({"order_date": DAYS}, "order_date"),
        ({"spend_to_date": DAYS, "date": 1 + DAYS % 31}, None),
        ({"created": 1_700_000_000_000 + DAYS * 86_400_000}, "created"),
        ({"year": 2018 + DAYS // 120}, "year"),
        ({"year": APPLIED.year, "zq": APPLIED}, "zq"),
        ({"d1": APPLIED.shift(9, "D"), "d2": APPLIED}, "d2"),
        ({"date_of_birth": BIRTHS}, None),
        ({"DOB": APPLIED}, None),
        ({"zq": BIRTHS}, None),
        ({"year_built": 1950 + DAYS // 10}, None),
        ({"opens": [f"{day % 24}:30" for day in DAYS]}, None),
        ({"waited": [f"{day % 9} days 01:30:00" for day in DAYS]}, None),
        ({"extracted": days_from("2024-01-01", 0 * DAYS)}, None),
        ({"amount": 200_000 + DAYS, "time": DAYS}, None),
        ({"closed": APPLIED.where(DAYS % 2 == 0)}, None),
        ({"created_at": APPLIED[::-1], "decided_at": APPLIED}, "decided_at"),
        ({"born": BIRTHS, "zq": APPLIED}, "zq"),
        ({"signup_date": APPLIED[::-1], "application_date": APPLIED, "paid_on": APPLIED}, "application_date"),
    ],
)
def test_which_column_is_the_time(columns, chosen):
    assert time_of(**columns) == chosen


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"zq": APPLIED.strftime("%Y年%m月%d日")}, "'zq' holds dates, but they cannot be put in order"),
        ({"date": APPLIED.strftime("%d-ene-%y")}, "'date' holds dates, but they cannot be put in order"),
        ({"d1": APPLIED, "d2": APPLIED[::-1]}, "'d1', 'd2' hold dates.*--time"),
        ({"applied": APPLIED.where(DAYS % 4 > 0)}, "'applied' holds dates, but 2.% of the rows have none"),
        ({"applied": [f"{day % 12 + 1}/{day // 60 + 1}/2023" for day in DAYS]}, "'applied'.*ambiguous"),
    ],
)
def test_what_cannot_be_settled_is_asked(columns, message):
    with pytest.raises(InputError, match=f"{message}.*--time none"):
        time_of(**columns)
    assert set_up_for(gaussian_cases(600, 1).assign(**columns), time=False).split_plan.is_random


def test_a_few_rows_without_a_date_are_in_no_split():
    setup = set_up_for(gaussian_cases(600, 1).assign(applied=APPLIED.where(np.arange(600) >= 10)))
    is_used = np.any([split.train | split.test for split in setup.splits], axis=0)
    assert np.flatnonzero(~is_used).tolist() == list(range(10))
    assert len(setup.final_rows) == 600


def test_a_test_file_must_be_later():
    table = gaussian_cases(600, 1).assign(applied=APPLIED)
    with pytest.raises(InputError, match=r"By 'applied', .* test rows are earlier.*--time none"):
        set_up_for(table[:400], test=table[400:])
    assert set_up_for(table[DAYS < 500], test=table[DAYS >= 500]).inputs.roles.time == "applied"


def test_the_example_files():
    iso = set_up_for(CASES / "time-iso.csv", trust=["campaign"])
    digits = set_up_for(CASES / "time-ddmmyy.csv", trust=["campaign"], time="applied")
    assert iso.split_plan.problem.times.tolist() == digits.split_plan.problem.times.tolist()
    assert set_up_for(CASES / "weeks.csv").inputs.roles.time == "when"
    first_rows = set_up_for(CASES / "year-dot-month.csv", time="when").split_plan.problem.times[:6]
    assert first_rows.argsort().tolist() == [2, 1, 3, 0, 4, 5]  # 2022.12, 2023.2, .4, .7, .11, .12
