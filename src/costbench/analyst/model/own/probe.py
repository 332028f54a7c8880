"""Made-up rows with a model's answers to them, by which a reopened model shows that it is the same.

A file holds an estimator's data, but not its code. That may have changed since, as may a library's.
"""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from costbench.analyst.model.profile import ColumnProfile
from costbench.learners.models import labels_from
from costbench.methods.contracts import ByLabel, Decider
from costbench.methods.user_estimators import ByOwnRule
from costbench.problems.problem import Column, Kind
from costbench.problems.texts import Texts

_N_ROWS = 200
_DAYS = (17_000, 21_000)  # since 1970
_TOLERANCE = 1e-5  # Another machine may add single-precision numbers in another order.
_TEXTS = Texts(["0"])  # It passes for a word, a code and a number.


@dataclass(frozen=True)
class Probe:
    """Some rows of a model's predictors, and its answers to them."""

    rows: np.ndarray
    answers: np.ndarray

    @classmethod
    def of(cls, model: Mapping[str, Any], columns: Sequence[Column]) -> "Probe | None":
        """For the fields of a `CostModel`. None if it fails on made-up rows, or answers at random."""
        summaries = model["profile"].columns if model["profile"] else {}
        rng = np.random.default_rng(0)
        rows = np.column_stack([_made_up(column, summaries.get(column.name), rng) for column in columns])
        has_texts = [column.kind in (Kind.TEXT, Kind.CODE) for column in columns]
        for attempt in (rows, np.where(has_texts, np.nan, rows)):
            with suppress(Exception):  # The user's code may raise anything.
                probe = cls(attempt, _answers_of_model(model, columns, attempt))
                if probe.fits(model, columns):
                    return probe
        return None

    def fits(self, model: Mapping[str, Any], columns: Sequence[Column]) -> bool:
        """Whether the model gives these answers."""
        return are_same(_answers_of_model(model, columns, self.rows), self.answers)


def answers_of(decider: Decider, X: Any, costs: np.ndarray) -> np.ndarray:
    """What a decider's decisions rest on: probabilities, or else labels. `costs` is [action, class]."""
    with warnings.catch_warnings(action="ignore"):
        if isinstance(decider, ByOwnRule):
            return decider.fitted.labels(X, row_costs=np.broadcast_to(costs, (len(X), *costs.shape)))
        if isinstance(decider, ByLabel):
            return labels_from(decider.model, X)
        return decider.model.probabilities(X)


def are_same(answers: np.ndarray, others: np.ndarray) -> bool:
    return answers.shape == others.shape and np.allclose(answers, others, rtol=0, atol=_TOLERANCE)


def _answers_of_model(model: Mapping[str, Any], columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    with_texts = [
        replace(own, texts=_TEXTS) if own.kind in (Kind.TEXT, Kind.CODE) else own for own in columns
    ]
    return answers_of(model["decider"], model["features"](rows, with_texts), model["fallback"].costs)


def _made_up(column: Column, summary: ColumnProfile | None, rng: np.random.Generator) -> np.ndarray:
    """A column's cells. Each column is drawn alone from what the model keeps anyway, so no row is real."""
    if column.kind is Kind.DATE:
        return rng.integers(*_DAYS, _N_ROWS) * 86_400.0
    if summary is None or not len(summary.values):  # A text or a code has none.
        return np.zeros(_N_ROWS)
    return rng.choice(np.append(summary.values, [np.nan] if summary.missing else []), _N_ROWS)
