"""The user's own decisions and scores, compared with the methods."""

import numpy as np
import pytest
from analyst.tables import cases, costs_of, population
from support import CREDIT

from costbench import compare, load_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"folds": 4, "bags": 10}


def test_the_saving_is_over_the_current_decisions():
    """Today's rule misses 40 bad cases that the kind would catch."""
    table = cases(safe=(0, 400), hidden=(40, 0), risky=(160, 0))
    table["today"] = np.where(table["kind"] == "risky", "BAD", "good")
    result = compare(table, "outcome", CREDIT, methods=["c45"], baseline="Today", trust="kind", **QUICK)
    assert costs_of(result).to_dict() == pytest.approx(
        {"c45": 0, "baseline": 200 / 600, "constant": 400 / 600}
    )
    assert (result.saving.estimate, result.beats_baseline) == (pytest.approx(200 / 600), True)
    assert [column.name for column in result.model.columns] == ["kind"]

    perfect = compare(
        table.assign(today=table["outcome"]), "outcome", CREDIT, methods="c45", baseline="today", trust="kind"
    )
    assert (perfect.beats_baseline, perfect.verdict["baseline"]) == (False, "baseline")
    assert str(perfect).startswith("No saving is shown, so change nothing: keep the current decisions.")


@pytest.mark.parametrize("distort", [lambda p: p**3, lambda p: 600 - 40 * np.log(p / (1 - p))])
def test_scores_alone_are_judged_as_they_are_and_recalibrated(tmp_path, distort):
    table, chance = population(8000)
    table = table.assign(score=distort(chance)).drop(columns="x")
    is_bad = table["outcome"] == "bad"

    def paid(declined):
        return np.where(declined, ~is_bad, 5 * is_bad).mean()

    result = compare(table, "outcome", CREDIT, scores="score:bad", out=tmp_path, **QUICK)
    found = costs_of(result).to_dict()
    assert found.pop("scores_recalibrated") == pytest.approx(paid(chance > 1 / 6), rel=0.03)
    assert found.pop("constant") == pytest.approx(5 * is_bad.mean())
    assert found == ({"scores": pytest.approx(paid(chance**3 > 1 / 6))} if table["score"].max() < 1 else {})
    model = load_model(tmp_path / "model.skops")
    assert np.abs(model.predict_proba(table)[:, 0] - chance).mean() < 0.01
    assert model.predict_proba({"score": [np.nan]})[0, 0] == pytest.approx(is_bad.mean())


def test_scores_are_no_predictors_and_shares_do_not_move_them(tmp_path):
    table, chance = population(500)
    options = {"methods": ["c45"], "scores": {"p": "good"}, "shares": "bad=1%", "out": tmp_path, **QUICK}
    compare(table.assign(p=1 - chance), "outcome", CREDIT, save="scores", **options)
    assert load_model(tmp_path / "model.skops").predict_proba({"p": 0.8})[0] == pytest.approx([0.2, 0.8])
    result = compare(table.assign(p=1 - chance), "outcome", CREDIT, save="c45", **options)
    assert [column.name for column in result.model.columns] == ["x"]
