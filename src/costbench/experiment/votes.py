"""Are bagged votes class probabilities? Ensembles on domains where the truth is known."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from costbench.costs.decision import cheapest, likeliest
from costbench.experiment.domains import EXTENT, Domain
from costbench.learning.bagging import Bag, fit_members
from costbench.learning.calibration import calibrate
from costbench.learning.metacost import Relabeller
from costbench.learning.models import Learner, Model, labels_from
from costbench.learning.softmax import fit_softmax, softmax
from costbench.tree.fit import TreeLearner, TreeSettings
from costbench.tree.model import Tree

TREES = {"stump": TreeSettings(max_depth=1), "pruned": TreeSettings(), "unpruned": TreeSettings(prune=False)}
LEARNERS = (*TREES, "linear")
GRID = 90


@dataclass(frozen=True)
class Linear:
    slopes: np.ndarray  # [class, attribute]
    offsets: np.ndarray

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.slopes @ X.T + self.offsets[:, None]).T


@dataclass(frozen=True)
class LinearLearner:
    """Logistic regression with the first class as reference, light enough to fit thousands of times."""

    X: np.ndarray
    n_classes: int

    def fit(self, y: np.ndarray, weights: np.ndarray | None = None, seed: int | None = None) -> Linear:
        weights = np.ones(len(y)) if weights is None else weights
        rows, k = np.flatnonzero(weights), self.n_classes
        features = np.einsum("ic,na->iacn", np.eye(k)[1:], self.X[rows]).reshape(-1, k, len(rows))
        size = len(features) + k
        theta = fit_softmax(features, y[rows], weights[rows], np.zeros(size), np.full(size, 0.1))
        return Linear(np.vstack([np.zeros(self.X.shape[1]), theta[:-k].reshape(k - 1, -1)]), theta[-k:])


class Ensemble:
    """One bag on one sample, and every way we have to turn it into probabilities or decisions."""

    def __init__(self, domain: Domain, learner_name: str, n_rows: int, n_bags: int, seed: int) -> None:
        X, y = domain.sample(n_rows, np.random.default_rng(seed))
        k = len(domain.costs)
        learner: Learner = LinearLearner(X, k)
        if learner_name in TREES:
            learner = TreeLearner.on(X, np.zeros(2, int), k, TREES[learner_name])
        members = fit_members(learner, y, n_bags, seed)
        soft, hard = Bag(members), Bag(members, hard=True)
        self.costs = domain.costs
        self.estimates: dict[str, Model] = {
            "bagcost_hard": hard,
            "bagcost": soft,
            "bagcost_calibrated": calibrate([soft], [soft.out_of_bag(X, seed)], y),
        }
        if trees := [replace(member, laplace=True) for member in members if isinstance(member, Tree)]:
            self.estimates["bagcost_laplace"] = Bag(trees)
        self.relabelled = {
            name: Relabeller(learner, bag.probabilities(X), seed).fit(domain.costs)
            for name, bag in (("metacost_hard", hard), ("metacost", soft))
        }

    def answers(self, X: np.ndarray) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        """The probabilities and the decisions, by method."""
        votes = {name: model.probabilities(X) for name, model in self.estimates.items()}
        decisions = {"bagging": likeliest(votes["bagcost"])}
        decisions |= {name: labels_from(model, X) for name, model in self.relabelled.items()}
        return votes, decisions | {name: cheapest(p, self.costs) for name, p in votes.items()}


def excess_cost(decisions: np.ndarray, truth: np.ndarray, costs: np.ndarray) -> float:
    """The expected cost per row above that of the Bayes-optimal decision."""
    expected = truth @ costs.T
    return float((expected[np.arange(len(truth)), decisions] - expected.min(axis=1)).mean())


def votes_by_truth(votes: np.ndarray, truth: np.ndarray) -> Iterator[tuple[float, float, float, float]]:
    """Per bin of the last class's true probability: its mean, and the votes' mean and outer deciles."""
    bins = np.round(truth[:, -1] * 12)
    for members in (bins == b for b in np.unique(bins)):
        low, high = np.quantile(votes[members, -1], [0.1, 0.9])
        yield truth[members, -1].mean(), votes[members, -1].mean(), low, high


def grid_points() -> np.ndarray:
    """GRID by GRID cell centres, from the bottom row up."""
    axis = ((np.arange(GRID) + 0.5) / GRID * 2 - 1) * EXTENT
    return np.column_stack([coordinate.ravel() for coordinate in np.meshgrid(axis, axis)])
