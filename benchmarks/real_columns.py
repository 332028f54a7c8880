"""Simulated tables whose only signal, if they have any, is in a date, a text or a code."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from costbench import CostMatrix

COSTS = CostMatrix([[0, 1], [3, 0]], classes=["bad", "good"])
LETTERS = np.array(list("ABCDEFGHJKLMNPRSTUVW"))


def with_outcome(columns: dict[str, Any], is_risky: Any, has_signal: bool, rng: Generator) -> pd.DataFrame:
    """The chance of `bad` is 0.6 for risky rows and 0.1 for others. Without signal it is 0.25."""
    chance = np.where(is_risky, 0.6, 0.1) if has_signal else 0.25
    outcome = np.where(rng.random(len(is_risky)) < chance, "bad", "good")
    return pd.DataFrame({"amount": rng.gamma(2, 50, len(outcome)).round(2), **columns, "outcome": outcome})


def moments(n_rows: int, rng: Generator) -> pd.Series:
    seconds = np.sort(rng.integers(0, 3 * 365 * 86_400, n_rows))
    return pd.Series(pd.Timestamp("2021-01-01") + pd.to_timedelta(seconds, "s"))


def weekends(n_rows: int, has_signal: bool, rng: Generator) -> pd.DataFrame:
    ordered = moments(n_rows, rng).dt.floor("D")
    return with_outcome({"order_date": ordered}, ordered.dt.weekday >= 5, has_signal, rng)


def nights(n_rows: int, has_signal: bool, rng: Generator) -> pd.DataFrame:
    ordered = moments(n_rows, rng)
    return with_outcome({"ordered": ordered}, (ordered.dt.hour + 2) % 24 < 7, has_signal, rng)


def winters(n_rows: int, has_signal: bool, rng: Generator) -> pd.DataFrame:
    ordered = moments(n_rows, rng).dt.floor("D")
    return with_outcome({"order_date": ordered}, ordered.dt.month.isin([11, 12, 1]), has_signal, rng)


def new_customers(n_rows: int, has_signal: bool, rng: Generator) -> pd.DataFrame:
    ordered, days = moments(n_rows, rng).dt.floor("D"), rng.integers(0, 1000, n_rows)
    columns = {"order_date": ordered, "signup_date": ordered - pd.to_timedelta(days, "D")}
    return with_outcome(columns, days < 300, has_signal, rng)


def notes(n_rows: int, has_signal: bool, rng: Generator) -> pd.DataFrame:
    vocabulary = np.array(["".join(word).lower() for word in rng.choice(LETTERS, (2000, 6))])
    words = rng.choice(vocabulary, (n_rows, 12)).astype(object)
    is_risky = rng.random(n_rows) < 0.3
    at = rng.integers(12, size=is_risky.sum())
    words[is_risky, at] = rng.choice(["chargeback", "lawyer", "furious"], is_risky.sum())
    return with_outcome({"note": [" ".join(row) for row in words]}, is_risky, has_signal, rng)


def postcodes(
    n_rows: int, has_signal: bool, rng: Generator, n_values: int = 20_000, blank: float = 0.0
) -> pd.DataFrame:
    """Each postcode has a risk of its own, which its spelling does not show."""
    drawn = rng.choice(20**4 * 100, n_values, replace=False)
    letters = LETTERS[drawn[:, None] // 20 ** np.arange(4) % 20]
    codes = [
        f"{a}{b}{n // 10} {n % 10}{c}{d}" for (a, b, c, d), n in zip(letters, drawn // 20**4, strict=True)
    ]
    own = rng.integers(n_values, size=n_rows)
    written = np.where(rng.random(n_rows) < blank, None, np.array(codes, object)[own])
    return with_outcome({"postcode": written}, (rng.random(n_values) < 0.3)[own], has_signal, rng)


def merchants(n_rows: int, has_signal: bool, rng: Generator, n_values: int = 300) -> pd.DataFrame:
    """The codes are whole numbers, whose size says nothing."""
    own = rng.integers(n_values, size=n_rows)
    numbers = rng.choice(np.arange(10_000, 99_999), n_values, replace=False)
    return with_outcome({"merchant": numbers[own]}, (rng.random(n_values) < 0.3)[own], has_signal, rng)


def regions(n_rows: int, has_signal: bool, rng: Generator) -> pd.DataFrame:
    """Hardly a code comes twice, but its first two digits are a region with a risk of its own."""
    numbers = rng.integers(1_000, 99_999, n_rows)
    return with_outcome({"zip": numbers}, (rng.random(100) < 0.3)[numbers // 1000], has_signal, rng)
