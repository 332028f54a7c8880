"""`compare --action`, against simulated logs whose true costs are known."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.logged_sources import OFFER_COSTS, loans, offers, options_for
from costbench import CostMatrix, InputError, compare, evaluate, load_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
FRESH = offers(20_000, 99)
NEW_CUSTOMERS = FRESH.table.filter(like="x")
FRESH_LOANS = loans(20_000, 99)


def run(log, propensity="random", table=None, costs=None, **options):
    options = {"methods": ["boosting"], "folds": 3} | options_for(propensity) | options
    return compare(log.table if table is None else table, "outcome", costs or log.costs, **options)


def holds(interval, truth):
    return interval["low"] <= truth <= interval["high"]


@pytest.mark.parametrize(
    ("chances", "propensity"), [("even", "random"), ("uneven", "chance"), ("uneven", "estimate")]
)
def test_the_saving_comes_and_is_most_of_the_best(chances, propensity):
    result = run(offers(12_000, 0, chances=chances), propensity)
    fresh = offers(20_000, 99, chances=chances)
    cost, verdict = fresh.cost_of(result.model.predict(NEW_CUSTOMERS)), result.verdict
    assert result.beats_baseline
    assert verdict["baseline"] == "constant"
    assert holds(verdict["saving"], fresh.single_action_cost - cost)
    assert holds(verdict["log"]["saving_over_today"], fresh.todays_cost - cost)
    assert fresh.single_action_cost - cost > 0.8 * (fresh.single_action_cost - fresh.least_cost)
    says_what_it_assumes = any(
        "everything behind the past decisions" in each for each in verdict["assumptions"]
    )
    assert says_what_it_assumes == (propensity == "estimate")


@pytest.mark.parametrize(("effect", "action"), [("nobody", "none"), ("same", "offer")])
def test_one_action_for_all_is_an_answer(effect, action, tmp_path):
    """Those who get offers are the likeliest to leave, so the rows as they stand say that offers harm."""
    result = run(offers(8_000, 1, effect, "uneven"), "chance", out=tmp_path)
    assert result.verdict["headline"].startswith(f"Give everyone the action {action!r}: it saves")
    assert not result.beats_baseline
    model = load_model(tmp_path / "model.skops")
    assert set(model.predict(NEW_CUSTOMERS)) == {action}
    ((without, with_offer),) = model.predict_proba(NEW_CUSTOMERS[:1])[..., 0]
    assert without - with_offer == pytest.approx(0.12 * (effect == "same"), abs=0.04)


def test_todays_actions_cost_what_was_paid():
    log = offers(600, 2, chances="uneven")
    paid = 100 * (log.table["outcome"] == "left") + 6 * (log.table["action"] == "offer")
    summary = run(log, "chance", methods=["logistic"]).summary.set_index("method")
    assert summary["cost"]["baseline"] == pytest.approx(paid.mean())
    assert {"logistic", "logistic_shared", "constant"} < set(summary.index)


@pytest.mark.parametrize("propensity", ["chance", "estimate"])
def test_rows_that_never_got_an_offer_get_none(propensity, tmp_path):
    log = offers(10_000, 3, chances="partial")
    result = run(log, propensity, save="boosting", out=tmp_path)
    n_never = (log.table["x2"] > 0).sum()
    assert result.verdict["log"]["rows_without_overlap"] == pytest.approx(n_never, rel=0.02)
    assert f"{result.verdict['log']['rows_without_overlap']:,} of the 10,000 rows" in str(result)
    scores, _ = load_model(tmp_path / "model.skops").score(NEW_CUSTOMERS)
    never = scores[NEW_CUSTOMERS["x2"] > 0.05]
    assert set(never["decision"]) == {"none"}
    assert never[["expected_cost_offer", "probability_left_if_offer"]].isna().all(axis=None)
    assert holds(
        result.verdict["log"]["saving_over_today"],
        offers(20_000, 99, chances="partial").todays_cost - FRESH.cost_of(scores["decision"]),
    )


def test_three_actions_of_which_some_rows_had_two():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 6_000))
    action = rng.integers(np.where(x > 0, 3, 2))
    left = rng.random(6_000) < np.array([0.5, 0.45, 0.1])[action]
    table = pd.DataFrame({"x": x, "z": z, "action": np.array(["none", "mail", "call"])[action]})
    table = table.assign(chance=np.where(x > 0, 0.333, 0.5), outcome=np.where(left, "left", "stayed"))
    costs = CostMatrix([[100, 0], [101, 1], [110, 10]], ["left", "stayed"], ["none", "mail", "call"])
    result = compare(
        table, "outcome", costs, action="action", propensity="chance", methods=["logistic"], folds=3
    )
    decisions = result.model.predict(pd.DataFrame({"x": [-1, 1], "z": 0}))
    assert [each == "call" for each in decisions] == [False, True]
    assert holds(result.verdict["log"]["saving_over_today"], (48 + (50 + 46 + 20) / 3) / 2 - (48 + 20) / 2)


FLAT_DECLINE = CostMatrix(
    [["0.75 * amount", "-0.12 * amount"], [0, 0]], ["bad", "good"], ["approve", "decline"]
)


@pytest.mark.parametrize(
    ("propensity", "costs", "method"),
    [("estimate", None, "logistic"), ("chance", FLAT_DECLINE, "rules"), ("chance", None, "metacost")],
)
def test_for_declined_loans_the_model_only_declines_more(propensity, costs, method, tmp_path):
    log = loans(4_000, 4)
    result = run(log, propensity, costs=costs, methods=[method], bags=10, out=tmp_path)
    verdict = json.loads((tmp_path / "verdict.json").read_text())
    n_declined = (log.table["action"] == "decline").sum()
    assert (verdict["baseline"], verdict["saved"]) == ("baseline", method)
    assert verdict["log"]["rows_without_overlap"] == n_declined
    assert verdict["log"]["rows_without_cost"] == (0 if costs else n_declined)

    model, new = load_model(tmp_path / "model.skops"), FRESH_LOANS.table.drop(columns="outcome")
    decisions = model.predict(new)
    assert set(decisions[new["action"] == "decline"]) == {"decline"}
    assert holds(verdict["saving"], FRESH_LOANS.todays_cost - FRESH_LOANS.cost_of(decisions))
    assert result.saving.low > 0
    odd = new[:2].assign(score=[None, 1e6], debt=[None, -1e6], action="decline")
    assert set(model.predict(odd)) == set(model.predict(odd, force=True)) == {"decline"}
    with pytest.raises(InputError, match=r"missing the model's column.* 'action'"):
        model.predict(new.drop(columns="action"))
    with pytest.raises(InputError, match="only amends today's decision"):
        model.predict(new[:2].assign(action=["approve", "declined"]))


def test_no_limit_approves_a_declined_loan():
    log = loans(2_000, 5)
    with pytest.raises(InputError, match="must keep it"):
        run(log, "chance", limit="decline=10%")
    model, new = run(log, "chance", methods=["logistic"], save="logistic").model, log.table
    scores, warnings = model.score(new, limits={"decline": "10%"})
    assert scores["decision"].tolist() == new["action"].tolist()
    assert any("above the limit" in each for each in warnings)


def test_the_experiment_is_as_exact_as_it_says_and_opens_the_declined():
    (plan,) = run(loans(4_000, 6), "estimate", methods=["logistic"]).verdict["log"]["experiments"]
    declined = FRESH_LOANS.table["action"] == "decline"
    amounts = FRESH_LOANS.table["amount"][declined].to_numpy()
    risks = FRESH_LOANS.true_costs["approve"][declined].to_numpy() / (0.75 * amounts)
    losses = 0.75 * amounts * (np.random.default_rng(0).random(len(risks)) < risks)
    assert plan["action"] == "approve"
    assert plan["margin"] == pytest.approx(1.96 * losses.std() / plan["rows_needed"] ** 0.5, rel=0.35)

    result = run(loans(8_000, 6, explored=0.2), "chance", methods=["logistic"], save="logistic")
    assert result.verdict["log"]["rows_without_overlap"] == result.verdict["log"]["rows_without_cost"] == 0
    fresh = loans(20_000, 99, explored=0.2)
    cost = fresh.cost_of(result.model.predict(fresh.table[["score", "debt", "amount"]]))
    assert holds(result.verdict["log"]["saving_over_today"], fresh.todays_cost - cost)


def test_the_budget_curve_holds_the_truth():
    result = run(offers(12_000, 7), limit="offer=10%")
    (curve,) = result.verdict["budgets"]
    # Until the subgroup is used up, each offer keeps 28 and costs 6.
    for budget, (low, high) in zip(curve["budgets"][1:6], curve["ranges"][1:6], strict=True):
        assert 0 < low < 22 * budget < high or budget < 0.05
    assert np.mean(result.model.predict(NEW_CUSTOMERS[:5_000]) == "offer") == pytest.approx(0.1, abs=0.001)


def test_groups_dates_and_outcomes_that_are_not_yet_due(tmp_path):
    log = offers(6_000, 8)
    table = log.table.assign(
        customer_id=[f"C{row // 2}" for row in range(6_000)],
        sent=pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(6_000) // 20, "D"),
        outcome=log.table["outcome"].where((np.arange(6_000) < 5_600) & (np.arange(6_000) % 10 != 3)),
    )
    verdict = run(log, table=table, save="boosting", out=tmp_path).verdict
    assert (verdict["group"], verdict["time"]) == ("customer_id", "sent")
    assert any("Left out 400 rows without a label" in each for each in verdict["warnings"])
    assert holds(verdict["baseline_cost"], FRESH.single_action_cost)


def test_weights_count_as_repeats_of_a_row():
    log = offers(3_000, 9)
    weights = np.where(log.table["x0"] > 0, 3, 1)
    result = run(log, table=log.table.assign(n=weights), weight="n", methods=["logistic", "rules"])
    paid = 100 * (log.table["outcome"] == "left") + 6 * (log.table["action"] == "offer")
    assert result.summary.set_index("method")["cost"]["baseline"] == pytest.approx(
        np.average(paid, weights=weights)
    )


def test_a_test_file_a_baseline_and_an_estimator_of_ones_own():
    log, later = offers(3_000, 10), offers(3_000, 11)
    own = make_pipeline(StandardScaler(), LogisticRegression())
    tables = [
        each.table.assign(rule=np.where(each.table["x0"] > 0, "offer", "none")) for each in (log, later)
    ]
    result = run(log, table=tables[0], test=tables[1], folds=None, baseline="rule", methods={"mine": own})
    assert result.verdict["baseline"] == "baseline"
    assert holds(result.verdict["baseline_cost"], later.cost_of(tables[1]["rule"]))
    assert "mine" in set(result.summary["method"])


def test_new_costs_for_the_same_actions():
    model = run(offers(3_000, 12), save="boosting").model
    dear = CostMatrix([[100, 0], [190, 90]], OFFER_COSTS.classes, OFFER_COSTS.actions)
    assert set(model.predict(NEW_CUSTOMERS)) == {"none", "offer"}
    assert set(model.with_costs(dear).predict(NEW_CUSTOMERS)) == {"none"}
    with pytest.raises(InputError, match="same actions"):
        model.with_costs(CostMatrix([[100, 0], [50, 5]], OFFER_COSTS.classes, ["none", "call"]))


def shops(n_shops, n_rows=8_000):
    """An offer does nothing, but the shops that lose fewest customers make the most."""
    rng = np.random.default_rng(0)
    shop = rng.integers(n_shops, size=n_rows)
    zeal = rng.uniform(0.15, 0.85, n_shops)[shop]
    action = np.where(rng.random(n_rows) < zeal, "offer", "none")
    outcome = np.where(rng.random(n_rows) < 0.9 - zeal, "left", "stayed")
    return pd.DataFrame(
        {"shop": shop, "zeal": zeal, "x": rng.normal(size=n_rows), "action": action, "outcome": outcome}
    )


@pytest.mark.parametrize(
    "options",
    [{"group": "shop", "drop": ["zeal"]}, {"group": False, "drop": ["shop", "zeal"], "trust": ["zeal"]}],
)
def test_a_group_or_a_dropped_column_that_drove_the_offers_is_allowed_for(options):
    result = run(FRESH, "estimate", table=shops(40), methods=["logistic"], **options)
    assert result.verdict["log"]["best_single_action"] == "none"
    assert holds(result.verdict["log"]["saving_over_today"], 3)
    checked = evaluate(result.model, shops(40, 4_000))
    assert checked.saving.low <= 3 <= checked.saving.high


@pytest.mark.parametrize(
    ("n_shops", "propensity", "message"),
    [(40, "random", "not given at random"), (2_000, "estimate", "too small")],
)
def test_groups_with_chances_of_their_own_that_cannot_be_allowed_for(n_shops, propensity, message):
    with pytest.raises(InputError, match=f"'shop' can predict the action.*{message}"):
        run(FRESH, propensity, table=shops(n_shops), group="shop", drop=["zeal"])


def test_a_dropped_column_that_predicts_the_offers_is_named_beside_the_saving():
    table = shops(40, 2_000).assign(noise=np.random.default_rng(1).random(2_000)).drop(columns="shop")
    result = run(FRESH, "estimate", table=table, methods=["logistic"], drop=["zeal", "noise"], group=False)
    assert "the dropped column(s) 'zeal' can predict the past actions" in str(result)


def test_declined_loans_that_are_written_down_as_good():
    log = loans(4_000, 14)
    table = log.table.fillna({"outcome": "good"})
    with pytest.raises(InputError, match=r"'decline' have the outcome 'good'.* leave it blank"):
        run(log, "estimate", table=table)
    model = run(log, "estimate", table=table, costs=FLAT_DECLINE, methods=["logistic"]).model
    assert model.method.startswith("logistic")
    assert set(model.predict(table[table["action"] == "decline"])) == {"decline"}


def test_a_baseline_that_approves_the_declined_has_no_known_cost():
    log = loans(2_000, 15)
    with pytest.raises(InputError, match=r"baseline 'challenger'.*unknown"):
        run(log, "estimate", table=log.table.assign(challenger="approve"), baseline="challenger")


def test_offers_by_a_fixed_rule_show_nothing(tmp_path):
    log = offers(2_000, 13)
    table = log.table.assign(action=np.where(log.table["x0"] + log.table["x3"] > 0, "offer", "none"))
    result = run(log, "estimate", table=table, out=tmp_path)
    assert result.verdict["headline"].endswith("change nothing: keep today's actions.")
    assert result.verdict["log"]["rows_without_overlap"] == 2_000
    assert load_model(tmp_path / "model.skops").predict(table).tolist() == table["action"].tolist()
