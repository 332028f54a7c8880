"""What the features of text and codes share. Each is an *effect*: what a cell adds to a class's chance."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from costbench.learners.pool.held_out_effects import MAX_EFFECTS
from costbench.learners.training import Training
from costbench.problems.problem import Column
from costbench.problems.rare_levels import FEWEST_ROWS
from costbench.problems.texts import text_positions

EFFECT_OF = "the effect of"


def shared_by_cases(training: Training, column: int, things: Any) -> np.ndarray:
    """[thing]: whether so many cases have it that it cannot identify one, and so a model may keep it.

    `things` is sparse, by [text, thing]: the words or prefixes of each of the column's texts.
    Only training rows count. A test row must not lift its own code over the bar, since no new row can.
    """
    texts, groups = training.data.columns[column].own_texts, training.problem.groups
    own = text_positions(training.data.X[:, column])
    n_cases = _count_cases(things, own, np.arange(len(own)) if groups is None else groups)
    if texts.cases:  # Where few cases repeat there are no groups, but one case may still have many rows.
        n_cases = np.minimum(n_cases, _count_cases(things, *texts.cases))
    return n_cases >= (1 if texts.keeps_rare else FEWEST_ROWS)


def _count_cases(things: Any, texts: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """[thing]: how many cases have it, given each row's text and case."""
    from scipy.sparse import csr_matrix

    n_texts = things.shape[0]
    has_text = csr_matrix((np.ones(len(cases)), (cases, texts % n_texts)), (cases.max() + 1, n_texts))
    return np.asarray((has_text @ things).getnnz(axis=0))


def are_effects(effects: np.ndarray, n_things: int, n_effects: int) -> bool:
    """Whether an array from a file has finite numbers, by [thing, effect]."""
    return effects.shape == (n_things, n_effects) and bool(np.isfinite(effects).all())


def describe_effects(source: str, classes: Sequence[str]) -> list[Column]:
    """The effects as columns, named in words. `source` is what has them."""
    if len(classes) > MAX_EFFECTS:
        return [Column(f"{EFFECT_OF} {source} on mix {n} of the classes") for n in range(1, MAX_EFFECTS + 1)]
    named = classes[1:] if len(classes) == 2 else classes
    return [Column(f"{EFFECT_OF} {source} on the chance of {name}") for name in named]
