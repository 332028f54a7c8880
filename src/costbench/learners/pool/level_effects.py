"""Target encoding: a nominal column with many levels becomes numbers that say which classes a level favours.

One indicator for each of a thousand postcodes would be mostly noise. An effect is shrunk by how much the
column's levels really differ, so that a useless column comes to nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from costbench.common.parts import part
from costbench.learners.models import Model
from costbench.learners.training import Training
from costbench.problems.problem import Column
from costbench.problems.texts import text_positions

MANY_LEVELS = 17
MAX_EFFECTS = 12  # numbers for one column
COMMON_ROWS, COMMON_SHARE = 100, 0.05  # A level that reaches both is also kept as a level.
FOLDS = 5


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
    return list(tables), training.with_data(replace(data, X=X, columns=tuple(columns)))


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

    held_out = np.zeros(targets.shape)
    for split in training.inner_splits(FOLDS):
        totals, sizes = sums(weights * split.train)
        held_out[split.test] = (totals / (sizes + prior_rows))[codes[split.test]]

    # A model that can tell a level by name could read a fold's labels from how its effect differs between
    # folds. So a common level gets one effect, in which a single row weighs next to nothing.
    is_common = np.bincount(codes, minlength=n_codes) >= max(COMMON_ROWS, COMMON_SHARE * len(codes))
    is_common &= training.problem.has_independent_rows
    own_effects = np.where(is_common[codes, None], effects[codes], held_out)
    return LevelEffects(column, np.cumsum(is_common) * is_common, effects), own_effects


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


def centred_targets(training: Training) -> np.ndarray:
    """[row, effect]: what the effects predict, with a mean of 0."""
    targets = _class_codes(len(training.data.classes))[training.data.y]
    return targets - np.average(targets, axis=0, weights=training.row_weights)


def _class_codes(n_classes: int) -> np.ndarray:
    """[class, effect]: an effect for each class, or for many classes a few that mix them at random."""
    if n_classes > MAX_EFFECTS:
        return np.random.default_rng(0).normal(size=(n_classes, MAX_EFFECTS))
    return np.eye(n_classes)[:, 1:] if n_classes == 2 else np.eye(n_classes)


def _recoded(X: np.ndarray, columns: Sequence[LevelEffects], effects: Sequence[np.ndarray]) -> np.ndarray:
    recoded = np.hstack([X, *effects])
    for table in columns:
        recoded[:, table.column] = table.merged[text_positions(X[:, table.column])]
    return recoded
