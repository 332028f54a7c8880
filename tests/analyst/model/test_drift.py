"""Files that differ from the training rows get a warning, and normal ones do not."""

import numpy as np
import pandas as pd
import pytest
from analyst.tables import NEXT
from scipy.stats import chi2

from costbench.analyst.model.drift import chi_squared_tail

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_normal_files_of_any_size_pass_in_silence(model):
    assert model.score(NEXT)[1] == model.score(pd.concat([NEXT] * 50))[1] == []
    sizes = np.repeat([1, 3, 10, 30, 100], 8)
    assert [model.score(NEXT.sample(n, random_state=seed))[1] for seed, n in enumerate(sizes)] == [[]] * 40


@pytest.mark.parametrize(
    ("changes", "n_rows", "message"),
    [
        ({"amount": NEXT["amount"] * 100}, 300, "'amount' is unlike the training rows"),
        ({"amount": NEXT["amount"] * 100}, 1, "'amount' is unlike the training rows"),
        ({"amount": NEXT["amount"] * np.where(NEXT.index % 30, 1, 100)}, 300, "'amount' is unlike"),
        ({"amount": NEXT["amount"] * 100}, 300, "bad is 100% of them, against 4"),
        ({"income": NEXT["income"] / 12}, 20, "'income' is unlike the training rows"),
        ({"late_payments": 0}, 300, "'late_payments' is unlike the training rows"),
        ({"housing": "rent"}, 300, "'rent' is 100% of it"),
        ({"years_employed": np.nan}, 300, "300 missing cells, which is 100% against 4.2% in training"),
        ({"housing": NEXT["housing"].mask(NEXT.index == 0)}, 300, "1 missing cell, where training had none"),
    ],
)
def test_rows_that_leave_what_training_saw_are_warned_of(model, changes, n_rows, message):
    with pytest.warns(UserWarning, match=message):
        model.predict(NEXT.assign(**changes)[:n_rows], force=True)


@pytest.mark.parametrize("degrees", [1, 2, 3, 10, 51])
def test_the_tail_of_chi_squared_is_scipys(degrees):
    statistics = [-1e-15, 0, 1e-9, 0.5, 15, 100, 1e3, 1e7]
    found = [chi_squared_tail(statistic, degrees) for statistic in statistics]
    assert found == pytest.approx(chi2.sf(statistics, degrees), rel=1e-9, abs=0)
