"""The cells of a column of free text or of codes, which are too many to be a model's levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from costbench.common.names import canonical

MANY_LEVELS = 100
_FEW_LEVELS = 20
_MOST_BRANCHES = 8  # C4.5 sends a blank down every level's branch. This is for an average row.
# A saved model keeps the hashes of words and the spellings of codes. So these must never change.
N_HASHES = 2**18
CODE_BYTES = 64  # Longer codes are told apart by their start alone.
# Japanese, Chinese and Thai put no spaces between words, so each of their characters counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+"


@dataclass(frozen=True, eq=False)
class Texts:
    """A column's distinct texts. A row holds the position of its own, or NaN if it has none."""

    values: Sequence[str]
    # For each row that a saved model will learn from: its text's position, and a number for its case.
    cases: tuple[np.ndarray, np.ndarray] | None = None
    keeps_rare: bool = False  # Whether a model may keep what few cases have, as an estimator does its levels.

    @cached_property
    def words(self) -> Any:
        """[text, hash]: its words and pairs of words, as a sparse row of length 1. The last row is blank."""
        from sklearn.feature_extraction.text import HashingVectorizer

        hasher = HashingVectorizer(
            token_pattern=WORD, ngram_range=(1, 2), n_features=N_HASHES, binary=True, alternate_sign=False
        )
        return hasher.transform([*self.values, ""])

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
