"""Our hashes of words against scikit-learn's, with which earlier releases saved their models."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import HashingVectorizer

from costbench.problems import word_hashes
from costbench.problems.word_hashes import N_HASHES, WORD, WordHashes

THEIRS = HashingVectorizer(
    token_pattern=WORD, ngram_range=(1, 2), n_features=N_HASHES, binary=True, alternate_sign=False
)


@given(st.lists(st.text() | st.text("ab_ É退,\n"), min_size=1))
@example([""])
@example(["", "İ ẞ ΟΔΟΣ", "...", "a a a", "退款 ภาษา \U0001d49c\ud800b", "x" * 1001, ""])
@example(["x" * length for length in range(10)])
def test_the_hashes_are_scikit_learns(texts):
    assert (WordHashes.of(texts).as_matrix() != THEIRS.transform(texts)).nnz == 0


def test_a_product_is_that_of_the_sparse_matrix(monkeypatch):
    monkeypatch.setattr(word_hashes, "_TEXTS_AT_ONCE", 7)
    rng = np.random.default_rng(0)
    texts = [*(" ".join(rng.choice(list("abcdefgh"), rng.integers(9))) for _ in range(50)), "z", ""]
    matrix = THEIRS.transform(texts)
    hashes = np.unique(matrix[:20].indices)[::2]
    weights = rng.normal(size=(len(hashes), 3))
    for rows in ([-1, 3, 50, 17], range(50), [-1], []):
        rows = np.array(rows, int)
        found = WordHashes.of(texts).product(rows, hashes, weights)
        np.testing.assert_allclose(found, matrix[rows][:, hashes] @ weights, atol=1e-14, strict=True)
