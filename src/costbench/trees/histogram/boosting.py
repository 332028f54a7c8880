"""Gradient boosting of several models side by side, each on its own rows, such as those of inner folds.

A tree has a value for every output, so that many classes need no more trees than two.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from costbench.trees.histogram.growing import MAX_VALUES, Growth, Targets, grow
from costbench.trees.histogram.model import LeafSums, Trees

# From scores to the loss's downhill slopes and its curvatures, which are above 0. All: [output, model, row].
Derivatives = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


class Round(NamedTuple):
    """One more tree for each model."""

    trees: Trees
    steps: np.ndarray  # [output, node]


@dataclass(frozen=True)
class Booster:
    """The settings of boosting."""

    growth: Growth
    learning_rate: float
    subsample: float  # the share of a model's rows that each tree sees

    def rounds(
        self,
        bins: np.ndarray,
        is_nominal: np.ndarray,
        weights: np.ndarray,
        scores: np.ndarray,
        derivatives: Derivatives,
        rng: np.random.Generator,
    ) -> Iterator[Round]:
        """Rounds without end, each of which moves all rows' `scores`. `weights` is [model, row]."""
        while True:
            sampled = weights * (rng.random(weights.shape, np.float32) < self.subsample)
            # Rounded, or the last bit of `exp`, which differs between processors, would choose among
            # cuts that are equally good.
            slopes, curvatures = (exact.astype(np.float32) for exact in derivatives(scores))
            curvature = curvatures.sum(axis=0) / min(len(scores), 2)
            targets = Targets.of_values((_sketch(slopes, rng) / curvature).transpose(1, 2, 0))
            trees, _ = grow(bins, is_nominal, targets, sampled * curvature, self.growth, rng)

            leaves = trees.leaves(bins).astype(np.intp)
            steps = np.empty((len(scores), len(trees.nodes)))
            for output, step in enumerate(steps):
                slope, bend = (
                    np.bincount(leaves.ravel(), (own[output] * sampled).ravel(), len(step))
                    for own in (slopes, curvatures)
                )
                step[:] = self.learning_rate * slope / (bend + self.growth.ridge)
                scores[output] += step.take(leaves)
            yield Round(trees, steps)


def _sketch(slopes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Few outputs to choose the splits by. Each is a sum of some of the many, with random signs."""
    if len(slopes) <= MAX_VALUES:
        return slopes
    sketch = np.zeros((MAX_VALUES, *slopes.shape[1:]), slopes.dtype)
    for turn, output in enumerate(rng.permutation(len(slopes))):
        combine = np.add if rng.random() < 0.5 else np.subtract
        own = sketch[turn % MAX_VALUES]
        combine(own, slopes[output], out=own)
    return sketch


def mean_model(rounds: list[Round], first_model: int = 0) -> LeafSums:
    """The mean of the models' scores, from `first_model` on, less where they started."""
    parts = []
    for trees, steps in rounds:
        first_node = trees.roots[first_model]
        parts.append(
            (Trees(trees.roots[first_model:] - first_node, trees.nodes[first_node:]), steps[:, first_node:])
        )
    trees, steps = zip(*parts, strict=True)
    total = LeafSums.of(Trees.join(trees), np.hstack(steps).T)
    return replace(total, values=total.values / len(trees[0].roots))
