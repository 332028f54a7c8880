"""Bag each learner on each synthetic domain, and hold its votes against the truth."""

from itertools import product
from pathlib import Path

import numpy as np

from costbench.costs.decision import cheapest
from costbench.experiment.domains import DOMAINS
from costbench.experiment.votes import LEARNERS, Ensemble, excess_cost, grid_points, votes_by_truth
from costbench.seeds import derive_seed
from costbench.workflow.archive import table_writer

TEST_POINTS = 2_000
MAPPED = {(name, "pruned") for name in DOMAINS} | {("gaussians", "linear")}


def run(synthetic_sizes: list[int], synthetic_repeats: int, bags: int, seed: int, out: Path) -> None:
    scores, binned, regions = [], [], []
    for (name, domain), learner, size in product(DOMAINS.items(), LEARNERS, synthetic_sizes):
        X = domain.points(TEST_POINTS, np.random.default_rng(derive_seed(seed, name, "test")))
        truth, setting = domain.probabilities(X), (name, learner, size)
        seeds = [derive_seed(seed, name, size, repeat) for repeat in range(synthetic_repeats)]
        ensembles = [Ensemble(domain, learner, size, bags, sample_seed) for sample_seed in seeds]
        votes, decisions = zip(*(ensemble.answers(X) for ensemble in ensembles), strict=True)
        truths = np.tile(truth, (synthetic_repeats, 1))
        for method in decisions[0]:
            error = np.nan
            if method in votes[0]:
                pooled = np.concatenate([repeat[method] for repeat in votes])
                error = np.sqrt(((pooled - truths) ** 2).mean())
                if size == synthetic_sizes[-1]:
                    binned += [(*setting, method, *line) for line in votes_by_truth(pooled, truths)]
            chosen = np.concatenate([repeat[method] for repeat in decisions])
            scores.append((*setting, method, error, excess_cost(chosen, truths, domain.costs)))
        if size == synthetic_sizes[-1] and (name, learner) in MAPPED:
            grid = grid_points()
            maps = {"optimal": cheapest(domain.probabilities(grid), domain.costs)} | ensembles[0].answers(
                grid
            )[1]
            regions += [
                (*setting, method, "".join("abc"[i] for i in labels)) for method, labels in maps.items()
            ]
    with table_writer(out) as write:
        write("synthetic", scores)
        write("synthetic_votes", binned)
        write("synthetic_regions", regions)
