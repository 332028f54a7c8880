"""The saved model does what the headline says."""

import numpy as np
import pytest
from analyst.tables import with_rule
from support import CREDIT, EVEN, days_from, gaussian_cases

from costbench import compare, evaluate, load_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"methods": ["logistic"], "folds": 4}


def test_no_saving_saves_no_model_and_names_the_best_bet(tmp_path):
    table = gaussian_cases(100, 0.9)
    result = compare(table, "outcome", EVEN, out=tmp_path, **QUICK)
    assert result.saving.low < 0 < result.saving.estimate
    assert (result.saved, result.model.method, result.verdict["best_bet"]) == (
        "constant",
        "constant",
        "logistic",
    )
    assert len(set(load_model(tmp_path / "model.skops").predict(gaussian_cases(500, 0)))) == 1
    assert "--save logistic" in str(result)
    assert "--save logistic" in (tmp_path / "report.html").read_text()

    kept = compare(table, "outcome", EVEN, save="logistic", **QUICK).model
    assert kept.method == "logistic"
    assert evaluate(kept, table).verdict["promise"] is None


def test_where_todays_rule_is_as_good_the_model_repeats_it(tmp_path):
    result = compare(
        with_rule(gaussian_cases(600, 2), 0), "outcome", EVEN, baseline="today", out=tmp_path, **QUICK
    )
    assert ("change nothing" in result.verdict["headline"], result.saved) == (True, "baseline")
    new = with_rule(gaussian_cases(50, 2, seed=1), 0.7)
    assert load_model(tmp_path / "model.skops").predict(new).tolist() == new["today"].tolist()


def test_the_saved_constant_is_the_one_that_the_headline_names():
    """Bad rows were common at first, and so are common enough in all to be worth refusing everyone."""
    rng = np.random.default_rng(0)
    is_bad = rng.random(1200) < np.where(np.arange(1200) < 200, 0.95, 0.08)
    table = gaussian_cases(1200, 0).assign(
        outcome=np.where(is_bad, "bad", "good"), day=days_from("2020-01-01", range(1200))
    )
    result = compare(table, "outcome", CREDIT, methods=["c45"])
    assert is_bad.mean() > 1 / 6
    assert "always predict good" in result.verdict["headline"]
    assert set(result.model.predict(table)) == {"good"}
