"""The cells of a column of free text or of codes, which are too many to be a model's levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from costbench.common.names import canonical
from costbench.problems.word_hashes import WordHashes

MANY_LEVELS = 100
_FEW_LEVELS = 20
_MOST_BRANCHES = 8  # C4.5 sends a blank down every level's branch. This is for an average row.
# A saved model keeps the spellings of codes. So this must never change.
CODE_BYTES = 64  # Longer codes are told apart by their start alone.


@dataclass(frozen=True, eq=False)
class Texts:
    """A column's distinct texts. A row holds the position of its own, or NaN if it has none."""

    values: Sequence[str]
    # For each row that a saved model will learn from: its text's position, and a number for its case.
    cases: tuple[np.ndarray, np.ndarray] | None = None
    keeps_rare: bool = False  # Whether a model may keep what few cases have, as an estimator does its levels.

    @cached_property
    def hashed(self) -> WordHashes:
        """Each text's words and pairs of words. The last entry is blank."""
        return WordHashes.of([*self.values, ""])

    @cached_property
    def words(self) -> Any:
        """[text, hash]: the same, as a sparse matrix whose rows have length 1."""
        return self.hashed.as_matrix()

    @cached_property
    def codes(self) -> np.ndarray:
        """[text]: its bytes, without spaces or letter case. The last entry is blank."""
        spellings = ["".join(canonical(text).split()).upper().encode()[:CODE_BYTES] for text in self.values]
        return np.array([*spellings, b""])


def is_code(n_levels: int, blank_share: float) -> bool:
    """Whether a nominal column has too many levels for learners to take them one by one."""
    return n_levels > MANY_LEVELS or (n_levels > _FEW_LEVELS and n_levels * blank_share > _MOST_BRANCHES)


def text_positions(values: np.ndarray) -> np.ndarray:
    """Rows' cells as indices of a table by text or by level. A missing one picks its last entry."""
    return np.nan_to_num(values, nan=-1).astype(int)
