"""Quantiles of Student's t. Importing scipy's would take longer than scoring a data set does."""

import math
from functools import lru_cache
from statistics import NormalDist

_MANY_DEGREES = 1_000  # From here on, the expansion alone is right to the last digits.


@lru_cache(maxsize=256)
def t_quantile(degrees: int, level: float) -> float:
    """The t for which the range from -t to t holds `level` of the distribution."""
    t = _expansion(degrees, NormalDist().inv_cdf((1 + level) / 2))
    if degrees < _MANY_DEGREES:
        for _ in range(8):  # Newton's method, which starts close and so needs few steps
            t += (level - _central_share(degrees, t)) / (2 * _density(degrees, t))
    return t


def _expansion(degrees: int, z: float) -> float:
    """From the normal quantile, in powers of 1 / degrees (Cornish and Fisher)."""
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / degrees**power for power, term in enumerate(terms))


def _central_share(degrees: int, t: float) -> float:
    """P(|T| < t), which for whole degrees is a finite series."""
    angle = math.atan(t / math.sqrt(degrees))
    is_odd = degrees % 2
    series, term = 0.0, math.cos(angle) if is_odd else 1.0
    for power in range(is_odd, degrees - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    share = math.sin(angle) * series
    return 2 / math.pi * (angle + share) if is_odd else share


def _density(degrees: int, t: float) -> float:
    scale = math.exp(math.lgamma((degrees + 1) / 2) - math.lgamma(degrees / 2)) / math.sqrt(degrees * math.pi)
    return scale * (1 + t * t / degrees) ** (-(degrees + 1) / 2)
