"""The method `rules` in words, with the true classes of the rows that each rule covers."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from costbench.analyst.compare.setup import Setup
from costbench.learners.derived.effects import EFFECT_OF
from costbench.learners.rules import Condition, Rule, Rules
from costbench.problems.problem import Column


class RuleText(NamedTuple):
    """One rule, for a reader."""

    conditions: list[str]
    action: str
    counts: list[int]  # [class]: training rows
    share: float  # of the cases, with their weights

    @property
    def when(self) -> str:
        return " and ".join(self.conditions) or "always"

    @property
    def has_effect(self) -> bool:
        """Whether it tests the effect of a text or a code, which a reader needs explained."""
        return any(condition.startswith(EFFECT_OF) for condition in self.conditions)


def rule_texts(setup: Setup) -> list[RuleText]:
    """The rules that would be saved, grouped by action. There are none if the method was not compared."""
    method = next((each for each in setup.methods if each.is_built_in and each.name == "rules"), None)
    if method is None:
        return []
    # Each row's effects of texts and codes come from other rows, so the counts are not flattered by them.
    _, training = setup.final_training(method).for_method(takes_table=False)
    rules = method.fit(training, setup.inputs.costs.for_rows(setup.final_rows)).model
    assert isinstance(rules, Rules)
    problem, data = training.problem, training.data
    texts = []
    for rule in rules.rules:
        covered = rule.covers(data.X)
        texts.append(
            RuleText(
                _conditions(rule, data.columns, data.X),
                str(setup.inputs.costs.actions[rule.action]),
                np.bincount(data.y[covered], minlength=len(data.classes)).tolist(),
                float(np.average(covered, weights=problem.weights)),
            )
        )
    return sorted(texts, key=lambda text: (text.action, -text.share))


def _conditions(rule: Rule, columns: tuple[Column, ...], X: np.ndarray) -> list[str]:
    """A phrase for each column that the rule tests. It mentions missing values if the column has any."""
    tests = defaultdict(list)
    for condition, answer in zip(rule.conditions, rule.answers, strict=True):
        tests[condition.column].append((condition, answer))
    texts = []
    for position, column_tests in tests.items():
        column = columns[position]
        options = _range(column_tests) if column.levels is None else _levels(column_tests, column.levels)
        takes_missing = all(condition.takes_missing == answer for condition, answer in column_tests)
        if takes_missing and np.isnan(X[:, position]).any():
            texts.append(f"{column.name} is {f'{options} (or missing)' if options else 'missing'}")
        else:
            texts.append(f"{column.name} is {options}")
    return texts


def _range(tests: list[tuple[Condition, bool]]) -> str:
    low = max((condition.threshold for condition, answer in tests if not answer), default=-np.inf)
    high = min((condition.threshold for condition, answer in tests if answer), default=np.inf)
    if low >= high:
        return ""
    above = f"above {low:,.15g}" if low > -np.inf else ""
    at_most = f"at most {high:,.15g}" if high < np.inf else ""
    return " but ".join(filter(None, (above, at_most))) or "known"


def _levels(tests: list[tuple[Condition, bool]], levels: tuple[str, ...]) -> str:
    """The levels that pass the tests, in words, or those that fail if they are fewer."""
    passes = np.ones(len(levels), bool)
    for condition, answer in tests:
        passes &= np.isin(np.arange(len(levels)), np.asarray(condition.levels)) == answer
    if passes.all():
        return "known"
    is_negated = passes.sum() > max((~passes).sum(), 2)
    named = [level for level, passing in zip(levels, passes, strict=True) if passing != is_negated]
    return ("not " if is_negated else "") + " or ".join(map(str, named))
