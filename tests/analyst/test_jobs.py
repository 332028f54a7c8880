"""An analyst's jobs, each against a truth that is worked by hand or simulated."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from support import CREDIT, EXAMPLES, costbench, write

from costbench import CostMatrix, InputError, compare, evaluate, load_model
from costbench.costs.arrays import Costs
from costbench.learners.training import Training, TrainingSettings
from costbench.methods.built_in import METHODS
from costbench.problems.problem import Column, Dataset, Problem

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"folds": 4, "bags": 10}


def cases(**counts):
    """From counts such as `low=(bad, good)`, a table of kinds and outcomes."""
    rows = [
        (kind, outcome)
        for kind, pair in counts.items()
        for outcome, count in zip(["bad", "good"], pair, strict=True)
        for _ in range(count)
    ]
    return pd.DataFrame(rows, columns=["kind", "outcome"])


def population(n_rows, seed=0):
    """About 7% are bad, with a known probability."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n_rows)
    chance = expit(1.5 * x - 3.4)
    return pd.DataFrame({"x": x, "outcome": np.where(rng.random(n_rows) < chance, "bad", "good")}), chance


def costs_of(result):
    return result.summary.set_index("method")["cost"]


def test_referring_the_doubtful_cases(tmp_path):
    """The unclear third is referred at 10 each. With no model, all would be."""
    table = cases(clear=(0, 100), sick=(100, 0), unclear=(50, 50))
    costs = CostMatrix([[200, 0], [0, 100], [10, 10]], ["bad", "good"], ["discharge", "treat", "refer"])
    options = {"per_year": 3000, "currency": "EUR", "out": tmp_path, **QUICK}
    result = compare(table, "outcome", costs, methods=["rules", "bagcost"], **options)
    assert costs_of(result).to_dict() == pytest.approx({"rules": 10 / 3, "bagcost": 10 / 3, "constant": 10})
    assert str(result).startswith(
        "Switch to a few rules: it saves about EUR 20,000 a year over always choosing"
    )
    assert "refer for 33% (1,000 a year)" in str(result)
    verdict = json.loads((tmp_path / "verdict.json").read_text())
    assert verdict["saving_per_year"]["estimate"] == pytest.approx(20_000)
    assert [(rule["conditions"], rule["action"], rule["counts"]) for rule in verdict["rules"]] == [
        (["kind is clear"], "discharge", [0, 100]),
        (["kind is unclear"], "refer", [50, 50]),
        (["kind is sick"], "treat", [100, 0]),
    ]
    held_out = pd.read_csv(tmp_path / "held_out.csv")
    assert held_out["actual"].tolist() == table["outcome"].tolist()
    assert held_out["cost"].tolist() == (10 * (table["kind"] == "unclear")).tolist()


def test_what_wrong_costs_lose():
    """At 5:1 the middle kind, a quarter of it bad, is declined for 3 in 4. Approving it costs a miss in 4."""
    table = cases(safe=(0, 400), middle=(100, 300), risky=(400, 0))
    for method in ("bagcost", "metacost"):
        result = compare(table, "outcome", CREDIT, methods=[method], **QUICK)
        found = {line["factor"]: line for line in result.verdict["sensitivity"]}
        losses = {factor: line["loss"] for factor, line in found.items()}
        assert losses == pytest.approx(
            {0.25: (300 - 125) / 1200, 0.5: (300 - 250) / 1200, 2: 0, 4: 0}, abs=0.02
        )
        assert found[4]["saving"] == pytest.approx(400 / 1200)
        assert "loses at most 0.146 a case, when mistakes on bad cost 0.25 times" in str(result)


def test_the_best_calls(tmp_path, capsys):
    """Only warm customers subscribe. The cold ones have the largest balances."""
    balance = np.tile(np.arange(1, 101), 4) * np.repeat([1, 2, 2, 2], 100)
    table = cases(warm=(100, 0), cold=(0, 300)).assign(balance=balance)
    costs = CostMatrix([["1 - balance", 1], [0, 0]], ["bad", "good"], ["call", "skip"])
    options = {"limit": {"call": 40}, "drop": ["balance"], "trust": ["kind"], "out": tmp_path, **QUICK}
    result = compare(table, "outcome", costs, methods=["bagcost"], **options)
    (curve,) = result.verdict["budgets"]
    earned = dict(zip(curve["budgets"], 400 * np.array(curve["savings"]["bagcost"]), strict=True))
    assert earned[0.1] == pytest.approx(sum(range(60, 100)), rel=0.03)  # Each fold has its own ten calls.
    assert earned[0.1] == pytest.approx(-400 * costs_of(result)["bagcost"])
    assert (earned[0], earned[0.4]) == pytest.approx((0, sum(range(100))))
    assert costs_of(result)["costs_only"] == pytest.approx(40 / 400)

    table.to_csv(tmp_path / "customers.csv", index=False)
    assert costbench("predict", tmp_path / "model.skops", tmp_path / "customers.csv") == 0
    scores = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert scores["expected_saving"][:100].tolist() == list(range(100))
    assert scores["rank"][:100].tolist() == list(range(100, 0, -1))
    for limit in (40, 7):
        scores = result.model.score(table.assign(balance=9), limits={"call": limit})[0]  # All warm ones tie.
        assert ((scores["rank"] <= limit) == (scores["decision"] == "call")).all()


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
    assert str(perfect).startswith("No saving is shown over the current decisions.")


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


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_own_estimators_by_path_and_by_file(tmp_path, jobs):
    code = (
        "from sklearn.linear_model import LogisticRegression\nfrom sklearn.pipeline import make_pipeline\n"
        "class Mine(LogisticRegression): pass\npiped = make_pipeline(Mine())\n"
    )
    file = write(tmp_path / "mine.py", code)
    methods = f"{file}:Mine,{file}:piped,sklearn.linear_model.LogisticRegression"
    found = costs_of(compare(population(400)[0], "outcome", CREDIT, methods=methods, folds=2, jobs=jobs))
    assert found["Mine"] == found["piped"] == found["LogisticRegression"] != found["constant"]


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
    assert evaluate(result.model, test).saving == pytest.approx(result.saving)
    limited = compare(train, "outcome", CREDIT, test=test, methods=["bagcost"], limit="bad=7", save="bagcost")
    assert (limited.held_out["decision"] == "bad").sum() == 7


def undersampled(seed):
    table, _ = population(12_000, seed)
    is_bad = table["outcome"] == "bad"
    return pd.concat([table[is_bad], table[~is_bad][:800]]), is_bad.mean()


def test_an_undersampled_table_gives_the_populations_probabilities_and_costs():
    sample, share = undersampled(0)
    fresh, chance = population(50_000, seed=99)
    methods = ["rules", "metacost", "weighting", "bagcost", "logistic"]
    result = compare(
        sample, "outcome", CREDIT, methods=methods, shares={"bad": share}, save="logistic", **QUICK
    )
    found, best = costs_of(result), np.minimum(5 * chance, 1 - chance).mean()
    assert found["constant"] == pytest.approx(5 * share)
    assert found[methods].to_numpy() == pytest.approx(best, rel=0.15)
    assert np.abs(result.model.predict_proba(fresh)[:, 0] - chance).mean() < 0.01
    assert result.model.score(fresh)[1] == []

    weights = np.where(sample["outcome"] == "bad", 1, (12_000 * (1 - share)) / 800)
    weighted = compare(sample.assign(w=weights), "outcome", CREDIT, methods=methods, weight="w", **QUICK)
    pd.testing.assert_series_equal(costs_of(weighted).sort_index(), found.sort_index())


def test_weighted_intervals_hold_the_truth_and_are_not_wide():
    """A fixed rule's true cost is known. Bad rows are 1 in 14, but half of each sample."""
    fresh, chance = population(400_000, seed=99)
    truth = np.where(fresh["x"] > 1, 1 - chance, 5 * chance).mean()
    rng = np.random.default_rng(0)
    intervals = []
    for _ in range(40):
        rows = [rng.choice(np.flatnonzero(fresh["outcome"] == name), 200) for name in ("bad", "good")]
        sample = fresh.iloc[np.concatenate(rows)]
        sample = sample.assign(today=np.where(sample["x"] > 1, "bad", "good"))
        options = {"shares": {"bad": chance.mean()}, "baseline": "today", "methods": "constant"}
        summary = compare(sample[::2], "outcome", CREDIT, test=sample[1::2], **options).summary
        intervals.append(summary.set_index("method").loc["baseline"])
    cost, low, high = np.transpose(intervals)
    assert ((low < truth) & (truth < high)).sum() >= 36
    assert (high - low).mean() / (2 * 1.96) == pytest.approx(cost.std(), rel=0.3)


@pytest.mark.parametrize("name", sorted(set(METHODS) - {"constant", "costs_only", "recommended"}))
def test_every_method_heeds_weights_within_a_class(name):
    """Both kinds are half bad, and the classes weigh the same. Only the weights tell the kinds apart."""
    kind, y = np.repeat([0.0, 1.0], 60), np.tile([0, 1], 60)
    data = Dataset(kind[:, None], y, (Column("kind"),), ("bad", "good"))
    training = Training(Problem(data, weights=np.where(kind == y, 9.0, 1.0)), 0, TrainingSettings(5))
    costs = Costs.of_matrices([1 - np.eye(2)], data.classes)
    assert METHODS[name].fit(training, costs).decide(np.array([[0.0], [1.0]]), costs).tolist() == [[0, 1]]


def test_a_weight_counts_as_that_many_rows_in_the_costs():
    table = cases(low=(2, 8), high=(6, 4)).assign(amount=np.arange(20.0) % 7 + 1, w=np.arange(20) % 4)
    table["today"] = np.where(table["kind"] == "high", "bad", "good")
    costs = CostMatrix([[0, 1], ["amount", 0]], ["bad", "good"])
    options = {"methods": ["constant"], "baseline": "today", "folds": 2}
    weighted = compare(table, "outcome", costs, weight="w", **options)
    repeated = compare(table.loc[table.index.repeat(table["w"])], "outcome", costs, **options)
    assert costs_of(weighted)["baseline"] == pytest.approx(costs_of(repeated)["baseline"])
    assert "Left out 5 rows of weight 0; the first is row 1." in weighted.warnings


LOANS = pd.read_csv(EXAMPLES / "loan-history.csv")[:200]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": True}, "time takes a column's name, or False"),
        ({"trust": ["incme"]}, "Did you mean 'income'"),
        ({"limit": "bad=5", "shares": "bad=0.1"}, "A limit cannot be combined with weights or shares"),
        ({"limit": "bad=5", "save": "rules"}, "rules cannot honour a limit"),
        ({"shares": "bad=0.1,good=0.8"}, "must add up to 1, but these come to 0.9"),
        ({"shares": "bad=7"}, "between 0 and 1"),
        ({"shares": "bda=0.1"}, "Did you mean 'bad'"),
        ({"shares": 0.07}, "name each class"),
        ({"weight": "years_employed"}, r"row \d+, column 'years_employed': the row has no weight"),
        ({"weight": "outcome"}, "cannot also be dropped or have another role"),
        ({"weight": "income", "methods": {"knn": KNeighborsClassifier()}}, "cannot learn from the weights"),
        ({"baseline": "today"}, "'decline' is not one of the costs' actions, which are 'bad', 'good'"),
        ({"baseline": "tdoay"}, "unknown baseline column"),
        ({"scores": "risk"}, "write COLUMN:CLASS"),
        ({"scores": "risk:awful"}, "unknown class 'awful'"),
        ({"scores": "housing:bad"}, "It is a column of scores"),
        ({"scores": "risk:bad", "methods": {"scores": LogisticRegression()}}, "kept for your column"),
        ({"save": "mine", "methods": {"mine": LogisticRegression()}}, "mine cannot be saved"),
        ({"save": "scores"}, "unknown method 'scores'"),
        ({"methods": ["nowhere.Model"]}, "cannot import 'nowhere'"),
        ({"methods": ["sklearn.pipeline.Pipeline"]}, "cannot create .* file.py:NAME"),
        ({"test": LOANS.drop(columns="income")}, "missing the column"),
        ({"per_year": 0}, "per_year is a number of cases"),
    ],
)
def test_refused_with_the_reason(options, message):
    with pytest.raises(InputError, match=message):
        compare(LOANS, "outcome", CREDIT, **options)
