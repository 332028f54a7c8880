"""Outcomes that are blank for a reason, and those that are blank at random."""

import numpy as np
import pytest
from analyst.tables import LENDING, LOTS, NOISE, TABLE, blank_where
from support import EVEN, days_from, set_up_for

from costbench import InputError, compare, evaluate

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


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
