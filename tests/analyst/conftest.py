"""A model of the example loans, for the tests that only use one."""

import pytest
from support import CREDIT, EXAMPLES

from costbench import compare, load_model


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    out = tmp_path_factory.mktemp("verdict")
    options = {"methods": ["logistic"], "folds": 3, "per_year": 1000, "currency": "$", "out": out}
    compare(EXAMPLES / "loans.csv", "outcome", CREDIT, drop=["loan_id"], **options)
    return out / "model.skops"


@pytest.fixture(scope="module")
def model(saved):
    return load_model(saved)
