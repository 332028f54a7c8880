"""C4.5 rules as a scikit-learn classifier."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from costbench.estimators.c45 import C45Classifier
from costbench.estimators.c45_base import C45Base
from costbench.estimators.inputs import seed_from
from costbench.trees.c45.fit import TreeLearner
from costbench.trees.c45_rules.fit import RuleLearner
from costbench.trees.c45_rules.model import RuleList, rules_as_text


class C45RulesClassifier(C45Base):
    """Quinlan's C4.5rules: an ordered list of rules, drawn from the unpruned C4.5 tree.

    The first rule whose conditions a row meets gives its class. If there is none, it gets a default class.

    A DataFrame's categorical, text and boolean columns are nominal. A missing value, or a level that
    training never saw, fails every condition on its column. A column of many levels is a code, as
    for :class:`C45Classifier`.

    Parameters
    ----------
    confidence : float in (0, 0.5], default=0.25
        Lower values prune more.
    min_leaf : float, default=2
        The least weight that two branches of every test in the tree must have.
    random_state : int or RandomState, optional
        Seeds the search among a class's rules, which is random only if there are more than ten.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    columns_ : tuple of Column
        Each feature's name and, if it is nominal and no code, its levels.
    rules_ : RuleList
        The fitted rules.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Defined only if `X` had column names that are all strings.

    Notes
    -----
    Quinlan's program gives no probabilities, so `predict_proba` is our choice. It gives the class shares of
    the training rows for which the same rule is the first to fire. If there are none, it takes all rows that
    meet the rule's conditions. Where the rule's own class is not ahead, its weight is raised until it just
    is. So the most probable class is always the rule's.

    Time grows with the square of the number of rows, or faster: 30,000 rows take about a second.

    Examples
    --------
    >>> rules = C45RulesClassifier().fit([[x] for x in range(20)], ["low"] * 12 + ["high"] * 8)
    >>> print(rules.to_text())
    if x0 > 11: high (8)
    if x0 <= 11: low (12)
    otherwise: low (0)
    """

    rules_: RuleList
    _model_name = "rules_"

    def __init__(self, confidence: float = 0.25, min_leaf: float = 2, random_state: Any = None) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.random_state = random_state

    def get_n_rules(self) -> int:
        """The number of rules, without the default."""
        check_is_fitted(self, "rules_")
        return self.rules_.n_rules

    def to_text(self) -> str:
        """The rules in order, one to a line, and then the default.

        Each shows its class, and the training weight / errors of the rows for which it is the first to fire.
        """
        check_is_fitted(self, "rules_")
        return rules_as_text(self.rules_, self._effects.describe(self.columns_), self.classes_.tolist())

    def learner_from(self, trees: TreeLearner, rows: np.ndarray, seed: int | None = None) -> RuleLearner:
        if seed is None or self.random_state is not None:
            seed = seed_from(self.random_state)
        return RuleLearner.on(trees, rows, seed)


def is_compiled(estimator: Any) -> bool:
    """Whether `learner_from` can stand in for the estimator. A subclass may have changed `fit`."""
    return type(estimator) in (C45Classifier, C45RulesClassifier)
