"""The synthetic domains with more columns, or with more or less noise. The true probabilities stay known."""

from dataclasses import dataclass, replace
from itertools import product
from statistics import median_low

import numpy as np

from costbench.study.experiments.domains import Domain

OWN_COLUMNS = 2  # Every domain has this many.
OWN_NOISE = 1.0


@dataclass(frozen=True)
class Variant:
    """A change that can be made to any domain. The default changes nothing."""

    columns: int = OWN_COLUMNS  # in all: those past the domain's own are irrelevant
    rotated: bool = False  # The points are then turned, so that every column carries some of the signal.
    noise: float = OWN_NOISE  # It divides the true log-odds.

    def of(self, domain: Domain) -> Domain:
        changed = _with_columns(_with_noise(domain, self.noise), self.columns)
        return _rotated(changed, self.columns) if self.rotated else changed


def _with_noise(domain: Domain, noise: float) -> Domain:
    """Below 1 the probabilities move towards 0 and 1, and above it away. The likeliest class stays."""

    def probabilities(X: np.ndarray) -> np.ndarray:
        weights = domain.probabilities(X) ** (1 / noise)
        return weights / weights.sum(axis=1, keepdims=True)

    return replace(domain, probabilities=probabilities)


def _with_columns(domain: Domain, columns: int) -> Domain:
    """The added columns are standard normal, and say nothing about the class."""

    def points(n_rows: int, rng: np.random.Generator) -> np.ndarray:
        own = domain.points(n_rows, rng)
        return np.hstack([own, rng.standard_normal((n_rows, columns - OWN_COLUMNS))])

    return Domain(points, lambda X: domain.probabilities(X[:, :OWN_COLUMNS]), domain.costs)


def _rotated(domain: Domain, columns: int) -> Domain:
    """The rotation is the cosine transform, which gives each column an equal part of the first."""
    frequencies = np.arange(columns)
    rotation = np.cos(np.pi / columns * np.outer(frequencies, frequencies + 0.5))
    rotation /= np.linalg.norm(rotation, axis=1, keepdims=True)
    return Domain(
        lambda n_rows, rng: domain.points(n_rows, rng) @ rotation,
        lambda X: domain.probabilities(X @ rotation.T),
        domain.costs,
    )


PLAIN = Variant()
WITH_IRRELEVANT = Variant(columns=10)
WITH_SIGNAL = Variant(columns=10, rotated=True)
_LESS_NOISE, _MORE_NOISE = 0.25, 3.0
# Rotated domains give the largest trees, and so get fewer variants.
VARIANTS = [
    *(Variant(columns) for columns in (OWN_COLUMNS, 4, 10, 20)),
    *(Variant(columns, rotated=True) for columns in (OWN_COLUMNS, 4, 10)),
    *(replace(variant, noise=_LESS_NOISE) for variant in (PLAIN, WITH_IRRELEVANT)),
    *(replace(variant, noise=_MORE_NOISE) for variant in (PLAIN, WITH_IRRELEVANT, WITH_SIGNAL)),
]


def trials(sizes: list[int]) -> list[tuple[int, Variant]]:
    """Each variant at the middle sample size and the largest. Wide trees are too slow to fit at all sizes."""
    return list(product(sorted({median_low(sizes), max(sizes)}), VARIANTS))
