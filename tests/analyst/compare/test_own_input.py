"""A user's own estimator gets the table as they would pass it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from benchmarks import real_columns as simulated
from benchmarks.real_columns import COSTS
from costbench import BagCost, InputError, compare
from costbench.analyst.model.refitting import final_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SEEN = []


class Spy(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        SEEN.append(X)
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        SEEN.append(X)
        return np.full((len(X), 2), 0.5)

    def predict(self, X):
        return np.zeros(len(X), int)


class NeedsNumbers(Spy):
    def fit(self, X, y):
        return super().fit(np.asarray_chkfinite(X, float), y)


def orders(n_rows=1200):
    rng = np.random.default_rng(0)
    table = simulated.notes(n_rows, True, rng)
    table.loc[3, "note"] = ""
    return table.assign(
        ordered=simulated.moments(n_rows, rng).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        merchant=simulated.merchants(n_rows, False, rng)["merchant"],
        items=rng.integers(1, 9, n_rows),
        is_gift=rng.random(n_rows) < 0.2,
        size=pd.Categorical(rng.choice([3, 1, 2], n_rows), [3, 2, 1, 0]),
        colour=["mauve", None, *rng.choice(["red", "blue"], n_rows - 2)],
        waited=pd.to_timedelta(rng.integers(10**5, size=n_rows), "s"),
    )


def compared(data, estimator, **options):
    return compare(data, "outcome", COSTS, methods={"mine": estimator}, folds=2, **options)


def test_it_gets_the_users_own_frame_without_the_columns_that_must_not_predict():
    table = orders()
    result = compared(table.assign(order_id=np.arange(1200), secret=1.5), Spy(), drop=["secret"], jobs=1)
    assert not [warning for warning in result.warnings if "DataFrame" in warning]
    last_tested = SEEN[-1]
    expected = table.drop(columns="outcome")[-len(last_tested) :].reset_index(drop=True)
    pd.testing.assert_frame_equal(last_tested, expected, check_dtype=False, check_categorical=False)
    kinds = [[dtype.kind for dtype in frame.dtypes] for frame in (last_tested, expected)]
    assert kinds[0] == kinds[1]
    assert "mauve" in set(SEEN[-2]["colour"])


@pytest.mark.parametrize("from_file", [False, True])
def test_a_pipeline_that_names_text_and_dates_learns_and_decides_new_rows(from_file, tmp_path):
    weekday = FunctionTransformer(lambda frame: frame["ordered"].dt.weekday.to_frame())
    columns = make_column_transformer(
        (TfidfVectorizer(min_df=20), "note"), (weekday, ["ordered"]), (StandardScaler(), ["amount"])
    )
    table = orders(2400)
    table[:1600].to_csv(tmp_path / "past.csv", index=False)
    result = compared(
        tmp_path / "past.csv" if from_file else table[:1600], make_pipeline(columns, LogisticRegression())
    )
    assert (result.beats_baseline, result.model.method) == (True, "mine")
    new = table[1600:]
    is_risky = new["note"].str.contains("chargeback|lawyer|furious")
    assert np.mean((result.model.predict(new) == "bad") == is_risky) > 0.95


def test_text_that_spells_dates_or_numbers_stays_text_in_training_and_in_new_rows():
    table = orders()[["amount", "ordered", "outcome"]]
    moments = table["ordered"].dt
    table = table.assign(
        ordered=moments.strftime("%Y-%m-%d"),
        opens=moments.strftime("%H:%M"),
        share=moments.strftime("%-M%%"),
        born=moments.strftime("1980%m%d").replace("19800229", "19800228").astype(int),
    )
    comparison = compared(table, Spy(), jobs=1)._comparison
    SEEN.clear()
    final_model(comparison, "mine").predict(table[:50])
    for seen, expected in ((SEEN[0], table), (SEEN[-1], table[:50])):
        assert seen.to_dict("list") == expected.drop(columns="outcome").to_dict("list")


def test_a_file_comes_as_pandas_reads_it(tmp_path):
    table = orders()[["amount", "merchant", "is_gift", "outcome"]].assign(store_id=np.arange(1200) % 7 + 101)
    table.to_csv(tmp_path / "a.csv", index=False)
    compared(tmp_path / "a.csv", Spy(), jobs=1)
    assert SEEN[-1].merge(table.astype({"store_id": "category"})).shape[0] == len(SEEN[-1])


def test_a_column_that_is_no_predictor_is_named_with_the_cause():
    pipeline = make_pipeline(make_column_transformer((StandardScaler(), ["order_id"])), LogisticRegression())
    with pytest.raises(InputError, match=r"mine needs 'order_id'.*looks like an identifier.*--nominal"):
        compared(orders().assign(order_id=np.arange(1200)), pipeline)


def test_one_that_cannot_take_the_table_gets_numbers_and_the_user_is_told():
    result = compared(orders(), NeedsNumbers(), jobs=1)
    assert any("mine cannot take the table as a DataFrame" in warning for warning in result.warnings)
    assert SEEN[-2][:, 0].mean() == pytest.approx(0)


@pytest.mark.parametrize("estimator", [LogisticRegression(), BagCost(n_estimators=10, random_state=0)])
def test_those_for_numbers_and_levels_learn_from_text_too(estimator):
    result = compared(orders(), estimator)
    assert result.beats_baseline
    assert not [warning for warning in result.warnings if "DataFrame" in warning]


def test_one_of_scikit_learns_that_names_a_column_gets_the_names():
    table = orders()[["amount", "size", "outcome"]]
    assert "mine" in set(
        compared(table, HistGradientBoostingClassifier(categorical_features=["size"], max_iter=3)).summary[
            "method"
        ]
    )


def test_a_misspelt_column_is_the_error_that_the_user_sees():
    pipeline = make_pipeline(FunctionTransformer(lambda frame: frame[["amuont"]]), LogisticRegression())
    with pytest.raises(InputError, match=r"mine failed.*amuont"):
        compared(orders(), pipeline)
