"""Target encoding: a nominal column with many levels becomes numbers that say which classes a level favours.

One indicator for each of a thousand postcodes would be mostly noise. An effect is shrunk by how much the
column's levels really differ, so that a useless column comes to nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from costbench.common.parts import part
from costbench.learners.models import Model
from costbench.learners.pool.held_out_effects import centred_targets, held_out_effects
from costbench.learners.training import Training
from costbench.problems.problem import Column
from costbench.problems.texts import text_positions

MANY_LEVELS = 17
COMMON_ROWS = 40  # A level with so many is also kept as a level, for trees to combine with other columns.
MAX_COMMON_LEVELS = 100


@part("level_effects", "column", "merged", "effects")
@dataclass(frozen=True)
class LevelEffects:
    """One column's encoding. The last entry of each array is for a missing value."""

    column: int
    merged: np.ndarray  # [level]: its place among the common levels, from 1, or 0 for all the rest
    effects: np.ndarray  # [level, effect]


@part("with_level_effects", "columns", "model")
@dataclass(frozen=True)
class WithLevelEffects:
    """A model of rows whose rare levels are merged, and which have the effects as further columns."""

    columns: Sequence[LevelEffects]
    model: Model

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        effects = [table.effects[text_positions(X[:, table.column])] for table in self.columns]
        return self.model.probabilities(_recoded(X, self.columns, effects))


def with_level_effects(training: Training, fit: Callable[[Training], Model]) -> Model:
    """Call `fit` on the target-encoded training rows, and return a model of the original columns."""
    columns, recoded = training.once(_recode)
    return WithLevelEffects(columns, fit(recoded)) if recoded else fit(training)


def _recode(training: Training) -> tuple[list[LevelEffects], Training | None]:
    data = training.data
    nominal = [position for position, column in enumerate(data.columns) if column.levels is not None]
    many = [position for position in nominal if len(np.unique(data.X[:, position])) >= MANY_LEVELS]
    if not many:
        return [], None
    tables, effects = zip(*(_fit_column(training, position) for position in many), strict=True)
    X = _recoded(data.X, tables, effects)
    columns = list(data.columns) + [Column("effect")] * (X.shape[1] - len(data.columns))
    for table in tables:
        columns[table.column] = Column("merged", tuple(range(table.merged.max() + 1)))
    # Only trees need the common levels. To a linear model, an indicator of each would repeat its effect.
    recoded = training.with_data(replace(data, X=X, columns=tuple(columns)), for_trees_only=many)
    return list(tables), recoded


def _fit_column(training: Training, column: int) -> tuple[LevelEffects, np.ndarray]:
    """The column's tables, and the training rows' own effects, which must not give their labels away."""
    data, weights = training.data, training.row_weights
    n_codes = len(data.columns[column].levels or ()) + 1
    codes = text_positions(data.X[:, column]) % n_codes
    targets = training.once(centred_targets)

    def sums(own_weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        totals = [np.bincount(codes, own_weights * target, n_codes) for target in targets.T]
        return np.transpose(totals), np.bincount(codes, own_weights, n_codes)[:, None]

    totals, sizes = sums(weights)
    prior_rows = _prior_rows(totals, sizes, weights @ (targets**2).sum(axis=1))
    effects = totals / (sizes + prior_rows)

    def fit_and_answer(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        totals, sizes = sums(weights * train)
        return (totals / (sizes + prior_rows))[codes[test]]

    counts = np.bincount(codes, minlength=n_codes)
    places = np.argsort(np.argsort(-counts, kind="stable"))
    is_common = (counts >= COMMON_ROWS) & (places < MAX_COMMON_LEVELS)
    table = LevelEffects(column, np.cumsum(is_common) * is_common, effects)
    return table, held_out_effects(training, fit_and_answer)


def _prior_rows(totals: np.ndarray, sizes: np.ndarray, squares: float) -> float:
    """The variance within levels over that between them, by one-way analysis of variance."""
    seen = sizes[:, 0] > 0
    n_rows, n_levels = sizes.sum(), seen.sum()
    explained = (totals[seen] ** 2 / sizes[seen]).sum()
    if n_rows - n_levels < 1:
        return np.inf
    within = (squares - explained) / (n_rows - n_levels)
    excess = explained - (n_levels - 1) * within
    # However small, an effect gets a column of its own. So it must be two standard errors beyond chance.
    if excess <= 2 * np.sqrt(2 * (n_levels - 1)) * within:
        return np.inf
    between = excess / (n_rows - (sizes**2).sum() / n_rows)
    return max(within / between, 1.0)


def _recoded(X: np.ndarray, columns: Sequence[LevelEffects], effects: Sequence[np.ndarray]) -> np.ndarray:
    recoded = np.hstack([X, *effects])
    for table in columns:
        recoded[:, table.column] = table.merged[text_positions(X[:, table.column])]
    return recoded
