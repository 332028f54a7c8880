"""Cost models: the random and the fixed matrices of a study."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from costbench.costs.degeneracy import is_degenerate
from costbench.errors import InputError

MAX_REJECTIONS = 2_000  # in a row, when only sound matrices are wanted


@dataclass(frozen=True)
class RandomCosts:
    """Uniform entries. With `prior_ratio`, the range for predicting i when it is j grows by p_i / p_j."""

    off_diagonal: tuple[float, float] = (0, 10_000)
    diagonal: tuple[float, float] = (0, 1_000)
    prior_ratio: bool = False

    def draw(self, frequencies: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        n = len(frequencies)
        costs = rng.uniform(*self.off_diagonal, size=(n, n))
        if self.prior_ratio:
            costs *= frequencies[:, None] / frequencies
        np.fill_diagonal(costs, rng.uniform(*self.diagonal, size=n))
        return costs

    def sample(
        self, frequencies: np.ndarray, count: int, seed: int, sound_only: bool = False
    ) -> Iterator[np.ndarray]:
        """A larger `count` only appends: the first matrices stay the same."""
        rng = np.random.default_rng(seed)
        for _ in range(count):
            for _ in range(MAX_REJECTIONS):
                costs = self.draw(frequencies, rng)
                if not (sound_only and is_degenerate(costs)):
                    yield costs
                    break
            else:
                raise InputError(
                    f"sound matrices are too rare: {MAX_REJECTIONS:,} draws in a row were degenerate. Use a "
                    "cost model with a zero diagonal, leave this data set out, or turn sound_only off."
                )


RANDOM_MODELS = {
    "uniform": RandomCosts(),
    "prior_ratio": RandomCosts((0, 2_000), prior_ratio=True),
    "uniform_zero_diagonal": RandomCosts(diagonal=(0, 0)),
    "prior_ratio_zero_diagonal": RandomCosts((0, 2_000), (0, 0), prior_ratio=True),
}

# By data set: the class order, and the matrix. In German credit 1 is good and 2 is bad.
PUBLISHED = {
    "german-credit": (["1", "2"], [[0, 5], [1, 0]]),
    "heart-statlog": (["absent", "present"], [[0, 5], [1, 0]]),
}


def minority_costs(frequencies: np.ndarray, missed: float, false_alarm: float) -> np.ndarray:
    """Two classes. Of two equal ones, the second counts as the minority."""
    costs = np.array([[0, missed], [false_alarm, 0]], float)
    return costs if frequencies[1] <= frequencies[0] else costs.T


def minority_ratio(frequencies: np.ndarray) -> list[np.ndarray]:
    ratios = (2, 5, 10) if len(frequencies) == 2 else ()
    return [minority_costs(frequencies, 1000 * ratio, 1000) for ratio in ratios]
