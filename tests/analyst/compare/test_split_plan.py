"""Testing forward in time, and on a test file."""

import numpy as np
import pandas as pd
import pytest
from analyst.tables import population
from support import CREDIT

from costbench import compare, evaluate
from costbench.learners.training import Training, TrainingSettings
from costbench.methods.built_in import METHODS
from costbench.problems.problem import Column, Dataset, Problem

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def drifting():
    """In each of six months another kind is the bad one, so the past tells nothing of the future."""
    rng = np.random.default_rng(0)
    month, kind = np.repeat(np.arange(6), 120), rng.integers(6, size=720)
    dates = [f"2024-{number + 1:02}-15" for number in month]
    table = pd.DataFrame({"day": dates, "age": month + rng.random(720), "kind": kind.astype(str)})
    return table.assign(outcome=np.where(kind == month, "bad", "good")).sample(frac=1, random_state=0)


def test_time_removes_the_false_saving():
    table, options = drifting(), {"methods": ["laplace_tree"], "nominal": ["kind"]}
    assert compare(table, "outcome", CREDIT, time=False, **options).beats_baseline

    forward = compare(table, "outcome", CREDIT, time="day", **options)
    assert not forward.beats_baseline
    assert not any("dates" in warning for warning in forward.warnings)
    months = forward.held_out.groupby("fold")["day"].unique().map(list).tolist()
    assert months == [[f"2024-{number:02}-15"] for number in range(2, 7)]


@pytest.mark.parametrize("method", ["bagcost_calibrated", pytest.param("forest", marks=pytest.mark.slow)])
def test_calibration_looks_only_forward(method):
    """Out-of-bag rows would have it trust a pattern that lasts for one month only."""
    table = drifting()
    X = np.column_stack([table["age"], table["kind"].astype(int)])
    data = Dataset(X, (table["outcome"] == "good").to_numpy(int), (Column("a"), Column("k")), ("bad", "good"))
    models = [
        METHODS[method].estimate(Training(Problem(data, times=times), 0, TrainingSettings(10)))
        for times in (None, X[:, 0].astype(int))
    ]
    slopes = [getattr(model, "slopes", [0])[0] for model in models]  # A pool may give up its model.
    assert slopes[0] > 0.8 > 0.2 > slopes[1]


def test_a_test_file_tests_the_very_model_that_is_saved():
    train, test = population(800)[0], population(400, seed=1)[0]
    result = compare(train, "outcome", CREDIT, test=test, methods=["bagcost"], save="bagcost", bags=5)
    assert result.held_out["row"].tolist() == list(range(400))
    assert result.held_out["probability_bad"].tolist() == result.model.predict_proba(test)[:, 0].tolist()
    assert evaluate(result.model, test).saving[:2] == pytest.approx(result.saving[:2])
    limited = compare(train, "outcome", CREDIT, test=test, methods=["bagcost"], limit="bad=7", save="bagcost")
    assert (limited.held_out["decision"] == "bad").sum() == 7
