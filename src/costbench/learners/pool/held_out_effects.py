"""The training rows' own effects. An *effect* is what a level, a code or a text adds to a class's chance.

A training row's effect comes from the other rows, so that it cannot give its own label away.
"""

from collections.abc import Callable

import numpy as np

from costbench.learners.training import Training

FOLDS = 5
MAX_EFFECTS = 12  # numbers for one column
_FEWEST_ALIKE = 4  # rows with the same effect, for a tree to learn anything of them alone
_DEVIATIONS_PER_MEDIAN = 1.5  # for the size of a Gaussian value

# From a mask of the rows to learn from, and one of the rows to answer for: their effects by [row, effect].
FitAndAnswer = Callable[[np.ndarray, np.ndarray], np.ndarray]


def held_out_effects(training: Training, fit_and_answer: FitAndAnswer) -> np.ndarray:
    """[row, effect]: each row's effects by the other inner folds. With times, the earliest rows get 0.

    A level's rows in one fold would all have the same value. Trees could know the level by that, and would
    then mistake it on new rows, whose value is a little different. So such values are blurred by about that
    difference.
    """
    effects = np.zeros(training.once(centred_targets).shape)
    for split in training.inner_splits(FOLDS):
        effects[split.test] = fit_and_answer(split.train, split.test)

    _, values, counts = np.unique(
        effects.sum(axis=1) + effects[:, 0], return_inverse=True, return_counts=True
    )
    is_blurred = (counts[values] >= _FEWEST_ALIKE) & effects.any(axis=1)
    if is_blurred.any():
        differences = effects[is_blurred] - fit_and_answer(np.ones(len(effects), bool), is_blurred)
        # One scale serves all levels, since a level's own difference would tell of its rows' labels.
        root_counts = np.sqrt(counts[values[is_blurred], None])
        scale = _DEVIATIONS_PER_MEDIAN * np.median(np.abs(differences) * root_counts, axis=0)
        rng = np.random.default_rng([training.seed, len(counts), int(is_blurred.sum())])
        effects[is_blurred] += rng.normal(size=differences.shape) * scale / root_counts
    return effects


def centred_targets(training: Training) -> np.ndarray:
    """[row, effect]: what the effects predict, with a mean of 0."""
    targets = _class_codes(len(training.data.classes))[training.data.y]
    return targets - np.average(targets, axis=0, weights=training.row_weights)


def _class_codes(n_classes: int) -> np.ndarray:
    """[class, effect]: an effect for each class, or for many classes a few that mix them at random."""
    if n_classes > MAX_EFFECTS:
        return np.random.default_rng(0).normal(size=(n_classes, MAX_EFFECTS))
    return np.eye(n_classes)[:, 1:] if n_classes == 2 else np.eye(n_classes)
