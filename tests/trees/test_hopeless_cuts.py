"""The bound that spares a node of small weights the search for a cut."""

import numba
import numpy as np
from scipy.special import xlogy

from costbench.trees.c45.cuts import Search, is_hopeless
from costbench.trees.c45.presort import ROW_BITS
from costbench.trees.compiled import TOLERANCE

MIN_SIDE = 2


@numba.njit
def is_ruled_out(search, weights, sides):
    """Only compiled code can call a helper."""
    return is_hopeless(search, weights, sides)


def info(counts):
    """In bits, of class weights along the last axis."""
    total = counts.sum(axis=-1)
    return (xlogy(total, total) - xlogy(counts, counts).sum(axis=-1)) / np.log(2)


def has_a_valid_cut(labels, weights, n_classes):
    """By scoring every cut between the rows, which are in order."""
    lefts = np.cumsum(np.eye(n_classes)[labels] * weights[:, None], axis=0)
    everyone = lefts[-1]
    lefts = lefts[(lefts.sum(axis=1) >= MIN_SIDE) & ((everyone - lefts).sum(axis=1) >= MIN_SIDE)]
    return (info(everyone) - info(lefts) - info(everyone - lefts)).max() > np.log2(len(lefts))


def test_it_rules_out_most_noise_and_never_a_valid_cut():
    rng = np.random.default_rng(0)
    rows, outcomes = np.arange(300), []
    for strength in np.linspace(0, 4, 200):
        n_classes = rng.integers(2, 5)
        scores = rng.normal(size=(300, n_classes))
        scores[: rng.integers(20, 280), 0] += strength
        labels, weights = scores.argmax(axis=1), np.where(rng.random(300) < 0.02, 1, 0.1)
        sides = np.c_[np.zeros(n_classes), np.bincount(labels, weights, n_classes)]
        keys, total = rows << ROW_BITS | rows, weights.sum()
        search = Search(
            keys, labels, rows * 1.0, 0, np.empty(0), total, info(sides[:, 1]), MIN_SIDE, TOLERANCE * total
        )
        outcomes.append((is_ruled_out(search, weights, sides), has_a_valid_cut(labels, weights, n_classes)))
        assert not sides[:, 0].any()
    hopeless, valid = np.transpose(outcomes)
    assert valid.sum() > 50
    assert not (hopeless & valid).any()
    assert hopeless[:20].mean() > 0.6
