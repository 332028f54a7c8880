"""The class in blend.skops. It holds none of scikit-learn's estimators, so any version of that opens it."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from costbench import BagCost, C45Classifier, C45RulesClassifier, CostMatrix


class Blend(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_, self.medians_ = np.unique(y), X.median(numeric_only=True)
        costs = CostMatrix([[0, 1], [5, 0]], classes=[0, 1])
        bag = BagCost(C45RulesClassifier(), costs=costs, n_estimators=2, random_state=0)
        self.models_ = {1: C45Classifier(max_depth=2).fit(X, y), 3: bag.fit(X, y)}
        return self

    def predict_proba(self, X):
        filled = X.fillna(self.medians_)
        return sum(weight * model.predict_proba(filled) for weight, model in self.models_.items()) / 4
