"""`evaluate` on next month's log."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.logged_sources import loans, offers, options_for
from costbench import CostMatrix, InputError, compare, evaluate

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def model_of(log, propensity, method):
    return compare(
        log.table, "outcome", log.costs, methods=[method], folds=3, **options_for(propensity)
    ).model


@pytest.fixture(scope="module")
def offering():
    return model_of(offers(12_000, 0), "random", "boosting")


@pytest.fixture(scope="module")
def lending():
    return model_of(loans(4_000, 0), "estimate", "logistic")


def in_use(log, decisions, held_out, rng):
    """The log of offers that a model would leave, if a share of the cases got the other action."""
    is_swapped = rng.random(len(decisions)) < held_out
    got = (decisions == "offer") != is_swapped
    leaves = np.where(got, log.true_costs["offer"] - 6, log.true_costs["none"]) / 100
    return log.table.assign(
        action=np.where(got, "offer", "none"),
        chance=np.where(is_swapped, held_out, 1 - held_out),
        outcome=np.where(rng.random(len(got)) < leaves, "left", "stayed"),
    )


@pytest.mark.parametrize(
    ("log", "promise"),
    [(offers(8_000, 1), "kept"), (offers(8_000, 1, "nobody"), "broken"), (offers(40, 1), "too_few")],
    ids=["good", "bad", "small"],
)
def test_a_good_month_a_bad_one_and_a_small_one(offering, log, promise, tmp_path):
    result = evaluate(offering, log.table, out=tmp_path)
    assert result.verdict["promise"] == promise
    # The promise was made over giving everyone the offer. In the bad month, nobody should have had one.
    truth = log.cost_of(np.full(len(log.table), "offer")) - log.cost_of(offering.predict(log.table))
    assert "are set against giving everyone the action 'offer'" in str(result)
    assert result.beats_baseline == (promise == "kept")
    assert result.saving.low <= truth <= result.saving.high


def test_a_model_in_use_needs_a_held_out_share(offering):
    log, rng = offers(20_000, 2), np.random.default_rng(0)
    decisions = offering.predict(log.table)
    result = evaluate(offering, in_use(log, decisions, 0.15, rng), action="action", propensity="chance")
    assert result.as_promised
    assert result.saving.low <= log.single_action_cost - log.cost_of(decisions) <= result.saving.high
    with pytest.raises(InputError, match="small random share"):
        evaluate(offering, in_use(log, decisions, 0, rng), action="action", propensity="chance")
    with pytest.raises(InputError, match="not given at random"):
        evaluate(offering, in_use(log, decisions, 0.15, rng))
    with pytest.raises(InputError, match="--action"):
        evaluate(offering, log.table.drop(columns="action"))


def test_a_model_with_new_costs_on_a_log_that_lacks_some_overlap(offering):
    cheaper = CostMatrix([[100, 0], [105, 5]], ["left", "stayed"], ["none", "offer"])
    table = offers(3_000, 5).table
    table.loc[table.index[table["action"] == "none"][:15], "chance"] = 1
    result = evaluate(offering.with_costs(cheaper), table, action="action", propensity="chance")
    assert result.verdict["promise"] is None
    assert result.beats_baseline


def test_one_action_for_all_is_held_against_the_old_lottery():
    model = model_of(offers(8_000, 3, "same"), "random", "logistic")
    log = offers(20_000, 4, "same")
    table = in_use(log, model.predict(log.table), 0.15, np.random.default_rng(0))
    result = evaluate(model, table, propensity="chance")
    assert (model.method, result.as_promised) == ("constant", True)
    assert result.saving.low <= 3 <= result.saving.high  # Half had no offer, which keeps 12 and costs 6.
    with pytest.raises(InputError, match="small random share"):
        evaluate(model, table[table["action"] == "offer"])


def test_an_overlay_beside_todays_rule(lending):
    log = loans(4_000, 1)
    result = evaluate(lending, log.table)
    assert result.as_promised
    assert (
        result.saving.low <= log.todays_cost - log.cost_of(lending.predict(log.table)) <= result.saving.high
    )


def test_an_overlay_in_use(lending):
    log = loans(10_000, 2)
    table, decisions = log.table, pd.Series(lending.predict(log.table))
    is_changed = decisions != table["action"]
    is_held_out = is_changed & (np.random.default_rng(0).random(len(table)) < 0.2)

    def logged(final, chance):
        return table.assign(final=final, chance=chance, outcome=table["outcome"].where(final == "approve"))

    chance = np.select([is_held_out, is_changed], [0.2, 0.8], 1)
    result = evaluate(
        lending, logged(decisions.mask(is_held_out, "approve"), chance), action="final", propensity="chance"
    )
    assert result.as_promised
    assert result.saving.low <= log.todays_cost - log.cost_of(decisions) <= result.saving.high

    # None of these shows what the model's own declines would have cost.
    without = logged(decisions, 1)
    with pytest.raises(InputError, match="small random share"):
        evaluate(lending, without, action="final", propensity="chance")
    with pytest.raises(InputError, match="already follow the model"):
        evaluate(lending, without.assign(action=decisions))
    with pytest.raises(InputError, match="If the model has been deciding"):
        evaluate(lending, without)
