"""Gradient boosting of several models side by side, each on its own rows, such as those of inner folds.

A tree has a value for every output, so that many classes need no more trees than two. Monotone trees have one
output each, since a column may have to raise one score and lower another.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from costbench.trees.histogram.growing import MAX_VALUES, Growth, Targets, grow
from costbench.trees.histogram.model import LeafSums, Trees
from costbench.trees.histogram.monotone import grow_monotone

# From scores to the loss's downhill slopes and its curvatures, which are above 0. All: [output, model, row].
Derivatives = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
# Monotone steps are multiples of this. Two are then equal, or differ by more than later rounding can undo.
_GRID = 2.0**-24


class Round(NamedTuple):
    """More trees for each model, in the order of the models."""

    trees: Trees
    steps: np.ndarray  # [output, node]
    trees_per_model: int = 1


@dataclass(frozen=True)
class Booster:
    """The settings of boosting."""

    growth: Growth
    learning_rate: float
    subsample: float  # the share of a model's rows that each tree sees
    # [output, column]: 1 where a score must not fall as the column rises, and -1 where it must not rise
    signs: np.ndarray | None = None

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
            if self.signs is not None:
                targets_by_output = slopes / curvatures
                yield self._monotone_round(
                    bins, is_nominal, targets_by_output, sampled * curvatures, scores, rng
                )
                continue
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

    def _monotone_round(
        self,
        bins: np.ndarray,
        is_nominal: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        scores: np.ndarray,
        rng: np.random.Generator,
    ) -> Round:
        """A tree for each model and output. `targets` and `weights` are shaped as the scores are."""
        assert self.signs is not None
        n_outputs, n_models, n_rows = scores.shape
        targets, weights = (each.swapaxes(0, 1).reshape(-1, n_rows) for each in (targets, weights))
        outputs = np.tile(np.arange(n_outputs), n_models)  # [tree]
        trees, values = grow_monotone(
            bins, is_nominal, targets, weights, self.signs[outputs], self.growth, rng
        )
        values = np.round(self.learning_rate * values / _GRID) * _GRID
        scores += values[trees.leaves(bins)].reshape(n_models, n_outputs, n_rows).swapaxes(0, 1)
        output_of_node = outputs.repeat(np.diff(trees.roots, append=len(values)))
        return Round(trees, values * (output_of_node == np.arange(n_outputs)[:, None]), n_outputs)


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
    trees_per_model = rounds[0].trees_per_model
    first_tree = first_model * trees_per_model
    for trees, steps, _ in rounds:
        first_node = trees.roots[first_tree]
        parts.append(
            (Trees(trees.roots[first_tree:] - first_node, trees.nodes[first_node:]), steps[:, first_node:])
        )
    kept_trees, kept_steps = zip(*parts, strict=True)
    total = LeafSums.of(Trees.join(kept_trees), np.hstack(kept_steps).T)
    n_models = len(kept_trees[0].roots) // trees_per_model
    return replace(total, values=total.values / n_models)
