"""What each value of a column does on average, over a fixed background of cases like the training rows.

It is found once for a model. A model keeps no rows, so the background's columns are drawn independently.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from costbench.analyst.reasons.effort import Effort
from costbench.analyst.reasons.scorer import Scorer, Scores, settled
from costbench.analyst.reasons.variables import Variable

_FEWEST_CASES = 8
_MOST_CASES = 400
# Shares of the strongest variable's effect. A fitted model gives a useless column one below the first. If
# most columns are below the second, as in a forest with many useless ones, they show the level of the noise.
_MINOR, _WEAK = 0.15, 0.25
_ABOVE_THE_NOISE = 1.5


@dataclass(frozen=True)
class Effect:
    """What one variable adds to each action's lead, compared with its values in training."""

    variable: Variable
    means: np.ndarray  # [value, action]
    spreads: np.ndarray  # [value, action]: how much that depends on the other columns
    usual_leads: np.ndarray  # [action]: of the background's first few cases, over all of its values

    @property
    def strength(self) -> float:
        """How much the variable matters to any case, as a root mean square."""
        return float(np.sqrt(self.variable.shares @ (self.means**2 + self.spreads**2)).max())

    def look_up(self, table: np.ndarray, values: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """[row]: `means` or `spreads` at any values, or NaN where the variable's own values do not tell."""
        variable, n_known = self.variable, self.variable.n_known
        found = np.full(len(values), np.nan)
        if n_known and not variable.column.kind:  # The dates between two others are not like them.
            for action, own in enumerate(table.T):
                rows = actions == action
                found[rows] = np.interp(values[rows], variable.values[:n_known], own[:n_known])
        is_blank = np.isnan(values)
        found[is_blank] = table[-1, actions[is_blank]] if n_known < len(table) else np.nan
        return found

    def probes(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """At most `count` of the variable's values, and shares with which they stand for all."""
        values, shares = self.variable.values, self.variable.shares
        if len(values) <= count:
            return values[shares > 0], shares[shares > 0]
        is_ordered = self.variable.column.levels is None
        order = np.arange(len(values)) if is_ordered else np.argsort(self.means[:, 0], kind="stable")
        chosen, counts = np.unique(order[_evenly(shares[order], count)], return_counts=True)
        return values[chosen], counts / count


@dataclass(frozen=True)
class Background:
    """Cases like the training rows, with their scores and each variable's effect on them."""

    cases: np.ndarray
    scores: Scores
    effects: list[Effect]
    n_examples: int

    @classmethod
    def of(cls, scorer: Scorer, effort: Effort) -> "Background":
        n_values = sum(len(variable.values) for variable in scorer.variables)
        n_cases = int(np.clip(effort.n_table_cases // n_values, _FEWEST_CASES, _MOST_CASES))
        rng = np.random.default_rng(0)
        cases = np.full((_MOST_CASES, scorer.width), np.nan)
        for position, variable in enumerate(scorer.variables):
            for part in filter(len, np.split(cases, [n_cases])):  # Each part has a column's shares.
                part[:, position] = rng.permutation(variable.values[_evenly(variable.shares, len(part))])
        n_examples = min(effort.n_examples, n_cases)
        effects = [_effect(scorer, cases[:n_cases], at, n_examples) for at in range(len(scorer.variables))]
        return cls(cases, scorer.scores(cases), effects, n_examples)

    @cached_property
    def strengths(self) -> np.ndarray:
        """[variable]: how much it matters to any case, or 0 if that is so little that it may be noise."""
        strengths = np.array([effect.strength for effect in self.effects])
        least, weak, median = _MINOR * strengths.max(), _WEAK * strengths.max(), np.median(strengths)
        if median < weak:
            least = np.clip(_ABOVE_THE_NOISE * median, least, weak)
        return strengths * (strengths >= least)

    def mean_effects(self, scorer: Scorer, cases: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """[row, variable]: what each of the cases' values adds on average to the lead of its action."""
        means = np.empty((len(cases), len(self.effects)))
        for position, effect in enumerate(self.effects):
            means[:, position] = effect.look_up(effect.means, cases[:, position], actions)
            # The others, such as texts, are tried in a few cases.
            rows = np.flatnonzero(np.isnan(means[:, position]))
            leads = _leads_with(scorer, self.cases[: self.n_examples], position, cases[rows, position])
            own = leads[np.arange(len(rows)), :, actions[rows]].mean(axis=1)
            means[rows, position] = own - effect.usual_leads[actions[rows]]
        return settled(means)

    def beats_typical(self, cases: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """[row, variable]: whether its number favours the row's action more than the typical one does."""
        beats = np.zeros((len(cases), len(self.effects)), bool)
        for position, effect in enumerate(self.effects):
            if not np.isnan(effect.variable.typical):
                own, typical = cases[:, position], np.full(len(cases), effect.variable.typical)
                of_own, of_typical = (effect.look_up(effect.means, each, actions) for each in (own, typical))
                beats[:, position] = (of_own > of_typical) & ~np.isnan(own)
        return beats

    def spreads(self, cases: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """[row, variable]: how far the effect in one case may be from `mean_effects`."""
        by_variable = [
            np.nan_to_num(effect.look_up(effect.spreads, values, actions), nan=effect.strength)
            for effect, values in zip(self.effects, cases.T, strict=False)
        ]
        return np.column_stack(by_variable)


def _effect(scorer: Scorer, cases: np.ndarray, position: int, n_examples: int) -> Effect:
    variable = scorer.variables[position]
    leads = _leads_with(scorer, cases, position, variable.values)
    usual = np.einsum("v,vca->ca", variable.shares, leads)
    added = leads - usual
    means, spreads = settled(added.mean(axis=1)), settled(added.std(axis=1))
    return Effect(variable, means, spreads, usual[:n_examples].mean(axis=0))


def _leads_with(scorer: Scorer, cases: np.ndarray, position: int, values: np.ndarray) -> np.ndarray:
    """[value, case, action]: the leads, when one variable has each of the values."""
    rows = np.tile(np.arange(len(cases)), len(values))
    leads = scorer.scores_with(cases, rows, np.full(len(rows), position), values.repeat(len(cases))).leads
    return leads.reshape(len(values), len(cases), leads.shape[1])


def _evenly(shares: np.ndarray, count: int) -> np.ndarray:
    """`count` positions, each about as often as its share."""
    return np.searchsorted(shares.cumsum()[:-1], (np.arange(count) + 0.5) / count)
