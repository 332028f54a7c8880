"""Where `compare` stops and asks, and the honest twins about which it must not."""

import numpy as np
import pandas as pd
import pytest
from support import CATALOGUE, EVEN, ROOT, catalogue_set, costbench, days_from, gaussian_cases, set_up_for

from costbench import CostMatrix, InputError, compare, evaluate
from costbench.data.download import fetch
from costbench.data.load import load_source

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CASES = ROOT / "tests/cases/promises"
RNG = np.random.default_rng(0)
TABLE = gaussian_cases(2000, 1.5)
IS_BAD = (TABLE["outcome"] == "bad").to_numpy()
RARE = RNG.random(2000) < 0.06
NOISE, LOTS = RNG.lognormal(size=2000), RNG.random(2000)
LENDING = CostMatrix([[3, 0], [0, 1]], ["bad", "good"], ["approve", "decline"])
OFFERS = CostMatrix([[1, 1], [3, 0]], ["bad", "good"], ["offer", "nothing"])


def with_column(is_bad, values):
    return TABLE.assign(outcome=np.where(is_bad, "bad", "good"), zq=values)


def test_the_command_stops_before_training(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("costbench.analyst.api.run", lambda *_: 1 / 0)
    options = ["--target", "outcome", "--costs", CASES / "even.csv", "--out", tmp_path / "out"]
    assert costbench("compare", CASES / "leak.csv", *options) == 2
    message = capsys.readouterr().err
    assert all(word in message for word in ("'reminders'", "--drop", "--trust"))
    assert not (tmp_path / "out").exists()


LEAKS = {
    "amount lost": lambda y: y * NOISE,
    "filled in later": lambda y: np.where(y, NOISE, np.nan),
    "partly filled in": lambda y: np.where(y & (LOTS < 0.4), NOISE, np.nan),
    "blank for the bad": lambda y: np.where(y & (LOTS < 0.6), np.nan, NOISE),
    "filled in for most of the good": lambda y: np.where(~y & (LOTS < 0.7), NOISE, np.nan),
    "NULL among words": lambda y: np.where(y & (LOTS < 0.4), "NULL", np.where(NOISE > 1, "x", "y")),
    "recovered from some": lambda y: (y & (LOTS < 0.4)) * NOISE,
    "a count with strays": lambda y: np.where(y, 1 + NOISE.round(), LOTS < 0.03) * (LOTS < 0.95),
    "filled in, with strays": lambda y: np.where(np.where(y, 0.9, 0.02) > LOTS, NOISE, np.nan),
    "days in arrears": lambda y: np.where(y, 60 + 140 * LOTS, -15 * np.log(LOTS)).round(),
    "profit": lambda y: np.where(y, -NOISE, NOISE),
    "a copy with slips": lambda y: np.where(y ^ (LOTS < 0.02), "closed", "open"),
}
HONEST = {
    "strong": lambda y: np.log(NOISE) + 3 * y,
    "mostly 0": lambda y: NOISE * (0.03 + 0.5 * y > LOTS),
    "a good flag": lambda y: y ^ (LOTS < 0.1),
    "more often blank for the bad": lambda y: np.where(0.1 + 0.3 * y > LOTS, np.nan, NOISE),
}


@pytest.mark.parametrize("is_bad", [IS_BAD, RARE], ids=["even", "rare"])
@pytest.mark.parametrize("kind", LEAKS)
def test_a_leak_is_asked_about_until_it_is_dropped_or_trusted(kind, is_bad):
    table = with_column(is_bad, LEAKS[kind](is_bad))
    with pytest.raises(InputError, match="'zq' may give the answer away"):
        set_up_for(table)
    assert [
        len(set_up_for(table, **{how: ["ZQ"]}).split_plan.problem.data.columns) for how in ("drop", "trust")
    ] == [3, 4]


@pytest.mark.parametrize("is_bad", [IS_BAD, RARE], ids=["even", "rare"])
@pytest.mark.parametrize("kind", HONEST)
def test_an_honest_column_is_not(kind, is_bad):
    assert len(set_up_for(with_column(is_bad, HONEST[kind](is_bad))).split_plan.problem.data.columns) == 4


def test_a_blank_gives_one_of_several_classes_away():
    outcome = RNG.choice(list("xyz"), 2000)
    with pytest.raises(InputError, match="filled in for 100% of the 'z' rows"):
        set_up_for(
            TABLE.assign(outcome=outcome, zq=np.where(outcome == "z", NOISE, np.nan)),
            CostMatrix(1 - np.eye(3), list("xyz")),
        )


def test_levels_that_only_one_class_has_are_a_leak_in_a_status_and_not_in_a_shop():
    levels = np.where(RARE & (LOTS < 0.7), "x", np.where(NOISE > 1, "y", "z"))
    table = with_column(RARE, levels)
    with pytest.raises(InputError, match=r"'loan_status' may give the answer away: it is 'x' in"):
        set_up_for(table.rename(columns={"zq": "loan_status"}))
    assert set_up_for(table.rename(columns={"zq": "shop"})).splits


def test_a_count_that_is_0_for_one_of_several_classes_gives_it_away():
    outcome = np.array(list("xyz"))[(3 * LOTS).astype(int)]
    table = TABLE.assign(outcome=outcome, zq=(outcome != "z") * np.ceil(5 * NOISE))
    with pytest.raises(InputError, match="has its usual value in 100% of the 'z' rows"):
        set_up_for(table, CostMatrix(1 - np.eye(3), list("xyz")))


def test_trust_covers_the_columns_of_a_formula():
    table, costs = (
        TABLE.assign(lost=IS_BAD * NOISE),
        CostMatrix([[0, 1], ["lost * (2 + b ** 2)", 0]], ["bad", "good"]),
    )
    with pytest.raises(InputError, match=r"'lost' gives the label away.*--trust"):
        set_up_for(table, costs, drop=["lost"])
    assert set_up_for(table, costs, drop=["lost"], trust=["Lost"]).inputs.costs.by_row


def blank_where(is_blank, **columns):
    return TABLE.assign(outcome=TABLE["outcome"].mask(is_blank), **columns)


@pytest.mark.parametrize(
    ("is_blank", "named"),
    [
        (TABLE["b"] > 0.5, "'b' is at least"),
        (TABLE["b"] > 2.4, "'b' is at least"),
        (TABLE["a"] + TABLE["b"] - TABLE["c"] > 2, "is at"),
        (1 / (1 + np.exp(2 - TABLE["c"])) > LOTS, "'c' is at least"),
        (TABLE["b"] * TABLE["c"] > 0, "together can tell"),
    ],
)
def test_outcomes_that_the_columns_can_tell_to_be_blank(is_blank, named):
    with pytest.raises(InputError, match=f"outcome 'outcome' is blank.*{named}"):
        set_up_for(blank_where(is_blank))


@pytest.mark.parametrize("options", [{"baseline": "today"}, {"drop": ["today"], "trust": ["today"]}])
def test_declined_for_reasons_that_only_the_decision_shows(options):
    table = blank_where(LOTS < 0.3, today=np.where(LOTS < 0.3, "decline", "approve"))
    with pytest.raises(InputError, match="100% of the rows where 'today' is 'decline'"):
        set_up_for(table, LENDING, **options)


def test_outcomes_that_are_missing_at_random_or_not_in_yet_are_harmless():
    for seed in range(30):
        is_blank = np.random.default_rng(seed).random(2000) < [0.003, 0.03, 0.3][seed % 3]
        table = blank_where(is_blank, lost=np.where(is_blank, np.nan, NOISE))
        assert len(set_up_for(table, drop=["lost"]).final_rows) == (~is_blank).sum()
    latest = blank_where(TABLE.index >= 1800, applied=days_from("2020-01-01", TABLE.index // 3))
    latest["months_on_book"] = (2000 - TABLE.index) // 90
    assert compare(latest, "outcome", EVEN, methods=["logistic"]).beats_baseline


def test_evaluate_stops_if_those_whom_the_model_declined_have_no_outcome():
    model = compare(TABLE, "outcome", LENDING, methods=["logistic"], folds=3).model
    with pytest.raises(InputError, match="no fair sample"):
        evaluate(model, blank_where(model.predict(TABLE) == "decline"))
    assert evaluate(model, blank_where(LOTS < 0.05)).as_promised


@pytest.mark.parametrize(
    "column",
    [
        {"segment": np.where(LOTS < 0.5, "Offer", "NOTHING")},
        {"segment": np.select([LOTS < 0.3, LOTS < 0.6], ["offer", "nothing"], "voucher")},
        {"segment": np.where(LOTS < 0.5, "offer", "")},
        {"offer_sent": LOTS < 0.5},
        {"offer_sent": np.where(LOTS < 0.5, "ja", "nein")},
        {"offer_date": days_from("2020-01-01", TABLE.index).where(LOTS < 0.3)},
        {"segment": np.where(LOTS < 0.5, "Email offer", "No offer")},
        {"segment": np.where(LOTS < 0.5, "A", "control")},
        {"treated": 1 * (LOTS < 0.5)},
    ],
)
def test_a_column_of_past_actions_is_asked_about_even_if_dropped(column):
    (name,) = column
    table = TABLE.assign(**column)
    for options in ({}, {"drop": [name]}):
        with pytest.raises(InputError, match=f"'{name}'.*changed the outcome.*--baseline.*--trust"):
            set_up_for(table, OFFERS, **options)
    assert set_up_for(table, OFFERS, trust=[name]).splits


def test_the_baseline_and_columns_that_only_share_a_word_are_not():
    table = TABLE.assign(
        today=np.where(LOTS < 0.5, "offer", "nothing"),
        extras=RNG.choice(["nothing", "tv"], 2000),
        preferred_contact=RNG.choice(["offer", "letter"], 2000),
        history=RNG.choice(["bad", "good"], 2000),
    )
    result = compare(table, "outcome", OFFERS, baseline="today", methods=["logistic"], folds=3)
    assert result.beats_baseline
    assert "does not change the outcome" in result.verdict["assumptions"][0]
    assert result.verdict["assumptions"][0] in str(result)
    assert set_up_for(table.drop(columns="today"), EVEN).splits


def test_one_run_asks_all_the_questions():
    table = blank_where(TABLE["b"] > 1, lost=IS_BAD * NOISE, sent=np.where(LOTS < 0.5, "offer", "nothing"))
    with pytest.raises(InputError, match=r"(?s)3 things.*'outcome'.*'sent'.*'lost'"):
        set_up_for(table, OFFERS)


@pytest.mark.parametrize("name", [name for name, source in CATALOGUE.items() if not source.bundled])
def test_the_catalogue_gets_one_question_and_no_false_finding(name):
    """In annealing, two columns are indeed filled in for one class alone."""
    classes, source, file = catalogue_set(name).classes, CATALOGUE[name], ROOT / f"config/costs/{name}.csv"
    costs = CostMatrix.read(file) if file.exists() else CostMatrix(1 - np.eye(len(classes)), classes)
    labelled = load_source(source, fetch(source))
    table = pd.DataFrame({name: cells.to_list() for name, cells in labelled.sheet.cells.items()})
    options = {
        "target": labelled.target,
        "drop": labelled.unused,
        "nominal": [own for own in source.nominal if own in table],
    }
    if name == "annealing":
        with pytest.raises(InputError, match=r"(?s)2 things.*'chrom'.*'ferro'"):
            set_up_for(table, costs, **options)
    else:
        roles = set_up_for(table, costs, **options).inputs.roles
        assert (roles.group, roles.time) == ("name" if name == "zoo" else None, None)  # It has two frogs.
        assert set(roles.left_out) <= set(labelled.unused)
