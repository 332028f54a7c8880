"""Which of a case's columns did most to bring about its decision.

A column's *contribution* is the mean of what its value adds to the decision's lead in two settings: among
the background's values of the other columns, and among the case's own. The first finds a cause that another
makes redundant. The second finds one that needs another. The mean is the column's Shapley value if columns
interact only in pairs, and it takes a few dozen calls of the model where sampling would take thousands.
"""

import numpy as np

from costbench.analyst.reasons.effects import Background
from costbench.analyst.reasons.effort import Effort
from costbench.analyst.reasons.scorer import Scorer, settled

# A smaller contribution than any of these is taken for noise in the fitted model.
_OF_THE_LARGEST = 0.1  # contribution to the same case
_OF_THE_SPREAD = 0.06  # the standard deviation of the lead in the background
_FOR_A_MINOR_COLUMN = 0.2  # of the same, for a column that seldom matters
_HARDLY_ANY = 0.2  # of a contribution. If the case itself shows less, the column must prove that it matters,
_PROOF = 0.5  # by moving the lead by so much of its contribution.


def contributions(
    scorer: Scorer, background: Background, effort: Effort, cases: np.ndarray, actions: np.ndarray
) -> np.ndarray:
    """[row, variable]: what each reason adds to the lead of the row's action, and 0 for all other columns."""
    on_average = background.mean_effects(scorer, cases, actions)
    promising = largest_first(on_average + background.spreads(cases, actions))[:, : effort.n_columns]
    in_the_case = _effects_in_the_case(scorer, background, effort, cases, actions, promising)
    found = settled(np.fmax((on_average + in_the_case) / 2, 0))

    floors = np.where(background.strengths > 0, _OF_THE_SPREAD, _FOR_A_MINOR_COLUMN)
    floors = floors * background.scores.leads.std(axis=0)[actions, None]
    is_doubtful = _without_noise(found, floors) * _HARDLY_ANY > np.fmax(in_the_case, 0)
    rows = np.flatnonzero(is_doubtful.any(axis=1))
    shown = _largest_effects(scorer, background, effort, cases[rows], actions[rows], found[rows])
    found[rows] *= ~is_doubtful[rows] | (shown >= _PROOF * found[rows])
    return _without_noise(found, floors)


def largest_first(values: np.ndarray) -> np.ndarray:
    """[row, rank]: each row's positions. A tie goes to the first."""
    return np.argsort(-values, axis=1, kind="stable")


def _without_noise(found: np.ndarray, floors: np.ndarray) -> np.ndarray:
    return found * (found >= np.maximum(floors, _OF_THE_LARGEST * found.max(axis=1, keepdims=True)))


def _effects_in_the_case(
    scorer: Scorer,
    background: Background,
    effort: Effort,
    cases: np.ndarray,
    actions: np.ndarray,
    chosen: np.ndarray,
) -> np.ndarray:
    """[row, variable]: what the lead loses if a chosen variable gets values from training. Otherwise NaN."""
    n_probes = effort.n_probes // chosen.shape[1]
    values, shares = np.zeros((2, len(background.effects), n_probes))
    for position, effect in enumerate(background.effects):
        own_values, own_shares = effect.probes(n_probes)
        values[position, : len(own_values)], shares[position, : len(own_values)] = own_values, own_shares

    is_other = values[chosen] != np.take_along_axis(cases, chosen, axis=1)[..., None]
    rows, ranks, probes = np.nonzero((shares[chosen] > 0) & is_other)
    variables = chosen[rows, ranks]
    before = scorer.scores(cases).leads[rows, actions[rows]]
    after = scorer.scores_with(cases, rows, variables, values[variables, probes]).leads
    lost = before - after[np.arange(len(rows)), actions[rows]]

    effects = np.full((len(cases), len(background.effects)), np.nan)
    np.put_along_axis(effects, chosen, 0.0, axis=1)
    np.add.at(effects, (rows, variables), shares[variables, probes] * lost)
    return effects


def _largest_effects(
    scorer: Scorer,
    background: Background,
    effort: Effort,
    cases: np.ndarray,
    actions: np.ndarray,
    found: np.ndarray,
) -> np.ndarray:
    """[row, variable]: the most that a contributing column does in the case, with any of its rivals undone.

    That tells a redundant cause from half of a rule whose other half the case does not meet.
    """
    n_variables = found.shape[1]
    least_favourable = np.array([own.variable.values[own.means.argmin(axis=0)] for own in background.effects])
    undone = least_favourable.T[actions]
    # Each column has a bit in the number of a combination. The weakest share the last.
    ranks = np.minimum(largest_first(found).argsort(axis=1), effort.n_rivals - 1)
    bits = np.where(found > 0, 1 << ranks, 0)

    combinations = np.arange(2**effort.n_rivals)
    leads = np.full((len(cases), len(combinations)), np.nan)
    for combination in combinations:
        rows = np.flatnonzero(combination < 2 * bits.max(axis=1))
        changed = cases[rows]
        np.copyto(changed[:, :n_variables], undone[rows], where=bits[rows] & combination > 0)
        leads[rows, combination] = scorer.scores(changed).leads[np.arange(len(rows)), actions[rows]]

    largest = np.zeros((len(cases), effort.n_rivals))
    for rank in range(effort.n_rivals):
        lost = leads - leads[:, combinations | (1 << rank)]
        largest[:, rank] = np.fmax.reduce(lost, axis=1, initial=0.0)
    return np.take_along_axis(largest, ranks, axis=1)
