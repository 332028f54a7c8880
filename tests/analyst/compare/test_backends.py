"""`compare` inside a caller's own use of joblib."""

import joblib
import pytest
from sklearn.naive_bayes import GaussianNB
from support import EVEN, gaussian_cases

from costbench import compare


def costs(jobs):
    methods = {"bayes": GaussianNB()}  # Only a method of the user's own runs in processes.
    result = compare(gaussian_cases(120, 2), "outcome", EVEN, methods=methods, folds=2, jobs=jobs)
    return result.summary.to_dict()


@pytest.mark.parametrize("backend", ["multiprocessing", "threading", "sequential"])
def test_the_callers_backend_does_not_change_the_result(backend):
    with joblib.parallel_config(backend=backend):
        assert costs(jobs=2) == costs(jobs=1)
