"""The experiment that varies the synthetic domains' columns and noise."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from costbench.evaluation.uncertainty import mean_of_independent
from costbench.study.experiments.domain_variants import VARIANTS, Variant, trials
from costbench.study.experiments.domains import DOMAINS
from costbench.study.experiments.votes_by_columns import Sample, columns_table, distances, draw_sample
from costbench.study.results.tables import COLUMNS


@pytest.mark.parametrize("noise", [0.25, 1, 3])
@pytest.mark.parametrize("rotated", [False, True])
def test_a_variant_of_the_gaussians_has_its_closed_form(noise, rotated):
    """Their log-odds are twice the first column. A rotation gives each of 9 columns a third of that."""
    domain = Variant(9, rotated, noise).of(DOMAINS["gaussians"])
    slopes = (np.full(9, 2 / 3) if rotated else 2 * np.eye(9)[0]) / noise
    X, y = domain.sample(40_000, np.random.default_rng(0))
    np.testing.assert_allclose(domain.probabilities(X)[:, 1], expit(X @ slopes), atol=1e-9)
    fitted = LogisticRegression(C=np.inf).fit(X, y).coef_[0]
    assert fitted == pytest.approx(slopes, abs=0.05 * np.linalg.norm(slopes) + 0.02)


@pytest.mark.parametrize("name", DOMAINS)
def test_columns_keep_the_truth_and_noise_keeps_the_likeliest_class(name):
    def truth(domain):
        return domain.probabilities(domain.points(500, np.random.default_rng(0)))

    own = truth(DOMAINS[name])
    for variant in VARIANTS:
        changed = truth(variant.of(DOMAINS[name]))
        assert (changed.argmax(axis=1) == own.argmax(axis=1)).all()
        assert np.allclose(changed, own) == (variant.noise == 1)


def test_the_distance_to_noisy_picks_is_corrected_and_its_interval_covers():
    """Votes lie 0.1 from the picks, which are counted on 40 trees. Uncorrected, that seems to be 0.127."""
    rng = np.random.default_rng(0)
    picks = np.full((30, 1), 0.5)
    intervals, uncorrected = [], []
    for _ in range(200):
        samples = [Sample({"votes": picks + 0.1}, {}, rng.binomial(8, picks) / 8) for _ in range(5)]
        rows = [row for row in distances(samples, picks) if row["method"] == "votes"]
        intervals.append(mean_of_independent([row["pick_error"] for row in rows]))
        uncorrected.append(rows[0]["uncorrected_pick_error"])
    assert np.mean(uncorrected) == pytest.approx(np.sqrt(0.1**2 + 0.25 / 40), abs=0.003)
    assert np.mean([interval.estimate for interval in intervals]) == pytest.approx(0.1, abs=0.005)
    assert np.mean([interval.holds(0.1) for interval in intervals]) > 0.9


def test_one_sample_gives_plain_distances():
    sample = Sample({"votes": np.array([[0.9, 0.1]])}, {}, np.array([[1.0, 0.0]]))
    votes, picks = distances([sample], np.array([[0.6, 0.4]]))
    found = [votes["probability_error"], votes["pick_error"], picks["probability_error"]]
    assert found == pytest.approx([0.3, 0.1, 0.4])


def test_the_controls_are_one_tree_and_a_bag_whose_rows_count_once():
    domain = Variant(columns=10).of(DOMAINS["gaussians"])
    points = domain.points(200, np.random.default_rng(0))
    sample = draw_sample(domain, 1500, 10, 0, points, without_copies=True)
    assert (sample.votes["single_model"].argmax(axis=1) == sample.votes["single_shares"].argmax(axis=1)).all()
    assert set(sample.votes["single_model"].flat) == {0, 1} != set(sample.votes["single_shares"].flat)
    assert sample.leaves["bagcost_hard"] > 3 * sample.leaves["hard_without_copies"]


def test_the_table_has_the_middle_size_and_the_largest_and_half_of_the_repeats():
    table = pd.DataFrame(columns_table(trials([10, 20, 30, 40]), 3, 2, 0))
    assert list(table) == COLUMNS["synthetic_columns"]
    assert set(table["rows"]) == {20, 40}
    assert set(table["sample"]) == {0, 1}
    assert table["probability_error"].notna().all()
    plain = table.query("domain == 'gaussians' and noise == 1")
    assert plain["best_error"].to_numpy() == pytest.approx(0.1587, abs=0.012)  # the normal's tail past 1
