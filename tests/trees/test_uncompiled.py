"""On a few rows, numpy stands in for the kernels. Which of them answered must never show."""

from dataclasses import replace

import numpy as np
import pytest

from costbench.trees.c45 import model as c45_model
from costbench.trees.c45.fit import TreeLearner, TreeSettings
from costbench.trees.histogram import model as histogram_model
from costbench.trees.histogram.growing import Growth, Targets, grow
from costbench.trees.uncompiled import skips_kernels


def assert_alike_without_kernels(answer, module, monkeypatch):
    assert not skips_kernels(1)  # since they are loaded
    compiled = answer()
    with monkeypatch.context() as patch:
        patch.setattr(module, "skips_kernels", lambda _: True)
        np.testing.assert_array_equal(answer(), compiled, strict=True)


@pytest.mark.parametrize("n_classes", [2, 11])
@pytest.mark.parametrize("laplace", [False, True])
def test_c45_trees(n_classes, laplace, monkeypatch):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(400, 3)).round(1), rng.integers(6, size=(400, 2))])
    y = (2 * X[:, 0] + X[:, 3] + rng.normal(size=400)).astype(int) % n_classes
    X[rng.random(X.shape) < 0.1] = np.nan
    settings = TreeSettings(prune=False, laplace=laplace)
    learner = TreeLearner.on(X[:300], np.array([0, 0, 0, 7, 6]), n_classes, settings)  # One level is unused.
    trees = learner.fit_batch(y[None, :300], rng.poisson(1, (6, 300)))
    trees.insert(2, replace(learner, settings=settings).fit(np.zeros(300, int)))  # a single leaf
    new = np.vstack([X[300:], [np.nan] * 5, [np.inf, -np.inf, 0, 6, 9], [0, 0, 0, -1, np.inf]])
    abstains = rng.random((len(trees), len(new))) < 0.3

    for answer in (
        lambda: trees[0].probabilities(new),
        lambda: trees[0].probabilities(new[:0]),
        lambda: trees[0].labels(new),
        lambda: c45_model.Tree.total_votes(trees, new, False, None),
        lambda: c45_model.Tree.total_votes(trees, new, True, abstains),
    ):
        assert_alike_without_kernels(answer, c45_model, monkeypatch)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_histogram_trees(kind, monkeypatch):
    rng = np.random.default_rng(0)
    bins = rng.integers(9, size=(4, 300), dtype=np.uint8)
    targets = Targets.of_classes(rng.integers(3, size=300), 3)
    weights = rng.poisson(1, (20, 300)).astype(float)
    trees, _ = grow(bins, np.array([0, 0, 1, 1], np.uint8), targets, weights, Growth(2, 8, 1), rng)
    values = rng.normal(size=(len(trees.nodes), 3)) * rng.integers(2, size=(len(trees.nodes), 3))
    sums = histogram_model.LeafSums.of(trees, values.astype(kind))

    for answer in (
        lambda: trees.leaves(bins),
        lambda: sums.for_rows(bins),
        lambda: sums.for_rows(bins[:, :0]),
    ):
        assert_alike_without_kernels(answer, histogram_model, monkeypatch)
