"""Fitting the features of all of a training set's dates, texts and codes."""

from dataclasses import replace

import numpy as np

from costbench.learners.derived.codes import fit_codes
from costbench.learners.derived.dates import date_features
from costbench.learners.derived.features import Feature, Features, joined
from costbench.learners.derived.words import fit_words
from costbench.learners.training import Training
from costbench.problems.problem import Kind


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
    features = Features([feature for feature, _ in fitted])
    X = joined(data.X, data.columns, [values for _, values in fitted])
    derived = replace(data, X=X, columns=features.describe(data.columns, data.classes))
    return features, training.with_data(derived)
