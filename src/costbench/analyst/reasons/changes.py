"""The smallest change to a case that turns its decision.

One column is better than several. Among single columns the smallest change is the shortest, in standard
deviations. The columns' average effects only say where to look: the model confirms whatever is returned.
"""

from typing import NamedTuple

import numpy as np

from costbench.analyst.reasons.competition import Competition
from costbench.analyst.reasons.effects import Background, Effect
from costbench.analyst.reasons.effort import Effort
from costbench.analyst.reasons.ranking import largest_first
from costbench.analyst.reasons.scorer import Scorer, Scores, settled
from costbench.analyst.reasons.shortening import Moves, shortest_moves

_HINT = 0.01  # The weight of an average effect. It counts where the case itself shows none, as behind a rule.


class Changes(NamedTuple):
    """For each row, a change that turns its decision, if one was found."""

    values: np.ndarray  # [row, variable]: the new value, or NaN if it stays
    actions: np.ndarray  # [row]: what it then gets


class ChangeSearch:
    """The search for some cases, which got these `actions`."""

    def __init__(
        self,
        scorer: Scorer,
        background: Background,
        effort: Effort,
        competition: Competition | None,
        cases: np.ndarray,
        actions: np.ndarray,
    ) -> None:
        self._scorer = scorer
        self._background = background
        self._effort = effort
        self._competition = competition
        self._cases = cases
        self._actions = actions
        self._new = np.full(cases.shape, np.nan)

    def run(self) -> Changes:
        everyone = np.arange(len(self._cases))
        chosen, values, hints = self._trials()
        rows, ranks, trials = tried = np.nonzero(~np.isnan(values))
        moves = Moves(rows, chosen[rows, ranks], values[rows, ranks, trials])
        scores = self._scorer.scores_with(self._cases, *moves)
        self._take_shortest(self._cases, moves.only(self._are_turned(scores, rows)))

        before = self._scorer.scores(self._cases).leads[everyone, self._actions]
        gains = np.full(values.shape, -np.inf)
        gains[tried] = before[rows] - scores.leads[np.arange(len(rows)), self._actions[rows]]
        gains = settled(gains + _HINT * hints)
        best = np.take_along_axis(values, gains.argmax(axis=2)[..., None], axis=2)[..., 0]
        best[gains.max(axis=2) <= 0] = np.nan
        order = largest_first(gains.max(axis=2))
        self._combine(*(np.take_along_axis(each, order, axis=1) for each in (chosen, best)))

        actions = self._decisions(self._scorer.scores(self._changed(everyone)), everyone)
        is_found = (actions != self._actions) & ~np.isnan(self._new).all(axis=1)
        self._new[~is_found] = np.nan
        return Changes(self._new[:, : len(self._scorer.variables)], actions)

    def _trials(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The variables to try by [row, rank], and by [row, rank, trial] their values and average gains."""
        effects, actions = self._background.effects, self._actions
        own_effects = np.zeros((len(actions), len(effects)))
        reach = np.full(own_effects.shape, -np.inf)
        for position, effect in enumerate(effects):
            if (is_target := effect.variable.is_target).any():
                own = np.nan_to_num(effect.look_up(effect.means, self._cases[:, position], actions))
                own_effects[:, position] = own
                reach[:, position] = own + (effect.spreads - effect.means)[is_target].max(axis=0)[actions]

        chosen = largest_first(reach)[:, : self._effort.n_columns]
        n_trials = max(self._effort.n_trials // chosen.shape[1], 2)
        values, hints = np.full((*chosen.shape, n_trials), np.nan), np.zeros((*chosen.shape, n_trials))
        for position in np.unique(chosen):
            effect, (rows, ranks) = effects[position], np.nonzero(chosen == position)
            own_values = self._cases[rows, position]
            at = _values_to_try(effect, own_values, actions[rows], n_trials)
            is_new = effect.variable.is_target[at] & (effect.variable.values[at] != own_values[:, None])
            values[rows, ranks, : at.shape[1]] = np.where(is_new, effect.variable.values[at], np.nan)
            gains = own_effects[rows, position, None] - effect.means[at, actions[rows, None]]
            hints[rows, ranks, : at.shape[1]] = gains
        return chosen, values, hints

    def _combine(self, chosen: np.ndarray, best: np.ndarray) -> None:
        """Change several columns, where no single one will do. Both are by [row, rank], the best first."""
        rows = unsolved = np.flatnonzero(np.isnan(self._new).all(axis=1))
        for rank in range(chosen.shape[1]):
            self._new[unsolved, chosen[unsolved, rank]] = best[unsolved, rank]
            if rank:
                is_solved = self._is_turned_now(unsolved, among=~np.isnan(best[unsolved, rank]))
                unsolved = unsolved[~is_solved]
        unsolved = self._follow_examples(unsolved, chosen)
        rows = np.setdiff1d(rows, unsolved)

        # Undo each change that is not needed, and then shorten the others. Both start with the weakest.
        for variables in chosen[rows].T[::-1]:
            values = self._new[rows, variables]
            self._new[rows, variables] = np.nan
            is_needed = ~self._is_turned_now(rows, among=~np.isnan(values))
            self._new[rows[is_needed], variables[is_needed]] = values[is_needed]
        for variables in chosen[rows].T[::-1]:
            moves = Moves(rows, variables, self._new[rows, variables])
            moves = moves.only(~np.isnan(moves.values))
            self._new[moves.rows, moves.variables] = np.nan
            self._take_shortest(self._changed(np.arange(len(self._cases))), moves)

    def _follow_examples(self, rows: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """Try the values of background cases that get another decision. It returns the rows that remain."""
        background = self._background
        examples = np.full(background.cases.shape, np.nan)
        for position, variable in enumerate(self._scorer.variables):
            values = background.cases[:, position]
            is_target = np.isin(values, variable.values[variable.is_target])
            examples[is_target, position] = values[is_target]
        leads = background.scores.leads
        clearest = np.argsort(leads, axis=0, kind="stable")[: background.n_examples]
        for example in clearest[:, self._actions]:
            values = examples[example[rows, None], chosen[rows]]
            is_own = values == self._cases[rows[:, None], chosen[rows]]
            self._new[rows[:, None], chosen[rows]] = np.where(is_own, np.nan, values)
            rows = rows[~self._is_turned_now(rows, among=leads[example[rows], self._actions[rows]] < 0)]
        self._new[rows] = np.nan
        return rows

    def _take_shortest(self, cases: np.ndarray, moves: Moves) -> None:
        """Of moves that each turn the decision of one of these cases, keep a row's shortest form."""

        def turn(tried: Moves) -> np.ndarray:
            return self._are_turned(self._scorer.scores_with(cases, *tried), tried.rows)

        shortest = shortest_moves(self._scorer.variables, cases, moves, turn)
        self._new[shortest.rows, shortest.variables] = shortest.values

    def _changed(self, rows: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(self._new[rows]), self._cases[rows], self._new[rows])

    def _is_turned_now(self, rows: np.ndarray, among: np.ndarray) -> np.ndarray:
        """[row]: whether its changes so far turn its decision. Only those in the mask `among` are scored."""
        is_turned = np.zeros(len(rows), bool)
        is_turned[among] = self._are_turned(self._scorer.scores(self._changed(rows[among])), rows[among])
        return is_turned

    def _are_turned(self, scores: Scores, rows: np.ndarray) -> np.ndarray:
        return self._decisions(scores, rows) != self._actions[rows]

    def _decisions(self, scores: Scores, rows: np.ndarray) -> np.ndarray:
        actions = self._actions[rows]
        decisions = self._competition.decisions(scores, actions) if self._competition else scores.decisions
        return np.where(np.isnan(scores.expected[:, 0]), actions, decisions)


def _values_to_try(effect: Effect, own: np.ndarray, actions: np.ndarray, count: int) -> np.ndarray:
    """[row, trial]: at most `count` positions among a variable's values."""
    variable = effect.variable
    targets = np.flatnonzero(variable.is_target)
    if len(targets) <= count:
        return np.broadcast_to(targets, (len(own), len(targets)))
    values, leads = variable.values[targets], effect.means[targets].T[actions]
    if not variable.column.is_numeric:
        return targets[largest_first(np.where(values == own[:, None], -np.inf, -leads))[:, :count]]
    # The most promising value on each side, or of equals the farthest. Any more are spread evenly.
    is_lower = values < np.nan_to_num(own, nan=variable.median)[:, None]
    lower = np.where(is_lower, leads, np.inf).argmin(axis=1)
    is_higher = ~is_lower & (values != own[:, None])
    higher = len(targets) - 1 - np.where(is_higher, leads, np.inf)[:, ::-1].argmin(axis=1)
    spread = np.linspace(0, len(targets) - 1, count)[1:-1].round().astype(int)
    return targets[np.column_stack([lower, higher, np.broadcast_to(spread, (len(own), len(spread)))])]
