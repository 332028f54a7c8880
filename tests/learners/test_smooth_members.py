"""The pool's members for small tables: discriminants, naive Bayes and squares, and the logistic penalty."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit, softmax
from scipy.stats import multivariate_normal
from trainings import distance_from_truth, training_on

from costbench.learners.pool import discriminants, logistic, quadratic
from costbench.learners.pool.features import scaled
from costbench.learners.pool.naive_bayes import naive_bayes
from costbench.learners.training import Training
from costbench.methods.built_in import METHODS


@pytest.mark.parametrize(
    ("member", "spreads"),
    [(discriminants.linear_discriminant, (1, 1, 1)), (discriminants.quadratic_discriminant, (1, 0.5, 1.5))],
)
def test_discriminants_find_the_true_probabilities_of_gaussian_classes(monkeypatch, member, spreads):
    monkeypatch.setattr(discriminants, "TEMPERATURE", 1)
    monkeypatch.setattr("costbench.learners.pool.features.LINEAR_RANGE", 1e3)  # The tails stay Gaussian.
    rng = np.random.default_rng(0)
    shares, centres, mixing = [0.5, 0.3, 0.2], rng.normal(size=(3, 2)), np.array([[1, 0.6], [0, 0.8]])
    y = rng.choice(3, 6_000, p=shares)
    X = centres[y] + rng.normal(size=(6_000, 2)) @ mixing * np.take(spreads, y)[:, None]
    densities = [
        multivariate_normal(centre, mixing.T @ mixing * spread**2).logpdf(X)
        for centre, spread in zip(centres, spreads, strict=True)
    ]
    truth = softmax(np.transpose(densities) + np.log(shares), axis=1)
    fitted = member(training_on(X, y))
    assert np.abs(fitted.model.probabilities(X) - truth).mean() < 0.015
    assert np.abs(fitted.held_out - truth).mean() < 0.015
    assert np.abs(shares - truth).mean() > 0.1


def test_a_saved_discriminant_has_no_trace_of_a_class_of_one_row():
    X, y = np.random.default_rng(0).normal(size=(41, 3)), np.append(np.arange(40) % 2, 2)
    free = training_on(X, y)
    saved = Training(free.problem, 0, replace(free.settings, may_keep_rows=False))
    rows = free.once(scaled).rows
    assert discriminants.Clouds.fit(free, rows, np.ones(41)).means[2] == pytest.approx(rows[-1] / 1.5)
    clouds = discriminants.Clouds.fit(saved, rows, np.ones(41))
    assert not clouds.means[2].any()
    assert not clouds.deviations[-1].any()
    assert discriminants.quadratic_discriminant(free)
    assert discriminants.quadratic_discriminant(saved) is None


def test_naive_bayes_by_hand():
    # Level 0 has 4 of class 0's 6 rows, and 1 of class 1's 4. No row is blank.
    X, y = np.array([[0, 0, 0, 0, 1, 1, 0, 1, 1, 1]]).T, np.repeat([0, 1], [6, 4])
    model = naive_bayes(training_on(X, y, {0: 2})).model
    made_up = 3 * 6 / 11
    scores = np.array([6.5 * (4 + made_up) / 9, 4.5 * (1 + made_up) / 7])
    found = model.probabilities(np.array([[0], [np.nan]]))
    assert found == pytest.approx(np.array([scores / scores.sum(), [6.5 / 11, 4.5 / 11]]))


@pytest.mark.parametrize("rare_value", [0, 1])
def test_naive_bayes_sees_the_rare_value_of_a_flag(rare_value):
    y = (np.arange(100) < 10).astype(int)
    flags = np.where(y, rare_value, 1 - rare_value)[:, None]
    assert naive_bayes(training_on(flags, y)).held_out.argmax(axis=1).tolist() == y.tolist()


def test_the_squares_gradient_is_the_numerical_one():
    rng = np.random.default_rng(0)
    by_column, y, weights = rng.normal(size=(3, 20)), rng.integers(3, size=20), rng.random((2, 20))
    models = quadratic._Models(*(rng.normal(0, 0.5, shape) for shape in [(2, 4, 3), (2, 3, 4), (2, 3, 1)]))

    def loss(flat):
        return quadratic._log_loss(models.with_values(flat), by_column, y, weights)

    numerical = approx_fprime(models.flat(), lambda flat: loss(flat)[0])
    assert loss(models.flat())[1].flat() == pytest.approx(numerical, abs=1e-4)


def test_recommended_learns_a_rule_that_multiplies_its_columns():
    X = np.random.default_rng(0).uniform(1, 5, (2_400, 4))
    truth = expit(X[:, 0] * X[:, 1] - X[:, 2] * X[:, 3])
    assert distance_from_truth("recommended", X, truth, 400) < 0.6 * distance_from_truth(
        "boosting", X, truth, 400
    )


@pytest.mark.parametrize(("n_columns", "slope"), [(60, 0.05), (3, 8)])
def test_the_logistic_penalty_suits_a_weak_signal_and_a_strong_one(monkeypatch, n_columns, slope):
    def distance(seed):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(2_300, n_columns))
        truth = expit(slope * X.sum(axis=1))
        y = (rng.random(300) < truth[:300]).astype(int)
        model = logistic.logistic_regression(training_on(X[:300], y)).model
        return np.abs(model.probabilities(X[300:])[:, 1] - truth[300:]).mean()

    chosen = sum(map(distance, range(10)))
    monkeypatch.setattr(logistic, "STRONGER", ())
    monkeypatch.setattr(logistic, "WEAKER", ())
    assert chosen < 0.7 * sum(map(distance, range(10)))


def test_noisy_columns_do_not_drive_the_logistic_penalty_past_a_signal_of_little_variance():
    # Only the small gap between two columns matters. A strong penalty loses it, beyond calibration's help.
    rng = np.random.default_rng(0)
    X, gap = rng.normal(size=(2_800, 60)), rng.normal(size=2_800)
    X[:, 1] = X[:, 0] + 0.3 * gap
    truth = expit(gap - 2)
    y = (rng.random(800) < truth[:800]).astype(int)
    model = METHODS["logistic"].estimate(training_on(X[:800], y))
    assert np.corrcoef(model.probabilities(X[800:])[:, 1], truth[800:])[0, 1] > 0.4


def test_a_table_of_blank_or_constant_columns_gives_the_class_shares():
    X, y = np.column_stack([np.full(60, np.nan), np.ones(60)]), (np.arange(60) % 3 == 0).astype(int)
    model = METHODS["recommended"].estimate(training_on(X, y))
    assert model.probabilities(X[:1])[0] == pytest.approx([2 / 3, 1 / 3], abs=0.02)
