"""How `compare` is given an estimator, and the arguments that it refuses."""

import pandas as pd
import pytest
from analyst.tables import costs_of, population
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from support import CREDIT, EXAMPLES, write

from costbench import InputError, compare

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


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
