import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from costbench.analyst.explain.separation import _area


def test_the_area_is_scikit_learns_with_ties_and_weights():
    rng = np.random.default_rng(0)
    is_positive = rng.random(200) < 0.3
    scores, weights = (is_positive + rng.normal(size=200)).round(), rng.poisson(1, 200)
    expected = roc_auc_score(is_positive, scores, sample_weight=weights)
    assert _area(is_positive, scores, weights) == pytest.approx(expected, rel=1e-12)
