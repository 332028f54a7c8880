"""What a changed row must gain to get another action, when rows compete for limited ones."""

from dataclasses import dataclass

import numpy as np

from costbench.analyst.model.predictions import DecidedRows
from costbench.analyst.reasons.scorer import Scores, margins
from costbench.costs.policy import expected_costs


@dataclass(frozen=True)
class Competition:
    """The limits on some decided rows, as one of them meets them while the others stay as they are."""

    prices: np.ndarray  # [action]: as they were charged
    # [own action, other]: what the other rows lose when they make room. It is negative if they gain a place.
    displacement: np.ndarray
    tie_width: float

    @classmethod
    def of(cls, decided: DecidedRows) -> "Competition | None":
        """None if the rows had no limit."""
        terms = decided.limit_terms
        if terms is None:
            return None
        decisions, n_actions = decided.decisions[~decided.is_set_aside], len(terms.prices)
        expected = expected_costs(terms.probabilities, terms.costs) + terms.surcharges
        if terms.costs.choices:
            expected[~terms.costs.choices.is_open] = np.inf

        # [from, to]: the least that it costs to take in one more row at an action, and have one more leave
        # another. That is a shortest path of moves, and an action with room to spare needs none.
        chains = np.empty((n_actions, n_actions))
        for action in range(n_actions):
            own = expected[decisions == action]
            has_room = len(own) < terms.capacities.get(action, np.inf)
            chains[action] = (own - own[:, [action]]).min(axis=0, initial=0.0 if has_room else np.inf)
        np.fill_diagonal(chains, 0.0)
        for action in range(n_actions):
            chains = np.minimum(chains, chains[:, [action]] + chains[action])
        return cls(terms.prices, chains.T, terms.tie_width)

    def depends_on_others(self, own: int, other: int) -> bool:
        """Whether moving a row between these actions moves other rows too."""
        return bool(abs(self.displacement[own, other]) > self.tie_width)

    def decisions(self, scores: Scores, actions: np.ndarray) -> np.ndarray:
        """[case]: what a row that had an action would get with these scores. A near tie changes nothing."""
        leads = margins(scores.expected + self.prices + self.displacement[actions])
        return np.where(leads.max(axis=1) > 2 * self.tie_width, leads.argmax(axis=1), actions)
