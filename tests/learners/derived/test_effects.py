"""The effects of codes and of words, on simulations whose truth is known."""

import numpy as np
import pytest

from costbench.learners.derived.codes import fit_codes
from costbench.learners.derived.words import fit_words
from costbench.learners.training import Training
from costbench.problems.problem import Column, Dataset, Kind, Problem
from costbench.problems.rare_levels import without_rare_levels
from costbench.problems.texts import Texts


def rows_of(cells, kind):
    texts = sorted({cell for cell in cells if cell})
    position = {text: at for at, text in enumerate(texts)}
    X = np.array([[position.get(cell, np.nan)] for cell in cells], float)
    return X, (Column("own", kind=kind, texts=Texts(texts)),)


def fitted(cells, y, kind=Kind.CODE, units=None, weights=None):
    """A function from new cells to their effects, the training rows' own effects, and the feature."""
    X, columns = rows_of(cells, kind)
    data = Dataset(X, np.asarray(y, int), columns, tuple("abcd"[: max(np.max(y) + 1, 2)]))
    data = without_rare_levels(data, np.arange(len(X)), units)
    fit = fit_codes if kind is Kind.CODE else fit_words
    feature, own = fit(Training(Problem(data), 0, weights=weights), 0)
    return lambda new: feature(*rows_of(new, kind)).squeeze(), own, feature


def random_codes(n_codes, rng):
    return np.array([f"{number:x}Z" for number in rng.choice(16**6, n_codes, replace=False) + 16**6])


def test_a_code_is_shrunk_as_bayes_rule_says():
    """With risks from Beta(2, 2), k of n rows give a posterior mean of (k + 2) / (n + 4)."""
    rng = np.random.default_rng(0)
    codes, risks, sizes = random_codes(3000, rng), rng.beta(2, 2, 3000), rng.integers(3, 20, 3000)
    own = np.repeat(np.arange(3000), sizes)
    y = rng.random(len(own)) < risks[own]
    effects_of, _, _ = fitted(codes[own], y)
    posterior = (np.bincount(own, y) + 2) / (sizes + 4)
    assert np.abs(effects_of(codes) + y.mean() - posterior).mean() < 0.015


def test_a_rare_or_new_code_takes_its_prefixs_effect_and_a_strange_one_none():
    rng = np.random.default_rng(0)
    numbers = rng.integers(100_000, size=6000)
    y = rng.random(6000) < np.where(numbers // 10_000 == 0, 0.8, 0.2)
    effects_of, _, _ = fitted([f"{number:05}" for number in numbers], y)
    assert effects_of(["01234", "71234"]) + y.mean() == pytest.approx([0.8, 0.2], abs=0.05)
    assert effects_of(["1234", "1234.0"]).tolist() == [effects_of(["01234"])] * 2  # as a spreadsheet saves it
    assert effects_of(["SW1A 1AA", ""]).tolist() == [0, 0]


def test_a_code_matches_in_any_letter_case_and_spacing_and_a_blank_is_a_code():
    cells = np.repeat([f"AB{n} 1CD" for n in range(150)] + [""] * 30, 20)
    y = np.random.default_rng(0).random(len(cells)) < np.where(np.isin(cells, ["AB7 1CD", ""]), 0.95, 0.1)
    effects_of, _, _ = fitted(cells, y)
    as_trained, respelt, blank = effects_of(["AB7 1CD", "ab71cd", ""])
    assert as_trained == respelt > 0.3
    assert blank > 0.6


@pytest.mark.parametrize("kind", [Kind.CODE, Kind.TEXT])
def test_a_training_rows_effect_does_not_give_its_label_away(kind):
    """Half of the codes have a risk, and the other half none. A row's own label must not help in those."""
    rng = np.random.default_rng(0)
    own = rng.integers(2000, size=8000)
    y = rng.random(8000) < np.where(own < 1000, own % 2, 0.5)
    cells = random_codes(2000, rng)[own]
    effects_of, held_out, _ = fitted(cells, y, kind)
    is_noise = own >= 1000
    assert abs(np.corrcoef(held_out[is_noise, 0], y[is_noise])[0, 1]) < 0.06
    assert np.corrcoef(held_out[~is_noise, 0], y[~is_noise])[0, 1] > 0.7
    assert (
        np.corrcoef(effects_of(cells)[is_noise], y[is_noise])[0, 1] > 0.3
    )  # as it would, were it not held out


def test_codes_without_signal_seldom_have_any_effect():
    rng = np.random.default_rng(0)
    codes = random_codes(500, rng)
    kept = [fitted(rng.choice(codes, 2000), rng.random(2000) < 0.3)[2].knows_any for _ in range(30)]
    assert np.mean(kept) < 0.35


@pytest.mark.parametrize("kind", [Kind.CODE, Kind.TEXT])
def test_what_only_one_or_two_cases_have_is_not_kept(kind):
    """The first customer has ten rows."""
    cells = ["xavier"] * 10 + ["yvonne"] * 2 + ["zone"] * 3 + [f"k{n % 20}" for n in range(400)]
    y = [1] * 15 + [n % 2 for n in range(400)]
    effects_of, _, _ = fitted(cells, y, kind, units=np.maximum(np.arange(415) - 9, 0))
    assert (effects_of(["xavier", "yvonne", "zone"]) != 0).tolist() == [False, False, True]


def test_weights_count_and_each_of_several_classes_has_an_effect():
    cells = np.repeat([f"{n:x}k" for n in range(120)], 40)
    y = np.where(np.arange(4800) % 2, 2, np.arange(4800) // 40 % 2)
    effects_of, _, _ = fitted(cells, y, weights=np.where(y == 2, 0.5, 1.5))
    assert effects_of(["0k"]) + np.array([3, 3, 2]) / 8 == pytest.approx([0.75, 0, 0.25], abs=0.03)


@pytest.mark.parametrize(
    ("risky", "safe", "filler"),
    [("not good", "very good", "parcel "), ("退款", "谢谢", "我的包裹"), ("ÉCHEC", "réussi", "colis, ")],
)
def test_words_and_pairs_of_words_tell_in_any_script(risky, safe, filler):
    rng = np.random.default_rng(0)
    y = rng.random(400) < 0.5
    cells = [f"{filler}{risky if label else safe} {rng.integers(10**6)}" for label in y]
    effects_of, _, _ = fitted(cells, y, Kind.TEXT)
    assert effects_of([f"{filler}{risky.lower()} 1", f"{filler}{safe} 1"]) == pytest.approx(
        [0.5, -0.5], abs=0.1
    )
    assert effects_of(["unheard", ""]).tolist() == [0, 0]


def test_the_hash_of_a_word_is_part_of_the_file_format():
    assert Texts(["Refund"]).words[0].indices.tolist() == [198_941]
