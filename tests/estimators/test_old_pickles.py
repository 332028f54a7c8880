"""Estimators that each release pickled predict as they did then. The stored files are never regenerated."""

import gzip
import pickle
import subprocess
import sys
from importlib import import_module

import pandas as pd
import pytest
from support import EXAMPLES, ROOT

from costbench.estimators.old_pickles import MOVED

STORED = ROOT / "tests/stored"
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def check_predictions(estimators, X, expected):
    assert set(estimators) == {name.removesuffix("_p_bad") for name in expected}
    for name, estimator in estimators.items():
        assert type(estimator).__name__ == name.split()[0]
        assert estimator.predict(X).tolist() == expected[name].tolist()
        if f"{name}_p_bad" in expected:
            probabilities = estimator.predict_proba(X)[:, 0]
            assert probabilities == pytest.approx(expected[f"{name}_p_bad"].to_numpy(), abs=1e-9)


def test_format_1():
    estimators = pickle.loads((STORED / "format-1/estimators.pickle").read_bytes())
    X = pd.read_csv(EXAMPLES / "loans.csv").drop(columns=["loan_id", "outcome"])
    check_predictions(estimators, X, pd.read_csv(STORED / "format-1/estimators.csv"))


def test_format_4():
    estimators = pickle.loads(gzip.decompress((STORED / "format-4/estimators.pickle.gz").read_bytes()))
    X = pd.read_csv(STORED / "format-4/estimators.rows.csv")
    check_predictions(estimators, X, pd.read_csv(STORED / "format-4/estimators.csv"))


def test_a_process_that_has_not_imported_costbench_opens_one():
    code = "import gzip, pickle, sys; pickle.load(gzip.open(sys.argv[1]))"
    subprocess.run([sys.executable, "-c", code, STORED / "format-4/estimators.pickle.gz"], check=True)


def test_every_new_module_exists():
    for name in MOVED.values():
        assert import_module(f"costbench.{name}").__file__
