"""Tables and costs that several of the analyst's test files use."""

import numpy as np
import pandas as pd
from scipy.special import expit
from support import EXAMPLES, gaussian_cases

from costbench import CostMatrix

NEXT = pd.read_csv(EXAMPLES / "next-month.csv")
RNG = np.random.default_rng(0)
TABLE = gaussian_cases(2000, 1.5)
IS_BAD = (TABLE["outcome"] == "bad").to_numpy()
RARE = RNG.random(2000) < 0.06
NOISE, LOTS = RNG.lognormal(size=2000), RNG.random(2000)
LENDING = CostMatrix([[3, 0], [0, 1]], ["bad", "good"], ["approve", "decline"])
OFFERS = CostMatrix([[1, 1], [3, 0]], ["bad", "good"], ["offer", "nothing"])


def cases(**counts):
    """From counts such as `low=(bad, good)`, a table of kinds and outcomes."""
    rows = [
        (kind, outcome)
        for kind, pair in counts.items()
        for outcome, count in zip(["bad", "good"], pair, strict=True)
        for _ in range(count)
    ]
    return pd.DataFrame(rows, columns=["kind", "outcome"])


def population(n_rows, seed=0):
    """About 7% are bad, with a known probability."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n_rows)
    chance = expit(1.5 * x - 3.4)
    return pd.DataFrame({"x": x, "outcome": np.where(rng.random(n_rows) < chance, "bad", "good")}), chance


def costs_of(result):
    return result.summary.set_index("method")["cost"]


def with_rule(table, threshold):
    return table.assign(today=np.where(table["a"] > threshold, "bad", "good"))


def blank_where(is_blank, **columns):
    return TABLE.assign(outcome=TABLE["outcome"].mask(is_blank), **columns)
