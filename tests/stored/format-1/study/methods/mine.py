"""A user's plug-ins for release 0.1.0, one of each kind."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from costbench import CostMatrix


def squared_distances(rows, others):
    return ((rows[:, None] - others[None]) ** 2).sum(axis=2)


class CheapestNearby(ClassifierMixin, BaseEstimator):
    """Predicts the label that would have cost least on the nearest training rows."""

    def __init__(self, costs=None, k=15):
        self.costs = costs
        self.k = k

    def fit(self, X, y):
        assert isinstance(self.costs, CostMatrix)
        self.rows_ = X
        self.is_class_ = y[:, None] == self.costs.classes
        return self

    def predict(self, X):
        # Rounded and sorted stably, so that equally distant rows are taken in the same order everywhere.
        distances = squared_distances(X, self.rows_).round(6)
        nearest = np.argsort(distances, axis=1, kind="stable")[:, : self.k]
        return self.costs.decide(self.is_class_[nearest].mean(axis=1))


class SoftCentroids(ClassifierMixin, BaseEstimator):
    """Gives each class a probability that falls with the distance to its mean."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict_proba(self, X):
        closeness = 1 / (1 + squared_distances(X, self.means_)) ** 2
        return closeness / closeness.sum(axis=1, keepdims=True)
