"""Logs that would give a wrong saving are refused, with the cause."""

import numpy as np
import pytest

from benchmarks.logged_sources import OFFER_COSTS, loans, offers, options_for
from costbench import CostMatrix, InputError
from costbench.analyst.compare.setup import set_up
from costbench.analyst.options import Options

TABLE = offers(3_000, 0).table
UNEVEN = offers(3_000, 0, chances="uneven").table
GOT = (TABLE["action"] == "offer").to_numpy()
LEFT = (TABLE["outcome"] == "left").to_numpy()
LOTS = np.random.default_rng(1).random(3_000)


def prepare(table, propensity, costs=OFFER_COSTS, **options):
    return set_up(table, costs, Options("outcome", **options_for(propensity) | options))


def with_cell(column, value):
    return TABLE.assign(**{column: TABLE[column].mask(TABLE.index == 7, value)})


@pytest.mark.parametrize(
    ("table", "propensity", "message"),
    [
        (with_cell("chance", 0), "chance", "row 8.*must be above 0"),
        (with_cell("chance", 1.2), "chance", "row 8.*at most 1"),
        (with_cell("chance", np.nan), "chance", "row 8.*blank"),
        (with_cell("action", "call"), "random", "'call' is not one of the costs' actions"),
        (with_cell("action", None), "random", "row 8.*no decision"),
        (UNEVEN, "random", "'x0' can predict the action.*not given at random"),
        (
            UNEVEN.assign(chance=UNEVEN["action"].map(UNEVEN["action"].value_counts(normalize=True))),
            "chance",
            "'x0' can predict the action.*are wrong",
        ),
        (
            UNEVEN.assign(chance=offers(3_000, 0, chances="uneven").chances["offer"]),
            "chance",
            "action that it got",
        ),
        (TABLE.assign(x1=TABLE["x1"].abs() * np.sign(TABLE["x2"]) * (2 * GOT - 1)), "random", "Together"),
        (TABLE.assign(opened=0.1 + 0.15 * GOT > LOTS), "random", "'opened' can predict.*--drop"),
        (
            TABLE.assign(outcome=TABLE["outcome"].mask(GOT & (TABLE["x0"] > 0))),
            "random",
            "must be a fair sample",
        ),
        (
            TABLE.assign(chance=np.where(~GOT & (LOTS < 0.4), 1, 0.625 - 0.25 * ~GOT)),
            "chance",
            "no column .* tells",
        ),
        (TABLE.assign(random=LOTS), "random", "could mean the column"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_it_is_refused(table, propensity, message):
    with pytest.raises(InputError, match=message):
        prepare(table, propensity)


def test_a_step_on_the_way_to_the_outcome_is_a_leak_under_estimated_propensities():
    has_complained = LOTS < 0.3
    table = TABLE.assign(complained=has_complained, outcome=np.where(LEFT & has_complained, "left", "stayed"))
    with pytest.raises(InputError, match="'complained' may give the answer away"):
        prepare(table, "estimate")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"propensity": None}, "--action needs --propensity"),
        ({"action": None}, "--propensity needs --action"),
        ({"methods": ["weighting"]}, "'weighting' cannot learn from --action"),
        ({"shares": "left=0.1,stayed=0.9"}, "--weight"),
        ({"scores": "x0:left"}, "--scores cannot"),
    ],
)
def test_options_that_do_not_go_with_a_log(options, message):
    with pytest.raises(InputError, match=message):
        set_up(TABLE, OFFER_COSTS, Options("outcome", **options_for("random") | options))


@pytest.mark.parametrize("log", [offers(2_000, 0), loans(2_000, 0)], ids=["offers", "loans"])
def test_without_the_option_a_log_is_refused_and_told_of_it(log):
    with pytest.raises(InputError, match="as --action"):
        set_up(log.table, log.costs, Options("outcome"))


def test_percentages_are_chances():
    table = UNEVEN.assign(chance=[f"{100 * chance:.2f}%" for chance in UNEVEN["chance"]])
    expected = offers(3_000, 0, chances="uneven").chances.to_numpy()
    assert prepare(table, "chance").log.propensities.chances == pytest.approx(expected)


def test_honest_logs_pass():
    for seed in range(15):
        assert prepare(offers(1_000, seed).table, "random").log.choices is None
        assert prepare(offers(1_000, seed, chances="uneven").table, "chance").log.choices is None


@pytest.mark.parametrize("seed", range(5))
def test_small_chances_of_three_actions_close_none(seed):
    rng = np.random.default_rng(seed)
    favourite = (TABLE["x0"] > 0).to_numpy(int)
    action = np.where(rng.random(3_000) < 0.09, rng.integers(3, size=3_000), favourite)
    costs = CostMatrix([[100, 0], [106, 6], [120, 20]], OFFER_COSTS.classes, ["a", "b", "c"])
    table = TABLE.assign(
        action=np.array(costs.actions)[action], chance=np.where(action == favourite, 0.94, 0.03)
    )
    assert prepare(table, "chance", costs).log.choices is None


def test_an_experiment_by_household_is_no_less_random():
    """A household's rows are alike and got one action, so its columns predict the action of the others."""
    households = offers(300, 0).table
    table = households.loc[households.index.repeat(8)].reset_index(names="household")
    table["x4"] = np.random.default_rng(0).normal(size=len(table))
    assert prepare(table, "random", group="household").log.choices is None
