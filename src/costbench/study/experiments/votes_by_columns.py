"""The experiment on how the columns and the noise change what the votes of pruned trees follow.

As in `votes`, each estimate is compared with the true probabilities and with the picks. Here the table has a
row for each training sample, so that any two distances can be compared in pairs.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from typing import cast

import numpy as np

from costbench.common.seeds import derive_seed
from costbench.learners.bagging import Bag, bootstrap_counts, fit_members
from costbench.learners.models import Constant, Model
from costbench.study.experiments.domain_learners import learner_on
from costbench.study.experiments.domain_variants import WITH_IRRELEVANT, Variant
from costbench.study.experiments.domains import DOMAINS, PICKING_MODELS_PER_SAMPLE, TEST_POINTS, Domain
from costbench.study.results.tables import PICKS, SINGLE_MODEL, SINGLE_SHARES, WITHOUT_COPIES, Row
from costbench.trees.c45.model import Tree


def columns_table(
    trials: Sequence[tuple[int, Variant]], n_repeats: int, n_bags: int, seed: int
) -> Iterator[Row]:
    """The rows of synthetic_columns.csv for some sample sizes, each with a variant.

    Wide trees are slow to fit, so it takes only half of the repeats.
    """
    n_samples = math.ceil(n_repeats / 2)
    for (size, variant), name in product(trials, DOMAINS):
        domain = variant.of(DOMAINS[name])
        own_seed = derive_seed(seed, name, size, "columns")
        points = domain.points(TEST_POINTS, np.random.default_rng(own_seed))
        truth = domain.probabilities(points)
        samples = [
            draw_sample(domain, size, n_bags, derive_seed(own_seed, i), points, variant == WITH_IRRELEVANT)
            for i in range(n_samples)
        ]
        setting = {
            "domain": name,
            "rows": size,
            **asdict(variant),
            "best_error": 1 - truth.max(axis=1).mean(),
        }
        for row in distances(samples, truth):
            yield {**setting, **row}


@dataclass(frozen=True)
class Sample:
    """What each method makes of one training sample, and a part of the picks that belongs to it alone."""

    votes: dict[str, np.ndarray]  # by method: [point, class]
    leaves: dict[str, float]  # by method: those of its mean tree
    picks: np.ndarray  # [point, class]: from a few trees, each of a fresh sample


def draw_sample(
    domain: Domain, n_rows: int, n_bags: int, seed: int, points: np.ndarray, without_copies: bool
) -> Sample:
    """Train on one sample. `without_copies` adds a bag of the same rows, in which each counts only once."""
    rng = np.random.default_rng(seed)
    n_classes = len(domain.costs)
    X, y = domain.sample(n_rows, rng)
    learner = learner_on("pruned", X, n_classes)
    tree = learner.fit(y)
    members = fit_members(learner, y, n_bags, seed)
    bags = {
        SINGLE_MODEL: Bag([tree], hard=True),
        SINGLE_SHARES: Bag([tree]),
        "bagcost_hard": Bag(members, hard=True),
        "bagcost": Bag(members),
    }
    if without_copies:
        drawn = [np.minimum(bootstrap_counts(n_rows, seed, member), 1) for member in range(n_bags)]
        bags[WITHOUT_COPIES] = Bag([learner.fit(y, weights) for weights in drawn], hard=True)

    models: dict[str, Model] = {"constant": Constant(np.bincount(y, minlength=n_classes) / n_rows), **bags}
    fresh_samples = (domain.sample(n_rows, rng) for _ in range(PICKING_MODELS_PER_SAMPLE))
    picking = [learner_on("pruned", rows, n_classes).fit(labels) for rows, labels in fresh_samples]
    return Sample(
        votes={method: model.probabilities(points) for method, model in models.items()},
        leaves={method: _mean_leaves(bag) for method, bag in bags.items()},
        picks=Bag(picking, hard=True).probabilities(points),
    )


def distances(samples: Sequence[Sample], truth: np.ndarray) -> Iterator[Row]:
    """For each method and sample, the distances to the truth and to the picks. The picks have rows too."""
    parts = np.array([sample.picks for sample in samples])
    for method in samples[0].votes:
        votes = np.array([sample.votes[method] for sample in samples])
        to_truth = _distances(votes, truth)
        to_picks = jackknife(_mean_distance_to_picks, votes, parts)
        uncorrected = _distances(votes, parts.mean(axis=0))
        for i, sample in enumerate(samples):
            yield _row(method, i, to_truth[i], to_picks[i], uncorrected[i], sample.leaves.get(method, np.nan))

    to_truth = jackknife(lambda kept: float(_distances(kept.mean(axis=0), truth)), parts)
    for i, distance in enumerate(to_truth):
        yield _row(PICKS, i, distance)


def jackknife(statistic: Callable[..., float], *arrays: np.ndarray) -> np.ndarray:
    """A statistic's pseudo-values: one for each sample, which is the first axis of the arrays.

    Picks from a limited number of trees are noisy. That lengthens a distance to them, and gives all samples'
    distances a common error. The pseudo-values' mean removes the first, and their spread counts the second.
    """
    count = len(arrays[0])
    whole = statistic(*arrays)
    if count == 1:
        return np.array([whole])
    without_each = [statistic(*(np.delete(array, i, axis=0) for array in arrays)) for i in range(count)]
    return count * whole - (count - 1) * np.array(without_each)


def _mean_distance_to_picks(votes: np.ndarray, parts: np.ndarray) -> float:
    return float(_distances(votes, parts.mean(axis=0)).mean())


def _distances(estimates: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The root mean square difference over the last two axes, which are the points and the classes."""
    return np.sqrt(((estimates - target) ** 2).mean(axis=(-2, -1)))


def _mean_leaves(bag: Bag) -> float:
    return float(np.mean([cast(Tree, member).n_leaves for member in bag.members]))


def _row(
    method: str,
    sample: int,
    to_truth: float,
    to_picks: float = np.nan,
    uncorrected: float = np.nan,
    leaves: float = np.nan,
) -> Row:
    return {
        "method": method,
        "sample": sample,
        "probability_error": to_truth,
        "pick_error": to_picks,
        "uncorrected_pick_error": uncorrected,
        "leaves": leaves,
    }
