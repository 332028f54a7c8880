"""Are bagged votes class probabilities? Ensembles on domains where the truth is known."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from costbench.costs.arrays import Costs
from costbench.costs.policy import cheapest, likeliest
from costbench.learning.bagging import Bag
from costbench.learning.ensemble import Ensemble, Voting
from costbench.learning.models import Learner, Model, labels_from
from costbench.learning.softmax import fit_softmax, softmax
from costbench.seeds import derive_seed
from costbench.study.domains import DOMAINS, EXTENT, Domain
from costbench.study.tables import Row
from costbench.tree.fit import TreeLearner, TreeSettings
from costbench.tree.model import Tree

TREES = {"stump": TreeSettings(max_depth=1), "pruned": TreeSettings(), "unpruned": TreeSettings(prune=False)}
LEARNERS = (*TREES, "linear")
GRID = 90
TEST_POINTS = 2_000
MAPPED = {(name, "pruned") for name in DOMAINS} | {("gaussians", "linear")}  # whose decision regions are kept
# The learner's own trees with smoothed leaves. The method of this name also leaves its trees unpruned,
# so figures and tables give this one a label of its own.
SMOOTHED = "bagcost_laplace"


@dataclass(frozen=True)
class Linear:
    """A fitted logistic regression."""

    slopes: np.ndarray  # [class, attribute]
    offsets: np.ndarray

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.slopes @ X.T + self.offsets[:, None]).T


@dataclass(frozen=True)
class LinearLearner:
    """Logistic regression with the first class as reference, light enough to fit thousands of times."""

    X: np.ndarray
    n_classes: int

    def with_labels(self, labels: Sequence[Any]) -> "LinearLearner":
        return replace(self, n_classes=len(labels))

    def fit(self, y: np.ndarray, weights: np.ndarray | None = None, seed: int | None = None) -> Linear:
        weights = np.ones(len(y)) if weights is None else weights
        rows = np.flatnonzero(weights)
        k = self.n_classes
        # One feature for each attribute and class but the first: the attribute, in that class's score alone.
        features = np.einsum("ic,na->iacn", np.eye(k)[1:], self.X[rows]).reshape(-1, k, len(rows))
        size = len(features) + k
        theta = fit_softmax(features, y[rows], weights[rows], np.zeros(size), np.full(size, 0.1))
        slopes = np.vstack([np.zeros(self.X.shape[1]), theta[:-k].reshape(k - 1, -1)])
        return Linear(slopes, theta[-k:])


@dataclass(frozen=True)
class Answers:
    """By method, for some points."""

    probabilities: dict[str, np.ndarray]
    decisions: dict[str, np.ndarray]


class BaggedSample:
    """One ensemble on one sample of a domain, and every way to turn it into probabilities or decisions."""

    def __init__(self, domain: Domain, learner_name: str, n_rows: int, n_bags: int, seed: int) -> None:
        X, y = domain.sample(n_rows, np.random.default_rng(seed))
        n_classes = len(domain.costs)
        learner: Learner = LinearLearner(X, n_classes)
        if learner_name in TREES:
            learner = TreeLearner.on(X, np.zeros(2, int), n_classes, TREES[learner_name])
        ensemble = Ensemble(learner, X, y, n_bags, seed)
        self._matrix = domain.costs
        self._estimates: dict[str, Model] = {
            "bagcost_hard": ensemble.bag(Voting(hard=True)),
            "bagcost": ensemble.bag(Voting()),
            "bagcost_calibrated": ensemble.calibrated(),
        }
        if trees := [
            replace(member, laplace=True) for member in ensemble.members if isinstance(member, Tree)
        ]:
            self._estimates[SMOOTHED] = Bag(trees)
        costs = Costs.of_matrices([domain.costs])
        self._relabelled = {
            "metacost_hard": ensemble.metacost(costs, Voting(hard=True)),
            "metacost": ensemble.metacost(costs, Voting()),
        }

    def answers(self, X: np.ndarray) -> Answers:
        probabilities = {name: model.probabilities(X) for name, model in self._estimates.items()}
        decisions = {"bagging": likeliest(probabilities["bagcost"])}
        decisions |= {name: labels_from(model, X) for name, model in self._relabelled.items()}
        decisions |= {name: cheapest(votes, self._matrix) for name, votes in probabilities.items()}
        return Answers(probabilities, decisions)


def synthetic_tables(sizes: list[int], n_repeats: int, n_bags: int, seed: int) -> dict[str, list[Row]]:
    """Bag each learner on each domain at each size, and hold its votes against the truth."""
    tables: dict[str, list[Row]] = defaultdict(list)
    for (name, domain), learner, size in product(DOMAINS.items(), LEARNERS, sizes):
        X = domain.points(TEST_POINTS, np.random.default_rng(derive_seed(seed, name, "test")))
        seeds = [derive_seed(seed, name, size, repeat) for repeat in range(n_repeats)]
        samples = [BaggedSample(domain, learner, size, n_bags, sample_seed) for sample_seed in seeds]
        answers = _joined([sample.answers(X) for sample in samples])
        truth = np.tile(domain.probabilities(X), (n_repeats, 1))

        found = {"synthetic": _errors(answers, truth, domain)}
        if size == sizes[-1]:
            found["synthetic_votes"] = _votes_by_truth(answers, truth)
            if (name, learner) in MAPPED:
                found["synthetic_regions"] = _regions(samples[0], domain)
        for table, rows in found.items():
            tables[table] += [{"domain": name, "learner": learner, "rows": size, **row} for row in rows]
    return tables


def excess_cost(decisions: np.ndarray, truth: np.ndarray, costs: np.ndarray) -> float:
    """The expected cost per row above that of the Bayes-optimal decision."""
    expected = truth @ costs.T
    return float((expected[np.arange(len(truth)), decisions] - expected.min(axis=1)).mean())


def _joined(repeats: list[Answers]) -> Answers:
    first = repeats[0]
    return Answers(
        {
            method: np.concatenate([r.probabilities[method] for r in repeats])
            for method in first.probabilities
        },
        {method: np.concatenate([r.decisions[method] for r in repeats]) for method in first.decisions},
    )


def _errors(answers: Answers, truth: np.ndarray, domain: Domain) -> Iterator[Row]:
    for method, decisions in answers.decisions.items():
        votes = answers.probabilities.get(method)
        error = np.nan if votes is None else np.sqrt(((votes - truth) ** 2).mean())
        yield {
            "method": method,
            "probability_error": error,
            "excess_cost": excess_cost(decisions, truth, domain.costs),
        }


def _votes_by_truth(answers: Answers, truth: np.ndarray) -> Iterator[Row]:
    """Per bin of the last class's true probability: its mean, and the votes' mean and outer deciles."""
    bins = np.round(truth[:, -1] * 12)
    for (method, probabilities), number in product(answers.probabilities.items(), np.unique(bins)):
        votes = probabilities[bins == number, -1]
        low, high = np.quantile(votes, [0.1, 0.9])
        yield {
            "method": method,
            "truth": truth[bins == number, -1].mean(),
            "vote": votes.mean(),
            "low": low,
            "high": high,
        }


def _regions(sample: BaggedSample, domain: Domain) -> Iterator[Row]:
    """One letter for each of GRID by GRID cells, from the bottom row up."""
    axis = ((np.arange(GRID) + 0.5) / GRID * 2 - 1) * EXTENT
    centres = np.column_stack([coordinate.ravel() for coordinate in np.meshgrid(axis, axis)])
    maps = {"optimal": cheapest(domain.probabilities(centres), domain.costs)} | sample.answers(
        centres
    ).decisions
    for method, labels in maps.items():
        yield {"method": method, "decisions": "".join("abc"[label] for label in labels)}
