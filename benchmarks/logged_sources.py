"""Simulated logs of past actions, for which what every action would truly cost is known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from costbench import CostMatrix

OFFER_COSTS = CostMatrix([[100, 0], [106, 6]], ["left", "stayed"], ["none", "offer"])
LOAN_COSTS = CostMatrix([["0.75 * amount", 0], [0, "0.12 * amount"]], ["bad", "good"], ["approve", "decline"])


@dataclass(frozen=True)
class Logged:
    """A table whose `outcome` came after its `action`, and the truth behind it."""

    table: pd.DataFrame
    costs: CostMatrix
    true_costs: pd.DataFrame  # each row's expected cost, with a column for each action
    chances: pd.DataFrame  # of the actions, likewise

    def cost_of(self, decisions: Any) -> float:
        """The true mean cost of an action for each row."""
        columns = self.true_costs.columns.get_indexer(decisions)
        return float(self.true_costs.to_numpy()[np.arange(len(columns)), columns].mean())

    @property
    def todays_cost(self) -> float:
        return float((self.true_costs * self.chances).sum(axis=1).mean())

    @property
    def single_action_cost(self) -> float:
        return float(self.true_costs.mean().min())

    @property
    def least_cost(self) -> float:
        return float(self.true_costs.min(axis=1).mean())


def offers(
    n_rows: int, seed: int, effect: str = "subgroup", chances: str = "even", n_columns: int = 5
) -> Logged:
    """Customers who may leave, of whom some got an offer. `chance` has each row's propensity.

    The offer's `effect` is on `nobody`, the `same` on all, or strong in a `subgroup` of three in ten. At
    `break_even` it is the same on all, and just pays for the offer.
    Its `chances` are `even`, `uneven` (higher for those who may leave), or `partial` (0 where x2 is above 0).
    """
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns)).round(4)
    leaves = 0.3 + 0.4 * expit(1.5 * X[:, 0])
    kept = {"nobody": 0, "same": 0.12, "break_even": 0.06, "subgroup": 0.28 * (X[:, 1] > 0.5)}[effect]
    by_action = np.column_stack([leaves, leaves - kept])
    offered = {
        "even": np.full(n_rows, 0.5),
        "uneven": (0.1 + 0.8 * expit(1.5 * X[:, 0] - 0.5)).round(4),
        "partial": 0.5 * (X[:, 2] <= 0),
    }[chances]
    got = rng.random(n_rows) < offered
    has_left = rng.random(n_rows) < by_action[np.arange(n_rows), got.astype(int)]
    table = pd.DataFrame(X).add_prefix("x")
    table["action"] = np.where(got, "offer", "none")
    table["chance"] = np.where(got, offered, 1 - offered)
    table["outcome"] = np.where(has_left, "left", "stayed")
    true_costs = pd.DataFrame(100 * by_action + [0, 6], columns=OFFER_COSTS.actions)
    return Logged(table, OFFER_COSTS, true_costs, pd.DataFrame({"none": 1 - offered, "offer": offered}))


def loans(n_rows: int, seed: int, explored: float = 0) -> Logged:
    """Applicants, of whom the declined have no outcome. A share of those is `explored`: approved at random.

    Today's rule overlooks `debt`, and uses an interview that is not in the table.
    """
    rng = np.random.default_rng(seed)
    score, debt, interview = rng.normal(size=(3, n_rows)).round(4)
    amount = rng.lognormal(8.5, 0.4, n_rows).round()
    risk = expit(-2.2 - score + 1.2 * debt - interview)
    approved = np.where(score + interview > -0.7, 1, explored)
    got = rng.random(n_rows) < approved
    outcome = np.where(rng.random(n_rows) < risk, "bad", "good")
    table = pd.DataFrame({"score": score, "debt": debt, "amount": amount})
    table["action"] = np.where(got, "approve", "decline")
    table["chance"] = np.where(got, approved, 1 - approved)
    table["outcome"] = pd.Series(outcome).where(got)
    true_costs = pd.DataFrame({"approve": 0.75 * amount * risk, "decline": 0.12 * amount * (1 - risk)})
    return Logged(table, LOAN_COSTS, true_costs, pd.DataFrame({"approve": approved, "decline": 1 - approved}))


def options_for(propensity: str) -> dict[str, Any]:
    """The options of `compare` for these tables. Unless it is the propensity, `chance` must not predict."""
    return {
        "action": "action",
        "propensity": propensity,
        "drop": [] if propensity == "chance" else ["chance"],
    }
