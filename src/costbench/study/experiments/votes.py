"""The experiment on whether bagged votes are class probabilities, on domains where those are known.

The paper holds that votes measure the base learner's variance. So they are compared with two things: the true
probabilities, and the *picks*, which are how often models from independent samples pick each class.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from costbench.common.seeds import derive_seed
from costbench.costs.arrays import Costs
from costbench.costs.policy import cheapest, likeliest
from costbench.evaluation.uncertainty import mean_of_independent
from costbench.learners.bagging import Bag, total_votes
from costbench.learners.ensemble import Ensemble, Voting
from costbench.learners.models import Constant, FixedAnswers, Model, labels_from
from costbench.study.experiments.domain_learners import LEARNERS, learner_on, learners_on
from costbench.study.experiments.domains import (
    DOMAINS,
    EXTENT,
    EXTREME_DOMAIN,
    PICKING_MODELS,
    TEST_POINTS,
    Domain,
    ratio_costs,
)
from costbench.study.results.tables import SINGLE_MODEL, Row
from costbench.trees.c45.model import Tree

GRID = 90
COST_RATIOS = (1, 2, 3, 5, 7, 12, 20, 50)
EXTREME_LEARNERS = ("stump", "pruned", "linear", "nearest")  # A stump is a tree of one cut.
MAPPED = {(name, "pruned") for name in DOMAINS} | {("gaussians", "linear")}  # whose decision regions are kept
# The learner's own trees with smoothed leaves. The method of this name also leaves its trees unpruned.
SMOOTHED = "bagcost_laplace"
Scores = dict[str, dict[str, float]]  # of one sample: by method, and then by column


def synthetic_tables(
    name: str, sizes: list[int], n_repeats: int, n_bags: int, seed: int
) -> dict[str, list[Row]]:
    """One domain's rows of the synthetic tables: each learner is bagged at each sample size."""
    tables: dict[str, list[Row]] = defaultdict(list)
    extreme_samples = {}
    domain = DOMAINS[name]
    X = _test_points(name, seed)
    truth = domain.probabilities(X)
    all_picks = {size: pick_shares(domain, size, X, derive_seed(seed, name, size, "picks")) for size in sizes}
    for learner, size in product(LEARNERS, sizes):
        picks = all_picks[size][learner]
        seeds = _sample_seeds(name, size, n_repeats, seed)
        samples = [BaggedSample(domain, learner, size, n_bags, own_seed, X) for own_seed in seeds]

        found = {
            "synthetic": _averaged([_vote_scores(sample, truth, picks, domain.costs) for sample in samples])
        }
        if size == sizes[-1]:
            found["synthetic_votes"] = _votes_by_truth(samples, truth)
            if name == EXTREME_DOMAIN and learner in EXTREME_LEARNERS:
                extreme_samples[learner] = samples
            if (name, learner) in MAPPED:
                on_grid = BaggedSample(domain, learner, size, n_bags, seeds[0], _cell_centres())
                found["synthetic_regions"] = _regions(on_grid, domain)
        for table, rows in found.items():
            tables[table] += [{"domain": name, "learner": learner, "rows": size, **row} for row in rows]
    if name == EXTREME_DOMAIN:
        tables["synthetic_ratios"] += extreme_case_rows(sizes[-1], n_repeats, n_bags, seed, extreme_samples)
    return tables


def extreme_case_rows(
    n_rows: int,
    n_repeats: int,
    n_bags: int,
    seed: int,
    bagged: Mapping[str, list["BaggedSample"]],
) -> Iterator[Row]:
    """The rows of synthetic_ratios.csv: the extreme domain's ensembles, under ever steeper costs.

    `bagged` has, by learner, those that have been made already.
    """
    domain = DOMAINS[EXTREME_DOMAIN]
    X = _test_points(EXTREME_DOMAIN, seed)
    truth = domain.probabilities(X)
    seeds = _sample_seeds(EXTREME_DOMAIN, n_rows, n_repeats, seed)
    for learner in EXTREME_LEARNERS:
        if learner in bagged:
            samples = bagged[learner]
        else:
            samples = [BaggedSample(domain, learner, n_rows, n_bags, own_seed, X) for own_seed in seeds]
        for ratio in COST_RATIOS:
            setting = {"domain": EXTREME_DOMAIN, "learner": learner, "rows": n_rows, "cost_ratio": ratio}
            for row in _averaged([_boundary_scores(sample, truth, ratio_costs(ratio)) for sample in samples]):
                yield {**setting, **row}


class BaggedSample:
    """One ensemble on one sample of a domain, and what each method makes of it at some points."""

    def __init__(
        self, domain: Domain, learner: str, n_rows: int, n_bags: int, seed: int, points: np.ndarray
    ) -> None:
        X, y = domain.sample(n_rows, np.random.default_rng(seed))
        n_classes = len(domain.costs)
        self._ensemble = Ensemble(learner_on(learner, X, n_classes), X, y, n_bags, seed)
        self._points = points
        bag = FixedAnswers(self._ensemble.bag(Voting()).probabilities(points))  # two methods use them
        estimates: dict[str, Model] = {
            "constant": Constant(np.bincount(y, minlength=n_classes) / n_rows),
            SINGLE_MODEL: Bag([self._ensemble.learner.fit(y)], hard=True),
            "bagcost_hard": self._ensemble.bag(Voting(hard=True)),
            "bagcost": bag,
            "bagcost_calibrated": replace(self._ensemble.calibrated(), models=[bag]),
        }
        trees = [member for member in self._ensemble.members if isinstance(member, Tree)]
        if trees:
            estimates[SMOOTHED] = Bag([replace(tree, laplace=True) for tree in trees])
        self.votes = {method: model.probabilities(points) for method, model in estimates.items()}

    def decisions(self, matrix: np.ndarray) -> dict[str, np.ndarray]:
        """Each method's decisions at the points, under one cost matrix."""
        costs = Costs.of_matrices([matrix])
        decisions = {"bagging": likeliest(self.votes["bagcost"])}
        for method, voting in (("metacost_hard", Voting(hard=True)), ("metacost", Voting())):
            decisions[method] = labels_from(self._ensemble.metacost(costs, voting), self._points)
        return decisions | {method: cheapest(votes, matrix) for method, votes in self.votes.items()}


def pick_shares(domain: Domain, n_rows: int, points: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """By learner, [point, class]: the share of single models, each of a fresh sample, that pick the class."""
    rng = np.random.default_rng(seed)
    n_classes = len(domain.costs)
    picks = {name: np.zeros((len(points), n_classes)) for name in LEARNERS}
    for _ in range(PICKING_MODELS):
        X, y = domain.sample(n_rows, rng)
        for name, learner in learners_on(LEARNERS, X, n_classes).items():
            picks[name] += total_votes([learner.fit(y)], points, hard=True)
    return {name: counts / PICKING_MODELS for name, counts in picks.items()}


def excess_cost(decisions: np.ndarray, truth: np.ndarray, costs: np.ndarray) -> float:
    """The expected cost per row above that of the Bayes-optimal decision."""
    expected = costs @ truth.T  # [action, row], since numpy is slow along a short last axis
    return float((expected[decisions, np.arange(len(truth))] - expected.min(axis=0)).mean())


def _vote_scores(sample: BaggedSample, truth: np.ndarray, picks: np.ndarray, matrix: np.ndarray) -> Scores:
    scores = {}
    for method, decisions in sample.decisions(matrix).items():
        votes = sample.votes.get(method)
        scores[method] = {
            "excess_cost": excess_cost(decisions, truth, matrix),
            "probability_error": np.nan if votes is None else _distance(votes, truth),
            "one_class": float((decisions == decisions[0]).all()),
            "pick_error": np.nan if votes is None else _distance(votes, picks),
        }
    return scores


def _distance(first: np.ndarray, second: np.ndarray) -> float:
    """The root mean square difference."""
    return float(np.sqrt(((first - second) ** 2).mean()))


def _averaged(samples: Sequence[Scores]) -> Iterator[Row]:
    """For each method, each score's mean over the samples, and the margin of its 95% interval."""
    for method, scores in samples[0].items():
        row: dict[str, object] = {"method": method}
        for column in scores:
            interval = mean_of_independent([sample[method][column] for sample in samples])
            row |= {column: interval.estimate, f"{column}_margin": interval.margin}
        yield row


def _boundary_scores(sample: BaggedSample, truth: np.ndarray, matrix: np.ndarray) -> Scores:
    """Where each method puts its boundary, as the share of the points that get the expensive class."""
    scores = {}
    for method, decisions in {"optimal": cheapest(truth, matrix), **sample.decisions(matrix)}.items():
        votes = sample.votes.get(method)
        scores[method] = {
            "flagged": float(decisions.mean()),
            "excess_cost": excess_cost(decisions, truth, matrix),
            "unanimous": np.nan if votes is None else float((votes.max(axis=1) == 1).mean()),
        }
    return scores


def _sample_seeds(domain: str, n_rows: int, n_repeats: int, seed: int) -> list[int]:
    """All learners and both experiments get the same training samples."""
    return [derive_seed(seed, domain, n_rows, repeat) for repeat in range(n_repeats)]


def _test_points(domain: str, seed: int) -> np.ndarray:
    return DOMAINS[domain].points(TEST_POINTS, np.random.default_rng(derive_seed(seed, domain, "test")))


def _votes_by_truth(samples: Sequence[BaggedSample], truth: np.ndarray) -> Iterator[Row]:
    """Per bin of the last class's true probability: its mean, and the votes' mean and outer deciles."""
    bins = np.round(truth[:, -1] * 12)
    for method, number in product(samples[0].votes, np.unique(bins)):
        votes = np.concatenate([sample.votes[method][bins == number, -1] for sample in samples])
        low, high = np.quantile(votes, [0.1, 0.9])
        mean_truth = truth[bins == number, -1].mean()
        yield {"method": method, "truth": mean_truth, "vote": votes.mean(), "low": low, "high": high}


def _cell_centres() -> np.ndarray:
    """The centres of the grid's cells, from the bottom row up."""
    axis = ((np.arange(GRID) + 0.5) / GRID * 2 - 1) * EXTENT
    return np.column_stack([coordinate.ravel() for coordinate in np.meshgrid(axis, axis)])


def _regions(on_grid: BaggedSample, domain: Domain) -> Iterator[Row]:
    """Each method's decisions on the grid, as one letter for each cell."""
    optimal = cheapest(domain.probabilities(_cell_centres()), domain.costs)
    for method, labels in {"optimal": optimal, **on_grid.decisions(domain.costs)}.items():
        yield {"method": method, "decisions": "".join("abc"[label] for label in labels)}
