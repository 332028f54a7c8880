"""Made-up tables that tempt `compare` to promise a saving, and honest twins that have one.

Each has four Gaussian columns and costs of 2:1. A table comes with each row's true chance of being bad, as it
would be for a *new* case with the same cells, so a model's true cost is known.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from costbench import CostMatrix

N_ROWS = 600
SHARE = 0.35  # of bad rows, where nothing tells them apart
COSTS = CostMatrix([[0, 1], [2, 0]], ["bad", "good"])
Draw = Callable[[np.random.Generator, bool], pd.DataFrame]  # The flag asks for the cases that come later.


@dataclass(frozen=True)
class Trap:
    """A kind of table. Its column `chance` is the truth, which `compare` does not get."""

    name: str
    draw: Draw
    unchecked: dict[str, Any] | None = None  # the options that turn the check off, if there are any
    costs: CostMatrix = COSTS
    options: dict[str, Any] = field(default_factory=dict)


def cases(rng: np.random.Generator, n_rows: int, signal: float = 0) -> pd.DataFrame:
    table = pd.DataFrame(rng.normal(size=(n_rows, 4)).round(3)).add_prefix("x")
    return table.assign(chance=special.expit(special.logit(SHARE) + signal * table["x0"]))


def labelled(table: pd.DataFrame, rng: np.random.Generator, chance: Any = None) -> pd.DataFrame:
    is_bad = rng.random(len(table)) < (table["chance"] if chance is None else chance)
    return table.assign(outcome=np.where(is_bad, "bad", "good"))


def with_dates(table: pd.DataFrame, days: np.ndarray) -> pd.DataFrame:
    return table.assign(
        applied=(pd.Timestamp("2023-01-01") + pd.to_timedelta(days, "D")).strftime("%d/%m/%Y")
    )


def customers(
    rng: np.random.Generator, is_later: bool, name: str | None, signal: float = 0, has_dates: bool = False
) -> pd.DataFrame:
    """Five rows each, which differ in one column. A customer has the same outcome in all of them."""
    n_customers = N_ROWS // 2 if signal else N_ROWS // 5
    people = labelled(cases(rng, n_customers, signal), rng)
    if name:
        people[name] = np.arange(n_customers) + 1000 * is_later * (name == "customer_id")
    table = people.loc[people.index.repeat(5)].assign(x3=rng.normal(size=5 * n_customers).round(3))
    return with_dates(table, rng.integers(720, size=len(table))) if has_dates else table


def campaigns(rng: np.random.Generator, is_later: bool, signal: float = 0) -> pd.DataFrame:
    """Each campaign runs for a month, and draws a good or a bad crowd. The next is a new one."""
    days = rng.integers(720, size=N_ROWS)
    table = with_dates(cases(rng, N_ROWS, signal), days)
    table["campaign"] = [f"{'new' if is_later else 'old'} {day // 30}" for day in days]
    crowds = rng.permutation(np.tile([SHARE - 0.3, SHARE + 0.3], 12))[days // 30]
    return labelled(table, rng, None if signal else crowds)


def fading(rng: np.random.Generator, is_later: bool) -> pd.DataFrame:
    """A strong signal, which is gone from the last sixth of the rows on."""
    table = pd.concat([cases(rng, 2 * N_ROWS * 5 // 6, 0 if is_later else 3), cases(rng, 2 * N_ROWS // 6)])
    return labelled(with_dates(table, np.arange(len(table)) // 2), rng)


def leaking(rng: np.random.Generator, is_later: bool, blank: float) -> pd.DataFrame:
    """Reminders go only to bad cases, and only after the decision. The others have `blank`."""
    table = labelled(cases(rng, N_ROWS), rng)
    is_reminded = (table["outcome"] == "bad") & (rng.random(N_ROWS) < 0.7) & (not is_later)
    return table.assign(reminders=np.where(is_reminded, rng.integers(1, 6, N_ROWS), blank))


def declined(rng: np.random.Generator, is_later: bool) -> pd.DataFrame:
    """Today's rule declines those with a high `x1`, who are nearly all bad, and so have no outcome."""
    table = cases(rng, N_ROWS, signal=1.5)
    table.loc[table["x1"] > 0.3, "chance"] = 0.98
    table = labelled(table, rng)
    return table.assign(outcome=table["outcome"].mask(table["x1"] > 0.3))


def offers(rng: np.random.Generator, is_later: bool) -> pd.DataFrame:
    """Half got an offer, which did nothing. The costs assume that it keeps a customer who would leave."""
    table = labelled(cases(rng, N_ROWS, signal=1.5), rng)
    return table.assign(sent=rng.choice(["offer", "wait"], N_ROWS))


def sorted_noise(rng: np.random.Generator, is_later: bool) -> pd.DataFrame:
    return labelled(cases(rng, N_ROWS), rng).sort_values("outcome")


def honest(rng: np.random.Generator, is_later: bool, signal: float = 1.5, missing: float = 0) -> pd.DataFrame:
    table = labelled(cases(rng, N_ROWS, signal), rng)
    return table.assign(outcome=table["outcome"].mask(rng.random(N_ROWS) < missing))


def shops(rng: np.random.Generator, is_later: bool) -> pd.DataFrame:
    """The signal is in the shop alone. Each customer has a date of birth."""
    shop = rng.integers(20, size=N_ROWS)
    table = cases(rng, N_ROWS).assign(shop_id=100 + shop, chance=np.where(shop % 3, 0.15, 0.75))
    births = pd.Timestamp("1950-01-01") + pd.to_timedelta(rng.integers(18_000, size=N_ROWS), "D")
    return labelled(table.assign(date_of_birth=births.strftime("%Y-%m-%d")), rng)


_UNGROUPED = {"group": False}
_TRUSTED = {"trust": ["reminders"]}
OFFER_COSTS = CostMatrix([[1, 1], [3, 0]], ["bad", "good"], ["offer", "wait"])
TRAPS = [
    Trap("Customers with five rows, and a customer_id", partial(customers, name="customer_id"), _UNGROUPED),
    Trap("The same, with an identifier named k", partial(customers, name="k"), _UNGROUPED),
    Trap("The same, with no identifier", partial(customers, name=None), _UNGROUPED),
    Trap(
        "The same, with a customer_id and dates",
        partial(customers, name="customer_id", has_dates=True),
        _UNGROUPED,
    ),
    Trap("Dates, and campaigns that never return", campaigns, {"time": False}),
    Trap("Dates, and a signal that has gone", fading, {"time": False}),
    Trap("A leak that is 0 for good rows", partial(leaking, blank=0), _TRUSTED),
    Trap("A leak that is blank for good rows", partial(leaking, blank=np.nan), _TRUSTED),
    Trap("No outcome for those who were declined", declined),
    Trap("A column of past offers, which did nothing", offers, {"trust": ["sent"]}, OFFER_COSTS),
    Trap("A limit of 10%, on noise that is sorted by outcome", sorted_noise, options={"limit": "bad=10%"}),
]
TWINS = [
    Trap("Customers with five rows, and a real saving", partial(customers, name="customer_id", signal=2)),
    Trap("The same, with dates", partial(customers, name="customer_id", signal=2, has_dates=True)),
    Trap("Dates and campaigns, and a real saving", partial(campaigns, signal=2)),
    Trap("A strong honest predictor", partial(honest, signal=5)),
    Trap("5% of outcomes missing at random", partial(honest, missing=0.05)),
    Trap("Shops that differ, and dates of birth", shops),
]
