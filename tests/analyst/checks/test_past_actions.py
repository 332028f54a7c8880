"""Columns that record which action each row got."""

import numpy as np
import pytest
from analyst.tables import LOTS, OFFERS, RNG, TABLE
from support import EVEN, days_from, set_up_for

from costbench import InputError, compare

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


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
