"""Shortening changes that turn a decision, by bisection over round numbers."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from costbench.analyst.reasons.variables import Variable

_MOST_HALVINGS = 60


class Moves(NamedTuple):
    """Changes of one column each."""

    rows: np.ndarray
    variables: np.ndarray
    values: np.ndarray  # the new ones

    def only(self, chosen: np.ndarray) -> "Moves":
        return Moves(*(each[chosen] for each in self))


def shortest_moves(
    variables: Sequence[Variable], cases: np.ndarray, moves: Moves, turn: Callable[[Moves], np.ndarray]
) -> Moves:
    """Each row's shortest move, from `moves` that all turn its decision. `turn` tells whether others do.

    A numeric move ends where one step less would not turn the decision.
    """

    def distances(some: Moves) -> np.ndarray:
        found = np.empty(len(some.rows))
        for position, at in _by_variable(some):
            found[at] = variables[position].distances(cases[some.rows[at], position], some.values[at])
        return found

    is_up = moves.values > cases[moves.rows, moves.variables]
    sides = (moves.rows * len(variables) + moves.variables) * 2 + is_up
    moves = moves.only(_least_of_each(sides, distances(moves)))

    # Each move lies between `short`, which does not turn the decision, and its own value, which does.
    short = cases[moves.rows, moves.variables]
    for _ in range(_MOST_HALVINGS):
        middles, is_allowed = _middles(variables, moves, short)
        to_beat = np.full(len(cases), np.inf)
        np.minimum.at(to_beat, moves.rows, distances(moves))
        can_win = distances(moves._replace(values=short)) < to_beat[moves.rows]
        is_open = ~np.isnan(middles) & can_win
        if not is_open.any():
            break
        is_turned = is_open & is_allowed
        is_turned[is_turned] = turn(moves._replace(values=middles).only(is_turned))
        moves = moves._replace(values=np.where(is_turned, middles, moves.values))
        short = np.where(is_open & ~is_turned, middles, short)
    return moves.only(_least_of_each(moves.rows, distances(moves)))


def _middles(variables: Sequence[Variable], moves: Moves, short: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[move]: a round value halfway from `short`, or NaN if there is none, and whether it may be proposed."""
    middles, is_allowed = np.full(len(short), np.nan), np.zeros(len(short), bool)
    for position, at in _by_variable(moves):
        if numbers := variables[position].round_numbers:
            near, far = numbers.steps_to(short[at]), np.round(numbers.steps_to(moves.values[at]))
            near = np.where(far > near, np.floor(near), np.ceil(near))
            middles[at] = np.where(np.abs(far - near) > 1, numbers.at((near + far) // 2), np.nan)
            is_allowed[at] = numbers.allows(middles[at])
    return middles, is_allowed


def _by_variable(moves: Moves) -> Iterator[tuple[int, np.ndarray]]:
    for position in np.unique(moves.variables):
        yield position, np.flatnonzero(moves.variables == position)


def _least_of_each(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The position of each group's least value, the first on a tie."""
    order = np.lexsort((values, groups))
    return order[np.unique(groups[order], return_index=True)[1]]
