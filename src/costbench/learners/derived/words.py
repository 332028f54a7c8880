"""Free text becomes the effect of its words, by ridge regression on their hashes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from costbench.common.parts import part
from costbench.learners.derived.effects import (
    are_effects,
    describe_effects,
    shared_by_cases,
)
from costbench.learners.pool.held_out_effects import centred_targets, held_out_effects
from costbench.learners.training import Training
from costbench.problems.problem import Column
from costbench.problems.texts import text_positions
from costbench.problems.word_hashes import N_HASHES

# The variances that a word's weight may come from, in units of the target's.
_PRIOR_VARIANCES = np.append(0, 4.0 ** np.arange(-2, 4))
_ROUNDS = 100
_ENOUGH_WORDS = 20_000  # to learn how common each variance is


@part("word_effects", "column", "hashes", "weights")
@dataclass(frozen=True)
class WordEffects:
    """A weight for the hash of each word, and of each pair of words, that several cases have."""

    column: int
    hashes: np.ndarray
    weights: np.ndarray  # [hash, effect]

    @property
    def reads(self) -> dict[str, int]:
        return {"column": self.column}

    @property
    def knows_any(self) -> bool:
        return bool(self.weights.any())

    def __call__(self, X: np.ndarray, columns: Sequence[Column]) -> np.ndarray:
        distinct, own = np.unique(text_positions(X[:, self.column]), return_inverse=True)
        return columns[self.column].own_texts.hashed.product(distinct, self.hashes, self.weights)[own]

    def describe(self, columns: Sequence[Column], classes: Sequence[str]) -> list[Column]:
        return describe_effects(f"the words in {columns[self.column].name}", classes)

    def is_sound(self, n_values: int) -> bool:
        are_hashes = self.hashes.dtype.kind == "i" and np.isin(self.hashes // N_HASHES, 0).all()
        return bool(
            are_hashes and self.hashes.ndim == 1 and are_effects(self.weights, len(self.hashes), n_values)
        )


def fit_words(training: Training, column: int) -> tuple[WordEffects, np.ndarray]:
    """The column's weights, and the training rows' own effects."""
    texts = training.data.columns[column].own_texts
    hashes = np.flatnonzero(shared_by_cases(training, column, texts.words))
    words = texts.words[text_positions(training.data.X[:, column])][:, hashes]
    targets, row_weights = training.once(centred_targets), training.row_weights

    def fit_and_answer(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        return words[test] @ _weights(words[train], targets[train], row_weights[train])

    fitted = WordEffects(column, hashes, _weights(words, targets, row_weights))
    return fitted, held_out_effects(training, fit_and_answer)


def _weights(words: Any, targets: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
    """[hash, effect]: ridge regression, with less penalty on a word the more it says by itself.

    With one penalty for all, a few telling words would drown among thousands of others.
    """
    from sklearn.linear_model import Ridge

    weights = np.zeros((words.shape[1], targets.shape[1]))
    lengths = np.sqrt(np.maximum(words.power(2).T @ row_weights**2, 1e-12))
    for effect, target in enumerate(targets.T):
        if not (words.nnz and np.ptp(target)):
            continue
        target = target - np.average(target, weights=row_weights)
        z_scores = words.T @ (row_weights * target) / (lengths * target.std())
        scales = np.sqrt(_expected_squares(z_scores, lengths))
        scaled = words.copy()
        scaled.data *= scales[scaled.indices]
        ridge = Ridge(fit_intercept=False, solver="lsqr", tol=1e-3).fit(scaled, target, row_weights)
        weights[:, effect] = ridge.coef_ * scales
    return weights


def _expected_squares(z_scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """[word]: the expected square of its weight, given its z-score, by empirical Bayes.

    The prior is a mixture of normals, whose shares are fitted to all the words by EM. So it suits both a text
    in which three words matter, and one in which all do a little.
    """
    from scipy.special import softmax

    variances = 1 + np.outer(lengths**2, _PRIOR_VARIANCES)  # [word, component]: of the z-score
    likelihoods = softmax(-(z_scores[:, None] ** 2 / variances + np.log(variances)) / 2, axis=1)
    sample = likelihoods[:: 1 + len(likelihoods) // _ENOUGH_WORDS]
    shares = np.ones(len(_PRIOR_VARIANCES))
    for _ in range(_ROUNDS):
        counts = shares * (sample.T @ (1 / (sample @ shares)))
        shares = counts + 1e-3  # A word outside the sample may need any component.
    posteriors = likelihoods * shares / (likelihoods @ shares)[:, None]
    means = (1 - 1 / variances) * (z_scores / lengths)[:, None]
    return (posteriors * (means**2 + _PRIOR_VARIANCES / variances)).sum(axis=1)
