"""Fitting the features of all of a training set's dates, texts and codes."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from costbench.learners.derived.codes import fit_codes
from costbench.learners.derived.dates import DateFeature, date_features
from costbench.learners.derived.features import Feature, Features, joined
from costbench.learners.derived.words import fit_words
from costbench.learners.training import Training
from costbench.problems.problem import Kind

_BY_CHANCE = 0.01


def derive_features(training: Training) -> tuple[Features, Training]:
    """The features that some training rows give, and those rows as the learner takes them."""
    data = training.data
    fitted: list[tuple[Feature, np.ndarray]] = []
    for position, column in enumerate(data.columns):
        if column.kind is Kind.DATE:
            fitted += [(each, each(data.X, data.columns)) for each in date_features(data.columns, position)]
        elif column.kind is Kind.TEXT:
            fitted.append(fit_words(training, position))
        elif column.kind is Kind.CODE:
            fitted.append(fit_codes(training, position))
    telling = [(feature, values) for feature, values in fitted if not _is_idle(feature, values, data.y)]
    if telling or not all(column.kind for column in data.columns):  # A learner needs at least one column.
        fitted = telling
    features = Features([feature for feature, _ in fitted])
    X = joined(data.X, data.columns, [values for _, values in fitted])
    derived = replace(data, X=X, columns=features.describe(data.columns, data.classes))
    return features, training.with_data(derived)


def _is_idle(feature: Feature, values: np.ndarray, y: np.ndarray) -> bool:
    """Whether it is a weekday, a month or an hour across which the classes' shares differ only by chance.

    Most are. They would add dozens of levels of noise, and make new rows bring a date that says nothing.
    """
    if not (isinstance(feature, DateFeature) and feature.is_cyclic):
        return False
    levels, labels = (np.unique(each, return_inverse=True)[1] for each in (values[:, 0], y))
    counts = np.zeros((levels.max() + 1, labels.max() + 1))
    np.add.at(counts, (levels, labels), 1)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(y)
    degrees_of_freedom = levels.max() * labels.max()
    chi_squared = ((counts - expected) ** 2 / expected).sum()
    return not degrees_of_freedom or chdtrc(degrees_of_freedom, chi_squared) > _BY_CHANCE
