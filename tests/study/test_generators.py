"""Generators of cost matrices: the built-in ones against their definitions, and a user's own."""

from dataclasses import asdict

import numpy as np
import pytest
from scipy import stats
from support import as_dataset, mixed_frame, write

from costbench import InputError
from costbench.common.user_code import UserCode
from costbench.problems.problem import Problem
from costbench.study.experiments.cost_models import Draws, GeneratedCosts
from costbench.study.experiments.generators import log_uniform, ordinal, ting

THREE = Problem(as_dataset(*mixed_frame(30, tuple("abc"))))
OFF_DIAGONAL = ~np.eye(3, dtype=bool)


def draw(generator, classes="abc", count=300, **params):
    rng = np.random.default_rng(0)
    return np.array([generator(list(classes), None, rng, **params) for _ in range(count)])


def own(tmp_path, body, draws=None):
    header = "import numpy as np, pandas as pd\nfrom costbench import CostMatrix\nkept = np.zeros((3, 3))\n"
    file = write(tmp_path / "costs.py", f"{header}def draw(classes, frequencies, rng):\n    {body}\n")
    source = GeneratedCosts(asdict(UserCode(f"{file}:draw")))
    return np.array([costs.only[0] for costs in list(source.scenarios(THREE, draws or Draws(2, 0)))])


def test_log_uniform_is_uniform_in_the_logarithm():
    matrices = draw(log_uniform, high=100)
    assert not matrices[:, ~OFF_DIAGONAL].any()
    assert stats.kstest(np.log10(matrices[:, OFF_DIAGONAL].ravel()), stats.uniform(0, 2).cdf).pvalue > 0.05


def test_ting_s_costs_depend_on_the_actual_class_alone():
    for matrix in draw(ting, count=20):
        missed = matrix.max(axis=0)
        assert (matrix == missed * OFF_DIAGONAL).all()
        assert missed.min() == 1 < missed.max() <= 10


@pytest.mark.parametrize(
    ("classes", "order"), [(["10", "2", "9"], []), (["high", "low", "mid"], ["none", "Low", "mid", "high"])]
)
def test_ordinal_costs_follow_the_scale_and_not_the_alphabet(classes, order):
    (matrix,) = draw(ordinal, classes, 1, order=order, power=2)
    too_high, too_low = np.random.default_rng(0).uniform(1, 10, 2)
    expected = [[0, 4 * too_high, too_high], [4 * too_low, 0, too_low], [too_low, too_high, 0]]
    np.testing.assert_allclose(matrix, expected)


def test_ordinal_does_not_guess_an_order():
    with pytest.raises(InputError, match="does not know the order of 'high', 'low', 'mid'"):
        draw(ordinal, ["high", "low", "mid"], 1, order=["low", "high"])


@pytest.mark.parametrize(
    "body",
    [
        "return [[0, 1, 2], [3, 0, 4], [5, 6, 0]]",
        "return pd.DataFrame([[0, 1, 2], [3, 0, 4], [5, 6, 0]])",
        "return pd.DataFrame([[0, 6, 5], [4, 0, 3], [2, 1, 0]], list('cba'), list('cba'))",
        "return CostMatrix([[0, 6, 5], [4, 0, 3], [2, 1, 0]], list('cba'))",
    ],
)
def test_names_count_where_a_matrix_has_any(tmp_path, body):
    assert own(tmp_path, body)[0].tolist() == [[0, 1, 2], [3, 0, 4], [5, 6, 0]]


def test_more_matrices_only_append_even_from_one_reused_array(tmp_path):
    body = "kept[:] = rng.random((3, 3)); return kept"
    few, more = (own(tmp_path, body, Draws(count, 7)) for count in (2, 4))
    assert (few == more[:2]).all()
    assert len(np.unique(more)) == 36


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return np.eye(2)", r"the shape \(2, 2\), for 3 classes"),
        ("pass", "the shape"),
        ("return np.full((3, 3), np.nan)", "missing, infinite"),
        ("return 'abc'", "no matrix of numbers"),
        ("return pd.DataFrame(np.eye(3), list('xyz'), list('xyz'))", "named for the classes"),
        ("return 1 / 0", "costs.py:draw failed: ZeroDivisionError"),
    ],
)
def test_a_bad_generator_is_named(tmp_path, body, message):
    with pytest.raises(InputError, match=message):
        own(tmp_path, body)
