"""Every method's query against `predict`, on rows that lie on and next to its thresholds."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
from analyst.sql.checking import check_answers, check_decisions, compared, fitted, predicted, saved_as
from support import EXAMPLES, ROOT, write

from costbench import CostMatrix, InputError, load_model
from costbench.analyst.sql import trees
from costbench.analyst.sql.export import to_sql
from costbench.common.parts import parts_within
from costbench.learners.pool import kernels
from costbench.learners.rules import Condition
from costbench.methods.built_in import METHODS
from costbench.trees.c45.model import Tree
from costbench.trees.histogram.bins import Binner

MILD = CostMatrix([[0, 2], [3, 0]], classes=["bad", "good"])
GRADES = CostMatrix([[0, 2, 3], [1, 0, 2], [4, 1, 0]], classes=["a", "b", "c"])
# The others hold the same kinds of part as one of these.
ON_EVERY_DATABASE = (
    "rules",
    "c45",
    "metacost",
    "bagcost",
    "bagcost_hard",
    "adamec",
    "forest",
    "cost_boosting",
)


def cases(n_rows, seed=0, n_classes=2):
    """Long fractions, tiny numbers, whole numbers and levels, with a tenth of each missing."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "ratio": rng.choice(np.random.default_rng(0).normal(size=30), n_rows),
            "dose": rng.integers(1, 20, n_rows) * 1e-9,
            "late": rng.integers(0, 5, n_rows),
            "home": rng.choice(["own", "rent", "family"], n_rows),
        }
    )
    risk = table.ratio * np.where(table.home == "rent", -1, 1) + table.dose * 1e8 + table.late / 2
    risk += rng.normal(size=n_rows) / 2
    names = ["good", "bad"] if n_classes == 2 else ["a", "b", "c"]
    return table.mask(rng.random(table.shape) < 0.1).assign(outcome=pd.qcut(risk, n_classes, labels=names))


def thresholds(part):
    """Each threshold within a model, with the position of its column."""
    if isinstance(part, Condition):
        yield part.column, part.threshold
    if isinstance(part, Tree):
        for limits in (part.thresholds, part.thresholds + part.tolerance):
            yield from zip(part.tests[:, 0], limits, strict=True)
    if isinstance(part, Binner):
        yield from ((at, edge) for at in np.flatnonzero(part.is_nominal == 0) for edge in part.edges[at])
    for inner in parts_within(part):
        yield from thresholds(inner)


def at_thresholds(model):
    """New rows, and then three of them at each threshold, a bit below it and a bit above it."""
    rows = cases(60, seed=1).drop(columns="outcome")
    cuts = sorted({(column, value) for column, value in thresholds(model.decider) if np.isfinite(value)})
    moved = [
        rows.iloc[[at % 60, (at + 20) % 60, (at + 40) % 60]].assign(**{model.columns[column].name: own})
        for at, (column, value) in enumerate(cuts)
        for own in (np.nextafter(value, -np.inf), value, np.nextafter(value, np.inf))
    ]
    return pd.concat([rows, *moved]).dropna(how="all")


@cache
def model_and_rows(method, n_classes=2):
    model = fitted(cases(120, n_classes=n_classes), method, GRADES if n_classes == 3 else MILD)
    return model, at_thresholds(model)


def check(database, model, path):
    check_answers(database, model, path)
    return check_decisions(database, model, path)


@pytest.mark.parametrize(
    ("database", "method"),
    [
        *(("sqlite", method) for method in METHODS),
        *(
            pytest.param(*own, marks=pytest.mark.slow)
            for own in product(("duckdb", "postgres"), ON_EVERY_DATABASE)
        ),
    ],
    indirect=["database"],
)
def test_every_method_decides_as_predict_does(database, method, tmp_path):
    model, rows = model_and_rows(method)
    decisions = check(database, model, saved_as(tmp_path, rows))
    assert len(set(decisions)) == (1 if method in ("constant", "costs_only") else 2)


@pytest.mark.parametrize("method", ["c45", "bagcost_laplace", "boosting"])
def test_three_classes(database, method, tmp_path):
    model, rows = model_and_rows(method, n_classes=3)
    assert len(set(check(database, model, saved_as(tmp_path, rows)))) == 3


@cache
def pool_with_regions():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernels, "REGION_ROWS", 40)
        patch.setattr("costbench.learners.calibration.CLEARLY_WORSE", -np.inf)  # Every member stays.
        return fitted(cases(100, n_classes=3), "recommended", GRADES)


def test_the_whole_pool_with_its_kernels_in_regions(database, tmp_path):
    model = pool_with_regions()
    assert (
        sum(isinstance(getattr(own, "scorer", 0), kernels.Regions) for own in model.decider.model.models) == 2
    )
    rows = cases(100, seed=1).dropna(thresh=2)
    rows.iloc[:4, 0] = [1e90, -1e90, 5e-324, 0]  # PostgreSQL raises an error on an overflow or an underflow.
    check(database, model, saved_as(tmp_path, rows))


def test_a_tree_too_deep_for_one_expression(database, tmp_path, monkeypatch):
    monkeypatch.setattr(trees, "_MOST_SPLITS_IN_DUCKDB", 20)
    n_cuts = 40  # Each has a leaf on its left, and all the others on its right.
    tests = np.zeros((2 * n_cuts + 1, 3), np.int32)
    tests[:-1:2, 2] = 2
    tests[:, 1] = 1 + tests[:, 2].cumsum() - tests[:, 2]
    counts = np.random.default_rng(0).integers(1, 9, (len(tests), 2)).astype(float)
    for node in range(len(tests) - 3, -1, -2):
        counts[node] = counts[node + 1] + counts[node + 2]
    tree = Tree(tests, np.where(tests[:, 2], np.arange(len(tests)) / 20 - 2, np.nan), counts, False)
    model, rows = model_and_rows("c45")
    model = replace(model, decider=replace(model.decider, model=tree))
    path = saved_as(tmp_path, rows)
    assert len(set(check(database, model, path))) == 2
    wrapped = f"SELECT * FROM (SELECT * FROM ({to_sql(model, database.dialect, 'cases')}) AS a) AS b"
    assert database.run(wrapped)["decision"].tolist() == predicted(model, path)


@cache
def many_levels_and_weights():
    rng = np.random.default_rng(0)
    shop = rng.integers(30, size=500)
    outcome = np.where(rng.random(500) < shop % 5 / 5, "bad", "good")
    table = pd.DataFrame({"shop": [f"s{own}" for own in shop], "x": rng.normal(size=500), "outcome": outcome})
    return fitted(table, "logistic", shares={"bad": 0.2, "good": 0.8}, group=False), table


def test_effects_of_levels_and_true_shares(database, tmp_path):
    model, table = many_levels_and_weights()
    assert type(model.decider.model.model).__name__ == "WithLevelEffects"
    check(database, model, saved_as(tmp_path, table.replace({"s1": "new", "s2": None})))


@cache
def of_scores(method, scale):
    table = pd.read_csv(EXAMPLES / "loan-history.csv")[["risk", "amount", "outcome"]].head(300)
    table["risk"] *= scale
    model = compared(table, method, methods=None, scores="risk:bad", drop=["amount"])
    table.loc[:3, "risk"] = [np.nan, 0, scale, 1.5 * scale]
    return model, table


@pytest.mark.parametrize("case", [("scores", 1), ("scores_recalibrated", 1), ("scores_recalibrated", 900)])
def test_scores(database, case, tmp_path):
    model, table = of_scores(*case)
    assert len(set(check(database, model, saved_as(tmp_path, table)))) == 2


STORED = sorted((ROOT / "tests/stored").glob("format-*/*.skops"))


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}-{path.stem}")
@pytest.mark.parametrize("database", [pytest.param("sqlite", marks=pytest.mark.slow)], indirect=True)
def test_models_of_earlier_releases_are_exported_or_refused(database, path, tmp_path):
    refused = {
        "format-1/recommended": "from an early release.*--methods recommended",
        "format-2/cost_boosting": "from an early release",
        "format-2/bagcost": "no price for its limit",
        "format-2/constant": "typical value of 'amount'",
        "format-2/metacost": "typical value of 'amount'",
        "format-3/bagcost": "typical value of 'amount'",
        "format-4/shifted": "from an early release",
        "format-4/limited": "no price for its limit",
        "format-6/features": "weighs the words.*--drop",
    }
    model, rows = load_model(path), path.with_suffix(".rows.csv")
    if path.stem == "scores":  # predict refuses the example's rows, as being in another unit.
        rows = write(tmp_path / "rows.csv", "late_payments,amount\n0.01,5000\n0.4,5000\n")
    if cause := refused.get(f"{path.parent.name}/{path.stem}"):
        with pytest.raises(InputError, match=cause):
            to_sql(model, "sqlite", "cases")
    else:
        check_decisions(database, model, rows if rows.exists() else EXAMPLES / "new-loans.csv")
