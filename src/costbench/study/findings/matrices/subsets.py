"""What degenerate matrices do to a comparison: the same data sets, with and without those matrices."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

from costbench.study.results.contrasts import Contrast
from costbench.study.results.folder import Pair, Results

ENOUGH_MATRICES = 10  # non-degenerate ones. With fewer, a set's figure is mostly the luck of its matrices.


@dataclass(frozen=True)
class DegeneracyEffect:
    """One pair's ratio of costs, over all matrices and over the non-degenerate ones."""

    pair: Pair
    with_all: Contrast
    without_degenerate: Contrast

    @property
    def change(self) -> Contrast:
        """The second ratio over the first, set by set."""
        return self.without_degenerate.over(self.with_all)

    @property
    def changes_size(self) -> bool:
        return self.change.direction != 0

    @property
    def changes_verdict(self) -> bool:
        """An interval that merely slips across 1 is no evidence, so the size must clearly change too."""
        return self.changes_size and self.with_all.direction != self.without_degenerate.direction


class MatrixSubsets:
    """One cost model's results with all its matrices, and with the non-degenerate ones alone.

    Both are on the same data sets: those that have enough non-degenerate matrices.
    """

    def __init__(self, results: Results, cost_model: str) -> None:
        self._results = results
        self.cost_model = cost_model
        drawn = results.table("degeneracy", cost_model=cost_model)["matrices"].max()
        self.least_matrices = min(ENOUGH_MATRICES, math.ceil(drawn / 2))

    @cached_property
    def datasets(self) -> list[str]:
        # The stored tables call the non-degenerate subset "sound".
        rows = self._results.table("subsets", cost_model=self.cost_model, subset="sound", method="constant")
        return list(rows.loc[rows["matrices"] >= self.least_matrices, "dataset"])

    @cached_property
    def methods(self) -> list[str]:
        """Those that were trained, baselines included."""
        return list(self._results.costs(self.cost_model).columns)

    @cached_property
    def main_effects(self) -> list[DegeneracyEffect]:
        """The comparisons that a paper would lead with."""
        reference = self._results.reference
        pairs = [(reference, "c45"), ("constant", "c45"), (reference, "constant"), (reference, "metacost")]
        known = [pair for pair in dict.fromkeys(pairs) if len(set(pair) & set(self.methods)) == 2]
        return [effect for effect in map(self.effect, known) if effect.change.datasets]

    @cached_property
    def all_effects(self) -> list[DegeneracyEffect]:
        """One for each pair of methods."""
        return [self.effect(pair) for pair in combinations(self.methods, 2)]

    def effect(self, pair: Pair, raw: bool = True) -> DegeneracyEffect:
        """What leaving the degenerate matrices out does to one pair of methods."""
        with_all, without = (
            self._results.contrast(*pair, self.cost_model, raw=raw, subset=subset)
            for subset in ("all", "sound")
        )
        shared = without.over(with_all).on(self.datasets).datasets
        return DegeneracyEffect(pair, with_all.on(shared), without.on(shared))


@lru_cache(maxsize=1)  # Most of the section asks for them.
def comparable_models(results: Results) -> list[MatrixSubsets]:
    """The cost models that have both kinds of matrix."""
    models = (MatrixSubsets(results, cost_model) for cost_model in results.degenerate_models)
    return [model for model in models if model.main_effects]
